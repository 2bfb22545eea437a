// A stretch of text with its code, links and bold words, and with highlights laid over it.
//
// A range is { start, end } in the text. A highlight is a range with `wrap`, which makes an element of a piece of it.

import { IN_A_NEW_TAB, element } from "../dom.js";

const CODE = /(?<ticks>`{1,2})(?<code>[^`]+)\k<ticks>/; // `git pull`
const BOLD = /(?<![\w*])\*\*(?<bold>[^\s*](?:[^*]*[^\s*])?)\*\*(?![\w*])/; // **Note**, but not 2**3**4
// The only links that are made: "https://example.org/a_(b)", "mailto:ann@example.org" and "ann@example.org".
const ADDRESS = /\b(?<address>(?:https?:\/\/|mailto:)(?:[^\s<>"`()|\]]|\([^\s<>"()]*\))+(?<![.,;:!?'*”’]))/;
const EMAIL = /(?<![\w.+@:/-])(?<email>\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,})(?![\w:@-])/;
const INLINE = new RegExp([CODE, BOLD, ADDRESS, EMAIL].map((each) => each.source).join("|"), "gi");

export class HighlightedText {
  // `highlights` are in the order of the text.
  constructor(text, highlights) {
    this.text = text;
    this.highlights = highlights;
  }

  // `isInACell`: there, "\|" stands for a bar.
  inline({ start, end }, isInACell = false) {
    const nodes = [];
    const literal = (from, to) => this.literal({ start: from, end: to }, isInACell);
    let done = start;
    for (const match of this.text.slice(start, end).matchAll(INLINE)) {
      const from = start + match.index;
      const to = from + match[0].length;
      nodes.push(...literal(done, from));
      const { ticks, bold, address, email } = match.groups;
      if (ticks) nodes.push(element("code", {}, ...literal(from + ticks.length, to - ticks.length)));
      else if (bold) nodes.push(element("strong", {}, ...literal(from + 2, to - 2)));
      else nodes.push(element("a", { href: address ?? `mailto:${email}`, ...IN_A_NEW_TAB }, ...literal(from, to)));
      done = to;
    }
    return [...nodes, ...literal(done, end)];
  }

  // The text as it stands, cut where a highlight starts or ends.
  literal({ start, end }, isInACell = false) {
    const piece = (from, to) => {
      const written = this.text.slice(from, to);
      return isInACell ? written.replaceAll("\\|", "|") : written;
    };
    const nodes = [];
    let done = start;
    for (const highlight of this.highlights) {
      const from = Math.max(highlight.start, done);
      const to = Math.min(highlight.end, end);
      if (from >= to) continue;
      nodes.push(piece(done, from), highlight.wrap(piece(from, to)));
      done = to;
    }
    return [...nodes, piece(done, end)];
  }
}
