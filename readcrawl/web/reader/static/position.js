// The reading position, as a share of the text, so that it means the same on any screen.

import { one } from "./dom.js";
import { enqueue, sinceRendering } from "./queue.js";

const SAVE_AFTER_MILLISECONDS = 700;
const controls = one("#controls");
const save = Number(controls.dataset.save);
const blocks = [...one("#text").children];
// A picture has no text, but takes some reading.
const weights = blocks.map((block) => block.textContent.length + 40);
const total = weights.reduce((sum, weight) => sum + weight, 0);
const readingLine = () => controls.offsetHeight;
let timer = null;
let settledAt = 0;

function measure() {
  if (scrollY > 0 && blocks.at(-1).getBoundingClientRect().bottom <= innerHeight) return 1;
  const read = blocks.reduce((sum, block, index) => {
    const { top, height } = block.getBoundingClientRect();
    return sum + weights[index] * Math.min(1, Math.max(0, (readingLine() - top) / (height || 1)));
  }, 0);
  return Math.round((read / total) * 10000) / 10000;
}

function restore(progress) {
  let rest = progress * total;
  const index = weights.findIndex((weight) => (rest -= weight) < 0);
  const { bottom, height } = blocks[index].getBoundingClientRect();
  scrollBy(0, bottom + (height * rest) / weights[index] - readingLine());
}

function record() {
  clearTimeout(timer);
  if (timer !== null) enqueue({ kind: "progress", save, progress: measure() });
  timer = null;
}

if (blocks.length) {
  const queued = sinceRendering().findLast((operation) => operation.kind === "progress" && operation.save === save);
  const progress = queued?.progress ?? Number(controls.dataset.progress);
  history.scrollRestoration = "manual";
  // A finished article opens at its start.
  if (!location.hash && progress > 0 && progress < 1) restore(progress);
  settledAt = scrollY;
  addEventListener("scroll", () => {
    // Opening an article is not reading it, and must not undo another device's position.
    if (scrollY === settledAt) return;
    settledAt = null;
    clearTimeout(timer);
    timer = setTimeout(record, SAVE_AFTER_MILLISECONDS);
  });
  addEventListener("pagehide", record);
  document.addEventListener("visibilitychange", record);
}
