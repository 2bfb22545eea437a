"""Answer by quoting: the sentence, row or code block that answers, and what it needs to make sense."""

import re
from collections.abc import Sequence

from selfrag.models.local import hops
from selfrag.models.local.network import on_all_cores
from selfrag.models.local.question import asks_for_a_fact, respelled
from selfrag.models.local.relevance import score_of
from selfrag.models.local.router import kinds_of
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import View, joined, plain, quoted, view
from selfrag.records import Passage
from selfrag.roles import Draft, Inquiry, Rejection, Sentence
from selfrag.text.clean import squeeze
from selfrag.text.quotes import split_marks

SURE_MARGIN = 6.0  # the reader's: its sentence needs no second opinion, and later passages need no reading
MARGIN_WEIGHT = 0.3
PAIR_HANDICAP = 1.0  # two passages hold more of any question's words than one
MAX_READ = 3
MAX_WORDS = 90
CLOSE_SECOND = 2.0  # a sentence this near the best one's score may be the answer just as well
_REFERS_BACK = re.compile(r"(?:It|Its|This|That|These|Those|They|He|She|His|Her|Their|Such)\b")
_EXCEPTION = re.compile(r"(?:However|But|Except|Unless|Only|Otherwise)\b")


class LocalWriter:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        question = respelled(inquiry.question, joined(passages))
        quotable = [passage for passage in passages if view(passage).units]
        if not quotable:
            return {"sentences": []}
        if inquiry.continuing and "shorten" not in kinds_of(inquiry.asked):
            chosen = _not_yet_said(inquiry, quotable)
        else:
            chosen = self._choose(question, self._best_reading(question, quotable), briefly=inquiry.continuing)
        sentences: list[Sentence] = []
        barred = {old["text"] for old in rejected}
        for passage, numbers in chosen:
            for position, number in enumerate(numbers):
                if (text := quoted(view(passage), number, with_term=position == 0)) not in barred:
                    barred.add(text)
                    sentences.append({"text": text, "cites": [passages.index(passage) + 1]})
        return {"sentences": sentences}

    def _best_reading(self, question: str, passages: list[Passage]) -> list[Passage]:
        """The passage, or linked pair, that most likely answers."""
        scored = []
        for passage in passages[:MAX_READ]:
            scored.append((self._score(question, [passage]), [passage]))
            if self._specialists.read(question, view(passage).text).margin >= SURE_MARGIN:
                break
        for partner in hops.partners(question, passages[0], passages)[:2]:
            scored.append((self._score(question, [passages[0], partner]) - PAIR_HANDICAP, [passages[0], partner]))
        return max(scored, key=lambda pair: pair[0])[1]

    def _score(self, question: str, reading: list[Passage]) -> float:
        text = joined(reading)
        weight = MARGIN_WEIGHT if asks_for_a_fact(question) else MARGIN_WEIGHT / 3
        margin = self._specialists.read(question, text).margin
        return score_of(self._specialists, question, text) + weight * margin

    def _choose(self, question: str, reading: list[Passage], briefly: bool) -> list[tuple[Passage, list[int]]]:
        span = self._specialists.read(question, joined(reading))
        chosen, start = [], span.start
        for passage in reading:
            seen = view(passage)
            read = seen.unit_at(start) if 0 <= start < len(seen.text) else None
            start -= len(seen.text) + 1
            if briefly or (read is not None and span.margin >= SURE_MARGIN and asks_for_a_fact(question)):
                wanted = [read or 0]
            else:
                scores = on_all_cores(
                    lambda n, seen=seen: self._specialists.relevance(question, seen.alone(n)), range(len(seen.units))
                )
                ranked = sorted(range(len(scores)), key=lambda n: -scores[n])
                most = 2 if len(reading) == 1 and seen.units[ranked[0]].kind != "row" else 1
                likely = [n for n in ranked[:most] if scores[n] >= scores[ranked[0]] - CLOSE_SECOND]
                wanted = [*likely[:1], *([] if read is None else [read]), *likely[1:]]
            chosen.append((passage, wanted if briefly else _with_context(seen, wanted, MAX_WORDS // len(reading))))
        return chosen


def _with_context(seen: View, wanted: list[int], budget: int) -> list[int]:
    """Add to each unit its lead-in, what it introduces or refers to, and an exception after it, while they fit."""
    chosen: set[int] = set()

    def add(*numbers: int) -> None:
        trial = chosen | {n for n in numbers if 0 <= n < len(seen.units)}
        if not chosen or sum(len(seen.units[n].reading.split()) for n in trial) <= budget:
            chosen.update(trial)

    for number in wanted:
        unit, after = seen.units[number], seen.units[number + 1 : number + 2]
        if unit.kind == "code":
            add(number - 1, number)
        elif after and (unit.reading.endswith(":") or after[0].kind == "code" or _EXCEPTION.match(after[0].reading)):
            add(number, number + 1)
        add(number)
    for number in sorted(chosen):
        if _REFERS_BACK.match(seen.units[number].reading):
            add(number - 1)
        if seen.units[number].reading.endswith(":"):
            for item in range(number + 1, len(seen.units)):
                if not seen.units[item].is_item or item - 1 not in chosen:
                    break
                add(item)
    return sorted(chosen)


def _not_yet_said(inquiry: Inquiry, passages: list[Passage]) -> list[tuple[Passage, list[int]]]:
    said = squeeze(" ".join(each["content"] for each in inquiry.history))
    for passage in passages:
        seen = view(passage)
        if new := [n for n, unit in enumerate(seen.units) if split_marks(plain(unit))[0] not in said]:
            return [(passage, [n for n in _with_context(seen, new[:3], MAX_WORDS) if n in new])]
    return []
