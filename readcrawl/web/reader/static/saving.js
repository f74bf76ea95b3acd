// Saving addresses, and saying truly how far that has got.

import { couldBeAddress } from "./addresses.js";
import { connection, enqueue, events, whenSent } from "./queue.js";
import { counted, day } from "./words.js";

const addresses = (count) => counted(count, "address", "addresses");

function aboutKnown(known, total) {
  if (total > 1) return `You had ${addresses(known.length)} already.`;
  return `You have had this address since ${day(known[0].knownSince)}. It is in Unread.`;
}

/** Calls `report` whenever there is something new to say, which offline may be much later. */
export function saveAddresses(saves, report) {
  if (saves.length === 1 && !couldBeAddress(saves[0].url)) {
    return report({ message: "That is not a web address, so nothing was saved.", saved: [], isAllSaved: false });
  }
  const waiting = new Set(saves.map((save) => enqueue({ kind: "save", ...save })));
  const [saved, refused] = [[], []];
  const listening = new AbortController();
  const { signal } = listening;
  let said = null;

  function update() {
    const known = saved.filter(({ knownSince }) => knownSince);
    const sentences = [
      saved.length > known.length && `Saved ${addresses(saved.length - known.length)}.`,
      known.length && aboutKnown(known, saves.length),
      refused.length && `Could not save ${addresses(refused.length)}.`,
      waiting.size && (connection.trouble ? `${addresses(waiting.size)} will be saved ${whenSent()}.` : `Saving ${addresses(waiting.size)}…`),
    ];
    const message = sentences.filter(Boolean).join(" ");
    if (said !== (said = message)) report({ message, saved, isAllSaved: saved.length === saves.length });
    if (!waiting.size) listening.abort();
  }

  events.addEventListener("applied", ({ detail }) => waiting.delete(detail.key) && saved.push(detail), { signal });
  events.addEventListener("refused", ({ detail }) => waiting.delete(detail.key) && refused.push(detail), { signal });
  events.addEventListener("change", update, { signal });
  update();
}
