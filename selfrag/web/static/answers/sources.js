// Where an answer or a finding comes from: its place, which opens to show the passage.

import { placeOf } from "../documents/names.js";
import { linkToOriginal } from "../documents/originals.js";
import { element, fill, note } from "../dom.js";
import { blocksView, passageView } from "../text/blocks.js";
import { marksOf } from "./claims.js";

// Returns the view, and a function that opens it at the citations of these numbers.
export function sourcesView(citations) {
  const byPassage = Map.groupBy(citations, (each) => JSON.stringify([each.source, each.page, each.passage]));
  const sources = [...byPassage.values()].map((together) => new Source(together));
  const view = element("div", { class: "sources" }, ...sources.map((each) => each.view));

  function showQuotes(numbers) {
    for (const source of sources) source.show(numbers);
    sources.find((source) => source.view.open)?.bringIntoSight();
  }
  return { view, showQuotes };
}

// One passage, with all the citations that quote it.
class Source {
  constructor(citations) {
    this.citations = citations;
    const numbers = citations.map((each) => each.n);
    this.summary = element("summary", {}, `${marksOf(numbers)} ${placeOf(citations[0])}`);
    this.view = element("details", { class: "source" }, this.summary);
    this.summary.addEventListener("click", (event) => {
      event.preventDefault();
      this.show(this.view.open ? [] : numbers);
      this.bringIntoSight();
    });
    if (citations[0].query) this.show(numbers); // a computed result is shown with its query and rows
  }

  show(numbers) {
    const quotes = this.citations.filter((each) => numbers.includes(each.n)).map((each) => each.quote);
    this.view.open = quotes.length > 0;
    this.view.querySelector("figure")?.remove();
    if (this.view.open) this.view.append(figureView(this.citations[0], quotes));
  }

  // Of a passage that is taller than the window, the quote.
  bringIntoSight() {
    this.view.scrollIntoView({ block: "nearest" });
    this.view.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }
}

export function findingView(finding) {
  const context = element("div", {});
  const whole = element("details", {}, element("summary", {}, "Show it in its passage"), context);
  whole.addEventListener("toggle", () => fill(context, whole.open && figureView(finding, [finding.quote])));
  const quote = element("blockquote", {}, ...blocksView(finding.quote));
  const place = note(element("strong", {}, placeOf(finding)), finding.why && ` · ${finding.why}`);
  return element("div", { class: "finding" }, place, quote, whole);
}

export function figureView(cited, quotes) {
  const about = [cited.date && `Dated ${cited.date}.`, cited.fallback && "From the fallback search."];
  const said = about.filter(Boolean).map((each) => `${each} `);
  const caption = element("figcaption", {}, ...said, linkToOriginal(cited, "Open the original"));
  return element("figure", {}, passageView(cited.passage, quotes), caption);
}
