// A passage's paragraphs, lists, tables and code, with a quote marked.

import { element } from "./dom.js";

const BLOCK = /^(?<fence>`{3,}).*\n(?<code>[\s\S]*?)\n\k<fence>$|^(?<table>(?:\|.*\|(?:\n|$))+)|^(?<mark> *(?:[-*•]|\d+[.)]) |#+ )?.+/dgm;

export function passageView(text, quote = "") {
  const start = quote ? text.indexOf(quote) : -1;
  const end = start < 0 ? -1 : start + quote.length;
  const marked = (from, to) => {
    const [left, right] = [start, end].map((at) => Math.min(Math.max(at, from), to));
    return [text.slice(from, left), right > left && element("mark", {}, text.slice(left, right)), text.slice(right, to)];
  };
  const blocks = [];
  for (const match of text.matchAll(BLOCK)) {
    const { code, table, mark } = match.groups;
    const own = () => marked(match.index + (mark?.length ?? 0), match.index + match[0].length);
    if (code !== undefined) blocks.push(element("pre", {}, element("code", {}, ...marked(...match.indices.groups.code))));
    else if (table) blocks.push(tableView(table, match.index, marked));
    else if (!mark || mark[0] === "#") blocks.push(element("p", {}, ...own()));
    else {
      const number = parseInt(mark);
      const tag = Number.isNaN(number) ? "ul" : "ol";
      const depth = Math.min(mark.search(/\S/) >> 1, 8);
      let within = null; // the item above that this one stands under
      for (let level = 0; level < depth; level++) within = lastList(within, blocks)?.lastElementChild ?? within;
      if (lastList(within, blocks)?.localName !== tag) within ? within.append(element(tag, {})) : blocks.push(element(tag, {}));
      lastList(within, blocks).append(element("li", tag === "ol" ? { value: number } : {}, ...own()));
    }
  }
  return blocks;
}

function lastList(item, blocks) {
  const last = item ? item.lastElementChild : blocks.at(-1);
  return last?.matches("ul, ol") ? last : null;
}

function tableView(table, offset, marked) {
  const lines = [...table.matchAll(/.+/g)];
  const isRule = (line) => /^\|[-:| ]*-[-:| ]*\|$/.test(line?.[0]);
  const rows = lines.flatMap((line, at) => {
    const cells = [...line[0].matchAll(/(?<=\|)(?:\\\||[^|])+(?=\|)/g)].map((cell) => {
      const from = offset + line.index + cell.index;
      return element(isRule(lines[at + 1]) ? "th" : "td", {}, ...marked(from, from + cell[0].length));
    });
    return isRule(line) ? [] : [element("tr", {}, ...cells)];
  });
  return element("div", { class: "wide", tabindex: 0 }, element("table", {}, ...rows));
}
