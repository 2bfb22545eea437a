"""Which units of a passage hold the answer: where the reader finds one, and where the question's words are."""

import math
from collections.abc import Sequence

from selfrag.models.local import fitted
from selfrag.models.local.question import coverage, own_words
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import View, plain

_NO_MARGIN = -20.0  # of a unit that lies beyond the reader's window
_FAR_BEHIND = 10.0  # margins further than this below the best are all alike


def margins_of(specialists: Specialists, question: str, views: Sequence[View]) -> list[list[float]]:
    """For each unit of each view, how much likelier an answer starts in it than that there is none, as a logit.

    The views are read as one text, so that one can lead to another. A heading counts with the first unit under it.
    """
    reading = specialists.read(own_words(question, views[0]), " ".join(view.text for view in views))
    margins = []
    start = 0
    for view in views:
        end = start + len(view.alone())
        of_its_units = []
        for unit in view.units:
            end += len(plain(unit)) + 1
            of_its_units.append(reading.best_margin(start, end, default=_NO_MARGIN))
            start = end
        margins.append(of_its_units)
    return margins


def chances_of(question: str, view: View, margins: Sequence[float] | None = None) -> list[float]:
    """For each unit, the chance that it is the one that answers. Without the reader's `margins`, by words alone.

    The reader alone is as sure of the employees' sentence when the question is about contractors.
    """
    shares = [coverage(own_words(question, view), view.alone(unit)) for unit in view.units]
    logits = [fitted.UNIT_COVERAGE_WEIGHT * share for share in shares]
    if margins:
        for position, margin in enumerate(_at_the_item_asked_for(view, margins, shares)):
            logits[position] += fitted.UNIT_MARGIN_WEIGHT * max(margin - max(margins), -_FAR_BEHIND)
    odds = [math.exp(logit) for logit in logits]
    return [each / sum(odds) for each in odds]


def _at_the_item_asked_for(view: View, margins: Sequence[float], shares: Sequence[float]) -> list[float]:
    """An answer that starts with a list is all of it. If one item has more of the words, the margin goes to that."""
    moved = list(margins)
    peak = moved.index(max(moved))
    first = peak + 1 if view.units[peak].reading.endswith(":") and peak + 1 < len(moved) else peak
    items = view.list_around(first)
    if len(items) > 1 and first == items[0]:
        best, second = sorted(items, key=shares.__getitem__, reverse=True)[:2]
        if shares[best] > max(shares[second], shares[peak]):
            moved[peak], moved[best] = moved[best], moved[peak]
    return moved
