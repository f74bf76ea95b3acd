// "Look for an archived copy", for one failed save or for all. It asks first, as it tells a third party.

import { all, ask, element, one, setText } from "./dom.js";
import { fetchPage } from "./fresh.js";
import { callApi, connection, enqueue, events, pending, whenSent } from "./queue.js";
import { toast } from "./toast.js";

const SOONEST_MILLISECONDS = 400;
const LATEST_MILLISECONDS = 10000;
const WARNINGS = {
  one: "This sends the page’s address to the Internet Archive’s Wayback Machine.",
  all: "This sends the address of each page that was not fetched to the Internet Archive’s Wayback Machine. It goes slowly, and carries on when you leave.",
};
// The saves that were asked for by themselves, and whose outcome is to be reported.
const awaited = new Set();
let timer;
let soonTimer;
let checks = 0;

async function isConfirmed(warning) {
  const buttons = [element("button", { className: "primary", value: "yes" }, "Look"), element("button", { value: "" }, "Cancel")];
  const text = element("p", {}, `${warning} Addresses with a password or a private host are not sent.`);
  const form = element("form", { method: "dialog" }, element("h2", {}, "Archived copies"), text, element("p", { className: "buttons" }, ...buttons));
  const dialog = document.body.appendChild(element("dialog", { ariaLabel: "Archived copies" }, form));
  const answer = await ask(dialog);
  dialog.remove();
  return answer === "yes";
}

async function act(button) {
  const what = button.dataset.look;
  const save = Number(button.closest("[data-lookup]")?.dataset.lookup);
  if (what !== "stop" && !(await isConfirmed(WARNINGS[what]))) return;
  if (what === "one") return enqueue({ kind: "wayback", save });
  const counts = await callApi(what === "all" ? "POST" : "DELETE", "/api/v1/wayback");
  if (counts && !counts.pending) toast("Each of these has been looked for already.");
  checkSoon();
}

function showQueued() {
  for (const { save } of pending().filter(({ kind }) => kind === "wayback")) {
    const line = one(`[data-lookup="${save}"]`);
    if (line) setText(line, connection.trouble ? `An archived copy will be looked for ${whenSent()}.` : "Looking for an archived copy…");
  }
}

async function report(id) {
  const save = await callApi("GET", `/api/v1/saves/${id}`).catch((error) => error);
  if (save.status === undefined || save.wayback?.state === "pending") return;
  awaited.delete(id);
  if (save.wayback?.state === "found") toast(`Found an archived copy of “${save.title ?? save.url}”.`);
  else if (save.wayback) toast(`No archived copy: ${save.wayback.detail}.`);
}

/** Reloads the look-ups' status lines. A line that has gone means that its save has an article. */
async function check() {
  for (const id of awaited) await report(id);
  const { page } = await fetchPage(location.href);
  for (const shown of page ? all("[data-lookup], #lookups") : []) {
    const fresh = one(shown.id ? "#lookups" : `[data-lookup="${shown.dataset.lookup}"]`, page);
    if (fresh?.outerHTML === shown.outerHTML) continue;
    if (shown.contains(document.activeElement)) one("main").focus({ preventScroll: true });
    shown.replaceWith(fresh ?? "");
    if (!fresh || shown.id) events.dispatchEvent(new CustomEvent("fetched", { detail: { save: Number(shown.dataset.lookup) } }));
  }
  showQueued();
  watch();
}

function watch() {
  clearTimeout(timer);
  const isWaiting = awaited.size || one(":is([data-lookup], #lookups)[data-state=pending]");
  if (isWaiting) timer = setTimeout(check, Math.min(SOONEST_MILLISECONDS * ++checks, LATEST_MILLISECONDS));
}

function checkSoon() {
  checks = 0;
  clearTimeout(soonTimer);
  soonTimer = setTimeout(check);
}

addEventListener("click", ({ target }) => target.dataset.look && act(target).catch((error) => toast(`Not done: ${error.message}`)));
events.addEventListener("change", showQueued);
events.addEventListener("refused", ({ detail }) => detail.kind === "wayback" && checkSoon());
events.addEventListener("applied", ({ detail }) => {
  if (detail.kind !== "wayback") return;
  awaited.add(detail.save);
  checkSoon();
});
showQueued();
watch();
