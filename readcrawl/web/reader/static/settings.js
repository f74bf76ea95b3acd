import "./passwords.js";
import { logOut } from "./app.js";
import { canWorkOffline, offlineCount, updateCopy } from "./device.js";
import { one } from "./dom.js";
import { unappliedForAnyone, send } from "./queue.js";
import { toast } from "./toast.js";

// This may be the answer to a form, which a reload must not send or report again.
history.replaceState(null, "", `/settings${location.hash}`);

// Runs on other sites' pages, so it may use nothing from outside itself.
function bookmarklet(origin) {
  const query = new URLSearchParams({ url: location.href, title: document.title });
  const opened = open(`${origin}/save?${query}`, "_blank", "width=460,height=620");
  addEventListener("message", (event) => {
    if (event.source === opened && event.origin === origin) opened.postMessage(document.documentElement.outerHTML, origin);
  });
}
one("#bookmarklet").href = `javascript:${encodeURIComponent(`(${bookmarklet})(${JSON.stringify(location.origin)})`)}`;
one("#bookmarklet").addEventListener("click", (event) => event.preventDefault());

const file = one("#import input[type=file]");
file.addEventListener("change", () => {
  const isTooLarge = file.files[0]?.size > file.dataset.limit - 1000;
  file.setCustomValidity(isTooLarge ? `This file is larger than ${file.dataset.limit / 2 ** 30} GB.` : "");
});
one("#import").addEventListener("submit", () => (one("#import button").textContent = "Importing…"));

const count = one("#offline-count");
count.value = offlineCount();
count.disabled = !canWorkOffline;
count.addEventListener("change", () => {
  if (count.value && count.reportValidity()) {
    localStorage.setItem("offline-count", count.value);
    updateCopy();
  }
});
if (canWorkOffline) {
  navigator.serviceWorker.onmessage = ({ data }) => {
    one("#offline-state").textContent = `On this device: ${data.articles} ${data.articles === 1 ? "article" : "articles"}.`;
  };
} else {
  one("#offline-state").textContent = "Browsers allow offline reading only over https, or on the server’s own machine.";
}

one("#copy")?.addEventListener("click", async () => {
  getSelection().selectAllChildren(one("#token"));
  try {
    await navigator.clipboard.writeText(one("#token").textContent);
    toast("The token is copied.");
  } catch {
    toast("This browser lets only you copy. The token is selected.");
  }
});

one("#logout").addEventListener("click", async () => {
  await send();
  const unsent = unappliedForAnyone().filter(({ kind }) => kind !== "progress").length;
  if (!unsent || confirm("Some changes are only on this device, and will be lost. Log out anyway?")) logOut();
});
