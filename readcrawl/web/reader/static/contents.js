// The table of contents, which the server gives to a long article.

import { all, ask, one } from "./dom.js";

const dialog = one("#contents");

export function showContents() {
  if (!dialog) return;
  const links = all("a", dialog);
  const headingOf = (link) => document.getElementById(link.getAttribute("href").slice(1));
  const current = links.findLast((link) => headingOf(link).getBoundingClientRect().top < innerHeight / 3);
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
  ask(dialog);
  current?.focus();
}

dialog?.addEventListener("click", ({ target }) => target.closest("a") && dialog.close());
