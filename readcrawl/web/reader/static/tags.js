import { all, ask, element, one } from "./dom.js";
import { number } from "./words.js";

const MOST_TAGS = 100;
const LONGEST_TAG = 100;

export const splitTags = (text) => text.split(/[,，、]/).map((tag) => tag.trim().replace(/\s+/g, " ")).filter(Boolean);
// As the server folds case: by way of capitals, so that ß is ss, but Turkish ı is not i.
const keyOf = (tag) => tag.toLowerCase().replace(/[^ı]+/g, (part) => part.toUpperCase().toLowerCase()).normalize();
export const isSameTag = (tag, other) => keyOf(tag) === keyOf(other);
export const hasTag = (tags, tag) => tags.some((other) => isSameTag(tag, other));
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
  // The last comma makes what is typed a new tag.
  const unchanged = (input.value = current.map((tag) => `${tag}, `).join(""));
  input.setSelectionRange(unchanged.length, unchanged.length);
  // Checked here, or a renamed tag would be removed and its new name then refused.
  input.oninput = () => {
    const tags = tagsIn(input.value, current);
    const isTooMuch = tags.length > MOST_TAGS || tags.some((tag) => [...tag].length > LONGEST_TAG);
    input.setCustomValidity(isTooMuch ? `A save can have ${MOST_TAGS} tags of ${LONGEST_TAG} characters.` : "");
  };
  input.setCustomValidity("");
  const isDone = Boolean(await ask(one("#tag-dialog")));
  const isEdited = isDone && input.value !== unchanged;
  const tags = isEdited ? tagsIn(input.value, current) : current;
  return { added: without(tags, current), removed: without(current, tags), isDone };
}

/** What is typed is `added`, and any tag that one of them has can be ticked to be `removed`. */
export async function askForTagsOfMany(saves) {
  const offer = one("#tag-dialog fieldset");
  const counts = new Map();
  for (const tag of saves.flatMap(({ tags }) => tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  const choices = [...counts.keys()].sort(Intl.Collator().compare).map((tag) => {
    const box = element("input", { type: "checkbox", value: tag });
    return element("label", {}, box, " ", element("bdi", {}, tag), " ", element("small", {}, number(counts.get(tag))));
  });
  offer.replaceChildren(one("legend", offer), ...choices);
  offer.hidden = !choices.length;
  one("#tag-dialog input").placeholder = "Tags to add";
  const { added, isDone } = await askForTags([]);
  const removed = isDone ? all(":checked", offer).map(({ value }) => value) : [];
  offer.replaceChildren(one("legend", offer));
  offer.hidden = true;
  one("#tag-dialog input").placeholder = "";
  return { added, removed };
}
