// Small pieces of interface that several pages use. Text is only ever set as text.

const TOAST_MILLISECONDS = 10000;
let toastTimer;

export const one = (selector, root = document) => root.querySelector(selector);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function toast(message, undo) {
  const box = one("#toast");
  const onclick = () => {
    box.replaceChildren();
    undo();
  };
  box.replaceChildren(message, undo ? element("button", { className: "plain", onclick }, "Undo") : "");
  box.normalize();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), TOAST_MILLISECONDS);
}

/** Resolves with the value of the button that closed it, or "" for Escape. */
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true });
  });
}

export function onKeys(actions) {
  const common = { "?": () => ask(one("#keys")), z: () => one("#toast button")?.click() };
  addEventListener("keydown", (event) => {
    const isTyping = event.target.closest?.("input:not([type=checkbox]), textarea, dialog");
    const action = actions[event.key] ?? common[event.key];
    if (action && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      // A key that is held down may move through the list, but changes only one save.
      if (!event.repeat || "jk".includes(event.key)) action();
    }
  });
}

export const splitTags = (text) => text.split(/[,，、]/).map((tag) => tag.trim()).filter(Boolean);
