// A tap on a picture fills the screen with it, and a tap there magnifies it.

import { all, ask, element, one } from "./dom.js";

// Smaller pictures are icons, emoji and formulas in a line.
const SMALLEST_PIXELS = 100;
const dialog = one("#zoom");
const frame = one(".frame", dialog);

function offer(picture) {
  if (Math.max(picture.naturalWidth, picture.naturalHeight) < SMALLEST_PIXELS) return;
  const link = picture.closest("a");
  if (link?.textContent.trim()) return;
  picture.classList.add("zooms");
  if (!link) Object.assign(picture, { tabIndex: 0, role: "button", ariaLabel: `Enlarge ${picture.alt || "the picture"}` });
}

function open(picture) {
  const [link, toLink] = [picture.closest("a[href]"), one("a", dialog)];
  toLink.hidden = !link;
  toLink.href = link?.getAttribute("href") ?? "";
  frame.replaceChildren(element("img", { src: picture.src, alt: picture.alt }));
  frame.style.setProperty("--ratio", picture.naturalWidth / picture.naturalHeight);
  frame.classList.remove("magnified");
  ask(dialog);
}

/** The point that was tapped comes to the middle. */
function magnify({ clientX, clientY } = {}) {
  const picture = one("img", frame);
  const { left, top, width, height } = picture.getBoundingClientRect();
  const [x, y] = clientX === undefined ? [0.5, 0.5] : [(clientX - left) / width, (clientY - top) / height];
  frame.style.setProperty("--magnified", `${Math.max(picture.naturalWidth, 2 * width)}px`);
  frame.classList.toggle("magnified");
  frame.scrollTo(x * picture.width - frame.clientWidth / 2, y * picture.height - frame.clientHeight / 2);
}

function onPress(event) {
  if (event.type === "keydown" && !["Enter", " "].includes(event.key)) return;
  const picture = event.target.matches(".zooms") ? event.target : event.target.closest("a")?.querySelector(".zooms");
  if (!picture || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  // Inside a highlight, the tap is for the picture alone.
  event.stopPropagation();
  open(picture);
}

for (const picture of all("#text img")) {
  offer(picture);
  picture.addEventListener("load", () => offer(picture));
}
for (const type of ["click", "keydown"]) one("#text").addEventListener(type, onPress, true);
frame.addEventListener("click", (event) => (event.target === frame ? dialog.close() : magnify(event)));
frame.addEventListener("keydown", ({ key }) => key === "Enter" && magnify());
one("a", dialog).addEventListener("click", () => dialog.close());
