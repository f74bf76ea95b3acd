// The reading position. It follows the text that stays on the screen long enough to be read,
// whichever gesture brought it there.

import { all, one } from "./dom.js";
import { linkedHighlight } from "./highlights.js";
import { lastPlace, placeOf, placesInView, positionOf, showsMostlyNotes, showView, SKIPPED_LETTERS } from "./places.js";
import { callApi, enqueue, pending, sinceRendering } from "./queue.js";
import { toast } from "./toast.js";
import { keepView, savedView } from "./view.js";

// Text that leaves the screen sooner was only scrolled past.
const GLANCE_SECONDS = 2;
// A shorter stay in another part of the article is a look-up.
const SETTLING_SECONDS = 15;
// About 1,200 words a minute, so that skimming counts too.
const LETTERS_A_SECOND = 100;
// Even a wide screen or a table can be skimmed in this time.
const SCREEN_SECONDS = 8;
const FINISHED = { progress: 1, place: null };
const controls = one("#controls");
const save = Number(controls.dataset.save);
const isItsProgress = (operation) => operation.kind === "progress" && operation.save === save;

let position = sinceRendering().findLast(isItsProgress) ?? { progress: Number(controls.dataset.progress), place: controls.dataset.place };
// What the screen showed in each of the last seconds.
let screens = [];
// The stretch that has been read on from the position, and the last one read in another part.
let onward = stretchFrom(placeOf(position));
let elsewhere = null;

/** `read` is how far into the stretch a quick reader can have got. */
function stretchFrom(at) {
  return { start: at, at, end: at, read: at, seconds: 0 };
}

const joins = (stretch, seen) => seen.at <= stretch.end + SKIPPED_LETTERS && seen.end >= stretch.at;
// A finished article opens at its start.
const isUnderWay = () => position.progress > 0 && position.progress < 1;

/** In a short article one flick reaches the end, which joins the first screen before that was read. */
function isFlickToEnd({ at, end }) {
  const needed = Math.min(SETTLING_SECONDS, (at - onward.start) / LETTERS_A_SECOND);
  return end >= lastPlace && onward.seconds + GLANCE_SECONDS < needed;
}

function open() {
  const view = savedView(position);
  const target = linkedHighlight() ?? document.getElementById(location.hash.slice(1));
  if (view) showView(view);
  else if (target) target.scrollIntoView({ block: "center" });
  else if (isUnderWay()) showView({ at: onward.at });
}

/** A note's pop-up stays open when the user scrolls on and leaves it behind. */
function isOnScreen(box) {
  const { top, bottom } = box.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function eachSecond() {
  const isCovered = document.hidden || all("dialog[open], :popover-open").some(isOnScreen);
  screens = isCovered ? [] : [...screens.slice(-GLANCE_SECONDS), placesInView()];
  if (screens.length <= GLANCE_SECONDS) return;
  const tops = screens.map(({ at }) => at);
  const seen = { at: Math.max(...tops), end: Math.min(...screens.map(({ end }) => end)) };
  if (seen.at > seen.end || seen.at >= lastPlace) return;
  // The earliest top, because the latest may be the start of a flick.
  if (joins(onward, seen)) readOn(Math.min(...tops), seen);
  else readElsewhere(Math.min(...tops), seen);
}

function readOn(top, seen) {
  if (isFlickToEnd(seen)) return;
  elsewhere = null;
  onward.end = Math.max(onward.end, seen.end);
  onward.seconds += 1;
  const pace = Math.max(LETTERS_A_SECOND, (seen.end - seen.at) / SCREEN_SECONDS);
  onward.read = Math.min(onward.end, Math.max(onward.read, seen.at + GLANCE_SECONDS * pace) + pace);
  if (onward.read >= lastPlace) store(FINISHED);
  else advanceTo(top);
}

function readElsewhere(top, seen) {
  // The user may be there for the title, a note or the buttons under the text.
  if (top === 0 || seen.end >= lastPlace || showsMostlyNotes()) return;
  elsewhere = { ...seen, seconds: elsewhere && joins(elsewhere, seen) ? elsewhere.seconds + 1 : GLANCE_SECONDS };
  if (elsewhere.seconds < SETTLING_SECONDS) return;
  [onward, elsewhere] = [{ ...stretchFrom(top), ...elsewhere }, null];
  store(positionOf(top));
}

function advanceTo(top) {
  if (top > onward.at && top < lastPlace && !showsMostlyNotes()) store(positionOf(top));
}

function store(next) {
  if (next.progress === position.progress) return;
  position = next;
  onward.at = placeOf(position);
  // The link that led here has been left behind.
  if (location.hash) history.replaceState(history.state, "", location.pathname + location.search);
  enqueue({ kind: "progress", save, ...position });
}

/** The last scroll has not had its seconds yet, but what it moved off the screen may have. */
function leave() {
  const shown = placesInView();
  if (shown.at <= onward.end && !isFlickToEnd(shown)) advanceTo(shown.at);
}

/** A tab that was left open must not overwrite what has been read in another, or on another device. */
async function catchUp() {
  const own = position;
  const latest = pending().findLast(isItsProgress) ?? (await callApi("GET", `/api/v1/saves/${save}`).catch(() => own));
  if (position !== own || latest.progress === own.progress) return;
  position = { progress: latest.progress, place: latest.place };
  [onward, elsewhere, screens] = [stretchFrom(placeOf(position)), null, []];
  if (!isUnderWay()) return;
  showView({ at: onward.at });
  toast("This is where you last read.");
}

if (one("#text").childElementCount) {
  open();
  addEventListener("pagehide", leave);
  keepView(() => position);
  setInterval(eachSecond, 1000);
  document.addEventListener("visibilitychange", () => (document.hidden ? leave() : catchUp()));
}
