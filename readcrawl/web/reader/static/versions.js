// Choosing which version of the open article is shown.

import { all, ask, one, setText } from "./dom.js";
import { connection, enqueue, events, pending, sinceRendering, whenSent } from "./queue.js";
import { remember } from "./undo.js";

const save = Number(one("#controls").dataset.save);
export const shownRevision = Number(one("#controls").dataset.revision) || null;

const choosing = (revision) => ({ kind: "change", save, changes: { revision } });
export const isChoice = (operation) => operation.save === save && operation.changes?.revision;

export function choose(revision) {
  enqueue(choosing(revision));
  if (shownRevision && revision !== shownRevision) remember("Chose another version", [choosing(shownRevision)]);
}

function show() {
  const waiting = pending().findLast(isChoice)?.changes.revision ?? shownRevision;
  setText(one("#version-waits"), `The version that you chose will be shown ${whenSent()}.`);
  one("#version-waits").hidden = !connection.trouble || waiting === shownRevision;
  if (one("#changed")) one("#changed").hidden = sinceRendering().some(isChoice);
}

for (const button of all("button[data-revision]")) button.onclick = () => choose(Number(button.dataset.revision));
for (const button of all("[data-action=versions]")) button.onclick = () => ask(one("#versions"));
events.addEventListener("change", show);
show();
