"""All that code checks about a sentence, whoever the judge is. It is released only if

1. it cites passages that exist, and the judge finds it fully supported;
2. each quote that the judge names is in a cited passage or its heading (`quotes`);
3. each link, address, code and flag is in a cited passage (`literals`);
4. each quantity is in a quote or comes of a sound sum (`figures`, by `quantities`, `agreement` and `arithmetic`);
5. it is not a quote with a name or a negation changed (`edits`), or a cell given to another row or year (`cells`).

`remarks` guards the text that carries no citation. `answer`, `marks` and `framing` cut any answer into such sentences.
"""

from collections.abc import Mapping, Sequence

from typing_extensions import TypedDict

from selfrag.errors import UnreadableReply
from selfrag.records import Level, Passage
from selfrag.roles import GroundednessGrader, Inquiry, Sentence, Support
from selfrag.text.clean import count, shorten, squeeze
from selfrag.verify.arithmetic import is_calculation
from selfrag.verify.cells import misplaced
from selfrag.verify.edits import altered
from selfrag.verify.figures import given_by, unbacked_figures, without_identity
from selfrag.verify.literals import unbacked_literals
from selfrag.verify.marks import without_footnotes
from selfrag.verify.quotes import locate, units_of
from selfrag.waiting import blocking, call


class Quote(TypedDict):
    passage: int
    text: str


class CheckedSentence(Sentence):
    support: Level
    quotes: list[Quote]
    reason: str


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
    if verdict["support"] != "full":
        level: Level = "partial" if verdict["support"] == "partial" else "none"
        return failed(sentence, verdict.get("reason") or "the cited passages do not say so", level)
    claim, cited = sentence["text"], {number: passages[number - 1] for number in sentence["cites"]}
    places = "\n".join(
        f"{each['source'] or ''} {each.get('title') or ''} {each['section'] or ''}" for each in cited.values()
    )
    all_text = "\n".join([places, *(each["text"] for each in cited.values())])
    quotes: list[Quote] = []
    sums = []
    for named in verdict["quotes"]:
        if found := _find(named, cited, claim):
            quotes += [quote for quote in found if quote not in quotes]
        elif is_calculation(named):
            sums.append(named)
        elif squeeze(named).lower() not in squeeze(all_text).lower():  # else it is only a name, a rule or "the"
            return failed(sentence, f'the cited passages do not hold the quote "{shorten(named, 80)}"')
    if not quotes and verdict["quotes"]:  # "Some of these are" marks no place, but a copied sentence does
        quotes = _find(claim, cited, claim)
    if not quotes:
        return failed(sentence, "no quote backs it")

    quoted = [(cited[each["passage"]], units_of(each["text"], cited[each["passage"]]["text"])) for each in quotes]
    readings = [without_footnotes(unit.reading) for _, found_units in quoted for unit in found_units]
    said, copies = squeeze(claim), [squeeze(without_footnotes(each["text"])) for each in quotes]
    own_words = min(
        [claim, *(said.removesuffix(each) for each in readings + copies if f" {said}".endswith(f" {each}"))], key=len
    )
    if strangers := unbacked_literals(own_words, all_text, question):
        return failed(sentence, f"the cited passages do not hold {', '.join(strangers)}", "partial")
    known = [figure for each in quoted for figure in given_by(*each)]
    if figures := unbacked_figures(without_identity(own_words, cited.values()), known, sums, question):
        return failed(sentence, f"no quote or correct arithmetic gives {', '.join(figures)}", "partial")
    if not sums and (slip := misplaced(own_words, quoted)):
        return failed(sentence, slip)
    if own_words == claim and (change := altered(claim, readings, f"{places} {question}")):
        return failed(sentence, change)
    return {**sentence, "support": "full", "quotes": quotes, "reason": verdict.get("reason", "")}


def _find(named: str, cited: Mapping[int, Passage], claim: str) -> list[Quote]:
    """In the passages' text, or else in their headings, which are quoted whole."""
    in_text = {n: locate(named, each["text"], claim) for n, each in cited.items()}
    in_heading = {n: each["section"] for n, each in cited.items() if locate(named, each["section"] or "", claim)}
    return [
        {"passage": n, "text": text} for n, text in (in_text if any(in_text.values()) else in_heading).items() if text
    ]


def failed(sentence: Sentence, reason: str, support: Level = "none") -> CheckedSentence:
    return {**sentence, "support": support, "quotes": [], "reason": reason}
