// What every page of a logged-in reader does: send the queue, and keep the device's copy current.

import { clearCopy, updateCopy } from "./device.js";
import { element, one, toast } from "./dom.js";
import { connection, csrf, events, pending, send } from "./queue.js";

const UPDATE_AFTER_MILLISECONDS = 400;
let updateTimer;

/** With no connection the device is cleared at once, and the login ends at the next visit. */
export async function logOut() {
  clearTimeout(updateTimer);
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
  if (notice.hidden) return;
  if (connection.trouble === "login") {
    notice.replaceChildren(`${waiting} for you to `, element("a", { href: "/login" }, "log in again"), ".");
  } else if (!notice.textContent.includes(waiting)) {
    notice.textContent = `Offline. ${waiting} on this device for the server.`;
  }
}

if (localStorage.getItem("logging-out")) {
  logOut();
} else {
  events.addEventListener("change", showConnection);
  events.addEventListener("applied", updateCopySoon);
  events.addEventListener("refused", ({ detail }) => {
    if (detail.kind !== "progress") toast(`Not done: ${detail.error}${detail.url ? ` (${detail.url})` : ""}`);
  });
  addEventListener("online", updateCopySoon);
  document.addEventListener("visibilitychange", () => document.hidden || updateCopySoon());
  send().then(updateCopy);
}
