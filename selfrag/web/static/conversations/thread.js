// Draws the open conversation. A turn is drawn once, so that what the reader has opened in it stays open.

import { resultView } from "../answers/result.js";
import { progressAfter } from "../answers/steps.js";
import { editionsOf } from "../documents/library.js";
import { button, byId, element, fill, note, warning } from "../dom.js";
import { isLocked } from "../lock.js";
import { on } from "../news.js";
import { ask, dismiss, failureOf, stop, underWayIn } from "./asking.js";
import { changesSince, sourcesOf } from "./changes.js";
import { openConversation, openName } from "./store.js";

const CHECK_FOR_CHANGES_MS = 60_000;

let drawnName = null;
let drawnUnanswered = null; // as JSON, to tell whether they have changed

export function setUpThread() {
  for (const name of ["conversation", "unlocked"]) on(name, draw);
  on("locked", clear);
  on("progress", drawProgress);
  on("documents", noteChanges);
  addEventListener("focus", noteChanges);
  setInterval(() => document.hidden || noteChanges(), CHECK_FOR_CHANGES_MS);
}

function clear() {
  drawnName = null;
  drawnUnanswered = null;
  fill(byId("turns"));
  fill(byId("unanswered"));
}

function draw() {
  if (isLocked()) return;
  const name = openName();
  const { turns, unanswered } = openConversation();
  const isAnother = name !== drawnName || turns.length < byId("turns").children.length;
  if (isAnother) clear();
  drawnName = name;
  const fresh = turns.slice(byId("turns").children.length).map(turnView);
  byId("turns").append(...fresh);
  const hasNews = drawUnanswered(name, unanswered);
  if (fresh.length) {
    bringIntoSight(fresh.at(-1));
    noteChanges();
  } else if (hasNews) {
    bringIntoSight(byId("unanswered").lastChild);
  }
}

// To its top, from where a long answer is read. It waits a frame, in which the header and the footer take their size.
function bringIntoSight(turn) {
  requestAnimationFrame(() => setTimeout(() => turn?.scrollIntoView({ block: "start" })));
}

function turnView(result) {
  const changes = element("p", { class: "notice changes", hidden: "" });
  return element("article", {}, element("h2", {}, result.question), changes, ...resultView(result));
}

// Returns whether they had to be drawn anew.
function drawUnanswered(name, questions) {
  const states = questions.map((question) => ({
    question,
    isUnderWay: underWayIn(name)?.question === question,
    failure: failureOf(name, question),
  }));
  if (JSON.stringify(states) === drawnUnanswered) return false;
  drawnUnanswered = JSON.stringify(states);
  const hadFocus = byId("unanswered").contains(document.activeElement);
  fill(byId("unanswered"), ...states.map((state) => unansweredView(name, state)));
  drawProgress();
  if (hadFocus) byId("question").focus({ preventScroll: true });
  return true;
}

function unansweredView(name, { question, isUnderWay, failure }) {
  const title = element("h2", {}, question);
  if (isUnderWay) {
    const progress = element("p", { id: "progress", class: "note", role: "status" });
    const actions = element("div", { class: "actions" }, button("Stop", () => stop(name)));
    return element("article", {}, title, progress, actions);
  }
  const buttons = [button("Retry", () => ask(question)), button("Dismiss", () => dismiss(name, question))];
  const said = failure ? warning(failure) : note("This question has no answer yet.");
  return element("article", {}, title, said, element("div", { class: "actions" }, ...buttons));
}

function drawProgress() {
  const asking = underWayIn(openName());
  if (!asking || !byId("progress")) return;
  const delay = asking.isSlow ? " This is taking a while." : "";
  byId("progress").textContent = progressAfter(asking.step) + delay;
}

async function noteChanges() {
  const name = openName();
  const { turns } = openConversation();
  if (isLocked() || !turns.length) return;
  const editions = await editionsOf([...new Set(turns.flatMap(sourcesOf))]).catch(() => null);
  if (!editions || name !== drawnName) return;
  const notices = byId("turns").querySelectorAll(".changes");
  for (const [position, turn] of turns.slice(0, notices.length).entries()) {
    const changes = changesSince(turn, editions);
    const notice = notices[position];
    notice.hidden = !changes;
    if (notice.firstChild?.textContent !== changes) {
      fill(notice, changes, changes && button("Ask again", () => ask(turn.question)));
    }
  }
}
