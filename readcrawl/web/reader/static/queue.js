// Every change goes through this queue, online or not. It is stored before it is sent, and the
// server applies each key once, so a lost reply or a second tab does no harm.

import { one } from "./dom.js";

const PREFIX = `queued:${one("meta[name=user]").content}:`;
const AT_ONCE = 50;
const RETRY_MILLISECONDS = 3000;

export const csrf = () => one("meta[name=csrf]").content;
/** "change" when the queue or the connection does; "applied" and "refused" for an operation. */
export const events = new EventTarget();
export const connection = { trouble: null };

// What this page has seen queued. It was rendered before them, so they stay laid over it.
const seen = new Map(pending().map((operation) => [operation.key, operation]));
let sending = null;
let retryTimer;

export function pending() {
  return Object.keys(localStorage)
    .filter((name) => name.startsWith(PREFIX))
    .map((name) => JSON.parse(localStorage.getItem(name)))
    .filter(Boolean)
    .sort((a, b) => a.order - b.order);
}

export const sinceRendering = () => [...seen.values()];

export function forgetApplied(keys) {
  for (const key of keys) seen.delete(key);
}

export function enqueue(fields) {
  const before = pending();
  const random = crypto.getRandomValues(new Uint32Array(4));
  const operation = {
    ...fields,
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
  tell("change");
  send();
  return operation.key;
}

/** Resolves when the queue is empty, or the server has failed to take it. */
export function send() {
  sending ??= sendAll().finally(() => (sending = null));
  return sending;
}

async function sendAll() {
  clearTimeout(retryTimer);
  try {
    for (let some; (some = pending().slice(0, AT_ONCE)).length; ) {
      const { results } = await post(some);
      connection.trouble = null;
      some.forEach((operation, index) => settle(operation, results[index]));
    }
  } catch (error) {
    connection.trouble = error.status === 401 ? "login" : "offline";
    retryTimer = setTimeout(send, RETRY_MILLISECONDS);
  }
  tell("change");
}

async function post(operations) {
  const body = operations.map(({ order, queuedAt, shown, ...fields }) => ({
    ...fields,
    age: Math.max(0, Date.now() - queuedAt) / 1000,
  }));
  const reply = await fetch("/api/v1/operations", {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRF-Token": csrf() },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30000),
  });
  // A 403 is a page from an earlier login.
  if (!reply.ok) throw Object.assign(new Error(), { status: reply.status === 403 ? 401 : reply.status });
  return reply.json();
}

function settle(operation, result) {
  localStorage.removeItem(PREFIX + operation.key);
  if (result.error) seen.delete(operation.key);
  tell(result.error ? "refused" : "applied", { ...operation, ...result });
}

function tell(name, detail) {
  events.dispatchEvent(new CustomEvent(name, { detail }));
}

addEventListener("online", send);
