// A result as elements.

import { linkTo, nameOf } from "./documents.js";
import { counted, element } from "./dom.js";
import { passageView } from "./passage.js";

const NEXT = { route: "Searching", retrieve: "Reading what was found", grade_passages: "Writing", generate: "Checking each sentence" };
const SAID = {
  route: ({ decision }) => ({ yes: "Decided to search the documents", continue: "Went on with the same passages" })[decision] ?? "No search was needed",
  retrieve: ({ decision }) => `Found ${decision}`,
  grade_passages: ({ decision }) =>
    ({ sufficient: "Some of them bear on the question", conflicting: "They disagree", ambiguous: "The question could mean several things" })[decision] ?? "They were not enough",
  generate: ({ decision }) => (decision.endsWith("drafted") ? "Wrote an answer" : "Could not write an answer"),
  check_groundedness: ({ decision }) => (decision === "full" ? "Every sentence has its quote" : "Not every sentence had a quote"),
  check_usefulness: ({ decision }) => (parseInt(decision) > 2 ? "It answers the question" : "It did not answer the question"),
};

export function progressView(step) {
  return element("p", { class: "note", role: "status" }, `${step ? (NEXT[step.node] ?? "Checking the answer") : "Reading the question"}…`);
}

export function resultView(result) {
  const evidence = element("div", { class: "evidence" });
  const claims = result.claims.flatMap((claim) => [claimView(claim, result.citations, evidence), " "]);
  const notes = [...result.notes];
  const answer = result.answer.replace("`selfrag status` lists why", "the list of documents says why");
  if (result.dropped && !result.refusal) notes.push(`Left out for want of a quote: ${counted(result.dropped, "sentence")}.`);
  return [
    element("div", { class: result.refusal ? "answer warning" : "answer" }, ...(claims.length ? claims : [answer])),
    result.missing && element("p", { class: "warning" }, `Not answered: ${result.missing}`),
    evidence,
    result.refusal?.findings.length && element("h3", {}, "The nearest text"),
    ...(result.refusal?.findings ?? []).map(findingView),
    ...notes.map((note) => element("p", { class: "note" }, note)),
    stepsView(result.trace),
  ].filter(Boolean);
}

export function asText(result) {
  const sources = result.citations.map((each) => `[${each.n}] ${placeOf(each)}`);
  return [result.answer, result.missing && `Not answered: ${result.missing}`, sources.join("\n")].filter(Boolean).join("\n\n");
}

function stepsView(trace) {
  const line = (step) => element("li", {}, SAID[step.node](step), element("span", { class: "note" }, ` (${step.reason})`));
  const steps = trace.filter((step) => step.node in SAID).map(line);
  return element("details", { class: "steps" }, element("summary", {}, "What was done"), element("ol", {}, ...steps));
}

function claimView(claim, citations, evidence) {
  const isBlock = /\n|^(?:[-*]|\d+[.)]) |: .*; .*: /.test(claim.text);
  // Not a <button>, which cannot wrap across lines like a sentence. The marks are drawn, so that copying leaves them.
  const marks = claim.citations.map((n) => `[${n}]`).join("");
  const attributes = { class: isBlock ? "claim block" : "claim", role: "button", tabindex: 0, "aria-expanded": false, "data-marks": marks };
  const sentence = element(isBlock ? "div" : "span", attributes, ...(isBlock ? passageView(claim.text) : [claim.text]));
  sentence.addEventListener("click", () => {
    const opening = sentence.ariaExpanded !== "true";
    for (const other of sentence.parentElement.children) other.ariaExpanded = String(opening && other === sentence);
    const shown = citations.filter((citation) => opening && claim.citations.includes(citation.n));
    evidence.replaceChildren(...shown.map((each) => figure(each, `[${each.n}] `)));
    for (const each of [evidence, evidence.querySelector("mark")]) each?.scrollIntoView({ block: "nearest" });
  });
  sentence.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    sentence.click();
  });
  return sentence;
}

function findingView(finding) {
  const summary = element("summary", {}, finding.quote, element("span", { class: "note" }, ` (${finding.why})`));
  const view = element("details", { class: "finding" }, summary, figure(finding, ""));
  view.addEventListener("toggle", () => view.open && view.scrollIntoView({ block: "nearest" }));
  return view;
}

function figure(cited, number) {
  const about = [cited.date, cited.fallback && "from the fallback search"].filter(Boolean).map((each) => ` · ${each}`);
  const caption = element("figcaption", {}, number, linkTo(cited, placeOf(cited)), ...about);
  return element("figure", {}, caption, element("blockquote", {}, ...passageView(cited.passage, cited.quote)));
}

function placeOf({ source, page, section }) {
  return [nameOf(source), page && `page ${page}`, section].filter(Boolean).join(", ");
}
