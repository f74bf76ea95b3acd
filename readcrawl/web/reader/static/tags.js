// Editing tags. Only the differences are sent, so tags that another device added stay.

import { ask, one } from "./dom.js";
import { perform } from "./undo.js";

const MOST_TAGS = 100;
const LONGEST_TAG = 100;

export const splitTags = (text) => text.split(/[,，、]/).map((tag) => tag.trim().replace(/\s+/g, " ")).filter(Boolean);
const without = (tags, others) => [...new Set(tags)].filter((tag) => !others.includes(tag));

/** An imported tag may hold a comma, and stays one tag while its words are left as they were. */
function tagsIn(typed, current) {
  const lines = (text) => `\n${splitTags(text).join("\n")}\n`;
  let rest = lines(typed);
  const kept = current.filter((tag) => tag !== splitTags(tag)[0] && rest !== (rest = rest.replace(lines(tag), "\n")));
  return [...kept, ...rest.split("\n").filter(Boolean)];
}

/** Resolves with what the user has `added` to `current` and `removed` from it. */
export async function askForTags(current) {
  const input = one("#tag-dialog input");
  const unchanged = (input.value = current.join(", "));
  // Checked here, or a renamed tag would be removed and its new name then refused.
  input.oninput = () => {
    const tags = tagsIn(input.value, current);
    const isTooMuch = tags.length > MOST_TAGS || tags.some((tag) => [...tag].length > LONGEST_TAG);
    input.setCustomValidity(isTooMuch ? `A save can have ${MOST_TAGS} tags of ${LONGEST_TAG} characters.` : "");
  };
  input.setCustomValidity("");
  const isEdited = (await ask(one("#tag-dialog"))) && input.value !== unchanged;
  const tags = isEdited ? tagsIn(input.value, current) : current;
  return { added: without(tags, current), removed: without(current, tags) };
}

/** Each of `saves` is an `id` with the `tags` that it has. */
export function changeTags(done, saves, { added, removed }) {
  const pair = (kinds, save, tags) => (tags.length ? [kinds.map((kind) => ({ kind, save, tags }))] : []);
  perform(done, saves.flatMap(({ id, tags }) => [
    ...pair(["untag", "tag"], id, removed),
    ...pair(["tag", "untag"], id, without(added, tags)),
  ]));
}
