// "Keep", in an open entry of a feed.

import { one, setText } from "./dom.js";
import { enqueue, events, sinceRendering } from "./queue.js";

const line = one("#entry");
const { url } = line.dataset;

function show() {
  const isKept = sinceRendering().some((operation) => operation.kind === "save" && operation.url === url);
  one("button", line).hidden = isKept;
  setText(one("[role=status]", line), isKept ? "Kept in your unread list" : "");
}

one("button", line).addEventListener("click", () => {
  enqueue({ kind: "save", url });
  one("main").focus({ preventScroll: true });
});
events.addEventListener("change", show);
show();
