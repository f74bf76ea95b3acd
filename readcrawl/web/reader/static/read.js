// Imported first, so that a note is placed after the view has been kept.
import "./position.js";
import "./footnotes.js";
import "./zoom.js";
import "./backdrops.js";
import { showContents } from "./contents.js";
import { ask, onKeys, one } from "./dom.js";
import { highlightSelection, listHighlights } from "./highlights.js";
import { callApi, events } from "./queue.js";
import { ACTIONS, archive, idOf, isOn, remove, showChanges } from "./saves.js";
import { carryToast, toast } from "./toast.js";
import { perform } from "./undo.js";
import { isChoice, shownRevision } from "./versions.js";
import { leadBack } from "./way-back.js";

const card = one("#controls");
const WATCH_MILLISECONDS = 1000;
const SLOWEST_WATCH_MILLISECONDS = 10000;
const IMAGE_RETRY_MILLISECONDS = 3000;
// The list can be slow to come, and meanwhile a second press must not take the first one back.
let isLeaving = false;

function show() {
  const isDeleted = showChanges(card);
  one("#deleted").hidden = !isDeleted || isLeaving;
}

function reload() {
  // A dialog may hold a note that is being written.
  if (one("dialog[open]")) return setTimeout(reload, WATCH_MILLISECONDS);
  carryToast();
  if (!isLeaving) location.reload();
}

/** Reloads if the server has something else to show, and goes on asking while the page is being fetched. */
async function watch(times = 1) {
  const save = await callApi("GET", `/api/v1/saves/${idOf(card)}`).catch(() => null);
  if (save && (save.status !== card.dataset.status || save.revision !== shownRevision)) reload();
  else if (card.dataset.status === "pending") setTimeout(watch, Math.min(WATCH_MILLISECONDS * times, SLOWEST_WATCH_MILLISECONDS), times + 1);
}

/** The list offers the undo. */
function leaveAfter(act) {
  if (isLeaving) return;
  isLeaving = true;
  act({ leaving: true });
  carryToast();
  location.assign(one("#back").href);
}

async function editTitle() {
  const [field, shown, original] = [one("#title-dialog input"), one("article h1").textContent, one("#title-dialog q").textContent];
  const setting = (title) => ({ kind: "change", save: idOf(card), changes: { ownTitle: title === original ? null : title } });
  field.value = shown;
  if ((await ask(one("#title-dialog"))) !== "done") return;
  const title = field.value.trim().toWellFormed() || original;
  if (title !== shown) perform("Changed the title", [[setting(title), setting(shown)]]);
}

const actions = {
  ...ACTIONS,
  contents: showContents,
  highlights: listHighlights,
  title: editTitle,
  refresh() {
    ACTIONS.refresh(card);
    // The report is under the article, which may be far off the screen.
    toast(one("#report").textContent);
  },
  type: () => ask(one("#appearance")),
  archive() {
    if (isOn(card, "archive") && !isLeaving) archive([card], false);
    else leaveAfter((options) => archive([card], true, options));
  },
  delete: () => leaveAfter((options) => remove([card], options)),
};

addEventListener("click", ({ target }) => actions[target.closest("button[data-action]")?.dataset.action]?.(card));
one("#menu").addEventListener("click", () => one("#menu").togglePopover(false));
addEventListener("pageshow", () => (isLeaving = false));
events.addEventListener("change", show);
events.addEventListener("applied", ({ detail }) => isChoice(detail) && watch());
events.addEventListener("fetched", ({ detail: { save, state } }) => {
  if (save !== idOf(card)) return;
  // Without an article the page says why there is none, and that may now be another reason.
  if (["updated", "changed"].includes(state) || !shownRevision || one("#changed")) reload();
  else watch();
});
onKeys({
  h: () => highlightSelection({ withNote: false }),
  n: () => highlightSelection({ withNote: true }),
  c: showContents,
  u: () => location.assign(one("#back").href),
  a: actions.archive,
  f: () => actions.favorite(card),
  t: () => actions.tags(card),
  "#": actions.delete,
  "?": () => ask(one("#keys")),
});

// The server may still have been fetching the picture.
one("#text").addEventListener("error", ({ target }) => {
  target.dataset.tries = Number(target.dataset.tries ?? 0) + 1;
  if (target.dataset.tries < 4) setTimeout(() => target.setAttribute("src", target.getAttribute("src")), IMAGE_RETRY_MILLISECONDS);
}, true);

show();
leadBack(one("#back"));
if (card.dataset.status === "pending" && card.dataset.refresh !== "pending") watch();
