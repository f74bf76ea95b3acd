import { all, ask, one } from "./dom.js";
import { renew } from "./live.js";
import { callApi, events, isAbout, pending, send, sinceRendering } from "./queue.js";
import { toast } from "./toast.js";
import { forget, perform } from "./undo.js";

const RESTORING = ["undelete", "rehighlight"];
const DELETING = ["delete", "unhighlight"];

/** The fields by which an operation names the item. A save has no `highlight`. */
const idsOf = ({ dataset }) => ({ save: Number(dataset.save), highlight: Number(dataset.highlight) || undefined });

function show() {
  const moves = sinceRendering().filter(({ kind }) => RESTORING.includes(kind) || DELETING.includes(kind));
  for (const item of all("#live li")) {
    const { save, highlight } = idsOf(item);
    const last = moves.findLast((operation) => isAbout(operation, save) && operation.highlight === highlight);
    item.hidden = RESTORING.includes(last?.kind);
  }
}

function restore(item) {
  const ids = idsOf(item);
  const kinds = ids.highlight ? ["rehighlight", "unhighlight"] : ["undelete", "delete"];
  const done = ids.highlight ? "Restored a highlight" : `Restored “${item.dataset.name}”`;
  perform(done, [kinds.map((kind) => ({ kind, ...ids }))]);
}

/** Not queued: sent days later, it could take what has been deleted since. */
async function deleteForGood(question, path, isGone) {
  one("#question").textContent = question;
  if (!(await ask(one("#confirm")))) return;
  try {
    // What has just been restored must be out of the trash first.
    await send();
    if (pending().length) throw new Error("the server cannot be reached");
    await callApi("DELETE", `/api/v1/trash${path}`);
    forget(isGone);
    toast("Deleted for good");
  } catch (error) {
    toast(`Not deleted: ${error.message}`);
  }
  renew();
}

const actions = {
  restore,
  purge(item) {
    const { save, highlight } = idsOf(item);
    const question = `Delete “${item.dataset.name}” for good, with its ${highlight ? "note" : "text, tags and highlights"}?`;
    const path = highlight ? `/highlights/${highlight}` : `/saves/${save}`;
    deleteForGood(question, path, (inverse) => inverse.save === save && (!highlight || inverse.highlight === highlight));
  },
  empty() {
    const saves = all("#live li:not([data-highlight], [hidden])").map((item) => idsOf(item).save);
    const { before } = one("[data-action=empty]").dataset;
    const isGone = ({ kind, save }) => RESTORING.includes(kind) || saves.includes(save);
    deleteForGood("Delete everything in the trash for good?", `?${new URLSearchParams({ before })}`, isGone);
  },
};

one("#live").addEventListener("click", ({ target }) => actions[target.dataset.action]?.(target.closest("li")));
events.addEventListener("change", show);
show();
