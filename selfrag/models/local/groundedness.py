"""IsSup: an exact match for a quote; else entailment by an NLI model, or words that the passages hold."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local.question import rarity
from selfrag.models.local.quotation import verbatim
from selfrag.models.local.specialists import ENGLISH_ONLY, Specialists
from selfrag.models.local.view import View, plain
from selfrag.records import Level, Passage
from selfrag.roles import Inquiry, Sentence, Support
from selfrag.text.words import is_english, keywords, overlap, stem, stems
from selfrag.verify.agreement import spelled_as_in
from selfrag.verify.edits import denies, names_in, twisted
from selfrag.verify.framing import FRAME_WORDS
from selfrag.verify.row_copies import copied_row

MAX_QUOTES = 4
LIKELY = 0.5
SURELY = 0.99
NEAR_COPY = 0.75  # the share of one text's keywords that the other holds
SHORT = 4  # keywords; the model is to be trusted on a claim of no more
MOSTLY_NEW = 0.5  # the share of a claim's keywords, weighted by rarity, that no passage holds

_POINTS_BACK = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|These)\b")
_FIELD_IN_BRACKETS = re.compile(r"(?<=: )\(([$€£]?[\d,.]+)\)(?=;|\.?$)")  # "Result: (71)", an accountant's negative
_FIELD_OF_NO = re.compile(r"(?i)(?<=; )([^:;]+): (?:no|false)(?=[;.]|$)")  # "Plan: Lite; Backup: no"
_JSON_OBJECT = re.compile(r'\{\s*"[^"]+":')


class _Source(NamedTuple):
    """A unit or a heading that may back a claim."""

    quote: str  # verbatim
    reading: str  # as the model can read it
    premise: str  # that with its heading, and with the sentence that its pronoun points to
    stems: set[str]


class _Comparison:
    """A claim beside the sources of the passages that it cites."""

    def __init__(self, claim: str, passages: Sequence[Passage], question: str) -> None:
        self.claim, self.question = claim, question
        self.sources: list[_Source] = []
        self.topic = stems(question)  # what a passage is about often stands only in its heading or first sentence
        for passage in passages:
            sources = _sources(passage)
            self.sources += sources
            if sources:
                self.topic |= stems(sources[0].premise)
        self.chosen = self.cover(stems(claim))
        self.together = " ".join(source.reading for source in self.sources if source in self.chosen)

    @property
    def closest(self) -> _Source:
        return self.chosen[0]

    @property
    def is_short(self) -> bool:
        return len(stems(self.claim)) <= SHORT

    @property
    def is_near_copy(self) -> bool:
        return overlap(self.claim, f"{self.closest.premise} {self.together}") >= NEAR_COPY

    def all_stems(self) -> set[str]:
        """Those of the question and of every source."""
        return self.topic.union(*(stems(source.premise) for source in self.sources))

    def cover(self, needed: set[str]) -> list[_Source]:
        """A few sources that hold most of the stems `needed`, the closest first. The rest of the claim breaks ties."""
        wanted = stems(self.claim)
        chosen: list[_Source] = []
        while self.sources and len(chosen) < MAX_QUOTES:
            best = max(self.sources, key=lambda source: (len(needed & source.stems), len(wanted & source.stems)))
            if needed.isdisjoint(best.stems):
                break
            chosen.append(best)
            needed = needed - best.stems
        return chosen


class LocalGroundedness:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def grade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        verdicts: list[Support] = []
        for sentence in sentences:
            claim, cited = sentence["text"], [passages[number - 1] for number in sentence["cites"]]
            if row := copied_row(sentence, cited):
                verdicts.append({"support": "full", "quotes": [row.text], "reason": "cells of a row"})
            elif quote := _copied_units(claim, cited):
                verdicts.append({"support": "full", "quotes": [quote], "reason": "a quote"})
            elif is_english(claim):
                verdicts.append(self._judge_paraphrase(_Comparison(claim, cited, inquiry.question)))
            else:
                inquiry.notes.append(ENGLISH_ONLY.format("answer"))
                verdicts.append(_unsupported("it is not in English"))
        return verdicts

    def _judge_paraphrase(self, compared: _Comparison) -> Support:
        """First by rules for the slips that the model misses, then by the model, and last by the claim's words."""
        if not compared.chosen:
            return _unsupported("no passage shares a word with it")
        if strays := _stray_names(compared):
            return _unsupported(f"the passages do not say this of {', '.join(strays)}")
        if compared.is_near_copy and (twist := twisted(compared.claim, compared.closest.reading, compared.together)):
            return _unsupported(twist)

        # Code judges the figures, so the model need not see that $4,100,000 is $4.1 million.
        claim = spelled_as_in(compared.claim, compared.together)
        by_closest = self._specialists.infer(compared.closest.premise, claim)
        if by_closest.entailment >= LIKELY:
            return _supported([compared.closest] if compared.is_short else compared.chosen, "it is entailed")
        if compared.is_short:  # the model would piece it together from two sentences that do not make it
            for source in compared.chosen[1:]:
                if self._specialists.infer(source.premise, claim).entailment >= LIKELY:
                    return _supported([source], "it is entailed")
        elif self._specialists.infer(compared.together, claim).entailment >= LIKELY:
            return _supported(compared.chosen, "it is entailed")
        return _judge_by_words(compared, claim, by_closest.contradiction)


def _stray_names(compared: _Comparison) -> list[str]:
    """The claim's names that the passages lack. In a near copy, a name must stand beside the rest of the claim.

    So "The Derby depot handles returns" fails by "The Leeds depot handles returns. The Derby depot ships orders."
    """
    names = names_in(compared.claim)
    if compared.is_near_copy:
        rest = stems(compared.claim) - names.keys()
        nearest = compared.cover(rest) + [source for source in compared.chosen if len(source.stems & rest) > 1]
        known = compared.topic.union(*(source.stems for source in nearest or compared.chosen))
    else:
        known = compared.all_stems()
    return [name for key, name in names.items() if key not in known]


def _judge_by_words(compared: _Comparison, claim: str, contradiction: float) -> Support:
    """The verdict on a claim that the model does not find entailed, as it does not many true ones.

    It passes if the passages hold enough of its words, and the model sees no contradiction where it can be trusted to.
    """
    closest = compared.closest
    held = stems(f"{compared.question} {closest.premise}") if compared.is_short else compared.all_stems()
    said = keywords(claim)
    new = [word for word in said if stem(word) not in held and word not in FRAME_WORDS]
    claim_denies, sources_deny = denies(compared.claim), denies(compared.together)

    # Where both are negative, the model sees a contradiction that is not there.
    if contradiction >= LIKELY and not (claim_denies and sources_deny):
        is_rearranged = not new and overlap(compared.claim, closest.reading) >= NEAR_COPY
        if compared.is_short or is_rearranged:
            return _unsupported("the passages contradict it")
    has_one_word_swapped = len(new) == 1 and compared.is_near_copy  # "The lease starts", for "The lease ends"
    if contradiction >= SURELY and has_one_word_swapped and not (claim_denies or sources_deny):
        return _unsupported(f"the passages contradict it: {new[0]}")

    if new:
        adds_to_a_copy = overlap(closest.reading, compared.claim) >= NEAR_COPY and said[-1] in new  # "... by cheque"
        is_mostly_new = sum(map(rarity, new)) >= MOSTLY_NEW * sum(map(rarity, said))
        if compared.is_short or adds_to_a_copy or is_mostly_new:
            return _unsupported(f"no passage says this with: {', '.join(new[:8])}", "partial")
    return _supported(compared.chosen, "the passages hold its words")


def _sources(passage: Passage) -> list[_Source]:
    seen = View(passage)
    sources = [_source_at(seen, number) for number in range(len(seen.units))]
    if passage["section"]:
        sources.append(_Source(passage["section"], seen.heading, seen.heading, stems(seen.heading)))
    return sources


def _source_at(seen: View, number: int) -> _Source:
    unit = seen.units[number]
    start, reading, premise = unit.start, plain(unit), seen.alone(unit)
    if number > 0 and _POINTS_BACK.match(unit.reading):
        premise = f"{seen.alone(seen.units[number - 1])} {reading}"
    lead = unit.lead[0] if unit.is_item and unit.lead else None
    if lead and lead.reading.endswith(":") and denies(lead.reading):
        # "These are not refunded:" turns each of its items round.
        start, reading = lead.start, f"{plain(lead)} {reading}"
        premise = f"{seen.heading}: {reading}".lstrip(": ")
    reading = _as_prose(reading)
    premise = _as_prose(_FIELD_IN_BRACKETS.sub(r"-\1", premise))
    return _Source(seen.passage["text"][start : unit.end], reading, premise, stems(reading))


def _as_prose(text: str) -> str:
    """The model cannot read JSON, which an agent's tools return, and it overlooks the "no" of a field.

    So {"Plan": "Lite", "Backup": false} becomes "Plan: Lite; no Backup".
    """
    if _JSON_OBJECT.search(text):
        fields = re.sub(r', *(?="[^"]+":)', "; ", text)
        text = re.sub(r'[{}"]', "", fields)
    return _FIELD_OF_NO.sub(r"no \1", text)


def _copied_units(claim: str, passages: Sequence[Passage]) -> str | None:
    """The row, code block or run of sentences that the claim copies, after any opening that the local writer adds.

    Only whole units count: a piece of a sentence can say its opposite.
    """
    for passage in passages:
        if quote := verbatim(claim, passage):
            return quote
    return None


def _supported(sources: Sequence[_Source], reason: str) -> Support:
    return {"support": "full", "quotes": [source.quote for source in sources], "reason": reason}


def _unsupported(reason: str, level: Level = "none") -> Support:
    return {"support": level, "quotes": [], "reason": reason}
