"""The fewest units of a prose passage that answer, with what they need around them to be true and to make sense."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from selfrag.models.local.asks import asks_for_a_fact, asks_for_all
from selfrag.models.local.quotation import Quotation
from selfrag.models.local.view import View
from selfrag.text.sentences import is_question

PARAGRAPH = 100  # words, or eight lines of a terminal: what a person will read without skimming
_SHARE_OF_THE_DOUBT = 0.2  # a unit must remove this much of the doubt that is allowed, to be worth its words
_BOXES = ("[ ]", "[x]")
_LEANS_BACK = re.compile(r"(?:Its?|Th(?:is|at|ese|ose|ey|eir)|He|She|His|Her|Such)\b")  # "It expires in May."
_EXCEPTION = re.compile(
    r"""(?x)(?:However|But|Except|Unless|Only|Otherwise)\b                                  # However, interns must pay.
      | (?:It|This|That|These|They)\b.*\b(?:no|not|never|only|unless|withdrawn|replaced)\b   # This is no longer paid.
    """
)


def excerpt(question: str, view: View, chances: Sequence[float], enough: float, room: int = PARAGRAPH) -> Quotation:
    """The likeliest unit; then a stretch as far as the next likeliest, until their `chances` add up to `enough`.

    What does not fit in `room` words is left out, but for the likeliest unit and its lead-in.
    """
    likeliest, *others = sorted(range(len(view.units)), key=lambda position: chances[position], reverse=True)
    chosen = _with_all_it_needs(view, likeliest, room)
    first = last = likeliest
    for position in others:
        is_negligible = chances[position] < _SHARE_OF_THE_DOUBT * (1 - enough)
        if is_negligible or sum(chances[each] for each in chosen) >= enough:
            break
        stretch = range(min(first, position), max(last, position) + 1)
        longer = chosen.union(*(_with_its_context(view, each, room) for each in stretch))
        leads_to_nothing = view.units[max(longer)].reading.endswith(":")
        if _words(view, longer) <= room and not leads_to_nothing:
            chosen, first, last = longer, stretch[0], stretch[-1]

    whole_lists = chosen | _rest_of_the_list(question, view, chosen)
    if _words(view, whole_lists) <= room:
        chosen = whole_lists
    chosen |= _ticked_beside(view, chosen)
    return Quotation(view, [view.units[position] for position in sorted(chosen)], with_heading=True)


def _with_all_it_needs(view: View, position: int, room: int) -> set[int]:
    """The main unit with its context, with what it introduces ("Bring these:"), and with what its "It" points to."""
    unit = view.units[position]
    chosen = _with_its_context(view, position, room)
    if unit.reading.endswith((":", "?")):
        for after in range(position + 1, len(view.units)):
            is_introduced = after == position + 1 or view.units[after].is_item
            if not is_introduced or _words(view, chosen | {after}) > room:
                break
            chosen.add(after)
    if position > 0 and _LEANS_BACK.match(unit.reading) and _words(view, chosen | {position - 1}) <= room:
        chosen.add(position - 1)
    return chosen


def _with_its_context(view: View, position: int, room: int) -> set[int]:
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


def _rest_of_the_list(question: str, view: View, chosen: set[int]) -> set[int]:
    """One item can hold a fact. But one step is no procedure, and some of the items would pass for all."""
    items = [position for position in sorted(chosen) if view.units[position].is_item]
    if not items:
        return set()
    is_a_step = view.units[items[0]].reading[:1].isdigit() and not asks_for_a_fact(question)
    if len(items) == 1 and not is_a_step and not asks_for_all(question):
        return set()
    return set(view.list_around(items[0]))


def _ticked_beside(view: View, chosen: set[int]) -> set[int]:
    """The box that was ticked, among those next to an empty one. Alone, "[ ] Approved" reads as a statement."""
    ticked: set[int] = set()
    for are_boxes, run in groupby(range(len(view.units)), key=lambda each: view.units[each].reading.startswith(_BOXES)):
        boxes = set(run)
        if are_boxes and boxes & chosen:
            ticked.update(box for box in boxes if view.units[box].reading.startswith("[x]"))
    return ticked


def _words(view: View, positions: Iterable[int]) -> int:
    return sum(len(view.units[position].reading.split()) for position in positions)
