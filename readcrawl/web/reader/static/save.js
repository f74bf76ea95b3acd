// Where the bookmarklet and a phone's share sheet land.

import { addressesIn, leftOut } from "./addresses.js";
import { element, one } from "./dom.js";
import { callApi } from "./queue.js";
import { saveAddresses } from "./saving.js";
import { splitTags } from "./tags.js";

const CLOSE_AFTER_MILLISECONDS = 1000;
const form = one("#save");
const fields = form.elements;
const given = new URLSearchParams(location.search);
const sharedText = [given.get("url"), given.get("text")].filter(Boolean).join(" ") || given.get("title") || "";
// An address that the browser gave is exact, however much it looks like a list or a sentence.
const exact = { addresses: [given.get("url")], doubtful: [], hasProse: false };
const read = (text) => (text === given.get("url") && !/\s/.test(text) ? exact : addressesIn(text));
const shared = read(sharedText);
// The title and the copy are of this address, and go with no other.
const ownUrl = given.get("url") || (shared.addresses.length === 1 ? shared.addresses[0] : null);
const title = given.get("title")?.slice(0, 500).toWellFormed() || null;
let html = null;
let attempts = 0;

const typed = () => read(fields.url.value);

/** Why the page as the browser shows it will not be kept, if the user may expect it to be. */
function whyNoCopy() {
  if (!html) return given.get("url") ? "the page did not pass its text to this window" : null;
  return fields.copy.checked && !typed().addresses.includes(ownUrl) ? "the address was changed" : null;
}

function showPlan() {
  const { length } = typed().addresses;
  one("h1").textContent = length > 1 ? `Save ${length} pages` : "Save this page";
  one("#copy").hidden = !html;
  one("#no-copy").hidden = !html || !whyNoCopy();
}

function say(sentences, { isSaved = false, mayClose = false } = {}) {
  const link = isSaved ? element("a", { href: "/" }, "Go to the list") : "";
  one("#outcome").replaceChildren(`${sentences.filter(Boolean).join(" ")} `, link);
  if (opener && mayClose) setTimeout(close, CLOSE_AFTER_MILLISECONDS);
}

async function submit() {
  const attempt = ++attempts;
  const paste = typed();
  const tags = splitTags(fields.tags.value);
  const saves = paste.addresses.map((url) => ({ url, tags, title: url === ownUrl ? title : null }));
  const withCopy = html && fields.copy.checked && saves.find(({ url }) => url === ownUrl);
  const reason = whyNoCopy();
  const warnings = [reason && `No private copy was kept, because ${reason}.`, leftOut(paste)].filter(Boolean);
  const kept = withCopy && "Saved the page, with your private copy.";
  say(["Saving…"]);
  try {
    if (withCopy) await callApi("POST", "/api/v1/saves", { ...withCopy, html });
  } catch (error) {
    return say([`Not saved: ${error.message}. Untick the box to save the address alone.`]);
  }
  saveAddresses(saves.filter((save) => save !== withCopy), ({ message, saved, isAllSaved }) => {
    const mayClose = isAllSaved && !warnings.length && saves.length === 1;
    if (attempt === attempts) say([kept, message, ...warnings], { isSaved: kept || saved.length, mayClose });
  });
}

// The page that opened this one may send its HTML, but only as the copy of its own address.
addEventListener("message", ({ source, origin, data }) => {
  const isItsOwn = URL.canParse(ownUrl) && new URL(ownUrl).origin === origin;
  if (source === opener && isItsOwn && typeof data === "string") {
    html = data.toWellFormed();
    showPlan();
  }
});
form.addEventListener("input", showPlan);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});

fields.url.value = shared.doubtful.length ? sharedText.replace(/\s+/g, " ") : shared.addresses.join(" ");
showPlan();
opener?.postMessage("readcrawl:ready", "*");
