import "./position.js";
import { ask, onKeys, one, toast } from "./dom.js";
import { highlightSelection } from "./highlights.js";
import { enqueue, events } from "./queue.js";
import { ACTIONS, change, idOf, isOn, showChanges } from "./saves.js";

const card = one("#controls");
const WATCH_MILLISECONDS = 1000;
const WATCHES = 60;
const IMAGE_RETRY_MILLISECONDS = 3000;
// The list can be slow to come, and meanwhile a second press must not take the first one back.
let isLeaving = false;

/** Reloads when the page's status or content has changed on the server. */
async function watch(left = WATCHES) {
  const reply = await fetch(`/api/v1/saves/${idOf(card)}`).catch(() => null);
  const save = reply?.ok && (await reply.json());
  const hasChanged = save && (save.status !== card.dataset.status || String(save.revision ?? "") !== card.dataset.revision);
  if (hasChanged && !one("dialog[open]")) location.reload();
  else if (left) setTimeout(watch, WATCH_MILLISECONDS, left - 1);
}

/** The list offers the undo. */
function leave(message, undo) {
  sessionStorage.setItem("undo", JSON.stringify({ message, undo: { ...undo, save: idOf(card) } }));
  isLeaving = true;
  location.assign("/");
}

const actions = {
  ...ACTIONS,
  type: () => ask(one("#appearance")),
  archive() {
    if (isLeaving) return;
    const archived = !isOn(card, "archive");
    change(card, { archived }, { leaving: archived });
    if (archived) leave("Archived", { kind: "change", changes: { archived: false } });
  },
  delete() {
    if (isLeaving) return;
    enqueue({ kind: "delete", save: idOf(card) }, { leaving: true });
    leave("Deleted", { kind: "undelete" });
  },
  refresh() {
    ACTIONS.refresh(card);
    toast("Fetching it again. The page will reload if it has changed.");
  },
};

addEventListener("click", ({ target }) => actions[target.closest("button[data-action]")?.dataset.action]?.(card));
addEventListener("pageshow", () => (isLeaving = false));
events.addEventListener("change", () => showChanges(card));
events.addEventListener("applied", ({ detail }) => detail.kind === "refresh" && watch());
onKeys({
  h: () => highlightSelection({ withNote: false }),
  n: () => highlightSelection({ withNote: true }),
  u: () => location.assign("/"),
  a: actions.archive,
  f: () => actions.favorite(card),
  t: () => actions.tags(card),
  "#": actions.delete,
});

// The server may still have been fetching it.
one("#text").addEventListener("error", ({ target }) => {
  target.dataset.tries = Number(target.dataset.tries ?? 0) + 1;
  if (target.dataset.tries < 4) setTimeout(() => target.setAttribute("src", target.getAttribute("src")), IMAGE_RETRY_MILLISECONDS);
}, true);

showChanges(card);
if (card.dataset.status === "pending") watch();
