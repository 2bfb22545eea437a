// Runs a grid. The last one is kept in this browser row by row, so that it can go on after a stop or a reload.
//
// A grid has its `questions`, the `sources` that were chosen, and the `rows` that are done.

import { documentsInReach } from "../conversations/limit.js";
import { documentAt } from "../documents/library.js";
import { button, byId, counted, fill, onPress } from "../dom.js";
import { on } from "../news.js";
import { Interruption, stream } from "../server.js";
import * as storage from "../storage.js";
import { choose, chosenSources, setUpChoosing } from "./choosing.js";
import { gridView } from "./table.js";

const KEY = "selfrag-grid";

let grid = null;
let table = null; // its view, once it has a row
let running = null; // an AbortController

export function setUpGrid() {
  setUpChoosing();
  onPress(byId("show-grid"), show);
  onPress(byId("grid-run"), start);
  on("locked", () => {
    running?.abort();
    clear();
    fill(byId("cell-title"));
    fill(byId("cell-content"));
  });
}

function show() {
  const kept = !grid && storage.load(KEY);
  if (kept) {
    take(kept);
    byId("grid-questions").value = kept.questions.join("\n");
    choose(kept.sources);
  } else if (!grid && !byId("grid-questions").value) {
    choose(documentsInReach().map((each) => each.source));
  }
  byId("grid").showModal();
  if (!grid) byId("grid-questions").focus();
}

function start() {
  if (running) return;
  const lines = byId("grid-questions").value.split("\n");
  const questions = lines.map((line) => line.trim()).filter(Boolean);
  const sources = chosenSources();
  if (!questions.length || !sources.length) {
    byId("grid-status").textContent = questions.length ? "Choose at least one document." : "Write a question first.";
    return;
  }
  byId("grid-documents").open = false;
  take({ questions, sources, rows: [] });
  run();
}

function take(another) {
  grid = another;
  table = null;
  fill(byId("grid-result"));
  grid.rows.forEach(drawRow);
  drawStatus();
}

async function run() {
  running = new AbortController();
  drawStatus();
  let failure = "";
  try {
    await stream("grid", { questions: grid.questions, documents: sourcesLeft() }, keepRow, running.signal);
  } catch (error) {
    if (error.name !== "AbortError" && !(error instanceof Interruption)) failure = error.message;
  }
  running = null;
  if (grid) drawStatus(failure);
}

// A row in which a cell failed is asked again.
function sourcesLeft() {
  const finished = grid.rows.filter((row) => row.cells.every((cell) => cell.status !== "error"));
  const done = new Set(finished.flatMap((row) => [row.source, ...row.amendments]));
  return grid.sources.filter((source) => !done.has(source) && documentAt(source));
}

function keepRow(row) {
  grid.rows = [...grid.rows.filter((each) => each.source !== row.source), row];
  grid.rows.sort((one, other) => (one.source < other.source ? -1 : 1));
  storage.save(KEY, grid);
  drawRow(row);
  byId("grid-status").textContent = progress();
}

function drawRow(row) {
  if (!table) {
    table = gridView(grid);
    fill(byId("grid-result"), ...table.view);
  }
  table.drawRow(row);
}

function progress() {
  const done = grid.sources.length - sourcesLeft().length;
  const tally = `${done.toLocaleString("en")} of ${counted(grid.sources.length, "document")} done.`;
  return running ? `Asking… ${tally}` : tally;
}

function drawStatus(failure = "") {
  const hadFocus = byId("grid-controls").contains(document.activeElement);
  byId("grid-status").textContent = `${progress()} ${failure}`.trim();
  byId("grid-status").classList.toggle("warning", Boolean(failure));
  byId("grid-run").ariaDisabled = Boolean(running);
  if (running) fill(byId("grid-controls"), button("Stop", () => running.abort()));
  else fill(byId("grid-controls"), sourcesLeft().length > 0 && button("Go on", run), button("Clear", discard));
  if (hadFocus) byId("grid-controls").firstChild.focus();
}

function discard() {
  if (grid.rows.length && !confirm("Clear this grid from the browser?")) return;
  storage.discard(KEY);
  clear();
  byId("grid-questions").focus();
}

function clear() {
  grid = null;
  byId("grid-questions").value = "";
  for (const id of ["grid-result", "grid-status", "grid-controls"]) fill(byId(id));
  byId("grid-run").ariaDisabled = false;
}
