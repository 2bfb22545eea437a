"""IsSup: an exact match for a quote; for anything else, word checks and an NLI model."""

from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local.specialists import ENGLISH_ONLY, Specialists
from selfrag.models.local.view import DISAGREEMENT, plain, quoted, view, with_named_files
from selfrag.models.local.vocabulary import rarity
from selfrag.records import Passage
from selfrag.roles import Inquiry, Sentence, Support
from selfrag.text.words import is_english, keywords, overlap, stem, stems
from selfrag.verify.edits import denies, flips_a_negation, names_in

MAX_QUOTES = 4
NEAR_COPY = 0.75  # the share of a claim's keywords that its quotes hold
MOSTLY_NEW = 0.6  # the share of a claim's keywords, weighted by rarity, that no passage holds
LIKELY = 0.5


class _Source(NamedTuple):
    quote: str
    reading: str
    heading: str
    stems: set[str]


class LocalGroundedness:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def grade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]:
        passages = with_named_files(inquiry.question, passages)
        verdicts = []
        for sentence in sentences:
            cited = [passages[n - 1] for n in sentence["cites"]]
            verdict = _as_quote(sentence["text"].removeprefix(DISAGREEMENT), cited)
            if not verdict and not is_english(sentence["text"]):
                inquiry.notes.append(ENGLISH_ONLY.format("answer"))
                verdict = _unsupported("it is not in English")
            verdicts.append(verdict or self._as_paraphrase(sentence["text"], cited, inquiry.question))
        return verdicts

    def _as_paraphrase(self, claim: str, passages: list[Passage], question: str) -> Support:
        sources = [
            _Source(passage["text"][unit.start : unit.end], plain(unit), view(passage).heading, stems(unit.reading))
            for passage in passages
            for unit in view(passage).units
        ]
        wanted, names = stems(claim), names_in(claim)
        chosen = _cover(wanted, wanted, sources)
        if not chosen:
            return _unsupported("no passage shares a word with it")
        closest, premise = chosen[0].reading, " ".join(source.reading for source in sources if source in chosen)
        # What a passage is about often stands only in its heading or first sentence.
        topic = stems(
            " ".join(
                [question, *(f"{view(each).heading} {view(each).alone(0)}" for each in passages if view(each).units)]
            )
        )
        known = topic.union(*(source.stems for source in sources))
        is_near_copy = overlap(claim, f"{chosen[0].heading} {premise}") >= NEAR_COPY

        # In a near copy, a name must stand beside the rest of the claim, and not merely somewhere in the passage.
        rest = wanted - names.keys()
        nearest = _cover(rest, wanted, sources) or chosen
        beside = topic.union(
            *(source.stems for source in nearest), *(each.stems for each in chosen if len(each.stems & rest) > 1)
        )
        if strays := [name for key, name in names.items() if key not in (beside if is_near_copy else known)]:
            return _unsupported(f"the passages do not say this of {', '.join(strays)}")
        if is_near_copy and flips_a_negation(claim, closest, premise):
            return _unsupported("it adds or drops a negation")

        new = [word for word in keywords(claim) if stem(word) not in known]
        verdict: Support = {"support": "full", "quotes": [source.quote for source in chosen], "reason": "a paraphrase"}
        # A long premise confuses the small model, so the closest sentence gets a hearing of its own.
        for text in dict.fromkeys([closest, premise]):
            inference = self._specialists.infer(f"{chosen[0].heading}: {text}".lstrip(": "), claim)
            if inference.entailment >= LIKELY:
                return verdict
        # When both sentences are negative, the model sees a contradiction that is not there.
        if (
            inference.contradiction >= LIKELY
            and (is_near_copy or len(new) <= 1)
            and not (denies(claim) and denies(premise))
        ):
            return _unsupported("the passages contradict it")
        adds_to_a_copy = len(new) > 1 and keywords(claim)[-len(new) :] == new and overlap(closest, claim) >= NEAR_COPY
        is_mostly_new = 3 * len(new) >= 2 * len(wanted) or sum(map(rarity, new)) >= MOSTLY_NEW * sum(
            map(rarity, keywords(claim))
        )
        if adds_to_a_copy or (new and is_mostly_new):
            return {"support": "partial", "quotes": [], "reason": f"the passages do not mention: {', '.join(new[:8])}"}
        return verdict


def _as_quote(claim: str, passages: list[Passage]) -> Support | None:
    """Only a whole unit counts: a piece of a sentence can say its opposite."""
    for passage in passages:
        seen = view(passage)
        for number, unit in enumerate(seen.units):
            if claim in (quoted(seen, number, with_term=True), quoted(seen, number, with_term=False)):
                return {"support": "full", "quotes": [passage["text"][unit.start : unit.end]], "reason": "a quote"}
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


def _unsupported(reason: str) -> Support:
    return {"support": "none", "quotes": [], "reason": reason}
