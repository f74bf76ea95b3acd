import "./filters.js";
import { addressesIn, couldBeAddress, leftOut } from "./addresses.js";
import { updateCopySoon } from "./app.js";
import { all, ask, element, onKeys, one, setText } from "./dom.js";
import { freshPage } from "./fresh.js";
import { isKept, keep } from "./keeping.js";
import { callApi, connection, enqueue, events, sinceRendering, whenSent } from "./queue.js";
import { ACTIONS, archive, idOf, isOn, remove, showChanges, stateOf } from "./saves.js";
import { saveAddresses } from "./saving.js";
import { cards, renewSelection, showSelection, watchSelection } from "./selection.js";
import { toast } from "./toast.js";
import { resumeList } from "./way-back.js";
import { counted } from "./words.js";

// What the server renders anew besides the cards.
const LIVE_PARTS = ["#total", "#counts", "#empty", ".more"];
const RELOAD_MILLISECONDS = 10000;
const list = one("#saves");
const view = list.dataset.view;
// A new save is sure to appear only at the top of the unread list.
const isTopOfUnread = ["", "?view=unread"].includes(location.search);
const current = () => document.activeElement.closest("#saves > li:not([hidden])");
// Each card's markup as the server sent it.
const markup = new WeakMap([...list.children].map((card) => [card, card.outerHTML]));
// There are two timers, so that the end of one reload cannot cancel the next that a change asked for.
let reloadTimer;
let soonTimer;
let reloads = 0;

function show() {
  const operations = sinceRendering();
  const before = cards();
  const focused = current();
  for (const card of list.children) {
    const isDeleted = showChanges(card, operations);
    const isArchived = isOn(card, "archive");
    const belongs = { unread: !isArchived, feeds: !isArchived && !isKept(card, idOf(card), operations), archive: isArchived, favorites: isOn(card, "favorite") };
    card.hidden = isDeleted || belongs[view] === false;
  }
  if (focused?.hidden) focus(before.slice(before.indexOf(focused)).find((card) => !card.hidden) ?? cards().at(-1));
  const status = connection.trouble ? `Will be saved ${whenSent()}` : "Saving…";
  const waiting = operations.filter(({ kind }) => kind === "save" && isTopOfUnread).reverse();
  const card = ({ url }) => element("li", {}, element("h2", {}, url), element("p", { className: "facts" }, status));
  one("#waiting").replaceChildren(...waiting.map(card));
  showTotal(waiting.length);
}

function showTotal(waiting) {
  const total = Number(one("#total").dataset.total) - (list.children.length - cards().length);
  setText(one("#total"), view === "feeds" ? counted(total, "entry", "entries") : counted(total, "save"));
  one("#elsewhere").hidden = cards().length > 0 || !total;
  one("#empty").hidden = total + waiting > 0;
  showSelection(total);
}

/** Takes the server's list, keeping the focus and the selection. */
async function reload() {
  clearTimeout(reloadTimer);
  const fresh = await freshPage();
  if (fresh) {
    replaceCards(all("#saves > li", fresh.page));
    for (const part of LIVE_PARTS) {
      if (!one(part).isEqualNode(one(part, fresh.page))) one(part).replaceWith(one(part, fresh.page));
    }
    fresh.forget();
    show();
    renewSelection().then(show, () => {});
  }
  reloadLater();
}

function replaceCards(fresh) {
  const old = new Map([...list.children].map((card) => [idOf(card), card]));
  const focusedId = current() && idOf(current());
  const { action } = document.activeElement.dataset;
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
  const heir = !current() && next.find((card) => idOf(card) === focusedId);
  if (heir) (one(`[data-action=${action}]`, heir) ?? one("h2 a", heir)).focus({ preventScroll: true });
}

/** The server also corrects saves that were not pending, so a list in view never stops asking. */
function reloadLater() {
  clearTimeout(reloadTimer);
  const isInUse = () => !one("#bulk").hidden || one("dialog[open]");
  if (one("[data-status=pending]")) reloadTimer = setTimeout(reload, Math.min(500 * ++reloads, RELOAD_MILLISECONDS));
  else reloadTimer = setTimeout(() => (document.hidden || isInUse() ? reloadLater() : reload()), RELOAD_MILLISECONDS);
}

function focus(card) {
  if (card) one("h2 a", card).focus();
}

function reloadSoon() {
  reloads = 0;
  clearTimeout(soonTimer);
  soonTimer = setTimeout(reload, 30);
}

/** For a save whose address now leads to another page. */
async function openLatest(save) {
  const versions = await callApi("GET", `/api/v1/saves/${save}/versions`).catch(() => null);
  const latest = versions?.items.find((version) => version.latest);
  if (latest) enqueue({ kind: "change", save, changes: { revision: latest.revision } }, { leaving: true });
  location.assign(`/read/${save}`);
}

const actions = {
  ...ACTIONS,
  archive: (card) => archive([card], !isOn(card, "archive")),
  delete: (card) => remove([card]),
  keep: (card) => keep(card, stateOf(card)),
  latest: (card) => openLatest(idOf(card)),
};

list.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) actions[button.dataset.action](button.closest("li"));
});
watchSelection(show);
// An image that the site no longer has leaves no hole.
list.addEventListener("error", ({ target }) => target.remove(), true);
all("img", list).filter((image) => image.complete && !image.naturalWidth).forEach((image) => image.remove());

one("#add").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = one("#add input");
  const paste = addressesIn(input.value);
  // Doubtful addresses stay in the field, so that saving them too is one more press.
  if (paste.addresses.some(couldBeAddress)) input.value = paste.doubtful.join(" ");
  saveAddresses(paste.addresses.map((url) => ({ url })), ({ message, saved }) => {
    const isOutOfSight = saved.length === 1 && (saved[0].knownSince || !isTopOfUnread);
    toast(`${message} ${leftOut(paste)}`, null, isOutOfSight && `/read/${saved[0].id}`);
  });
});

events.addEventListener("change", show);
events.addEventListener("applied", reloadSoon);
events.addEventListener("refused", reloadSoon);
// Another tab or device may have changed something meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || reloadSoon());
addEventListener("pageshow", ({ persisted }) => persisted && reloadSoon());
addEventListener("online", reloadSoon);
events.addEventListener("fetched", reloadSoon);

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
  n: () => one(".tools form:not([hidden]) input").focus(),
  "/": () => one("#search input").focus(),
  "?": () => ask(one("#keys")),
});

show();
resumeList();
reloadLater();
