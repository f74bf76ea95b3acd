// The short message at the foot of the page.

import { element, one } from "./dom.js";

const SHOWN_MILLISECONDS = 10000;
const box = one("#toast");
let shown = null;
let timer;

/** `undo` is the label of a button that takes back the last change. */
export function toast(message, undo) {
  const button = undo ? element("button", { className: "plain undo" }, undo) : "";
  shown = [message, undo];
  box.replaceChildren(element("span", {}, message), button);
  clearTimeout(timer);
  timer = setTimeout(clearToast, SHOWN_MILLISECONDS);
}

export function clearToast() {
  shown = null;
  box.replaceChildren();
}

/** For a page that is about to be left or reloaded. */
export function carryToast() {
  if (shown) sessionStorage.setItem("toast", JSON.stringify(shown));
}

const carried = JSON.parse(sessionStorage.getItem("toast"));
sessionStorage.removeItem("toast");
if (carried) toast(...carried);
