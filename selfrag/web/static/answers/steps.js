// The loop's steps, in plain words.

import { element } from "../dom.js";

const NEXT = {
  route: "Searching",
  retrieve: "Reading what was found",
  grade_passages: "Writing",
  generate: "Checking each sentence",
};
const ROUTES = { yes: "Decided to search the documents", continue: "Went on with the same passages" };
const GRADES = {
  sufficient: "Some of them bear on the question",
  conflicting: "They disagree",
  ambiguous: "The question could mean several things",
};
const LEAST_USEFUL = 3;
const DONE = {
  route: (decision) => ROUTES[decision] ?? "No search was needed",
  retrieve: (decision) => `Found ${decision}`,
  grade_passages: (decision) => GRADES[decision] ?? "They were not enough",
  generate: (decision) => (decision.endsWith("drafted") ? "Wrote an answer" : "Could not write an answer"),
  check_groundedness: (decision) => (decision === "full" ? "Every sentence has its quote" : "A quote was lacking"),
  check_usefulness: (decision) => (parseInt(decision) >= LEAST_USEFUL ? "It fits the question" : "It may not fit"),
};

// What is being done, given the last step that has ended.
export function progressAfter(step) {
  if (!step) return "Reading the question…";
  return `${NEXT[step.node] ?? "Checking the answer"}…`;
}

export function stepsView(trace) {
  const lines = trace.filter((step) => step.node in DONE).map(stepView);
  const summary = element("summary", {}, "What was done");
  return element("details", { class: "steps" }, summary, element("ol", {}, ...lines));
}

function stepView({ node, decision, reason }) {
  return element("li", {}, DONE[node](decision), element("span", { class: "note" }, ` (${reason})`));
}
