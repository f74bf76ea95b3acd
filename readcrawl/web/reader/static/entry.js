// "Keep", in an open entry of a feed.

import { one, setText } from "./dom.js";
import { isKept, keep } from "./keeping.js";
import { events } from "./queue.js";
import { idOf, stateOf } from "./saves.js";

const line = one("#entry");
const card = one("#controls");

function show() {
  const button = one("button", line);
  button.hidden = isKept(line, idOf(card));
  setText(one(".kept", line), button.hidden ? "Kept in your unread list" : "");
}

one("button", line).addEventListener("click", () => {
  keep(line, stateOf(card));
  one("main").focus({ preventScroll: true });
});
events.addEventListener("change", show);
show();
