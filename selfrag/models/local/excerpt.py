"""Which units of a prose passage to quote, with what they need around them to be true and to make sense."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from selfrag.models.local import fitted
from selfrag.models.local.asks import asks_for_a_fact, asks_for_all
from selfrag.models.local.question import coverage
from selfrag.models.local.quotation import Quotation
from selfrag.models.local.relevance import merit_of, score_of
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import View, innermost_heading
from selfrag.models.onnx.network import on_all_cores
from selfrag.text.sentences import is_question

_LEANS_BACK = re.compile(r"(?:Its?|Th(?:is|at|ese|ose|ey|eir)|He|She|His|Her|Such)\b")  # "It expires in May."
_EXCEPTION = re.compile(r"(?:However|But|Except|Unless|Only|Otherwise)\b")  # "However, interns must pay."
_ALWAYS_ROOM = 60  # words, for what a unit cannot do without


class _Spot(NamedTuple):
    """Where the reader found the answer."""

    position: int | None  # among the view's units; None if in the heading
    is_sure: bool


def excerpt(specialists: Specialists, question: str, view: View, budget: int) -> Quotation:
    """The sentence that surely answers; else the whole passage; else its best stretch of `budget` words."""
    spot = _spot(specialists, question, view)
    if spot and spot.is_sure and spot.position is not None:
        return _quotation(view, _with_all_it_needs(view, spot.position, budget), with_heading=False)

    whole = Quotation(view, view.units, _heading_may_answer(view, spot))
    budget -= len(whole.opening.split())
    if _words(view, range(len(view.units))) <= budget:
        return whole

    def merit(text: str) -> float:
        return merit_of(specialists, question, text, score_of(specialists, question, text))

    merits = on_all_cores(merit, [view.alone(unit) for unit in view.units])
    chosen = _with_all_it_needs(view, merits.index(max(merits)), budget)
    return _quotation(view, _grown(view, chosen, merits, budget), whole.with_heading)


def _spot(specialists: Specialists, question: str, view: View) -> _Spot | None:
    if not asks_for_a_fact(question):
        return None
    span = specialists.read(question, view.text)
    if span.margin <= 0:
        return None
    position = view.position_at(span.start)
    if position is None or span.margin < fitted.SURE_MARGIN or asks_for_all(question):
        return _Spot(position, is_sure=False)
    # The reader is as sure of the employees' sentence when the question is about contractors.
    shares = [coverage(question, view.alone(unit)) for unit in view.units]
    return _Spot(position, is_sure=shares[position] == max(shares))


def _heading_may_answer(view: View, spot: _Spot | None) -> bool:
    """If the reader points at it, or if it has a figure besides its numbering: "4. Parental leave: 16 weeks"."""
    heading = innermost_heading(view.passage)
    if spot and spot.position is None:
        return True
    unnumbered = heading.partition(". ")[2] or heading
    return any(map(str.isdecimal, unnumbered)) and heading != view.passage.get("title")


def _grown(view: View, chosen: set[int], merits: list[float], budget: int) -> set[int]:
    """Add the best neighbour while one fits, so that the quote stays in one piece."""
    while True:
        fitting = []
        for position in range(len(view.units)):
            is_a_neighbour = position not in chosen and (position - 1 in chosen or position + 1 in chosen)
            if is_a_neighbour and _words(view, chosen | _with_its_context(view, position)) <= budget:
                fitting.append(position)
        if not fitting:
            return chosen
        chosen = chosen | _with_its_context(view, max(fitting, key=lambda position: merits[position]))


def _with_all_it_needs(view: View, position: int, budget: int) -> set[int]:
    """The main unit with its context, with what it introduces ("Bring these:"), and with what its "It" points to."""
    unit, room = view.units[position], max(budget, _ALWAYS_ROOM)
    chosen = _with_its_context(view, position, room)
    if unit.reading.endswith((":", "?")):
        for after in range(position + 1, len(view.units)):
            is_introduced = after == position + 1 or view.units[after].is_item
            if not is_introduced or _words(view, chosen | {after}) > room:
                break
            chosen.add(after)
    if position > 0 and _LEANS_BACK.match(unit.reading) and _words(view, chosen | {position - 1}) <= budget:
        chosen.add(position - 1)
    return chosen


def _with_its_context(view: View, position: int, room: int = _ALWAYS_ROOM) -> set[int]:
    """A unit with its lead-in or its FAQ question, and with the code or the exception that follows it."""
    unit = view.units[position]
    chosen = {position}
    if unit.kind != "row":
        chosen.update(view.units.index(lead) for lead in unit.lead)
    prose_above = [above for above in view.units[:position] if above.kind == "sentence" and not above.is_item]
    if prose_above and is_question(prose_above[-1].reading):
        chosen.add(view.units.index(prose_above[-1]))
    if position + 1 < len(view.units):
        following = view.units[position + 1]
        belongs = following.kind == "code" or _EXCEPTION.match(following.reading)
        if belongs and _words(view, chosen | {position + 1}) <= room:
            chosen.add(position + 1)
    return chosen


def _quotation(view: View, positions: set[int], with_heading: bool) -> Quotation:
    return Quotation(view, [view.units[position] for position in sorted(positions)], with_heading)


def _words(view: View, positions: Iterable[int]) -> int:
    return sum(len(view.units[position].reading.split()) for position in positions)
