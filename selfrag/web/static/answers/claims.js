// An answer's text, in which each checked sentence or row leads to its quotes.

import { element } from "../dom.js";
import { blocksView } from "../text/blocks.js";

const DOUBLE_CLICK_MS = 300;

export const marksOf = (numbers) => numbers.map((number) => `[${number}]`).join("");

// `showQuotes` is given the numbers of the citations to show; none, when the reader closes them.
export function answerView({ answer, claims }, showQuotes) {
  const { text, places } = withoutMarks(answer, claims);
  const highlights = places.map(highlightOf);
  const view = element("div", { class: "answer" }, ...blocksView(text, highlights));

  let chosen = null;
  function choose(highlight) {
    chosen = chosen === highlight ? null : highlight;
    for (const each of highlights) {
      for (const piece of each.pieces) piece.classList.toggle("chosen", each === chosen);
    }
    showQuotes(chosen?.citations ?? []);
  }

  for (const highlight of highlights) {
    for (const piece of highlight.pieces) onPlainClick(piece, () => choose(highlight));
    const marks = marksView(highlight.citations, () => choose(highlight));
    if (highlight.pieces.length) tie(marks, highlight.pieces.at(-1));
  }
  return view;
}

// To the claim's last character, so that they never stand alone on a line, even after a word that fills one.
function tie(marks, lastPiece) {
  const link = lastPiece.closest("a");
  if (link) {
    link.after(marks); // a link may break anywhere, and so never fills a line
    return;
  }
  const characters = [...new Intl.Segmenter().segment(lastPiece.textContent)].map((each) => each.segment);
  const ending = element("span", { class: "unbroken" }, characters.pop(), marks);
  lastPiece.replaceChildren(characters.join(""), ending);
}

// Takes out each claim's marks, such as " [1][2]", and gives the place of each claim in the text that is left.
function withoutMarks(answer, claims) {
  const places = [];
  let text = "";
  let rest = answer;
  for (const claim of claims) {
    const found = locate(claim, rest);
    if (!found) continue;
    places.push({ start: text.length + found.start, end: text.length + found.end, citations: claim.citations });
    text += rest.slice(0, found.end);
    rest = rest.slice(found.afterMarks);
  }
  return { text: text + rest, places };
}

// A claim is its text, followed by its marks. A row's claim names columns that the table does not repeat,
// so a row is found by its marks alone, and begins with its line.
function locate(claim, answer) {
  const marks = marksOf(claim.citations);
  if (!marks) return null;
  const written = claim.text.trim();
  const start = answer.indexOf(written);
  const following = answer.slice(start + written.length).trimStart();
  if (start >= 0 && following.startsWith(marks)) {
    return { start, end: start + written.length, afterMarks: answer.length - following.length + marks.length };
  }
  const marksStart = answer.indexOf(marks);
  if (marksStart < 0) return null;
  const before = answer.slice(0, marksStart).trimEnd();
  return { start: before.lastIndexOf("\n") + 1, end: before.length, afterMarks: marksStart + marks.length };
}

// A claim is drawn in several pieces where it spans cells, items or links.
function highlightOf(place) {
  const pieces = [];
  function wrap(text) {
    pieces.push(element("span", { class: "claim" }, text));
    return pieces.at(-1);
  }
  return { ...place, pieces, wrap };
}

// Not a click on a link, nor one that ends a selection, nor the first half of a double-click.
function onPlainClick(target, action) {
  target.addEventListener("click", (event) => {
    if (event.detail > 1 || event.target.closest("a, .marks") || !getSelection().isCollapsed) return;
    setTimeout(() => getSelection().isCollapsed && action(), DOUBLE_CLICK_MS);
  });
}

// Not a <button>, before which a line could break.
function marksView(citations, action) {
  const marks = marksOf(citations);
  const attributes = { role: "button", tabindex: 0, "data-marks": marks, "aria-label": `Show quote ${marks}` };
  const view = element("span", { class: "marks", ...attributes });
  view.addEventListener("click", action);
  view.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  });
  return view;
}
