"""IsSup: an exact match for a quote; else entailment by an NLI model, or words that the passages hold."""

import re
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from selfrag.models.local.question import rarity
from selfrag.models.local.specialists import ENGLISH_ONLY, Specialists
from selfrag.models.local.view import DISAGREEMENT, OLDER, openings, plain, view
from selfrag.records import Level, Passage
from selfrag.roles import Inquiry, Sentence, Support
from selfrag.text.words import is_english, keywords, overlap, stem, stems
from selfrag.verify.agreement import spelled_as_in
from selfrag.verify.edits import denies, names_in, twisted
from selfrag.verify.framing import FRAME_WORDS

MAX_QUOTES = 4
LIKELY = 0.5
NEAR_COPY = 0.75  # the share of one text's keywords that the other holds
SHORT = 4  # keywords; the model is to be trusted on a claim of no more
MOSTLY_NEW = 0.5  # the share of a claim's keywords, weighted by rarity, that no passage holds
SURELY = 0.99
_FIELD_OF_NO = re.compile(r"(?i)(?<=; )([^:;]+): (?:no|false)(?=[;.]|$)")


class _Source(NamedTuple):
    quote: str
    reading: str
    premise: str  # with its heading, and with the sentence that its pronoun points to
    stems: set[str]


class LocalGroundedness:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def grade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        verdicts = []
        for sentence in sentences:
            cited = [passages[n - 1] for n in sentence["cites"]]
            verdict = _as_quote(sentence["text"].removeprefix(DISAGREEMENT).removeprefix(OLDER), cited)
            if not verdict and not is_english(sentence["text"]):
                inquiry.notes.append(ENGLISH_ONLY.format("answer"))
                verdict = _unsupported("it is not in English")
            verdicts.append(verdict or self._as_paraphrase(sentence["text"], cited, inquiry.question))
        return verdicts

    def _as_paraphrase(self, claim: str, passages: list[Passage], question: str) -> Support:
        sources = [source for passage in passages for source in _sources(passage)]
        wanted = stems(claim)
        if not (chosen := _cover(wanted, wanted, sources)):
            return _unsupported("no passage shares a word with it")
        closest, together = chosen[0], " ".join(source.reading for source in sources if source in chosen)
        # What a passage is about often stands only in its heading or first sentence.
        topic = stems(" ".join([question, *(each.premise for passage in passages for each in _sources(passage)[:1])]))
        known = topic.union(*(stems(source.premise) for source in sources))
        is_near_copy = overlap(claim, f"{closest.premise} {together}") >= NEAR_COPY

        # In a near copy, a name must stand beside the rest of the claim, and not merely somewhere in the passage.
        rest = wanted - names_in(claim).keys()
        nearest = _cover(rest, wanted, sources) + [each for each in chosen if len(each.stems & rest) > 1]
        beside = topic.union(*(each.stems for each in nearest or chosen)) if is_near_copy else known
        if strays := [name for key, name in names_in(claim).items() if key not in beside]:
            return _unsupported(f"the passages do not say this of {', '.join(strays)}")
        if is_near_copy and (twist := twisted(claim, closest.reading, together)):
            return _unsupported(twist)

        # Code judges the figures, so the model need not see that $4,100,000 is $4.1 million.
        said, is_short = spelled_as_in(claim, together), len(wanted) <= SHORT
        # The model would piece a short claim together from two sentences that do not make it.
        premises = [each.premise for each in chosen] if is_short else [closest.premise, together]
        contradiction = 1.0
        for premise, backing in zip(premises, [[each] for each in chosen] if is_short else [chosen] * 2, strict=True):
            inference = self._specialists.infer(premise, said)
            if inference.entailment >= LIKELY:
                return {"support": "full", "quotes": [each.quote for each in backing], "reason": "it is entailed"}
            contradiction = inference.contradiction if premise == closest.premise else contradiction

        # Neutral is no support. The model misses many true claims, though, so the words get a hearing.
        held = stems(f"{question} {closest.premise}") if is_short else known
        new = [word for word in keywords(said) if stem(word) not in held and word not in FRAME_WORDS]
        is_recombined = not new and overlap(claim, closest.reading) >= NEAR_COPY
        # When both sentences are negative, the model sees a contradiction that is not there.
        if (is_short or is_recombined) and contradiction >= LIKELY and not (denies(claim) and denies(together)):
            return _unsupported("the passages contradict it")
        if len(new) == 1 and is_near_copy and contradiction >= SURELY and not denies(f"{claim} {together}"):
            return _unsupported(f"the passages contradict it: {new[0]}")
        adds_to_a_copy = overlap(closest.reading, claim) >= NEAR_COPY and keywords(said)[-1:] == new[-1:]
        is_mostly_new = sum(map(rarity, new)) >= MOSTLY_NEW * sum(map(rarity, keywords(said)))
        if new and (is_short or adds_to_a_copy or is_mostly_new):
            return _unsupported(f"no passage says this with: {', '.join(new[:8])}", "partial")
        return {"support": "full", "quotes": [each.quote for each in chosen], "reason": "the passages hold its words"}


def _sources(passage: Passage) -> list[_Source]:
    seen, sources, lead = view(passage), [], None
    for number, unit in enumerate(seen.units):
        points_back = number and re.match(r"(?:It|Its|They|Their|He|His|She|Her|This|These)\b", unit.reading)
        premise = f"{seen.alone(number - 1)} {plain(unit)}" if points_back else seen.alone(number)
        premise = re.sub(r"(?<=: )\(([$€£]?[\d,.]+)\)(?=;|\.?$)", r"-\1", premise)  # an accountant's negative
        start, reading = unit.start, plain(unit)
        lead = unit if not unit.is_item else lead
        if unit.is_item and lead and lead.reading.endswith(":") and denies(lead.reading):  # it turns each item round
            start, reading = lead.start, f"{plain(lead)} {reading}"
            premise = f"{seen.heading}: {reading}".lstrip(": ")
        reading, premise = (_FIELD_OF_NO.sub(r"no \1", _as_fields(each)) for each in (reading, premise))
        sources.append(_Source(passage["text"][start : unit.end], reading, premise, stems(reading)))
    section = passage["section"]
    return [*sources, *([_Source(section, seen.heading, seen.heading, stems(seen.heading))] if section else [])]


def _as_fields(text: str) -> str:
    """The model cannot read JSON, which is what an agent's tools return."""
    return re.sub(r'[{}"]', "", re.sub(r', *(?="[^"]+":)', "; ", text)) if re.search(r'\{\s*"[^"]+":', text) else text


def _as_quote(claim: str, passages: list[Passage]) -> Support | None:
    """Only whole units count: a piece of a sentence can say its opposite."""
    for passage in passages:
        seen, opening = view(passage), openings(passage)
        rest = claim.removeprefix(opening["date"])
        said = {rest, rest.removeprefix(opening["term"]), rest.removeprefix(opening["heading"])}
        present = [n for n in range(len(seen.units)) if seen.shown(n, n) in claim]
        for first, last in combinations_with_replacement(present, 2):
            if (first == last or seen.units[first].kind == "sentence") and seen.shown(first, last) in said:
                quote = passage["text"][seen.units[first].start : seen.units[last].end]
                return {"support": "full", "quotes": [quote], "reason": "a quote"}
    return None


def _cover(needed: set[str], wanted: set[str], sources: list[_Source]) -> list[_Source]:
    """A few sources that hold most of `needed`, the closest first. `wanted` breaks ties."""
    chosen: list[_Source] = []
    while sources and len(chosen) < MAX_QUOTES:
        best = max(sources, key=lambda source: (len(needed & source.stems), len(wanted & source.stems)))
        if needed.isdisjoint(best.stems):
            break
        chosen.append(best)
        needed = needed - best.stems
    return chosen


def _unsupported(reason: str, level: Level = "none") -> Support:
    return {"support": level, "quotes": [], "reason": reason}
