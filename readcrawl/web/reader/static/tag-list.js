// Renaming, merging and deleting tags.

import "./live.js";
import { changeTags } from "./changes.js";
import { all, ask, one } from "./dom.js";
import { callApi, send } from "./queue.js";
import { isSameTag } from "./tags.js";
import { toast } from "./toast.js";

const dialog = one("#rename");
const input = one("input", dialog);

/** Asks the server, since an undo must know which saves had the tag, in the trash too. */
async function savesWith(tag) {
  await send();
  return (await callApi("GET", `/tags/saves?${new URLSearchParams({ tag })}`)).items;
}

/** Asks the server, since the new name may have become a tag after this page was rendered. */
async function currentTags() {
  await send();
  return (await callApi("GET", "/api/v1/tags")).items.map(({ name }) => name);
}

async function edit(tag) {
  let names = all("[data-tag]").map(({ dataset }) => dataset.tag);
  const others = () => names.filter((name) => !isSameTag(name, tag));
  const typed = () => input.value.trim().replace(/\s+/g, " ");
  const target = () => others().find((name) => isSameTag(name, typed()));
  one("#tag-names").replaceChildren(...others().map((name) => new Option(name)));
  input.value = tag;
  input.oninput = () => (one("[value=rename]", dialog).textContent = target() ? "Merge" : "Rename");
  input.oninput();
  const answer = await ask(dialog);
  if (answer === "rename") names = await currentTags();
  const replace = async (added, done) => changeTags(await savesWith(tag), { added, removed: [tag], trash: true }, done);
  if (answer === "delete") await replace([], `Deleted the tag “${tag}”`);
  else if (answer && target()) await replace([target()], `Merged “${tag}” into “${target()}”`);
  else if (answer && typed() !== tag) await replace([typed()], `Renamed “${tag}” to “${typed()}”`);
}

one("#live").addEventListener("click", ({ target }) => {
  const tag = target.closest("button")?.closest("[data-tag]").dataset.tag;
  if (tag) edit(tag).catch((error) => toast(`Not done: ${error.message}.`));
});
