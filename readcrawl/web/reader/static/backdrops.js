// A transparent picture is drawn for light or for dark paper. Its outlines tell which, and the style
// sheet puts that paper behind it.

import { all } from "./dom.js";

const SIDE = 400;
// Opacity is out of 255. A thin line is faint once the picture has been scaled down.
const LEAST_OPACITY = 24;
const [DARK, LIGHT] = [90, 190];
// A smaller share of the outlines is a detail, such as a glint.
const LEAST_SHARE = 0.15;

/** The lightness of each pixel that borders on a transparent one. */
function outlines(picture) {
  const context = new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, SIDE, SIDE);
  const { data } = context.getImageData(0, 0, SIDE, SIDE);
  const isClear = (at) => data[at + 3] < LEAST_OPACITY;
  const found = [];
  for (let at = 0; at < data.length; at += 4) {
    const isOutline = !isClear(at) && (isClear(at - 4) || isClear(at + 4) || isClear(at - 4 * SIDE) || isClear(at + 4 * SIDE));
    if (isOutline) found.push(0.21 * data[at] + 0.72 * data[at + 1] + 0.07 * data[at + 2]);
  }
  return found;
}

function markLines(picture) {
  let found;
  try {
    found = outlines(picture);
  } catch {
    // A browser may refuse to give an SVG's pixels. The picture then keeps the light paper.
    return;
  }
  const has = (holds) => found.filter(holds).length > LEAST_SHARE * found.length;
  if (has((lightness) => lightness > LIGHT)) picture.dataset.lines = has((lightness) => lightness < DARK) ? "both" : "light";
}

for (const picture of all("#text img")) if (picture.complete) markLines(picture);
document.addEventListener("load", ({ target }) => target.localName === "img" && markLines(target), true);
