// Text with Markdown's paragraphs, lists, tables and code, as elements. Whatever else is in it stays text.

import { element } from "../dom.js";
import { downloadButton } from "../downloads.js";
import { HighlightedText } from "./inline.js";

const CODE = /^ *(?<fence>`{3,})[^`\n]*\n(?<code>[\s\S]*?)\n *\k<fence>/;
const TABLE = /^(?<table>(?:\|.*\| *(?:\n|$))+)/;
const ITEM = /^(?<indent> *)(?:[-*•]|(?<number>\d{1,3})[.)]) (?<item>.+)/; // "- Saw" or "  2. Saw"
const HEADING = /^#{1,6} (?<heading>.+)/;
const PARAGRAPH = /(?<paragraph>\S.*)/;
const BLOCK = new RegExp([CODE, TABLE, ITEM, HEADING, PARAGRAPH].map((each) => each.source).join("|"), "dgm");
const SPACE_BEFORE_A_FENCE = /(?<=\S) (?=`{3,}\w*\n)/g; // in "Run this: ```sh"
const CELL = /\| *(?<cell>(?:\\\||[^|])*)(?=\|)/dg;
const RULE = /^\|[:| ]*-[-:| ]*$/; // "|---|:-:|", under a header
const DEEPEST_LIST = 8;

export function blocksView(written, highlights = []) {
  const text = new HighlightedText(written.replace(SPACE_BEFORE_A_FENCE, "\n"), highlights);
  const root = element("div", {});
  for (const match of text.text.matchAll(BLOCK)) {
    const { code, table, item, heading, indent, number } = match.groups;
    if (code !== undefined) {
      root.append(element("pre", {}, element("code", {}, ...text.literal(rangeOf(match, "code")))));
    } else if (table) {
      root.append(...tableView(text, rangeOf(match, "table")));
    } else if (item) {
      const list = listFor(root, Math.floor(indent.length / 2), number ? "ol" : "ul");
      list.append(element("li", number ? { value: number } : {}, ...text.inline(rangeOf(match, "item"))));
    } else if (heading) {
      root.append(element("p", {}, element("strong", {}, ...text.inline(rangeOf(match, "heading")))));
    } else {
      root.append(element("p", {}, ...text.inline(rangeOf(match, "paragraph"))));
    }
  }
  return [...root.children];
}

// A passage, with each of its quotes marked.
export function passageView(passage, quotes) {
  const wrap = (piece) => element("mark", {}, piece);
  const highlights = [];
  for (const quote of quotes) {
    const start = passage.indexOf(quote);
    if (start >= 0) highlights.push({ start, end: start + quote.length, wrap });
  }
  highlights.sort((one, other) => one.start - other.start);
  return element("blockquote", {}, ...blocksView(passage, highlights));
}

// Where a named group lies. `offset` is where the text that was searched begins.
function rangeOf(match, group, offset = 0) {
  const [start, end] = match.indices.groups[group];
  return { start: offset + start, end: offset + end };
}

// The list that takes an item of this depth: the open one if it is of this kind, or else a new one.
function listFor(root, depth, tag) {
  let parent = root;
  for (let level = 0; level < Math.min(depth, DEEPEST_LIST); level++) {
    if (parent.lastElementChild?.matches("ul, ol")) parent = parent.lastElementChild.lastElementChild;
  }
  if (!parent.lastElementChild?.matches(tag)) parent.append(element(tag, {}));
  return parent.lastElementChild;
}

function tableView(text, { start, end }) {
  const lines = [...text.text.slice(start, end).matchAll(/.+/g)];
  const hasHeader = lines.length > 1 && RULE.test(lines[1][0]);
  if (hasHeader) lines.splice(1, 1);
  const table = element("table", {});
  for (const line of lines) {
    const tag = hasHeader && line === lines[0] ? "th" : "td";
    const cells = [...line[0].matchAll(CELL)].map((match) => {
      const cell = rangeOf(match, "cell", start + line.index);
      cell.end = cell.start + match.groups.cell.trimEnd().length;
      return element(tag, {}, ...text.inline(cell, true));
    });
    table.append(element("tr", {}, ...cells));
  }
  const sheet = () => ({ table: [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent)) });
  return [element("div", { class: "wide", tabindex: 0 }, table), downloadButton("Download as CSV", "table.csv", sheet)];
}
