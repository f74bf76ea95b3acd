// "Fetch it again" and "Try again": waits for the outcome and reports it, on whichever page is open by then.

import { one } from "./dom.js";
import { fetchPage } from "./fresh.js";
import { connection, csrf, enqueue, events, pending, whenSent } from "./queue.js";
import { toast } from "./toast.js";

const NAME = `refreshes:${csrf()}`;
const SOONEST_MILLISECONDS = 400;
const LATEST_MILLISECONDS = 10000;
// A toast can be missed, so the outcomes also stay beside their saves.
const outcomes = new Map();
let timer;
let checks = 0;

const awaited = () => JSON.parse(sessionStorage.getItem(NAME)) ?? [];
const setAwaited = (ids) => sessionStorage.setItem(NAME, JSON.stringify(ids));
const isQueued = (id) => pending().some(({ kind, save }) => kind === "refresh" && save === id);

export function refresh(id) {
  awaitOutcome(id);
  if (!isQueued(id)) enqueue({ kind: "refresh", save: id });
}

/** What to say beside the save, or null if this page knows no more than the server rendered. */
export function reportOn(id) {
  if (!awaited().includes(id)) return outcomes.get(id) ?? null;
  return connection.trouble && isQueued(id) ? `It will be fetched again ${whenSent()}.` : "Fetching it again…";
}

export function awaitOutcome(id) {
  if (!awaited().includes(id)) setAwaited([...awaited(), id]);
  checks = 0;
  checkLater();
}

function checkLater() {
  clearTimeout(timer);
  if (awaited().length) timer = setTimeout(checkAll, Math.min(SOONEST_MILLISECONDS * ++checks, LATEST_MILLISECONDS));
}

async function checkAll() {
  // Until the server has the request, its report is of an earlier one.
  for (const id of awaited()) if (!isQueued(id)) await check(id);
  checkLater();
}

async function check(id) {
  const { status, page } = await fetchPage(`/read/${id}/report`);
  const report = page && one("[data-state]", page);
  const isOver = status === 404 || (report && report.dataset.state !== "pending");
  if (!isOver || isQueued(id) || !awaited().includes(id)) return;
  setAwaited(awaited().filter((other) => other !== id));
  if (report?.textContent) {
    outcomes.set(id, report.dataset.line);
    toast(location.pathname === `/read/${id}` ? report.textContent : `“${report.dataset.name}”: ${report.textContent}`);
    events.dispatchEvent(new CustomEvent("fetched", { detail: { save: id, state: report.dataset.state } }));
  }
  events.dispatchEvent(new Event("change"));
}

events.addEventListener("applied", ({ detail }) => detail.kind === "refresh" && awaitOutcome(detail.save));
events.addEventListener("refused", ({ detail }) => {
  if (detail.kind === "refresh") setAwaited(awaited().filter((id) => id !== detail.save));
});
checkLater();
