// The open article's highlights: the server's, with this page's changes laid over them.

import { one } from "./dom.js";
import { freshPage } from "./fresh.js";
import { events, sinceRendering } from "./queue.js";
import { shownRevision } from "./versions.js";

const KINDS = ["highlight", "note", "unhighlight", "rehighlight"];
const UNPLACED = { placed: false, changed: false, offset: null, endOffset: null };
const save = Number(one("#controls").dataset.save);
const marksOf = (page) => JSON.parse(one("#highlights", page).dataset.highlights);
const isOurs = (operation) => operation.save === save && KINDS.includes(operation.kind);
let rendered = marksOf(document);

/** An operation's `shown` is its highlight as the user saw it, for a page that lacks it or knows it by another id. */
export const asShown = (mark) => ({ ...mark, shownIn: shownRevision });

/** In the order of the text. A new one is known by its operation's key. */
export function highlights() {
  const found = new Map(rendered.map((mark) => [mark.id, mark]));
  for (const operation of sinceRendering().filter(isOurs)) {
    const id = operation.highlight ?? operation.key;
    const seen = { note: null, placed: true, revision: null, ...operation.new, ...operation.shown, id };
    // Offsets in one version are other words in the next.
    if ((seen.shownIn ?? shownRevision) !== shownRevision) Object.assign(seen, UNPLACED);
    const isAlike = (mark) => (seen.placed ? mark.offset === seen.offset && mark.endOffset === seen.endOffset : mark.quote === seen.quote);
    // One highlight has a key here and an id on the server.
    const isTwin = (mark) => typeof mark.id !== typeof id && isAlike(mark);
    const known = found.get(id) ?? [...found.values()].find(isTwin);
    if (operation.kind === "unhighlight") found.delete(known?.id);
    else if (operation.kind === "note") known && found.set(known.id, { ...known, note: operation.note });
    else if (!known) found.set(id, seen);
  }
  return [...found.values()].sort((a, b) => (a.offset ?? Infinity) - (b.offset ?? Infinity) || 0);
}

// The server may have joined a note with another device's, or placed a highlight that this page cannot.
events.addEventListener("applied", async ({ detail }) => {
  if (!isOurs(detail) || (["highlight", "unhighlight"].includes(detail.kind) && detail.shown?.shownIn === shownRevision)) return;
  const fresh = await freshPage();
  if (!fresh || one("#controls", fresh.page).dataset.revision !== one("#controls").dataset.revision) return;
  rendered = marksOf(fresh.page);
  fresh.forget(isOurs);
  events.dispatchEvent(new Event("change"));
});
