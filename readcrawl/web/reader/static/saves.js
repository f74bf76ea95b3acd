// Acting on saves, in the list or while reading one. A `card` is the element with a save's data-save.

import { element, one, setText } from "./dom.js";
import { sinceRendering } from "./queue.js";
import { awaitOutcome, refresh, reportOn } from "./refresh.js";
import { askForTags, changeTags } from "./tags.js";
import { perform } from "./undo.js";

const asRendered = new WeakMap();

export const idOf = (card) => Number(card.dataset.save);
export const isOn = (card, name) => one(`[data-action=${name}]`, card).ariaPressed === "true";
const tagsOf = (card) => JSON.parse(card.dataset.tags);
const named = (cards) => (cards.length === 1 ? `“${cards[0].dataset.name}”` : `${cards.length} saves`);

function setAll(verb, cards, field, value, options) {
  const setting = (card, to) => ({ kind: "change", save: idOf(card), changes: { [field]: to } });
  perform(`${verb} ${named(cards)}`, cards.map((card) => [setting(card, value), setting(card, !value)]), options);
}

export function archive(cards, archived, options) {
  const others = cards.filter((card) => isOn(card, "archive") !== archived);
  setAll(archived ? "Archived" : "Unarchived", others, "archived", archived, options);
}

export function favorite(cards, isFavorite) {
  const others = cards.filter((card) => isOn(card, "favorite") !== isFavorite);
  setAll(isFavorite ? "Starred" : "Unstarred", others, "favorite", isFavorite, { quiet: isFavorite && cards.length === 1 });
}

export function remove(cards, options) {
  const pairs = cards.map((card) => ["delete", "undelete"].map((kind) => ({ kind, save: idOf(card) })));
  perform(`Deleted ${named(cards)}`, pairs, options);
}

export async function editTags(cards, offered) {
  const differences = await askForTags(offered);
  changeTags(`Changed the tags of ${named(cards)}`, cards.map((card) => ({ id: idOf(card), tags: tagsOf(card) })), differences);
}

export const ACTIONS = {
  favorite: (card) => favorite([card], !isOn(card, "favorite")),
  refresh: (card) => refresh(idOf(card)),
  tags: (card) => editTags([card], tagsOf(card)),
};

/** Shows what has been done to the save since the server rendered it. Returns whether it is deleted. */
export function showChanges(card, operations = sinceRendering()) {
  // Always from the server's state, so that a refused change is taken back.
  if (!asRendered.has(card)) {
    asRendered.set(card, { favorite: isOn(card, "favorite"), archived: isOn(card, "archive"), tags: tagsOf(card) });
    if (card.dataset.refresh === "pending") awaitOutcome(idOf(card));
  }
  const state = { ...asRendered.get(card), isDeleted: false };
  for (const { kind, changes, tags } of operations.filter(({ save }) => save === idOf(card))) {
    Object.assign(state, changes);
    if (kind === "delete" || kind === "undelete") state.isDeleted = kind === "delete";
    if (kind === "tag") state.tags = [...new Set([...state.tags, ...tags])];
    if (kind === "untag") state.tags = state.tags.filter((tag) => !tags.includes(tag));
  }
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
