// Where the bookmarklet and a phone's share sheet land.

import { addressIn, element, one, splitTags } from "./dom.js";
import { csrf, dismiss, enqueue, events, pending, send } from "./queue.js";

const form = one("#save");
const fields = form.elements;
const given = new URLSearchParams(location.search);
let copy = null;

fields.url.value = addressIn(given.get("url") || given.get("text") || given.get("title") || "");

// The page that opened this one may send its HTML, but only as the copy of its own address.
addEventListener("message", ({ source, origin, data }) => {
  const isItsOwn = URL.canParse(fields.url.value) && new URL(fields.url.value).origin === origin;
  if (source === opener && isItsOwn && typeof data === "string") {
    copy = { url: fields.url.value, html: data.toWellFormed() };
    one("#copy").hidden = false;
  }
});
opener?.postMessage("readcrawl:ready", "*");

async function saveCopy(save) {
  const reply = await fetch("/api/v1/saves", {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRF-Token": csrf() },
    body: JSON.stringify({ ...save, html: copy.html }),
  }).catch(() => null);
  if (reply?.ok) return "Saved.";
  const reason = (await reply?.json().catch(() => null))?.error ?? "the server cannot be reached";
  throw new Error(`${reason}. Untick the box to save the address alone`);
}

async function saveAddress(save) {
  let refusal = null;
  const key = enqueue({ kind: "save", ...save });
  events.addEventListener("refused", ({ detail }) => (refusal ??= detail.key === key ? detail.error : null));
  await send();
  dismiss([key]);
  if (refusal) throw new Error(refusal);
  return pending().some((operation) => operation.key === key) ? "It will be saved when the server is back." : "Saved.";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const title = given.get("title")?.slice(0, 500).toWellFormed() || null;
  const save = { url: fields.url.value, tags: splitTags(fields.tags.value), title };
  const hasCopy = copy?.url === save.url && fields.copy.checked;
  try {
    const outcome = await (hasCopy ? saveCopy(save) : saveAddress(save));
    one("#outcome").replaceChildren(`${outcome} `, element("a", { href: "/" }, "Go to the list"));
    if (opener && outcome === "Saved.") setTimeout(close, 1000);
  } catch (error) {
    one("#outcome").textContent = `Not saved: ${error.message}.`;
  }
});
