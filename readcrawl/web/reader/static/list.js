import { addressesIn, leftOut } from "./addresses.js";
import { updateCopySoon } from "./app.js";
import { all, element, onKeys, one, toast } from "./dom.js";
import { connection, enqueue, events, forgetApplied, isSameUser, pending, sinceRendering } from "./queue.js";
import { ACTIONS, askForTags, change, idOf, isOn, showChanges } from "./saves.js";
import { saveAddresses } from "./saving.js";

const list = one("#saves");
const view = list.dataset.view;
const cards = () => all("#saves > li:not([hidden])");
const selected = () => cards().filter((card) => one("input", card).checked);
const current = () => document.activeElement.closest("#saves > li:not([hidden])");
const counted = (some, verb) => (some.length === 1 ? verb : `${verb} ${some.length} saves`);
// Each card's markup as the server sent it.
const markup = new WeakMap([...list.children].map((card) => [card, card.outerHTML]));
let reloadTimer;
let reloads = 0;

function show() {
  const operations = sinceRendering();
  const before = cards();
  const focused = current();
  for (const card of list.children) {
    const isDeleted = showChanges(card, operations);
    const isArchived = isOn(card, "archive");
    const isKept = operations.some(({ kind, url }) => kind === "save" && url === card.dataset.url);
    const belongs = { unread: !isArchived, feeds: !isArchived && !isKept, archive: isArchived, favorites: isOn(card, "favorite") };
    card.hidden = isDeleted || belongs[view] === false;
  }
  if (focused?.hidden) focus(before.slice(before.indexOf(focused)).find((card) => !card.hidden) ?? cards().at(-1));
  const status = connection.trouble ? "Will be saved when the server is back" : "Saving…";
  const waiting = operations.filter(({ kind }) => kind === "save" && view === "unread").reverse();
  const card = ({ url }) => element("li", {}, element("h2", {}, url), element("p", { className: "facts" }, status));
  one("#waiting").replaceChildren(...waiting.map(card));
  one("#bulk").hidden = !selected().length;
  one("#bulk output").textContent = `${selected().length} selected`;
}

/** Takes the server's list, keeping the focus and the selection, and goes on while pages are pending. */
async function reload() {
  clearTimeout(reloadTimer);
  const waiting = new Set(pending().map(({ key }) => key));
  const applied = sinceRendering().map(({ key }) => key).filter((key) => !waiting.has(key));
  const reply = await fetch(location.href).catch(() => null);
  if (reply?.ok && !reply.redirected) {
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!isSameUser(fresh)) return location.reload();
    replaceCards(all("#saves > li", fresh));
    one("#counts").replaceWith(one("#counts", fresh));
    one(".more").replaceWith(one(".more", fresh));
    forgetApplied(applied);
    show();
  }
  watchPending();
}

function replaceCards(fresh) {
  const old = new Map([...list.children].map((card) => [idOf(card), card]));
  const focusedId = current() && idOf(current());
  const next = fresh.map((card) => {
    const twin = old.get(idOf(card));
    markup.set(card, card.outerHTML);
    if (markup.get(twin) === markup.get(card)) return twin;
    one("input", card).checked = twin ? one("input", twin).checked : false;
    if (card.dataset.status === "ready") updateCopySoon();
    return card;
  });
  for (const card of old.values()) if (!next.includes(card)) card.remove();
  next.forEach((card, index) => list.children[index] === card || list.insertBefore(card, list.children[index]));
  if (focusedId && !current()) focus(next.find((card) => idOf(card) === focusedId));
}

function watchPending() {
  clearTimeout(reloadTimer);
  if (one("[data-status=pending]")) reloadTimer = setTimeout(reload, Math.min(500 * ++reloads, 10000));
}

function focus(card) {
  if (card) one("h2 a", card).focus();
}

function archive(some, archived = !isOn(some[0], "archive")) {
  const before = some.map((card) => isOn(card, "archive"));
  some.forEach((card) => change(card, { archived }));
  const undo = () => some.forEach((card, index) => change(card, { archived: before[index] }));
  toast(counted(some, archived ? "Archived" : "Unarchived"), undo);
}

function remove(ids) {
  ids.forEach((save) => enqueue({ kind: "delete", save }));
  toast(counted(ids, "Deleted"), () => ids.forEach((save) => enqueue({ kind: "undelete", save })));
}

const actions = {
  ...ACTIONS,
  archive: (card) => archive([card]),
  delete: (card) => remove([idOf(card)]),
  keep: (card) => enqueue({ kind: "save", url: card.dataset.url }),
};
const bulkActions = {
  archive: (some) => archive(some, view !== "archive"),
  favorite: (some) => some.forEach((card) => change(card, { favorite: true })),
  delete: (some) => remove(some.map(idOf)),
  epub: (some) => location.assign(`/export?format=epub${some.map((card) => `&id=${idOf(card)}`).join("")}`),
  async tag(some) {
    const tags = await askForTags([]);
    if (tags) some.forEach((card) => enqueue({ kind: "tag", save: idOf(card), tags }));
  },
};

list.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) actions[button.dataset.action](button.closest("li"));
});
list.addEventListener("change", show);
// An image that the site no longer has leaves no hole.
list.addEventListener("error", ({ target }) => target.remove(), true);
all("img", list).filter((image) => image.complete && !image.naturalWidth).forEach((image) => image.remove());

one("#bulk").addEventListener("click", ({ target }) => {
  const name = target.dataset.bulk;
  if (!name) return;
  const some = selected();
  for (const card of cards()) one("input", card).checked = name === "all";
  bulkActions[name]?.(some);
  show();
});

one("#add").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = one("#add input");
  const paste = addressesIn(input.value);
  // They stay, so that saving them too is one more press.
  input.value = paste.doubtful.join(" ");
  const speaksForItself = view === "unread" && paste.addresses.length === 1 && !paste.hasProse;
  saveAddresses(paste.addresses.map((url) => ({ url })), ({ message }) => speaksForItself || toast(`${message} ${leftOut(paste)}`));
});

events.addEventListener("change", show);
events.addEventListener("applied", ({ detail }) => {
  const isUnlisted = detail.kind === "change" && !one(`[data-save="${detail.save}"]`, list);
  const mayAddCard = ["save", "refresh", "undelete"].includes(detail.kind) || isUnlisted || !cards().length;
  if (mayAddCard) {
    reloads = 0;
    clearTimeout(reloadTimer);
    reloadTimer = setTimeout(reload, 30);
  }
});

const step = (by) => focus(cards()[current() ? cards().indexOf(current()) + by : 0]);
const onCurrent = (action) => () => current() && action(current());
onKeys({
  j: () => step(1),
  k: () => step(-1),
  o: onCurrent((card) => one("h2 a", card).click()),
  x: onCurrent((card) => one("input", card).click()),
  a: onCurrent(actions.archive),
  f: onCurrent(actions.favorite),
  t: onCurrent(actions.tags),
  "#": onCurrent(actions.delete),
  n: () => one("#add input").focus(),
  "/": () => one("#search input").focus(),
});

// The reading page archives and deletes, and leaves the undo to this one.
const justDone = JSON.parse(sessionStorage.getItem("undo"));
sessionStorage.removeItem("undo");
if (justDone) toast(justDone.message, () => enqueue(justDone.undo));
show();
watchPending();
