// Acting on a save, in the list or while reading it. `card` is the element with its data-save.

import { ask, element, one, splitTags } from "./dom.js";
import { enqueue, sinceRendering } from "./queue.js";

const asRendered = new WeakMap();

export const idOf = (card) => Number(card.dataset.save);
export const isOn = (card, name) => one(`[data-action=${name}]`, card).ariaPressed === "true";
export const change = (card, changes, options) => enqueue({ kind: "change", save: idOf(card), changes }, options);

export async function askForTags(current) {
  const input = one("#tag-dialog input");
  input.value = current.join(", ");
  const unchanged = input.value;
  if (!(await ask(one("#tag-dialog"))) || input.value === unchanged) return null;
  // An imported tag may hold a comma, and stays one tag while its words are left as they were.
  const lines = (text) => `\n${splitTags(text).join("\n")}\n`;
  let rest = lines(input.value);
  const kept = current.filter((tag) => tag !== splitTags(tag)[0] && rest !== (rest = rest.replace(lines(tag), "\n")));
  return [...kept, ...rest.split("\n").filter(Boolean)];
}

export const ACTIONS = {
  favorite: (card) => change(card, { favorite: !isOn(card, "favorite") }),
  refresh: (card) => enqueue({ kind: "refresh", save: idOf(card) }),
  async tags(card) {
    const tags = await askForTags(JSON.parse(card.dataset.tags));
    if (tags) change(card, { tags });
  },
};

/** Shows what has been done to the save since the server rendered it. Returns whether it is deleted. */
export function showChanges(card, operations = sinceRendering()) {
  // Always from the server's state, so that a refused change is taken back.
  if (!asRendered.has(card)) {
    asRendered.set(card, { favorite: isOn(card, "favorite"), archived: isOn(card, "archive"), tags: JSON.parse(card.dataset.tags) });
  }
  const state = { ...asRendered.get(card), isDeleted: false };
  for (const { kind, changes, tags } of operations.filter(({ save }) => save === idOf(card))) {
    Object.assign(state, changes);
    if (kind === "delete" || kind === "undelete") state.isDeleted = kind === "delete";
    if (kind === "tag") state.tags = [...new Set([...state.tags, ...tags])];
  }
  const { favorite, archived, tags, isDeleted } = state;
  one("[data-action=favorite]", card).ariaPressed = favorite;
  one("[data-action=archive]", card).ariaPressed = archived;
  if (JSON.stringify(tags) !== JSON.stringify(JSON.parse(card.dataset.tags))) {
    card.dataset.tags = JSON.stringify(tags);
    const link = (tag) => element("a", { href: `/?${new URLSearchParams({ tag })}`, dir: "auto" }, tag);
    one(".tags", card)?.replaceChildren(...tags.map(link));
  }
  return isDeleted;
}
