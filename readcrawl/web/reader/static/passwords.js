// "Show what I type", so that a typo can be seen.

import { all } from "./dom.js";

for (const box of all("[data-shows-passwords]")) {
  const fields = all("input[type=password]", box.form);
  const show = (isShown) => {
    box.checked = isShown;
    for (const field of fields) Object.assign(field, { type: isShown ? "text" : "password", spellcheck: false, autocapitalize: "none" });
  };
  box.addEventListener("change", () => show(box.checked));
  // A browser would remember a text field's value among its suggestions.
  box.form.addEventListener("submit", () => show(false));
  show(false);
}
