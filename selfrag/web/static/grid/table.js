// A grid's rows as a table, in which each cell opens to show its quotes.

import { remarksView } from "../answers/result.js";
import { figureView } from "../answers/sources.js";
import { fileNameOf, folderOf, nameOf, placeOf } from "../documents/names.js";
import { button, byId, element, fill, note } from "../dom.js";
import { downloadButton } from "../downloads.js";
import { blocksView } from "../text/blocks.js";

const SHOWN_CHARACTERS = 200;

// Returns the view, and a function that draws a row in its place by name.
export function gridView(grid) {
  const names = ["Document", ...grid.questions].map((name) => element("th", { scope: "col" }, name));
  const body = element("tbody", {});
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...names)), body);
  const downloads = [
    downloadButton("Download for Excel", "grid.xlsx", () => sheetOf(grid, "xlsx")),
    downloadButton("Download as CSV", "grid.csv", () => sheetOf(grid, "csv")),
  ];
  const view = [
    note("Choose a cell to see its quote."),
    element("div", { class: "wide", tabindex: 0 }, table),
    element("p", { class: "toolbar" }, ...downloads),
  ];

  function drawRow(row) {
    const lines = [...body.rows];
    lines.find((line) => line.dataset.source === row.source)?.remove();
    body.insertBefore(rowView(row), lines.find((line) => line.dataset.source > row.source) ?? null);
  }
  return { view, drawRow };
}

// A sheet has no use for whole passages.
function sheetOf({ rows }, format) {
  const lighter = structuredClone(rows);
  for (const cell of lighter.flatMap((row) => row.cells)) {
    for (const citation of cell.citations) citation.passage = "";
  }
  return { grid: lighter, format };
}

function rowView(row) {
  const amendments = row.amendments.length > 0 && note(`with ${row.amendments.map(fileNameOf).join(", ")}`);
  const folder = folderOf(nameOf(row.source));
  const name = element("th", { scope: "row" }, fileNameOf(row.source), folder && note(`in ${folder}`), amendments);
  return element("tr", { "data-source": row.source }, name, ...row.cells.map((cell) => cellView(row, cell)));
}

function cellView(row, cell) {
  const opener = button(inShort(cell.answer), () => showCell(row, cell), { "aria-haspopup": "dialog" });
  if (cell.status !== "answered") opener.classList.add("note");
  else if (cell.missing || cell.notes.length) opener.append(element("span", { class: "warning" }, " (see the note)"));
  return element("td", {}, opener);
}

// On one line, and without Markdown's signs: a table reads "City, Staff; Oslo, 12".
function inShort(answer) {
  const drawn = element("div", {}, ...blocksView(answer));
  const lines = [...drawn.querySelectorAll("p, pre, tr, :scope > * > li")].map((line) => {
    if (!line.matches("tr")) return line.textContent;
    const cells = [...line.cells].map((each) => each.textContent).join(", ");
    return line.nextElementSibling ? `${cells};` : cells;
  });
  const text = lines.join(" ");
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

function showCell(row, cell) {
  const quotes = cell.citations.flatMap((each) => [note(placeOf(each)), figureView(each, [each.quote])]);
  byId("cell-title").textContent = cell.question;
  fill(
    byId("cell-content"),
    !quotes.length && note(nameOf(row.source)),
    ...blocksView(cell.answer),
    ...remarksView(cell),
    ...quotes,
  );
  byId("cell").showModal();
}
