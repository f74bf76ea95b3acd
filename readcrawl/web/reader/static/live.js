// Keeps the #live part of a page current, by taking the server's whenever the queue has been sent.

import { one } from "./dom.js";
import { freshPage } from "./fresh.js";
import { events, pending } from "./queue.js";

export async function renew() {
  const fresh = await freshPage();
  if (!fresh) return;
  const [shown, next] = [one("#live"), one("#live", fresh.page)];
  const hadFocus = shown.contains(document.activeElement);
  shown.replaceChildren(...next.childNodes);
  if (hadFocus) one("main").focus({ preventScroll: true });
  fresh.forget();
  events.dispatchEvent(new Event("change"));
}

events.addEventListener("applied", () => pending().length || renew());
// Another tab or device may have changed something meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || renew());
addEventListener("pageshow", ({ persisted }) => persisted && renew());
