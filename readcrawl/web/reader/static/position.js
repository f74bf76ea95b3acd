// The reading position. It moves only when the user reads on: not when they look something up,
// and not when the text is laid out anew.

import { one } from "./dom.js";
import { linkedHighlight } from "./highlights.js";
import { currentView, placeOf, positionOf, showView } from "./places.js";
import { callApi, enqueue, pending, sinceRendering } from "./queue.js";
import { toast } from "./toast.js";

const AT_REST_MILLISECONDS = 150;
const SAVE_AFTER_MILLISECONDS = 550;
const FINISHED = { progress: 1, place: null };
const controls = one("#controls");
const text = one("#text");
const save = Number(controls.dataset.save);
const isItsProgress = (operation) => operation.kind === "progress" && operation.save === save;
const layoutNow = () => [text.offsetTop, text.offsetWidth, text.offsetHeight].join();

let position = sinceRendering().findLast(isItsProgress) ?? { progress: Number(controls.dataset.progress), place: controls.dataset.place };
// What the screen showed when it was last at rest.
let rest = null;
// Where the screen came to rest after the last jump or move back.
let start = null;
let isJumping = false;
let restTimer = null;
let saveTimer = null;

function open() {
  const { view, progress, revision } = history.state ?? {};
  const target = linkedHighlight() ?? document.getElementById(location.hash.slice(1));
  if (view && progress === position.progress && revision === controls.dataset.revision) showView(view);
  else if (target) target.scrollIntoView({ block: "center" });
  else if (isUnderWay()) showView({ at: placeOf(position) });
  start = rest = look();
}

// A finished article opens at its start.
const isUnderWay = () => position.progress > 0 && position.progress < 1;

/** Or a tab left open would overwrite what has been read in another, or on another device. */
async function catchUp() {
  const own = position;
  const latest = pending().findLast(isItsProgress) ?? (await callApi("GET", `/api/v1/saves/${save}`).catch(() => own));
  if (position !== own || latest.progress === own.progress) return;
  position = { progress: latest.progress, place: latest.place };
  if (!isUnderWay()) return;
  expectJump();
  showView({ at: placeOf(position) });
  toast("This is where you last read.");
}

const look = () => ({ ...currentView(), y: scrollY, layout: layoutNow() });

function onScroll() {
  keepView();
  showProgress();
  if (scrollY !== rest.y || restTimer) awaitRest();
}

function awaitRest() {
  clearTimeout(restTimer);
  restTimer = setTimeout(comeToRest, AT_REST_MILLISECONDS);
}

function comeToRest() {
  clearTimeout(restTimer);
  const before = rest;
  [rest, restTimer] = [look(), null];
  if (isJumping || rest.y < before.y) start = rest;
  else if (rest.y > before.y && isReadingOn()) advance();
  isJumping = false;
  // For Back and for a reload.
  history.replaceState({ view: rest, progress: position.progress, revision: controls.dataset.revision }, "");
}

/** Onwards through the position, or for a whole screen somewhere else. */
function isReadingOn() {
  const kept = placeOf(position);
  return (start.at <= kept && kept <= rest.at) || rest.y - start.y >= innerHeight || (isEndInView() && start.at <= kept);
}

const isEndInView = () => text.getBoundingClientRect().bottom <= innerHeight;

function advance() {
  const next = isEndInView() ? FINISHED : positionOf(rest.at);
  if (next.progress === position.progress) return;
  position = next;
  // The link that led here has been left behind.
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  clearTimeout(saveTimer);
  saveTimer = setTimeout(store, SAVE_AFTER_MILLISECONDS);
}

function store() {
  clearTimeout(saveTimer);
  saveTimer = null;
  enqueue({ kind: "progress", save, ...position });
}

function storeNow() {
  if (restTimer) comeToRest();
  if (saveTimer) store();
}

/** The scrolling that follows is not reading. */
function expectJump() {
  comeToRest();
  isJumping = true;
  awaitRest();
}

/** After another text size, a turned phone or a late picture, the same line is at the top. */
function keepView() {
  if (rest.layout === layoutNow() || restTimer) return;
  if (rest.y > 0) showView(rest);
  start = { ...start, y: start.y + scrollY - rest.y };
  rest = { ...rest, y: scrollY, layout: layoutNow() };
}

function showProgress() {
  const end = text.getBoundingClientRect().bottom + scrollY - innerHeight;
  one("#progress").value = end > 0 ? scrollY / end : 0;
}

if (text.childElementCount) {
  history.scrollRestoration = "manual";
  open();
  addEventListener("scroll", onScroll);
  new ResizeObserver(onScroll).observe(one("main"));
  addEventListener("click", ({ target, defaultPrevented }) => {
    if (target.closest("a[href^='#']") && !defaultPrevented) expectJump();
  });
  addEventListener("keydown", ({ key, target }) => key === "End" && !target.closest("dialog") && expectJump());
  addEventListener("popstate", ({ state }) => {
    // The history has moved on already, and its view must not be overwritten.
    isJumping = true;
    awaitRest();
    if (state?.view) showView(state.view);
  });
  addEventListener("pagehide", storeNow);
  document.addEventListener("visibilitychange", () => (document.hidden ? storeNow() : catchUp()));
}
