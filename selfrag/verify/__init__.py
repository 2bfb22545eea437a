"""All that code checks about a sentence."""

import re
from collections.abc import Sequence

from typing_extensions import TypedDict

from selfrag.errors import UnreadableReply
from selfrag.records import Level, Passage, describe_place, short_source
from selfrag.roles import GroundednessGrader, Inquiry, Sentence, Support
from selfrag.text.clean import count, shorten
from selfrag.text.units import units
from selfrag.verify.numbers import is_calculation, unbacked_numbers
from selfrag.verify.quotes import locate


class Quote(TypedDict):
    passage: int
    text: str


class CheckedSentence(Sentence):
    support: Level
    quotes: list[Quote]
    reason: str


def check_sentences(
    grader: GroundednessGrader, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
) -> list[CheckedSentence]:
    citing = [each for each in sentences if each["cites"] and all(1 <= n <= len(passages) for n in each["cites"])]
    verdicts = grader.grade_support(inquiry, citing, passages) if citing else []
    if len(verdicts) != len(citing):
        raise UnreadableReply(f"{count(len(verdicts), 'verdict')} for {count(len(citing), 'sentence')}")
    remaining = iter(verdicts)
    return [
        _confirm(sentence, next(remaining), passages, inquiry.asked)
        if sentence in citing
        else failed(sentence, "it must cite passages, and only ones that exist")
        for sentence in sentences
    ]


def _confirm(sentence: Sentence, verdict: Support, passages: Sequence[Passage], question: str) -> CheckedSentence:
    if verdict["support"] != "full":
        level: Level = "partial" if verdict["support"] == "partial" else "none"
        return failed(sentence, verdict.get("reason") or "the cited passages do not say so", level)
    cited = {number: passages[number - 1] for number in sentence["cites"]}
    headings = "\n".join(describe_place(passage) for passage in cited.values())
    quotes: list[Quote] = []
    arithmetic = list(filter(is_calculation, verdict["quotes"]))
    for named in verdict["quotes"]:
        found: list[Quote] = [
            {"passage": number, "text": text}
            for number, passage in cited.items()
            if (text := locate(named, passage["text"], sentence["text"]))
        ]
        if not found and named not in arithmetic and not locate(named, headings, ""):
            return failed(sentence, f'the cited passages do not hold the quote "{shorten(named, 80)}"')
        quotes += [quote for quote in found if quote not in quotes]
    if not quotes:
        return failed(sentence, "no quote backs it")
    evidence, claim = [question, *(quote["text"] for quote in quotes)], sentence["text"]
    for passage in cited.values():
        name = short_source(passage).rpartition("/")[2]
        claim = claim.replace(name, "")  # a sentence may name a file, or the year in its name
        evidence += [passage["section"] or "", *re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", name)]
        evidence += [unit.reading for unit in units(passage["text"]) if unit.kind == "header"]
    if unbacked := unbacked_numbers(claim, "\n".join(evidence), arithmetic):
        return failed(sentence, f"no quote or correct arithmetic gives {', '.join(unbacked)}", "partial")
    return {**sentence, "support": "full", "quotes": quotes, "reason": verdict.get("reason", "")}


def failed(sentence: Sentence, reason: str, support: Level = "none") -> CheckedSentence:
    return {**sentence, "support": support, "quotes": [], "reason": reason}
