// "Keep", which makes a save of a feed's entry. `place` is its card, or its line in an article.

import { one } from "./dom.js";
import { sinceRendering } from "./queue.js";
import { perform } from "./undo.js";

/** `save` is its { id, name, archived }. */
export function keep(place, { id: save, name, archived }) {
  const { feedId, dated } = one(".from-feed", place).dataset;
  const back = { kind: "unkeep", save, feed: Number(feedId), dated: Date.parse(dated) / 1000 };
  const archiving = (to) => ({ kind: "change", save, changes: { archived: to } });
  const before = archived ? [[archiving(false), archiving(true)]] : [];
  perform(`Kept “${name}”`, [...before, [{ kind: "save", url: place.dataset.url }, back]]);
}

export function isKept(place, id, operations = sinceRendering()) {
  const last = operations.findLast(({ kind, url, save }) => (kind === "save" ? url === place.dataset.url : kind === "unkeep" && save === id));
  return last?.kind === "save";
}
