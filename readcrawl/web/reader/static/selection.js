// Ticked saves, and the bar that acts on them: on those shown, or on all that the list has.

import { changeTags, moveToTrash, setArchived, setFavorite } from "./changes.js";
import { all, one, setText } from "./dom.js";
import { callApi, send } from "./queue.js";
import { stateOf } from "./saves.js";
import { askForTagsOfMany } from "./tags.js";
import { toast } from "./toast.js";
import { number } from "./words.js";

const MOST_CHAPTERS = 500;
const bar = one("#bulk");
const { view } = one("#saves").dataset;
const boxOf = (card) => one("input", card);
const selected = () => cards().filter((card) => boxOf(card).checked);
let isWholeList = false;

export const cards = () => all("#saves > li:not([hidden])");

/** `total` counts the saves on the list's other pages too. */
export function showSelection(total) {
  if (isWholeList) tickAll(true);
  const count = selected().length;
  const isPageTicked = count === cards().length;
  const more = one("[data-bulk=all]", bar);
  isWholeList &&= count > 0;
  bar.hidden = !count;
  setText(one("output", bar), isWholeList ? `All ${number(total)} selected` : `${count} selected`);
  setText(more, isPageTicked && total > count ? `All ${number(total)}` : "All");
  more.hidden = isWholeList || count >= total;
}

function tickAll(isTicked) {
  for (const box of all("#saves > li input")) box.checked = isTicked;
}

function clear() {
  isWholeList = false;
  tickAll(false);
}

async function chosenSaves() {
  if (!isWholeList) return selected().map(stateOf);
  // The server must know of earlier changes, or an undo would take those back too.
  await send();
  return (await callApi("GET", `/selection${location.search}`)).items;
}

function download(saves) {
  if (saves.length > MOST_CHAPTERS) return toast(`A book can have ${MOST_CHAPTERS} articles. Select fewer.`);
  location.assign(`/export?format=epub${saves.map(({ id }) => `&id=${id}`).join("")}`);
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
  if (name === "all") {
    isWholeList = selected().length === cards().length;
    return tickAll(true);
  }
  await ACTIONS[name](await chosenSaves());
}

/** Calls `show` whenever the selection may have changed. */
export function watchSelection(show) {
  one("#saves").addEventListener("change", () => {
    isWholeList = false;
    show();
  });
  bar.addEventListener("click", async ({ target }) => {
    if (!target.dataset.bulk) return;
    await act(target.dataset.bulk).catch((error) => toast(`Not done: ${error.message}.`));
    show();
  });
}
