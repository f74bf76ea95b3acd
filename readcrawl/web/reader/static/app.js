// What every page of a logged-in reader does: send the queue, and keep the device's copy current.

import "./refresh.js";
import "./undo.js";
import { clearCopy, updateCopy } from "./device.js";
import { element, one } from "./dom.js";
import { connection, csrf, dismiss, events, pending, refusals, send } from "./queue.js";
import { clearToast, toast } from "./toast.js";

const UPDATE_AFTER_MILLISECONDS = 400;
let updateTimer;

/** With no connection the device is cleared at once, and the login ends at the next visit. */
export async function logOut() {
  clearTimeout(updateTimer);
  sessionStorage.clear();
  localStorage.clear();
  localStorage.setItem("logging-out", "yes");
  await clearCopy();
  const body = new URLSearchParams({ csrf: csrf() });
  const reply = await fetch("/logout", { method: "POST", body, redirect: "manual" }).catch(() => null);
  if (reply?.type === "opaqueredirect") localStorage.clear();
  location.replace("/login");
}

export function updateCopySoon() {
  clearTimeout(updateTimer);
  updateTimer = setTimeout(updateCopy, UPDATE_AFTER_MILLISECONDS);
}

function showConnection() {
  const notice = one("#connection");
  const count = pending().filter((operation) => operation.kind !== "progress").length;
  const waiting = count === 1 ? "1 change waits" : `${count} changes wait`;
  notice.hidden = !connection.trouble || !count;
  // Written only when it changes, or a screen reader would repeat it at each retry.
  const state = `${connection.trouble} ${count}`;
  if (notice.hidden || notice.dataset.state === state) return;
  notice.dataset.state = state;
  if (connection.trouble === "login") {
    notice.replaceChildren(`${waiting} for you to `, element("a", { href: "/login" }, "log in again"), ".");
  } else if (connection.trouble === "server") {
    notice.textContent = `The server is not working. ${waiting} on this device until it is.`;
  } else {
    notice.textContent = `Offline. ${waiting} on this device for the server.`;
  }
}

const notDone = ({ name, error }) => `Not done${name ? ` for “${name}”` : ""}: ${error}.`;

function showRefusals() {
  const notice = one("#refused");
  const refused = refusals();
  const keys = refused.map(({ key }) => key);
  notice.hidden = !keys.length;
  if (notice.dataset.keys === keys.join()) return;
  notice.dataset.keys = keys.join();
  const lines = refused.map((operation) => {
    const words = operation.url ?? operation.note ?? operation.new?.quote ?? operation.changes?.ownTitle ?? (operation.changes ?? operation).tags?.join(", ");
    return element("p", { className: "note" }, `${notDone(operation)} `, words && element("q", { dir: "auto" }, words));
  });
  notice.replaceChildren(...lines, element("button", { className: "plain", onclick: () => dismiss(keys) }, "Dismiss"));
}

if (localStorage.getItem("logging-out")) {
  logOut();
} else {
  events.addEventListener("change", showConnection);
  events.addEventListener("applied", updateCopySoon);
  events.addEventListener("fetched", updateCopySoon);
  events.addEventListener("change", showRefusals);
  // The toast says that it was done. It repeats the refusal only where the notice is out of sight.
  events.addEventListener("refused", ({ detail }) => (scrollY ? toast(notDone(detail)) : clearToast()));
  // A tab left open would go on showing the library, and put it back on the device.
  addEventListener("storage", ({ key, newValue }) => {
    if (key !== "logging-out" || !newValue) return;
    sessionStorage.clear();
    location.replace("/login");
  });
  addEventListener("online", updateCopySoon);
  document.addEventListener("visibilitychange", () => document.hidden || updateCopySoon());
  send().then(updateCopy);
}
