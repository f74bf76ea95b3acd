// Acting on a save, in the list or while reading it. `card` is the element with its data-save.

import { ask, element, one, splitTags } from "./dom.js";
import { enqueue, sinceRendering } from "./queue.js";

export const idOf = (card) => Number(card.dataset.save);
export const isOn = (card, name) => one(`[data-action=${name}]`, card).ariaPressed === "true";
export const change = (card, changes) => enqueue({ kind: "change", save: idOf(card), changes });

export async function askForTags(current) {
  const input = one("#tag-dialog input");
  input.value = current.join(", ");
  const unchanged = input.value;
  // An imported tag may hold a comma, which an untouched field must not split.
  const isDone = (await ask(one("#tag-dialog"))) && input.value !== unchanged;
  return isDone ? splitTags(input.value) : null;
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
  let isDeleted = false;
  let tags = JSON.parse(card.dataset.tags);
  for (const operation of operations.filter(({ save }) => save === idOf(card))) {
    const { kind, changes = {} } = operation;
    if (kind === "delete" || kind === "undelete") isDeleted = kind === "delete";
    if ("favorite" in changes) one("[data-action=favorite]", card).ariaPressed = changes.favorite;
    if ("archived" in changes) one("[data-action=archive]", card).ariaPressed = changes.archived;
    tags = changes.tags ?? (kind === "tag" ? [...new Set([...tags, ...operation.tags])] : tags);
  }
  if (JSON.stringify(tags) !== JSON.stringify(JSON.parse(card.dataset.tags))) {
    card.dataset.tags = JSON.stringify(tags);
    const link = (tag) => element("a", { href: `/?${new URLSearchParams({ tag })}`, dir: "auto" }, tag);
    one(".tags", card)?.replaceChildren(...tags.map(link));
  }
  return isDeleted;
}
