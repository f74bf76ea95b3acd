import "./passwords.js";
import { logOut } from "./app.js";
import { canWorkOffline, offlineCount, updateCopy } from "./device.js";
import { all, one } from "./dom.js";
import { callApi, unappliedForAnyone, send } from "./queue.js";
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

/** Asks the server first. If it is down, the browser would leave this page for one that says little. */
async function ifServerWorks(event, notDone, proceed) {
  event.preventDefault();
  try {
    await callApi("GET", "/api/v1/tokens");
    proceed();
  } catch (error) {
    toast(`${notDone}: ${error.status === 401 ? "you have been logged out" : error.message}.`);
  }
}

one("#import").addEventListener("submit", (event) => {
  ifServerWorks(event, "Nothing was imported", () => {
    const button = one("#import button");
    if (!button.disabled) event.target.submit();
    Object.assign(button, { disabled: true, textContent: "Importing…" });
  });
});
addEventListener("pageshow", () => Object.assign(one("#import button"), { disabled: false, textContent: "Import" }));
for (const link of all("#export a")) {
  link.addEventListener("click", (event) => ifServerWorks(event, "Nothing was exported", () => location.assign(link.href)));
}
for (const form of all("[data-revokes]")) {
  form.addEventListener("submit", (event) => {
    const question = `Revoke “${form.dataset.revokes}”? Whatever uses it loses access at once, unless it knows your password. This cannot be undone.`;
    if (confirm(question)) ifServerWorks(event, "Nothing was revoked", () => form.submit());
    else event.preventDefault();
  });
}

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

// Unless the server was told its public address, the browser knows it best: a proxy may hide it.
for (const address of all("[data-address]")) address.textContent = new URL(address.textContent, location.origin);
one("#only-here").hidden = !/^(localhost|.*\.localhost|127\.[\d.]+|\[::1\])$/.test(new URL(one("[data-address]").textContent).hostname);

for (const button of all("[data-copies]")) {
  button.addEventListener("click", async () => {
    const value = button.previousElementSibling;
    getSelection().selectAllChildren(value);
    // Over plain http, as on a home network, a browser offers only the older way.
    const isCopied = await navigator.clipboard?.writeText(value.textContent).then(() => true, () => false) || document.execCommand("copy");
    toast(isCopied ? `${button.dataset.copies} is copied.` : "This browser lets only you copy. The text is selected.");
  });
}

one("#logout").addEventListener("click", async () => {
  await send();
  const unsent = unappliedForAnyone().filter(({ kind }) => kind !== "progress").length;
  if (!unsent || confirm("Some changes are only on this device, and will be lost. Log out anyway?")) logOut();
});
