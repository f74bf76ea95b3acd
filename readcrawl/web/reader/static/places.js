// Between places in the article and the screen. A place is an index in the article's letters: its
// text without white space, in which a picture or a formula is a run of one sign.

import { all, one } from "./dom.js";

const root = one("#text");
const LETTER = /\S/gu;
const PICTURE = "\ufffc".repeat(40);
const FORMULA = "\ufffc";
const WORDS_LENGTH = 60;
const MARGIN_PIXELS = 4;
const NOTES = "[data-note], ol:has(> [data-note])";
/** A reader may skip this much, a paragraph or a row of pictures, and still have read on. */
export const SKIPPED_LETTERS = 500;

/** The top of what can be read, under the controls. */
const readingLine = () => one("#controls").getBoundingClientRect().bottom + MARGIN_PIXELS;

/** Found anew each time, because highlights split the text's nodes. */
function* pieces(node) {
  if (node.nodeType === Node.TEXT_NODE) yield { node, letters: node.data.replace(/\s/g, "") };
  else if (node.localName === "img") yield { node, letters: PICTURE };
  else if (node.localName === "math") yield { node, letters: FORMULA };
  else for (const child of node.childNodes) yield* pieces(child);
}

const lettersOf = (node) => Array.from(pieces(node), (piece) => piece.letters).join("");
const letters = lettersOf(root);
const lengths = new Map([...root.children].map((block) => [block, lettersOf(block).length]));

/** Where the article ends for a reader: before the footnotes under it, which a few lines may follow. */
export const lastPlace = (() => {
  let [at, end, skipped, isAboveNotes] = [letters.length, letters.length, 0, false];
  for (const { node, letters: own } of [...pieces(root)].reverse()) {
    if (node.parentElement.closest(NOTES)) isAboveNotes = true;
    else if (own && !node.parentElement.closest("h2, h3, h4, h5, h6")) {
      if (isAboveNotes) [end, isAboveNotes] = [at, false];
      if ((skipped += own.length) > SKIPPED_LETTERS) break;
    }
    at -= own.length;
  }
  return end;
})();

function boxOf(node, start = 0, end = node.length) {
  if (node.nodeType !== Node.TEXT_NODE) return node.getBoundingClientRect();
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  return range.getBoundingClientRect();
}

/** For each of a piece's letters, a function that measures it. Those of a picture are slices of it. */
function slices({ node, letters: own }) {
  if (node.nodeType === Node.TEXT_NODE) {
    return [...node.data.matchAll(LETTER)].flatMap(({ 0: letter, index }) =>
      Array(letter.length).fill(() => boxOf(node, index, index + letter.length)));
  }
  const { top, height } = boxOf(node);
  return [...own].map((_, index) => () => ({ top: top + (height * index) / own.length, height: height / own.length }));
}

/** The closed <details> that hides the node, if there is one. */
const foldOver = (node) => node.parentElement.closest("details:not([open]) > :not(summary)")?.parentElement;

/** `at` is the first place under the line, or else the end. It lies `gap` pixels under it. */
export function currentView(line = readingLine()) {
  const isInView = (measure) => measure().top + measure().height / 2 > line;
  let start = 0;
  for (const block of root.childNodes) {
    if (lengths.has(block) && boxOf(block).bottom <= line) {
      start += lengths.get(block);
      continue;
    }
    for (const piece of pieces(block)) {
      const measures = piece.letters && boxOf(piece.node).bottom > line && !foldOver(piece.node) ? slices(piece) : [];
      const index = firstWhere(measures, isInView);
      if (index >= 0) return { at: start + index, gap: measures[index]().top - line };
      start += piece.letters.length;
    }
  }
  return { at: start, gap: boxOf(root).bottom - line };
}

export const placesInView = () => ({ at: currentView().at, end: currentView(innerHeight).at });

export function showsMostlyNotes() {
  const heightInView = ({ top, bottom }) => Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0));
  return all("[data-note]", root).reduce((sum, note) => sum + heightInView(boxOf(note)), 0) > innerHeight / 2;
}

/** A binary search, because a listing can be one node of a million letters. */
function firstWhere(items, holds) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low < items.length ? low : -1;
}

export function showView({ at, gap = 0 }) {
  for (const piece of pieces(root)) {
    if (at < piece.letters.length) {
      while (foldOver(piece.node)) foldOver(piece.node).open = true;
      return scrollBy(0, slices(piece)[at]().top - readingLine() - gap);
    }
    at -= piece.letters.length;
  }
  scrollBy(0, boxOf(root).bottom - readingLine() - gap);
}

/** The position as it is stored. Its words find it again after earlier paragraphs have changed. */
export function positionOf(at) {
  const progress = at / (letters.length || 1);
  return { progress, place: `${progress} ${letters.slice(at, at + WORDS_LENGTH).toWellFormed()}` };
}

export function placeOf({ progress, place }) {
  const expected = Math.round(progress * letters.length);
  const [itsProgress, words] = place?.split(" ") ?? [];
  // An import or another program may have set the progress since.
  if (!words || Number(itsProgress) !== progress) return expected;
  const found = [letters.lastIndexOf(words, expected), letters.indexOf(words, expected)].filter((at) => at >= 0);
  return found.sort((a, b) => Math.abs(a - expected) - Math.abs(b - expected))[0] ?? expected;
}
