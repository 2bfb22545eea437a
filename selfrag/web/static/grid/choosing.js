// Which documents a grid is asked of.

import { listing } from "../documents/library.js";
import { isFoundBy, nameOf } from "../documents/names.js";
import { byId, counted, element, fill, note, onPress } from "../dom.js";
import { on } from "../news.js";

const MOST_SHOWN = 200;

let chosen = new Set();

export function setUpChoosing() {
  byId("grid-find").addEventListener("input", draw);
  onPress(byId("grid-all"), () => choose([...chosen, ...found()]));
  onPress(byId("grid-none"), () => {
    for (const source of found()) chosen.delete(source);
    draw();
  });
  on("documents", draw);
}

export function choose(sources) {
  chosen = new Set(sources);
  draw();
}

// Those that are still there.
export const chosenSources = () => listing.documents.map((each) => each.source).filter((each) => chosen.has(each));

function found() {
  const documents = listing.documents.filter((each) => each.source && isFoundBy(byId("grid-find").value, each));
  return documents.map((each) => each.source);
}

function draw() {
  const sources = found();
  const rest = sources.length - MOST_SHOWN;
  const boxes = sources.slice(0, MOST_SHOWN).map(choiceView);
  fill(byId("grid-choices"), ...boxes, rest > 0 && note(`And ${rest.toLocaleString("en")} more; type to find them.`));
  drawCount();
}

function drawCount() {
  const count = chosenSources().length.toLocaleString("en");
  byId("grid-chosen").textContent = `${count} of ${counted(listing.documents.length, "document")} chosen`;
}

function choiceView(source) {
  const box = element("input", { type: "checkbox" });
  box.checked = chosen.has(source);
  box.addEventListener("change", () => {
    if (box.checked) chosen.add(source);
    else chosen.delete(source);
    drawCount();
  });
  return element("label", {}, box, nameOf(source));
}
