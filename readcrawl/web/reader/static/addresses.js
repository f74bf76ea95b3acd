// Finding the addresses in what was pasted or shared: one, a list, or sentences.

const HOST = String.raw`(?:[\p{L}\d-]+\.)+\p{L}{2,}`;
// A bracket is the address's own only if it opens and closes in it.
const REST = String.raw`(?:\([^\s()]*\)|\[[^\s[\]]*\]|[^\s()[\]<>|"“”«»，。、；（）「」])`;
// Without a scheme it takes "www." or a path to tell an address from a name such as Node.js.
const START = String.raw`https?://|(?<![^\s(<["“])(?:www\.|${HOST}(?::\d+)?(?=/))`;
const IN_A_SENTENCE = new RegExp(`(?:${START})${REST}+`, "giu");
// A second scheme belongs to the address where it is a value or a part of the path.
const WHOLE_WORD = new RegExp(String.raw`^(?:https?://|${HOST}(?::\d+)?(?:[/?#]|$))(?!.*[^=/]https?://)`, "iu");
const MAY_BE_ONE = new RegExp(`://|${HOST}`, "u");
// A comma is the address's own unless another address starts after it, and not as a value in its query.
const NEXT_ADDRESS = String.raw`(?<!=https?://\S*)(?:['‘]?https?://|www\.)|(?<!://\S*)${HOST}`;
const JOINT = new RegExp(String.raw`[,;，、；]+(?=\s|$|${NEXT_ADDRESS})`, "giu");
const PUNCTUATION = /[.,;:!?'’…]+$/;

// These endings are no top-level domains, so "file.html" is never a host.
const FILE = String.raw`\.(?:[sx]?html?|php|aspx?|jsp|pdf|txt|docx?|epub|xml)`;
const IS_FILE = new RegExp(`^[^/?#]*${FILE}(?:[?#]|$)`, "i");
// A path goes on over spaces if it stops short of a file's name, and a few words later reaches one.
const PATH_WORD = String.raw`(?!www\.|${HOST}/)[^\s:]+`;
const SPACED_PATH = new RegExp(
  String.raw`https?://[^\s/]+/[^\s?#]*(?<![/.,;:!]|${FILE})(?: ${PATH_WORD}){1,8}?(?<=${FILE})(?![\p{L}\d])`,
  "giu",
);
// A second scheme starts a new address, except as a value, behind a bare host (a proxy), or behind an archive's date.
const CARRIER = String.raw`%20|%3D|://[^\s/]+/|/(?:(?:19|20)\d{2,12}[a-z_*]*|\*|newest|oldest|save)/`;
const SEAM = new RegExp(String.raw`(?=https?://)(?<=[\p{L}\d/._)-])(?<!${CARRIER}|[。，、；）」]\S{0,200})`, "giu");
// A lone address and a word or two may be a path with spaces, or an address and a remark.
const MAYBE_CUT = /^https?:\/\/[^\s/]+\/\S*[\p{L}\d]((?: [^\s:]+){1,3})$/iu;
const HAS_SCHEME = /^https?:\/\//i;
const BARE_HOST = new RegExp(String.raw`^(?!www\.)${HOST}$`, "iu");

const wordsOf = (text) => text.split(/\s+/).filter(Boolean);

/** `doubtful` are the words left out that may be addresses; `hasProse` is whether any were left out. */
export function addressesIn(text) {
  const spaced = text.replace(JOINT, " ");
  const parted = spaced.replace(SEAM, " ").replace(SPACED_PATH, (address) => address.replaceAll(" ", "%20"));
  const words = wordsOf(parted);
  // Beside a full address, a bare name such as "notes.md" may as well be the rest of its path.
  const hasFullOne = words.some((word) => HAS_SCHEME.test(word));
  const isAddress = (word) => WHOLE_WORD.test(word) && !IS_FILE.test(word) && !(hasFullOne && BARE_HOST.test(word));
  if (words.length && words.every(isAddress)) {
    // In a plain list a full stop is the address's own, as in /wiki/Apple_Inc.
    const addresses = spaced === text ? words : words.map((word) => word.replace(PUNCTUATION, ""));
    return { addresses: [...new Set(addresses)], doubtful: [], hasProse: false };
  }
  const found = (parted.match(IN_A_SENTENCE) ?? []).map((address) => address.replace(PUNCTUATION, ""));
  // The server knows more forms, such as localhost:8000, and says why if it is none.
  if (!found.length) return { addresses: [text.trim()], doubtful: [], hasProse: false };
  const others = wordsOf(parted.replace(IN_A_SENTENCE, " "));
  return {
    addresses: [...new Set(found)],
    doubtful: others.filter((word) => MAY_BE_ONE.test(word)).map((word) => word.replace(PUNCTUATION, "")),
    tail: found.length === 1 && parted.trim().match(MAYBE_CUT)?.[1].trim(),
    hasProse: others.some((word) => /[\p{L}\d]/u.test(word)),
  };
}

/** Lets the reader refuse plain text while offline. The server judges anything that passes. */
export const couldBeAddress = (text) =>
  !IS_FILE.test(text) && /^(?:localhost(?:[/?#]|$)|[^\s/?#]*[.:。][^\s/?#]*(?:[/?#]|$))/i.test(text);

/** A sentence about the part of a paste that is not saved, if there is any. */
export function leftOut({ doubtful, tail, hasProse }) {
  if (doubtful.length) return `Left out: ${doubtful.join(" ")}`;
  if (tail) return `Left out: “${tail}”. If that is part of the address, write each space as %20.`;
  return hasProse ? "The other words were left out." : "";
}
