// Between the article's DOM and offsets in its text. Like the server, an offset counts code points
// and skips white space, so it does not depend on the markup. A formula counts as its TeX,
// and a ruby's reading not at all.

const SPACE = /[\s\u0085\u200b\u00ad]/u;
const BLOCKS = "p, li, dt, dd, td, th, pre, figcaption, caption, summary, h2, h3, h4, h5, h6, blockquote";
const CONTEXT = 64;

const textOf = (node) => (node.nodeType === Node.TEXT_NODE ? node.data : (node.getAttribute("alttext") ?? ""));
const count = (text) => [...text].filter((character) => !SPACE.test(character)).length;

/** Text nodes and formulas, in order. */
function* units(parent) {
  for (const node of [...parent.childNodes]) {
    if (node.nodeType === Node.TEXT_NODE || node.localName === "math") yield node;
    else if (node.localName === "br") yield node;
    else if (node.localName !== "rt") yield* units(node);
  }
}

/** Where a range lies in the article, or null if it holds none of its text. */
export function describe(root, range) {
  const parts = { before: "", quote: "", after: "" };
  let block = null;
  for (const node of units(root)) {
    const text = node.localName === "br" ? "\n" : textOf(node);
    const isText = node.nodeType === Node.TEXT_NODE;
    if (!range.intersectsNode(node)) {
      parts[range.comparePoint(node, 0) < 0 ? "before" : "after"] += text;
      continue;
    }
    const start = isText && node === range.startContainer ? range.startOffset : 0;
    const end = isText && node === range.endContainer ? range.endOffset : text.length;
    const own = node.parentElement.closest(BLOCKS);
    parts.before += text.slice(0, start);
    parts.quote += (block && own !== block ? "\n\n" : "") + text.slice(start, end);
    parts.after += text.slice(end);
    block = own;
  }
  if (!count(parts.quote)) return null;
  const offset = count(parts.before);
  return {
    quote: parts.quote.trim().toWellFormed(),
    prefix: [...parts.before.slice(-4 * CONTEXT)].slice(-CONTEXT).join(""),
    suffix: [...parts.after.slice(0, 4 * CONTEXT)].slice(0, CONTEXT).join(""),
    offset,
    endOffset: offset + count(parts.quote),
  };
}

/** The index in `text` at which its `wanted`th counted character starts, and at which it ends. */
function locate(text, wanted) {
  let index = 0;
  for (const character of text) {
    if (!SPACE.test(character) && wanted-- === 0) return [index, index + character.length];
    index += character.length;
  }
  return [index, index];
}

function select(root, { offset, endOffset }) {
  const range = new Range();
  let at = 0;
  for (const node of units(root)) {
    const [start, end] = [at, (at += count(textOf(node)))];
    const edges = (wanted) => (node.nodeType === Node.TEXT_NODE ? locate(node.data, wanted - start) : [0, node.childNodes.length]);
    if (start <= offset && offset < end) range.setStart(node, edges(offset)[0]);
    if (start < endOffset && endOffset <= end) range.setEnd(node, edges(endOffset - 1)[1]);
  }
  getSelection().setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
}

/** Wraps each span's text in elements from `makeMark(span)`. Spans may overlap. */
export function paint(root, spans, makeMark) {
  const selection = getSelection();
  const [words, selected] = [String(selection), !selection.isCollapsed && describe(root, selection.getRangeAt(0))];
  for (const mark of root.querySelectorAll("mark[data-highlight]")) mark.replaceWith(...mark.childNodes);
  root.normalize();
  let at = 0;
  for (const node of spans.length ? [...units(root)] : []) {
    const [start, end] = [at, (at += count(textOf(node)))];
    const over = spans.filter((span) => span.offset < end && start < span.endOffset);
    if (!over.length || node.localName === "br") continue;
    if (node.nodeType === Node.TEXT_NODE) paintText(node, start, end, over, makeMark);
    else over.forEach((span) => wrap(node, makeMark(span)));
  }
  // A selection cannot stay in a node that was replaced.
  if (selected && String(selection) !== words) select(root, selected);
}

function paintText(node, start, end, spans, makeMark) {
  const text = node.data;
  const cuts = spans.map(({ offset, endOffset }) => [
    offset < start ? 0 : locate(text, offset - start)[0],
    endOffset > end ? text.length : locate(text, endOffset - start - 1)[1],
  ]);
  const edges = [...new Set([0, ...cuts.flat(), text.length])].sort((a, b) => a - b);
  const pieces = edges.slice(1).map((edge, index) => new Text(text.slice(edges[index], edge)));
  node.replaceWith(...pieces);
  pieces.forEach((piece, index) => {
    const covers = ([from, to]) => from <= edges[index] && edges[index] < to;
    spans.filter((_, number) => covers(cuts[number])).forEach((span) => wrap(piece, makeMark(span)));
  });
}

function wrap(node, mark) {
  node.replaceWith(mark);
  mark.append(node);
}
