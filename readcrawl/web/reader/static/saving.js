// Saving addresses, and saying truly how far that has got.

import { connection, enqueue, events, whenSent } from "./queue.js";

const counted = (count) => (count === 1 ? "1 address" : `${count} addresses`);

/** Calls `report` whenever there is something new to say, which offline may be much later. */
export function saveAddresses(saves, report) {
  const waiting = new Set(saves.map((save) => enqueue({ kind: "save", ...save })));
  const refused = [];
  const listening = new AbortController();
  const { signal } = listening;
  let said = null;

  function update() {
    const saved = saves.length - waiting.size - refused.length;
    const sentences = [
      saved && `Saved ${counted(saved)}.`,
      refused.length && `Could not save ${counted(refused.length)}.`,
      waiting.size && (connection.trouble ? `${counted(waiting.size)} will be saved ${whenSent()}.` : `Saving ${counted(waiting.size)}…`),
    ];
    const message = sentences.filter(Boolean).join(" ");
    if (said !== (said = message)) report({ message, saved, isAllSaved: saved === saves.length });
    if (!waiting.size) listening.abort();
  }

  events.addEventListener("applied", ({ detail }) => waiting.delete(detail.key), { signal });
  events.addEventListener("refused", ({ detail }) => waiting.delete(detail.key) && refused.push(detail), { signal });
  events.addEventListener("change", update, { signal });
  update();
}
