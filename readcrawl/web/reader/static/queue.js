// Every change goes through this queue, online or not. It is stored before it is sent, and the
// server applies each key once, so a lost reply or a second tab does no harm.

import { one } from "./dom.js";

const userOf = (page) => one("meta[name=user]", page)?.content;
const PREFIX = `queued:${userOf(document)}:`;
const REFUSED = `refused:${userOf(document)}:`;
// These fail only when their save or highlight is gone, and then nothing is lost.
const NEVER_REFUSED = ["progress", "delete", "unhighlight"];
const AT_ONCE = 50;
const RETRY_MILLISECONDS = 3000;
const PATIENCE_MILLISECONDS = 30000;

export const csrf = () => one("meta[name=csrf]").content;
/** "change" when the queue or the connection does; "applied" and "refused" for an operation; "fetched" for a refresh. */
export const events = new EventTarget();
/** `trouble` is "offline" for no answer, "server" for an error, or "login". */
export const connection = { trouble: null };
export const whenSent = () => (connection.trouble === "login" ? "when you log in again" : "when the server is back");

// What this page has seen queued. It was rendered before them, so they stay laid over it.
const seen = new Map(stored(PREFIX).map((operation) => [operation.key, operation]));
// Any tab may send what another has queued, so each tells the others.
const tabs = new BroadcastChannel(PREFIX);
let sending = null;
let retryTimer;

function stored(prefix) {
  return Object.keys(localStorage)
    .filter((name) => name.startsWith(prefix))
    .map((name) => JSON.parse(localStorage.getItem(name)))
    .filter(Boolean)
    .sort((a, b) => a.order - b.order);
}

export const pending = () => stored(PREFIX);
/** Operations that wait or were refused, also those of a user whose login here has ended. */
export const unappliedForAnyone = () => [...stored("queued:"), ...stored("refused:")];
export const refusals = () => stored(REFUSED);
export const sinceRendering = () => [...seen.values()];
export const isAbout = ({ save, saves }, id) => save === id || Boolean(saves?.includes(id));
export const isSameUser = (page) => userOf(page) === userOf(document);

export function dismiss(keys) {
  for (const key of keys) localStorage.removeItem(REFUSED + key);
  tell("change");
}

export function forgetApplied(keys) {
  for (const key of keys) seen.delete(key);
}

/** Adds the name of its save or feed. A refusal may be shown days later, on a page without it. */
export function withName(fields) {
  const named = one(`[data-save="${fields.save}"][data-name]:not([data-highlight]), [data-feed="${fields.feed}"]`);
  return { name: named?.dataset.name, ...fields };
}

/** A page that is `leaving` lets the next one send it, which may be rendered before it is applied. */
export function enqueue(fields, { leaving = false } = {}) {
  const before = pending();
  const random = crypto.getRandomValues(new Uint32Array(4));
  const operation = {
    ...withName(fields),
    key: [...random].map((number) => number.toString(36)).join("-"),
    order: (before.at(-1)?.order ?? 0) + 1,
    queuedAt: Date.now(),
  };
  for (const old of before) {
    const isOutdated = fields.kind === "progress" && old.kind === "progress" && old.save === fields.save;
    if (isOutdated) localStorage.removeItem(PREFIX + old.key);
  }
  localStorage.setItem(PREFIX + operation.key, JSON.stringify(operation));
  seen.set(operation.key, operation);
  tabs.postMessage({ operation });
  tell("change");
  if (leaving) sendLater();
  else send();
  return operation.key;
}

/** Resolves when the queue is empty, or the server has failed to take it. */
export function send() {
  sending ??= sendAll().finally(() => (sending = null));
  return sending;
}

function sendLater() {
  clearTimeout(retryTimer);
  retryTimer = setTimeout(send, RETRY_MILLISECONDS);
}

async function sendAll() {
  clearTimeout(retryTimer);
  const startedAt = Date.now();
  try {
    for (let some; (some = pending().slice(0, AT_ONCE)).length; ) {
      const { results } = await post(some, startedAt);
      some.forEach((operation, index) => {
        tabs.postMessage({ operation, result: results[index] });
        settle(operation, results[index]);
      });
    }
  } catch (error) {
    connection.trouble = [401, 403].includes(error.status) ? "login" : error.status ? "server" : "offline";
    sendLater();
  }
  tell("change");
}

/** An operation that only waited for an earlier request gets no age, or it could seem the older one. */
function post(operations, startedAt) {
  const body = operations.map(({ order, queuedAt, shown, name, undoes, ...fields }) => ({
    ...fields,
    age: queuedAt >= startedAt ? 0 : Math.max(0, Date.now() - queuedAt) / 1000,
  }));
  return callApi("POST", "/api/v1/operations", body);
}

/** Sends at once what cannot wait in the queue. An error's message is fit to show. */
export async function callApi(method, path, body) {
  const reply = await fetch(path, {
    method,
    headers: { "Content-Type": "application/json", "X-CSRF-Token": csrf() },
    body: JSON.stringify(body),
    // A whole page can take long to send.
    signal: body?.html ? null : AbortSignal.timeout(PATIENCE_MILLISECONDS),
  }).catch(() => null);
  if (reply?.status === 403 && (await renewCsrf())) return callApi(method, path, body);
  if (!reply?.ok) throw await errorOf(reply);
  return reply.status === 204 ? null : reply.json();
}

/** `reply` is null if nothing answered. */
export async function errorOf(reply) {
  const unexplained = reply ? `the server is not working (HTTP ${reply.status})` : "the server cannot be reached";
  const reason = (await reply?.json().catch(() => null))?.error ?? unexplained;
  return Object.assign(new Error(reason), { status: reply?.status });
}

/** For a page from an earlier login, if the same user has logged in again. */
async function renewCsrf() {
  const reply = await fetch("/save", { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const token = isSameUser(page) ? one("meta[name=csrf]", page).content : csrf();
  const isNew = token !== csrf();
  one("meta[name=csrf]").content = token;
  return isNew;
}

function settle(operation, result) {
  const detail = { ...operation, ...result };
  if (detail.missing && detail.missing === detail.saves.length) detail.error = "deleted elsewhere";
  const isRefused = detail.error && !NEVER_REFUSED.includes(operation.kind);
  const wasWaiting = localStorage.getItem(PREFIX + operation.key);
  localStorage.removeItem(PREFIX + operation.key);
  connection.trouble = null;
  if (isRefused) seen.delete(operation.key);
  // A refused operation may hold the only copy of a note or an address.
  if (isRefused && wasWaiting) localStorage.setItem(REFUSED + operation.key, JSON.stringify(detail));
  tell(isRefused ? "refused" : "applied", detail);
}

function tell(name, detail) {
  events.dispatchEvent(new CustomEvent(name, { detail }));
}

tabs.onmessage = ({ data: { operation, result } }) => {
  if (result) {
    settle(operation, result);
  } else {
    seen.set(operation.key, operation);
    // The tab that queued it may be closed before it sends.
    sendLater();
  }
  tell("change");
};
addEventListener("online", send);
