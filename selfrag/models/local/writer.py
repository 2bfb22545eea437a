"""Answer by quoting: the sentence, row or code block that answers, and what it needs to make sense."""

from collections.abc import Sequence
from functools import partial

from selfrag.models.local import hops
from selfrag.models.local.context import with_context
from selfrag.models.local.question import asks_for_a_fact, coverage, respelled
from selfrag.models.local.relevance import merit_of, score_of
from selfrag.models.local.router import kinds_of
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import DISAGREEMENT, View, joined, plain, quoted, view, with_named_files
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage
from selfrag.roles import Draft, Inquiry, Rejection, Sentence
from selfrag.text.clean import squeeze
from selfrag.verify.marks import without_footnotes

Excerpt = tuple[Passage, list[int]]  # the numbers of its units

SURE_MARGIN = 6.0  # the reader's: its sentence needs no second opinion, and later passages need no reading
MARGIN_WEIGHT = 0.3
PAIR_HANDICAP = 1.0  # two passages hold more of any question's words than one
TIE = 3.0
MAX_READ = 3
MAX_WORDS = 90
CLOSE_SECOND = 2.0  # a sentence this near the best one's score may be the answer just as well


class LocalWriter:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        passages = with_named_files(inquiry.question, passages)
        question = respelled(inquiry.question, joined(passages))
        quotable = [passage for passage in passages if view(passage).units]
        if not quotable:
            return {"sentences": []}
        if inquiry.conflicting:
            chosen = [self._excerpts(question, [passage], MAX_WORDS // 2)[0] for passage in quotable[:2]]
        elif not inquiry.continuing:
            chosen = self._answer(question, quotable)
        elif "shorten" in kinds_of(inquiry.asked):
            chosen = self._excerpts(question, self._readings(question, quotable)[0][1], budget=0)
        else:
            chosen = _not_yet_said(inquiry, quotable)
        sentences: list[Sentence] = []
        barred = {old["text"] for old in rejected}
        for passage, numbers in chosen:
            for position, number in enumerate(numbers):
                if (text := quoted(view(passage), number, with_term=position == 0)) not in barred:
                    barred.add(text)
                    opening = DISAGREEMENT if inquiry.conflicting and not sentences else ""
                    sentences.append({"text": opening + text, "cites": [passages.index(passage) + 1]})
        return {"sentences": sentences}

    def _answer(self, question: str, passages: list[Passage]) -> list[Excerpt]:
        (score, best), *others = self._readings(question, passages)
        chosen = self._excerpts(question, best, MAX_WORDS)
        # A fact has one answer, but a how-to may have two. Of two that are about as good, neither is hidden.
        if others and not asks_for_a_fact(question) and len(best + others[0][1]) == 2 and others[0][0] >= score - TIE:
            second = view(others[0][1][0])
            both = [
                *chosen,
                (others[0][1][0], with_context(second, self._likeliest(question, second)[:1], MAX_WORDS // 2)),
            ]
            if sum(len(view(each).units[n].reading.split()) for each, numbers in both for n in numbers) <= MAX_WORDS:
                return both
        return chosen

    def _readings(self, question: str, passages: list[Passage]) -> list[tuple[float, list[Passage]]]:
        """Single passages and linked pairs, with their scores, best first."""
        # Elsewhere the reader, the slowest model, knows too little to help choose.
        is_at_home = asks_for_a_fact(question) and not view(passages[0]).is_technical

        def margin(reading: list[Passage]) -> float:
            return self._specialists.read(question, joined(reading)).margin if is_at_home else 0.0

        def score(reading: list[Passage]) -> float:
            return merit_of(self._specialists, question, joined(reading)) + MARGIN_WEIGHT * margin(reading)

        scored = []
        for passage in passages[:MAX_READ]:
            scored.append((score([passage]), [passage]))
            if margin([passage]) >= SURE_MARGIN:
                break
        for partner in hops.partners(question, passages[0], passages)[:2]:
            scored.append((score([passages[0], partner]) - PAIR_HANDICAP, [passages[0], partner]))
        return sorted(scored, key=lambda pair: -pair[0])

    def _excerpts(self, question: str, reading: list[Passage], budget: int) -> list[Excerpt]:
        """From each passage, the reader's sentence if it is sure, and else the cross-encoder's choice too."""
        span = self._specialists.read(question, joined(reading))
        chosen, start = [], span.start
        for passage in reading:
            seen = view(passage)
            wanted = [seen.unit_at(start)] if 0 <= start < len(seen.text) else []
            start -= len(seen.text) + 1
            is_sure = span.margin >= SURE_MARGIN and asks_for_a_fact(question)
            if not (wanted and is_sure and _is_the_closest(question, seen, wanted[0])):
                first, *second = self._likeliest(question, seen)
                # Another row of a table is about something else.
                wanted = (
                    [first]
                    if seen.units[first].kind == "row"
                    else [first, *wanted, *(second if len(reading) == 1 else [])]
                )
            chosen.append((passage, with_context(seen, wanted, budget // len(reading))))
        return chosen

    def _likeliest(self, question: str, seen: View) -> list[int]:
        """The best unit, and the next if it is close."""
        alone = [seen.alone(n) for n in range(len(seen.units))]
        scores = on_all_cores(partial(score_of, self._specialists, question), alone)
        ranked = sorted(range(len(scores)), key=lambda n: -scores[n])
        return [n for n in ranked[:2] if scores[n] >= scores[ranked[0]] - CLOSE_SECOND]


def _is_the_closest(question: str, seen: View, number: int) -> bool:
    """The reader is as sure of the employees' sentence when the question is about contractors."""
    shares = [coverage(question, seen.alone(n)) for n in range(len(seen.units))]
    return shares[number] == max(shares)


def _not_yet_said(inquiry: Inquiry, passages: list[Passage]) -> list[Excerpt]:
    said = squeeze(" ".join(each["content"] for each in inquiry.history))
    for passage in passages:
        seen = view(passage)
        if new := [n for n, unit in enumerate(seen.units) if without_footnotes(plain(unit)) not in said]:
            return [(passage, [n for n in with_context(seen, new[:3], MAX_WORDS) if n in new])]
    return []
