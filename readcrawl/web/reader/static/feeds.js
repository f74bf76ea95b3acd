// Following, retrying and unfollowing feeds. Only unfollowing can wait in the queue.

import { all, element, one } from "./dom.js";
import { fetchPage } from "./fresh.js";
import { callApi, events, pending } from "./queue.js";
import { toast } from "./toast.js";
import { perform } from "./undo.js";

const SOONEST_MILLISECONDS = 400;
const LATEST_MILLISECONDS = 10000;
const form = one("#follow");
const found = one("#found");
// The feeds whose outcome is to be reported, with the words for success.
const awaited = new Map();
let timer;
let soonTimer;
let checks = 0;
let searches = 0;

const nameOf = (feed) => `“${feed.title ?? feed.url}”`;
const entriesIn = ({ entries }) => `${entries.toLocaleString("en")} ${entries === 1 ? "entry" : "entries"}`;
const say = (text, className = "") => found.replaceChildren(element("p", { className }, text));

async function search(url) {
  const search = ++searches;
  say("Looking for its feed…");
  const { items } = await callApi("POST", "/api/v1/feeds/find", { url });
  if (search !== searches) return;
  if (items.length > 1) offer(items);
  else if (items[0].id) say(`You follow ${nameOf(items[0])} already.`);
  else await follow(items[0]).then(() => found.replaceChildren());
}

function offer(feeds) {
  const rows = feeds.map((feed) => {
    const followed = element("span", { className: "facts", tabIndex: -1 }, "Followed");
    const button = element("button", { type: "button", ariaLabel: `Follow ${nameOf(feed)}` }, "Follow");
    button.onclick = () => follow(feed).then(() => (button.replaceWith(followed), followed.focus()), (error) => toast(`Not followed: ${error.message}.`));
    const facts = element("p", { className: "facts" }, `${entriesIn(feed)} · ${feed.url}`);
    const about = element("div", {}, element("h2", { dir: "auto" }, feed.title ?? feed.url), facts);
    return element("li", {}, about, feed.id ? followed : button);
  });
  say(`This site has ${feeds.length} feeds.`);
  found.append(element("ul", { className: "feeds" }, ...rows));
}

function refuse(error) {
  say(`Not followed: ${error.message}.`, "error");
}

async function follow({ url }) {
  const feed = await callApi("POST", "/api/v1/feeds", { url });
  form.reset();
  awaited.set(feed.id, "You now follow");
  renewSoon();
}

async function refresh(id) {
  await callApi("POST", `/api/v1/feeds/${id}/refresh`);
  awaited.set(id, "Checked");
  renewSoon();
}

async function report(id, words) {
  const feed = await callApi("GET", `/api/v1/feeds/${id}`).catch((error) => error);
  if (feed.status === 404) awaited.delete(id);
  if (!["ready", "failed"].includes(feed.status) || !awaited.delete(id)) return;
  if (feed.status === "failed") toast(`${nameOf(feed)} failed: ${feed.detail}.`);
  else toast(`${words} ${nameOf(feed)}.${feed.note ? ` Some entries may be missing: ${feed.note}.` : ""}`);
}

/** Reloads the feeds and their entries, and repeats while a feed is being fetched. */
async function renew() {
  for (const [id, words] of awaited) await report(id, words);
  const { page } = await fetchPage(location.href);
  const [shown, fresh] = [one("#followed"), page && one("#followed", page)];
  if (fresh && fresh.outerHTML !== shown.outerHTML) {
    const hadFocus = shown.contains(document.activeElement);
    shown.replaceWith(fresh);
    if (hadFocus) one("main").focus({ preventScroll: true });
    hideUnfollowed();
  }
  events.dispatchEvent(new CustomEvent("fetched", { detail: {} }));
  watch();
}

function watch() {
  clearTimeout(timer);
  if (awaited.size || one("[data-is-asked]")) timer = setTimeout(renew, Math.min(SOONEST_MILLISECONDS * checks++, LATEST_MILLISECONDS));
}

function renewSoon() {
  checks = 0;
  clearTimeout(soonTimer);
  soonTimer = setTimeout(renew);
}

function hideUnfollowed() {
  const operations = pending();
  for (const row of all("#followed [data-feed]")) {
    const last = operations.findLast(({ feed }) => feed === Number(row.dataset.feed));
    if (last) row.hidden = last.kind === "unfollow";
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  search(form.elements.url.value.trim()).catch(refuse);
});

addEventListener("click", ({ target }) => {
  const row = target.closest("[data-feed]");
  const feed = Number(row?.dataset.feed);
  if (target.dataset.forFeed === "refresh") {
    refresh(feed).catch((error) => toast(`Not done: ${error.message}`));
  } else if (target.dataset.forFeed === "unfollow") {
    perform(`Unfollowed “${row.dataset.name}”`, [[{ kind: "unfollow", feed }, { kind: "refollow", feed }]]);
  }
});

events.addEventListener("change", hideUnfollowed);
for (const name of ["applied", "refused"]) events.addEventListener(name, ({ detail }) => detail.feed && renewSoon());
hideUnfollowed();
checks = 1;
watch();
