// Making, showing and changing the highlights of the article that is open.

import { ask, element, one } from "./dom.js";
import { enqueue, events, sinceRendering } from "./queue.js";
import { describe, paint } from "./text.js";

const root = one("#text");
const section = one("#highlights");
const bar = one("#selection");
const save = Number(one("#controls").dataset.save);
const rendered = JSON.parse(section.dataset.highlights);
// A tap on the bar can clear the selection before its click arrives.
const SELECTION_LINGERS_MILLISECONDS = 300;
let selectedRange = null;
let lingerTimer;
let shown = "";

/** The server's highlights with this page's changes. A new one is known by its operation's key. */
function highlights() {
  const found = new Map(rendered.map((mark) => [mark.id, mark]));
  const ids = new Map();
  for (const operation of sinceRendering().filter((queued) => queued.save === save)) {
    const id = ids.get(operation.highlight) ?? operation.highlight;
    if (operation.kind === "highlight") {
      // The server has it already if only its reply was lost.
      const { offset, quote } = operation.new;
      const twin = [...found.values()].find((mark) => mark.offset === offset && mark.quote === quote);
      if (twin) ids.set(operation.key, twin.id);
      else found.set(operation.key, { id: operation.key, placed: true, ...operation.new, ...operation.shown });
    } else if (operation.kind === "note" && found.has(id)) {
      found.set(id, { ...found.get(id), note: operation.note });
    } else if (operation.kind === "unhighlight") {
      found.delete(id);
    }
  }
  return [...found.values()].sort((a, b) => (a.offset ?? Infinity) - (b.offset ?? Infinity) || 0);
}

function show() {
  const marks = highlights();
  // Painting again would take away a selection that the reader is making.
  if (shown === (shown = JSON.stringify(marks))) return;
  paint(root, marks.filter((mark) => mark.placed), (mark) => {
    const made = element("mark", { className: mark.note ? "noted" : "", title: mark.note ?? "" });
    made.dataset.highlight = mark.id;
    return made;
  });
  section.hidden = !marks.length;
  one("ul", section).replaceChildren(...marks.map(listItem));
}

function listItem(mark) {
  const button = element("button", { className: "plain", onclick: () => edit(mark) }, "Edit");
  return element(
    "li",
    {},
    element("blockquote", { dir: "auto" }, mark.quote),
    mark.note && element("p", { className: "note", dir: "auto" }, mark.note),
    element("p", { className: "facts" }, !mark.placed && "Not found in the current text · ", button),
  );
}

async function edit(mark) {
  const dialog = one("#note-dialog");
  const field = one("textarea", dialog);
  one("blockquote", dialog).textContent = mark.quote;
  field.value = mark.note ?? "";
  const choice = await ask(dialog);
  if (choice === "remove") enqueue({ kind: "unhighlight", save, highlight: mark.id });
  if (choice === "done") enqueue({ kind: "note", save, highlight: mark.id, note: field.value.trim() || null });
}

export function highlightSelection({ withNote }) {
  const range = currentRange() ?? selectedRange;
  const place = range && describe(root, range);
  if (!place) return;
  const { endOffset, ...anchor } = place;
  getSelection().removeAllRanges();
  [selectedRange, bar.hidden] = [null, true];
  const same = () => highlights().find((mark) => mark.offset === place.offset && mark.endOffset === endOffset);
  if (!same()) enqueue({ kind: "highlight", save, new: anchor, shown: { endOffset } });
  if (withNote) edit(same());
}

function currentRange() {
  const selection = getSelection();
  const range = selection.isCollapsed ? null : selection.getRangeAt(0);
  return range?.intersectsNode(root) ? range.cloneRange() : null;
}

document.addEventListener("selectionchange", () => {
  clearTimeout(lingerTimer);
  const range = currentRange();
  const update = () => ([selectedRange, bar.hidden] = [range, !range]);
  if (range) update();
  else lingerTimer = setTimeout(update, SELECTION_LINGERS_MILLISECONDS);
});
bar.addEventListener("mousedown", (event) => event.preventDefault());
bar.addEventListener("click", ({ target }) => {
  if (target.dataset.mark) highlightSelection({ withNote: target.dataset.mark === "note" });
});
root.addEventListener("click", ({ target }) => {
  const id = target.closest("a") || currentRange() ? null : target.closest("[data-highlight]")?.dataset.highlight;
  if (id) edit(highlights().find((mark) => String(mark.id) === id));
});
events.addEventListener("change", show);
show();

const wanted = location.hash.match(/^#highlight-(\d+)$/);
if (wanted) one(`[data-highlight="${wanted[1]}"]`)?.scrollIntoView({ block: "center" });
