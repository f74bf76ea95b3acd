// The form that sorts and filters the list.

import { one } from "./dom.js";
import { callApi } from "./queue.js";
import { toast } from "./toast.js";
import { isSameTag } from "./tags.js";
import { number } from "./words.js";

const form = one("#filters");

async function offer(select, path) {
  const { items } = await callApi("GET", path);
  const chosen = select.value;
  const others = items.filter(({ name }) => !isSameTag(name, chosen));
  const kept = [...select.options].filter(({ value }) => !value || value === chosen);
  select.replaceChildren(...kept, ...others.map(({ name, count }) => new Option(`${name} (${number(count)})`, name)));
  select.value = chosen;
}

one("#arrange").addEventListener("click", ({ currentTarget: button }) => {
  form.hidden = !form.hidden;
  button.ariaExpanded = !form.hidden;
  if (form.hidden) return;
  Promise.all([offer(form.elements.site, "/api/v1/sites"), offer(form.elements.tag, "/api/v1/tags")])
    .catch((error) => toast(`Sites and tags cannot be listed: ${error.message}.`));
});

// Keeps the address short, and the plain unread list the one that is on the device.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const chosen = [...new FormData(form)].filter(([name, value]) => value && !(name === "sort" && value === "newest"));
  const query = String(new URLSearchParams(chosen));
  location.assign(query === "view=unread" ? "/" : `/?${query}`);
});
