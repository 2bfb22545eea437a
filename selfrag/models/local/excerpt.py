"""Which of a passage's units to quote, with what they need around them to be true and to make sense."""

import re
from collections.abc import Iterator

from selfrag.models.local import fitted
from selfrag.models.local.asks import asks_for_all
from selfrag.models.local.question import asks_for_a_fact, coverage
from selfrag.models.local.relevance import score_of
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import View, openings, view
from selfrag.models.onnx.network import on_all_cores
from selfrag.records import Passage
from selfrag.text.sentences import is_question

_LEANS_BACK = re.compile(r"(?:Its?|Th(?:is|at|ese|ose|ey|eir)|He|She|His|Her|Such)\b")
_EXCEPTION = re.compile(r"(?:However|But|Except|Unless|Only|Otherwise)\b")


def excerpt(specialists: Specialists, question: str, passage: Passage, budget: int) -> list[int]:
    """The numbers of its units, with -1 for its heading."""
    seen = view(passage)
    every, found, heading = list(range(len(seen.units))), None, []
    if asks_for_a_fact(question) and (span := specialists.read(question, seen.text)).margin > 0:
        shares, found = [coverage(question, seen.alone(n)) for n in every], seen.unit_at(span.start)
        # The reader is as sure of the employees' sentence when the question is about contractors.
        if (
            span.margin >= fitted.SURE_MARGIN
            and found >= 0
            and shares[found] == max(shares)
            and not asks_for_all(question)
        ):
            return sorted(_needed(seen, found, budget))
    last = (passage["section"] or "").rpartition(" > ")[2]
    if len(last.split()) < 12 and (
        found == -1 or (re.search(r"\d\D*$", last.partition(". ")[2] or last) and last != passage.get("title"))
    ):
        heading = [-1]  # it may hold the fact
    budget -= len((openings(passage)["term"] or openings(passage)["heading"] * len(heading)).split())
    if _length(seen, set(every)) <= budget:
        return heading + every
    merits = dict(zip(every, on_all_cores(lambda n: _merit(specialists, question, seen.alone(n)), every), strict=True))
    best = max(merits, key=merits.__getitem__)
    chosen = _needed(seen, best, budget)
    if found is not None and found >= 0 and _length(seen, wider := chosen | _needed(seen, found, budget)) <= budget:
        chosen = wider
    # Then outwards, so that the quote stays in one piece. What follows a sentence completes it more often.
    while near := [
        n
        for n in every
        if n not in chosen and chosen & {n - 1, n + 1} and _length(seen, chosen | _needed(seen, n, 0, False)) <= budget
    ]:
        chosen |= _needed(seen, max(near, key=lambda n: merits[n] + (n - 1 in chosen)), 0, False)
    return heading + sorted(chosen)


def _merit(specialists: Specialists, question: str, text: str) -> float:
    return score_of(specialists, question, text) + fitted.SIMILARITY_WEIGHT * specialists.similarity(question, text)


def runs(seen: View, numbers: list[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each run of sentences. A row or a code block is a run of its own."""
    for at, last in enumerate(numbers):
        if not at or not _goes_on(seen, numbers[at - 1], last):
            first = last
        if at + 1 == len(numbers) or not _goes_on(seen, last, numbers[at + 1]):
            yield first, last


def _goes_on(seen: View, before: int, after: int) -> bool:
    return after == before + 1 and seen.units[before].kind == seen.units[after].kind == "sentence"


def _needed(seen: View, number: int, budget: int, is_main: bool = True) -> set[int]:
    """The unit with its lead-in, what it introduces, an exception after it and what it points back to."""
    units, chosen = seen.units, {number}
    lead = max((n for n in range(number) if not units[n].is_item and units[n].kind == "sentence"), default=None)
    if lead is not None and (units[number].is_item or units[number].kind == "code" or is_question(units[lead].reading)):
        chosen.add(lead)
    leads_on = is_main and units[number].reading.endswith((":", "?"))
    for after in range(number + 1, len(units)):
        is_next = after == number + 1 and (
            leads_on or units[after].kind == "code" or _EXCEPTION.match(units[after].reading)
        )
        if not (is_next or (leads_on and units[after].is_item)) or _length(seen, chosen | {after}) > max(budget, 60):
            break
        chosen.add(after)
    if number and _LEANS_BACK.match(units[number].reading) and _length(seen, chosen | {number - 1}) <= budget:
        chosen.add(number - 1)
    return chosen


def _length(seen: View, numbers: set[int]) -> int:
    return sum(len(seen.units[n].reading.split()) + seen.units[n].is_item for n in numbers)
