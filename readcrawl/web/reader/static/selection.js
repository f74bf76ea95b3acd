// Ticked saves, and the bar that acts on them: on those shown, or on all that the list has.

import { changeTags, moveToTrash, setArchived, setFavorite } from "./changes.js";
import { all, element, one, setText } from "./dom.js";
import { callApi, errorOf, send } from "./queue.js";
import { idOf, stateOf } from "./saves.js";
import { askForTagsOfMany } from "./tags.js";
import { toast } from "./toast.js";
import { number } from "./words.js";

const MOST_CHAPTERS = 500;
const bar = one("#bulk");
const { view } = one("#saves").dataset;
const boxOf = (card) => one("input", card);
const selected = () => cards().filter((card) => boxOf(card).checked);
const isPageTicked = () => selected().length === cards().length;
// Once the whole list is selected, the ids of its saves on all pages. Later arrivals are not among them.
let chosen = null;
// An action that is pressed while those ids are on their way waits for them.
let selecting = null;

export const cards = () => all("#saves > li:not([hidden])");

/** `total` counts the saves on the list's other pages too. */
export function showSelection(total) {
  if (chosen) for (const card of cards()) boxOf(card).checked = chosen.has(idOf(card));
  const count = chosen?.size ?? selected().length;
  const more = one("[data-bulk=all]", bar);
  bar.hidden = !count;
  setText(one("output", bar), `${chosen && count === total ? "All " : ""}${number(count)} selected`);
  setText(more, chosen || isPageTicked() ? `All ${number(total)}` : "All");
  more.hidden = count >= total;
}

/** Lets go of saves that have left the list. */
export async function renewSelection() {
  if (!chosen) return;
  const ids = new Set((await wholeList()).map(({ id }) => id));
  const left = [...(chosen ?? [])].filter((id) => ids.has(id));
  chosen = left.length ? new Set(left) : null;
}

function tickAll(isTicked) {
  for (const box of all("#saves > li input")) box.checked = isTicked;
}

function clear() {
  chosen = null;
  tickAll(false);
}

async function wholeList() {
  // The server must know of earlier changes, or an undo would take those back too.
  await send();
  return (await callApi("GET", `/selection${location.search}`)).items;
}

async function chosenSaves() {
  if (!chosen) return selected().map(stateOf);
  // Cancel may be pressed while the list is on its way.
  return (await wholeList()).filter(({ id }) => chosen?.has(id));
}

async function selectMore() {
  if (!chosen && !isPageTicked()) return tickAll(true);
  const saves = await wholeList();
  if (!bar.hidden) chosen = new Set(saves.map(({ id }) => id));
}

/** Uses fetch, not a link, so that a failure is reported here and the selection stays. */
async function download(saves) {
  if (saves.length > MOST_CHAPTERS) return toast(`A book can have ${MOST_CHAPTERS} articles. Select fewer.`);
  toast("Making the book…");
  const reply = await fetch(`/export?format=epub${saves.map(({ id }) => `&id=${id}`).join("")}`).catch(() => null);
  if (reply?.redirected) return toast("No book was made: you have been logged out.");
  if (!reply?.ok) return toast(`No book was made: ${(await errorOf(reply)).message}.`);
  const [, name] = reply.headers.get("Content-Disposition").split('"');
  element("a", { href: URL.createObjectURL(await reply.blob()), download: name }).click();
  toast(`Made ${name}`);
}

const ACTIONS = {
  archive(saves) {
    clear();
    setArchived(saves, view !== "archive");
  },
  delete(saves) {
    clear();
    moveToTrash(saves);
  },
  favorite(saves) {
    clear();
    setFavorite(saves, view !== "favorites");
  },
  tag: async (saves) => changeTags(saves, await askForTagsOfMany(saves)),
  epub: download,
};

async function act(name) {
  if (name === "none") return clear();
  if (name === "all") return (selecting ??= selectMore().finally(() => (selecting = null)));
  await selecting;
  const saves = await chosenSaves();
  if (saves.length) await ACTIONS[name](saves);
}

/** Calls `show` whenever the selection may have changed. */
export function watchSelection(show) {
  one("#saves").addEventListener("change", ({ target }) => {
    chosen?.[target.checked ? "add" : "delete"](idOf(target.closest("li")));
    show();
  });
  bar.addEventListener("click", async ({ target }) => {
    if (!target.dataset.bulk) return;
    await act(target.dataset.bulk).catch((error) => toast(`Not done: ${error.message}.`));
    show();
  });
}
