// Acting on saves, in the list or while reading one. A `card` is the element with a save's data-save.

import { changeTags, moveToTrash, setArchived, setFavorite } from "./changes.js";
import { element, one, setText } from "./dom.js";
import { isAbout, sinceRendering } from "./queue.js";
import { awaitOutcome, refresh, reportOn } from "./refresh.js";
import { askForTags, hasTag } from "./tags.js";

const asRendered = new WeakMap();

export const idOf = (card) => Number(card.dataset.save);
export const isOn = (card, name) => one(`[data-action=${name}]`, card).ariaPressed === "true";
const tagsOf = (card) => JSON.parse(card.dataset.tags);

export function stateOf(card) {
  const flags = { archived: isOn(card, "archive"), favorite: isOn(card, "favorite") };
  return { id: idOf(card), name: card.dataset.name, tags: tagsOf(card), ...flags };
}

export const archive = (cards, archived, options) => setArchived(cards.map(stateOf), archived, options);
export const remove = (cards, options) => moveToTrash(cards.map(stateOf), options);

export const ACTIONS = {
  favorite: (card) => setFavorite([stateOf(card)], !isOn(card, "favorite")),
  refresh: (card) => refresh(idOf(card)),
  tags: async (card) => changeTags([stateOf(card)], await askForTags(tagsOf(card))),
};

/** Shows what has been done to the save since the server rendered it. Returns whether it is deleted. */
export function showChanges(card, operations = sinceRendering()) {
  const heading = one("h2 > a", card) ?? one("article h1");
  // Always from the server's state, so that a refused change is taken back.
  if (!asRendered.has(card)) {
    asRendered.set(card, { ...stateOf(card), ownTitle: heading?.textContent });
    if (card.dataset.refresh === "pending") awaitOutcome(idOf(card));
  }
  const state = { ...asRendered.get(card), isDeleted: false };
  for (const { kind, changes, tags } of operations.filter((operation) => isAbout(operation, state.id))) {
    Object.assign(state, changes);
    if (kind === "delete" || kind === "undelete") state.isDeleted = kind === "delete";
    if (kind === "tag") state.tags = [...state.tags, ...tags.filter((tag) => !hasTag(state.tags, tag))];
    if (kind === "untag") state.tags = state.tags.filter((tag) => !hasTag(tags, tag));
  }
  // A list does not know the page's own title, and shows it once the server has answered.
  if (heading) setText(heading, state.ownTitle ?? one("#title-dialog q")?.textContent ?? asRendered.get(card).ownTitle);
  one("[data-action=favorite]", card).ariaPressed = state.favorite;
  one("[data-action=archive]", card).ariaPressed = state.archived;
  if (JSON.stringify(state.tags) !== JSON.stringify(tagsOf(card))) {
    card.dataset.tags = JSON.stringify(state.tags);
    const link = (tag) => element("a", { href: `/?${new URLSearchParams({ tag })}`, dir: "auto" }, tag);
    one(".tags", card)?.replaceChildren(...state.tags.map(link));
  }
  const [line, report] = [one(".report", card) ?? one("#report"), reportOn(idOf(card))];
  if (report) setText(line, report);
  return state.isDeleted;
}
