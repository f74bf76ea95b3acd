// The short message at the foot of the page.

import { element, one } from "./dom.js";

const SHOWN_MILLISECONDS = 10000;
const box = one("#toast");
let shown = null;
let timer;

/** `undo` is the label of a button that takes back the last change. `href` is a page to offer. */
export function toast(message, undo, href) {
  const button = undo ? element("button", { className: "plain undo" }, undo) : "";
  const link = href ? element("a", { href }, "Open") : "";
  shown = [message, undo, href];
  box.replaceChildren(element("span", {}, message), button, link && " ", link);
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
