// Making, showing and changing the highlights of the article that is open.

import { all, ask, element, one } from "./dom.js";
import { asShown, highlights } from "./marks.js";
import { enqueue, events } from "./queue.js";
import { describe, paint } from "./text.js";
import { perform, remember } from "./undo.js";
import { choose, shownRevision } from "./versions.js";

const root = one("#text");
const section = one("#highlights");
const bar = one("#selection");
const save = Number(one("#controls").dataset.save);
const LONGEST_ASIDE = 80;
// A tap on the bar can clear the selection before its click arrives.
const SELECTION_LINGERS_MILLISECONDS = 300;
let selectedRange = null;
let lingerTimer;
let shown = "";

function show() {
  const marks = highlights();
  // Painting again would interrupt a selection that the reader is making.
  if (shown === (shown = JSON.stringify(marks))) return;
  paint(root, marks.filter((mark) => mark.placed), (mark) => {
    const made = element("mark", { className: mark.note ? "noted" : "", title: mark.note ?? "" });
    made.dataset.highlight = mark.id;
    return made;
  });
  for (const mark of marks.filter(({ changed }) => changed)) showChange(mark);
  section.hidden = !marks.length;
  one("ul", section).replaceChildren(...marks.map((mark) => Object.assign(listItem(mark), { id: `quote-${mark.id}` })));
}

/** Lists them in a dialog, so that the text stays where it is. */
export async function listHighlights() {
  const dialog = one("#highlight-list");
  one("ul", dialog).replaceChildren(...highlights().map(listItem));
  dialog.onclick = ({ target }) => target.closest("li button") && dialog.close();
  await ask(dialog);
  one("ul", dialog).replaceChildren();
}

/** CSS shows the original words after the mark. As text, they would shift the article's offsets. */
function showChange({ id, quote, current }) {
  const pieces = all(`[data-highlight="${id}"]`, root);
  for (const piece of pieces) piece.classList.add("changed");
  pieces.at(-1)?.setAttribute("data-was", formerWords(quote, current));
}

/** The part of the quote that is no longer there, with a word on each side. */
function formerWords(quote, current) {
  const [before, after] = [quote, current].map((text) => text.trim().split(/\s+/));
  const same = (from) => Math.max(0, before.findIndex((_, index) => before.at(from(index)) !== after.at(from(index))) - 1);
  const [start, end] = [same((index) => index), before.length - same((index) => -1 - index)];
  const words = [...(before.slice(start, end).join(" ") || quote)];
  return words.length > LONGEST_ASIDE ? `${words.slice(0, LONGEST_ASIDE).join("")}…` : words.join("");
}

const changeOf = (mark) => (mark.changed ? ["Changed. This version says: ", element("q", { dir: "auto" }, mark.current)] : []);

function listItem(mark) {
  const button = (label, onclick) => element("button", { className: "plain", onclick }, label);
  const isElsewhere = !mark.placed && mark.revision && mark.revision !== shownRevision;
  return element(
    "li",
    {},
    element("blockquote", { dir: "auto" }, mark.quote),
    mark.changed && element("p", { className: "now" }, ...changeOf(mark)),
    mark.note && element("p", { className: "note", dir: "auto" }, mark.note),
    element(
      "p",
      { className: "facts options" },
      !mark.placed && "Not found in the current text",
      mark.placed && button("Show in the text", () => one(`[data-highlight="${mark.id}"]`, root)?.scrollIntoView({ block: "center" })),
      isElsewhere && button("Show the version that has it", () => showInItsVersion(mark)),
      button("Edit", () => edit(mark)),
    ),
  );
}

function showInItsVersion(mark) {
  history.replaceState(null, "", `#highlight-${mark.id}`);
  choose(mark.revision);
}

/** A mark without an id is a draft, which becomes a highlight unless the user cancels. */
async function edit(mark) {
  const isDraft = !mark.id;
  const dialog = one("#note-dialog");
  const field = one("textarea", dialog);
  one("blockquote", dialog).textContent = mark.quote;
  one(".now", dialog).replaceChildren(...changeOf(mark));
  one("[value=remove]", dialog).hidden = isDraft;
  field.value = mark.note ?? "";
  const untouched = field.value.trim();
  const target = () => ({ save, highlight: mark.id, shown: asShown(mark) });
  let written = untouched;

  function write(text) {
    if (!mark.id) mark = add(mark);
    if (written === (written = text)) return;
    const noting = (was, note) => ({ kind: "note", ...target(), was, note });
    const [before, after] = [mark.note, text || null];
    perform("Changed a note", [[noting(before, after), noting(after, before)]], { quiet: true });
    mark = { ...mark, note: after };
  }

  // Only Cancel discards the note: Back closes a dialog on a phone, and a hidden page may never return.
  const keep = () => write(field.value.trim());
  document.addEventListener("visibilitychange", keep);
  const choice = await ask(dialog);
  document.removeEventListener("visibilitychange", keep);
  const isDropped = isDraft && choice === "cancel";
  if (!isDropped) write(choice === "cancel" ? untouched : field.value.trim());
  if (choice === "remove" || (isDropped && mark.id)) {
    perform("Removed a highlight", [["unhighlight", "rehighlight"].map((kind) => ({ kind, ...target() }))]);
  }
}

const highlightAt = ({ offset, endOffset }) => highlights().find((mark) => mark.offset === offset && mark.endOffset === endOffset);

function add(place) {
  const { endOffset, ...anchor } = place;
  const seen = asShown(place);
  const key = enqueue({ kind: "highlight", save, new: { ...anchor, revision: shownRevision }, shown: seen });
  remember("Made a highlight", [{ kind: "unhighlight", save, highlight: key, shown: seen }], { quiet: true });
  return highlightAt(place);
}

export function highlightSelection({ withNote }) {
  const range = currentRange() ?? selectedRange;
  const place = range && describe(root, range);
  if (!place) return;
  getSelection().removeAllRanges();
  [selectedRange, bar.hidden] = [null, true];
  if (withNote) edit(highlightAt(place) ?? place);
  else if (!highlightAt(place)) add(place);
}

function currentRange() {
  const selection = getSelection();
  const range = selection.isCollapsed ? null : selection.getRangeAt(0);
  return range?.intersectsNode(root) ? range.cloneRange() : null;
}

function showBar() {
  clearTimeout(lingerTimer);
  const range = currentRange();
  const update = () => ([selectedRange, bar.hidden] = [range, !range]);
  if (range) update();
  else lingerTimer = setTimeout(update, SELECTION_LINGERS_MILLISECONDS);
}

document.addEventListener("selectionchange", showBar);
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
// The text is shown before this script runs, so words may be selected already.
showBar();

/** The highlight that the page's address names, in the text or else in the list under it. */
export function linkedHighlight() {
  const id = location.hash.match(/^#highlight-(\d+)$/)?.[1];
  return id && (one(`[data-highlight="${id}"]`) ?? one(`#quote-${id}`));
}
