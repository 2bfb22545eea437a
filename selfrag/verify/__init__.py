"""All that code checks about a sentence, whoever the judge is. It is released only if

1. it cites passages that exist, and the judge finds it fully supported;
2. each quote that the judge names is in a cited passage or its heading (`quotes`);
3. each link, address, code and flag is in a cited passage (`literals`);
4. each quantity is in a quote or comes of a sound sum (`figures`), and no fall is called a rise (`change`);
5. it is not a quote with a name or a negation changed (`edits`), or a cell given to another row or year (`cells`).

For 4, `quantities` reads a text's figures (by `spelling`, `dimensions` and `clock`), `evidence` those of quoted units,
and `agreement` compares two. `arithmetic` reads a sum, and `derivation` says what it proves. `days` works out
dates, `counts` counts what is quoted, `computed` reads a query's result, and `references` knows a clause's number.

`form` parts a table, list or letter into such sentences: `rows` reads a row with its column names, and `neutral` knows
the lines that assert nothing. `row_copies` knows a row that only leaves some cells out.

`remarks` guards the text that carries no citation. `answer` checks an answer from elsewhere: `marks` and `framing` make
sentences of it, and `shelf` finds the passages for each.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from typing_extensions import TypedDict

from selfrag.errors import UnreadableReply
from selfrag.records import Level, Passage
from selfrag.roles import GroundednessGrader, Inquiry, Sentence, Support
from selfrag.text.clean import count, shorten, squeeze
from selfrag.units import Unit, units_in
from selfrag.verify.arithmetic import is_calculation
from selfrag.verify.cells import misplaced, misplaced_in_row
from selfrag.verify.edits import altered
from selfrag.verify.evidence import figures_in, given_by
from selfrag.verify.figures import Evidence, fault_in_figures
from selfrag.verify.literals import unbacked_literals
from selfrag.verify.marks import without_footnotes
from selfrag.verify.quotes import is_in_heading, locate
from selfrag.verify.references import without_references
from selfrag.verify.row_copies import copied_row
from selfrag.verify.substitutions import substituted
from selfrag.waiting import blocking, call


class Quote(TypedDict):
    passage: int
    text: str


class CheckedSentence(Sentence):
    support: Level
    quotes: list[Quote]
    reason: str


class _Fault(NamedTuple):
    reason: str
    support: Level  # "partial" for a detail that nothing backs; "none" where the evidence says otherwise


async def acheck_sentences(
    grader: GroundednessGrader, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
) -> list[CheckedSentence]:
    citing = [each for each in sentences if each["cites"] and all(1 <= n <= len(passages) for n in each["cites"])]
    verdicts = await call(grader, "grade_support", inquiry, citing, passages) if citing else []
    if len(verdicts) != len(citing):
        raise UnreadableReply(f"{count(len(verdicts), 'verdict')} for {count(len(citing), 'sentence')}")
    remaining = iter(verdicts)
    question = "\n".join([*(each["content"] for each in inquiry.history if each["role"] == "user"), inquiry.asked])
    return [
        confirm(sentence, next(remaining), passages, question)
        if sentence in citing
        else failed(sentence, "it must cite passages, and only ones that exist")
        for sentence in sentences
    ]


check_sentences = blocking(acheck_sentences)


def confirm(sentence: Sentence, verdict: Support, passages: Sequence[Passage], question: str) -> CheckedSentence:
    """The judge's verdict on a sentence, lowered if code finds a fault in what the judge passed."""
    if verdict["support"] != "full":
        level: Level = "partial" if verdict["support"] == "partial" else "none"
        return failed(sentence, verdict.get("reason") or "the cited passages do not say so", level)
    claim = sentence["text"]
    cited = {number: passages[number - 1] for number in sentence["cites"]}

    quotes: list[Quote] = []
    sums = []
    for named in verdict["quotes"]:
        if found := _find(named, cited, claim):
            quotes += [quote for quote in found if quote not in quotes]
        elif is_calculation(named):
            sums.append(named)
        elif squeeze(named).lower() not in squeeze(_all_text(cited)).lower():  # else it is a file's name, or "the"
            return failed(sentence, f'the cited passages do not hold the quote "{shorten(named, 80)}"')
    if not quotes and verdict["quotes"]:  # "Some of these are" marks no place, but a copied sentence does
        quotes = _find(claim, cited, claim)
    if not quotes:
        return failed(sentence, "no quote backs it")

    if fault := _fault(sentence, quotes, sums, cited, question):
        return failed(sentence, fault.reason, fault.support)
    return {**sentence, "support": "full", "quotes": quotes, "reason": verdict.get("reason", "")}


def failed(sentence: Sentence, reason: str, support: Level = "none") -> CheckedSentence:
    return {**sentence, "support": support, "quotes": [], "reason": reason}


def _find(named: str, cited: Mapping[int, Passage], claim: str) -> list[Quote]:
    """Where the words that a judge named stand: in the passages' text, or else in their headings, quoted whole."""
    in_text: list[Quote] = []
    in_headings: list[Quote] = []
    for number, passage in cited.items():
        if text := locate(named, passage, claim):
            in_text.append({"passage": number, "text": text})
        elif passage["section"] and is_in_heading(named, passage):
            in_headings.append({"passage": number, "text": passage["section"]})
    return in_text or in_headings


def _fault(
    sentence: Sentence, quotes: Sequence[Quote], sums: Sequence[str], cited: Mapping[int, Passage], question: str
) -> _Fault | None:
    """The first of the checks 3 to 5 that the claim fails, given the quotes and the sums that are to back it."""
    claim = sentence["text"]
    quoted: list[Unit] = []
    for quote in quotes:
        quoted += units_in(cited[quote["passage"]], quote["text"])
    if copied_row(sentence, list(cited.values())) in quoted:
        return None
    readings = [without_footnotes(unit.reading) for unit in quoted]
    own_words = _less_a_copy(claim, readings + [squeeze(without_footnotes(quote["text"])) for quote in quotes])

    if strangers := unbacked_literals(own_words, _all_text(cited), question):
        return _Fault(f"the cited passages do not hold {', '.join(strangers)}", "partial")
    if figures_in(own_words):
        known = []
        for quote in quotes:
            passage = cited[quote["passage"]]
            known += given_by(passage, units_in(passage, quote["text"]))
        known += substituted(quoted, known)
        evidence = Evidence([cited[number] for number in {quote["passage"] for quote in quotes}], quoted, known)
        stated = without_references(own_words, cited.values())
        if reason := fault_in_figures(stated, evidence, sums, question, date.today()):
            return _Fault(reason, "partial")
        if "cells" in sentence:
            reason = misplaced_in_row(sentence["cells"], quoted, sums)
        elif not sums:
            reason = misplaced(own_words, quoted)
        if reason:
            return _Fault(reason, "none")
    if own_words == claim and (reason := altered(claim, readings, f"{_places(cited)} {question}")):
        return _Fault(reason, "none")
    return None


def _less_a_copy(claim: str, copies: Sequence[str]) -> str:
    """The claim's own words, without the longest copy that ends it: "As of 2024: " of "As of 2024: Leave is paid."."""
    said = squeeze(claim)
    endings = [copy for copy in copies if said == copy or said.endswith(f" {copy}")]
    return said.removesuffix(max(endings, key=len)) if endings else claim


def _places(cited: Mapping[int, Passage]) -> str:
    """The passages' file names, titles and headings."""
    lines = [f"{each['source'] or ''} {each.get('title') or ''} {each['section'] or ''}" for each in cited.values()]
    return "\n".join(lines)


def _all_text(cited: Mapping[int, Passage]) -> str:
    return "\n".join([_places(cited), *(passage["text"] for passage in cited.values())])
