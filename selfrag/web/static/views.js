// A result as elements. Text goes in only as text nodes, so markup in a document or a question stays text.

const STEPS = {
  route: "Route",
  retrieve: "Search",
  grade_passages: "Relevance",
  generate: "Draft",
  check_groundedness: "Support",
  check_usefulness: "Usefulness",
};
const FELL_SHORT = /^(insufficient|ambiguous|unreadable|abstained|partial|none|[123] of 5)$/;

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

export function stepsView(steps, finished) {
  const taken = steps.filter((step) => step.node in STEPS);
  const items = taken.map((step) => {
    const attributes = { class: FELL_SHORT.test(step.decision) ? "short" : "done", title: step.reason };
    return element("li", attributes, `${STEPS[step.node]}: ${step.decision}`);
  });
  const ahead = finished ? [] : Object.values(STEPS).slice(Object.keys(STEPS).indexOf(taken.at(-1)?.node) + 1);
  const waiting = ahead.map((name) => element("li", {}, name));
  return element("ol", { class: "steps", "aria-label": "Steps", "aria-live": "off" }, ...items, ...waiting);
}

export function resultView(result) {
  const evidence = element("div", { class: "evidence" });
  const sentences = result.claims.flatMap((claim) => [claimView(claim, result.citations, evidence), " "]);
  const notes = [...result.notes];
  if (result.dropped && !result.refusal) notes.push(`Drafted sentences left out as unsupported: ${result.dropped}.`);
  return [
    element("p", { class: result.refusal ? "answer warning" : "answer" }, ...(sentences.length ? sentences : [result.answer])),
    result.missing && element("p", { class: "warning" }, `Not answered: ${result.missing}`),
    evidence,
    ...(result.refusal ? refusalView(result.refusal) : []),
    ...notes.map((note) => element("p", { class: "note" }, note)),
  ].filter(Boolean);
}

function claimView(claim, citations, evidence) {
  const code = claim.text.match(/^`{3,}.*\n([\s\S]*)\n`{3,}$/);
  // Not a <button>, which cannot wrap across lines like a sentence.
  const attributes = { class: code ? "claim code" : "claim", role: "button", tabindex: 0, "aria-expanded": false };
  const marks = element("sup", {}, ` ${claim.citations.map((n) => `[${n}]`).join("")}`);
  const sentence = element("span", attributes, code ? code[1] : claim.text, marks);
  sentence.addEventListener("click", () => {
    const opening = sentence.ariaExpanded !== "true";
    for (const other of sentence.parentElement.children) other.ariaExpanded = String(opening && other === sentence);
    const shown = citations.filter((citation) => opening && claim.citations.includes(citation.n));
    evidence.replaceChildren(...shown.map(citationView));
  });
  sentence.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    sentence.click();
  });
  return sentence;
}

function citationView(citation) {
  const { passage, quote } = citation;
  const start = passage.indexOf(quote);
  const parts = [passage.slice(0, start), element("mark", {}, quote), passage.slice(start + quote.length)];
  return figure(citation, `[${citation.n}] ${placeOf(citation)}`, ...parts);
}

function refusalView({ queries, findings }) {
  return [
    queries.length && element("h3", {}, "Searched for"),
    queries.length && element("ul", {}, ...queries.map((query) => element("li", {}, query))),
    findings.length && element("h3", {}, "Nearest findings"),
    ...findings.map((finding) => figure(finding, `${placeOf(finding)} (${finding.why})`, finding.quote)),
  ];
}

function figure({ source }, caption, ...content) {
  return element("figure", {}, element("figcaption", { title: source ?? "" }, caption), element("blockquote", {}, ...content));
}

function placeOf({ source, page, section }) {
  return [source?.split(/[\\/]/).slice(-2).join("/"), page && `page ${page}`, section].filter(Boolean).join(", ") || "unnamed source";
}
