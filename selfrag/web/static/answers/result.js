// A result as elements: an answer with its sources, or a refusal with the closest passages.

import { showDocumentList } from "../documents/list.js";
import { button, counted, element, note, warning } from "../dom.js";
import { blocksView } from "../text/blocks.js";
import { inPlainWords } from "../text/wording.js";
import { answerView } from "./claims.js";
import { copyButton } from "./copying.js";
import { findingView, sourcesView } from "./sources.js";
import { stepsView } from "./steps.js";

const VERDICTS = {
  not_useful: "Not sure",
  unsupported: "Not sure",
  no_evidence: "Not found",
  ambiguous: "A question back",
  unverifiable: "Not checked",
};

export function resultView(result) {
  const parts = result.refusal ? refusalParts(result) : answerParts(result);
  return [...parts, element("div", { class: "actions" }, copyButton(result), stepsView(result.trace))];
}

function answerParts(result) {
  const sources = sourcesView(result.citations);
  return [
    answerView(result, sources.showQuotes),
    ...remarksView(result),
    result.dropped > 0 && note(`Left out for want of a quote: ${counted(result.dropped, "sentence")}.`),
    sources.view,
  ];
}

function refusalParts(result) {
  const { reason, findings } = result.refusal;
  const verdict = element("p", { class: "verdict" }, VERDICTS[reason] ?? "No answer");
  const explanation = blocksView(inPlainWords(result.answer));
  const adding = reason === "no_evidence" && button("Add a document", showDocumentList, { class: "bordered" });
  return [
    element("div", { class: "answer doubt" }, verdict, ...explanation, ...remarksView(result), adding),
    findings.length > 0 && element("h3", {}, "Closest passages"),
    ...findings.map(findingView),
  ];
}

export function remarksView({ missing, coverage, notes }) {
  const covered = coverage?.replace(missing ?? "", ""); // both may name the same gap
  const asides = [covered, ...notes].filter(Boolean).map((each) => note(inPlainWords(each)));
  return [missing && warning(`Not answered: ${missing}`), ...asides];
}
