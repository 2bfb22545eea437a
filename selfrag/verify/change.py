"""Which way figures moved, so that "fell" cannot describe a rise."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import product

from selfrag.verify.agreement import has_the_size
from selfrag.verify.dimensions import MONTH_OF_YEAR, ORDINAL, TIME_OF_DAY
from selfrag.verify.quantities import MONTH, YEAR, Direction, Period, Quantity, month_number, quantities
from selfrag.verify.spelling import SOFT, respelled

# "Higher" and "lower" are left out, since one fact can be put with either.
_LINKING_VERB = r"(?:^|\b(?:is|are|was|were|went|goes|gone) )"  # "was up 5%", but not "made up 5%"
_DIRECTION_WORDS: dict[Direction, re.Pattern[str]] = {
    "rise": re.compile(
        r"(?i)\b(?:ris(?:e[sn]?|ing)|rose|grew|grow(?:s|n|ing|th)?|increas(?:e[sd]?|ing)|climb(?:s|ed|ing)?|jumped"
        rf"|surged|soared|gained|raised|expanded)\b|{_LINKING_VERB}up\b(?! to)"
    ),
    "fall": re.compile(
        r"(?i)\b(?:fall(?:s|en|ing)?|fell|drop(?:s|ped|ping)?|(?:declin|decreas|reduc)(?:e[sd]?|ing)|reduction"
        rf"|shr[iau]nks?|sank|slid|slipped|slowed|dipped|plunged|lowered|cut)\b|{_LINKING_VERB}down\b"
    ),
}
_CLAUSE_BREAK = re.compile(r"[,;:] | (?:and(?! \d)|but|while|whereas|as|although|despite) ")

_PART_OF_A_YEAR = rf"(?P<month>{MONTH.pattern})|(?P<quarter>[1-4]){SOFT}?(?:st|nd|rd|th) quarter"
# In respelled text: "2023", "March 31, 2023", "2nd quarter of 2023"; or "March" alone.
_DATE = re.compile(rf"(?:(?:{_PART_OF_A_YEAR})(?: \d\d?,| of)? )?(?P<year>{YEAR.pattern})")
_MONTH_ALONE = re.compile(_PART_OF_A_YEAR)
# "last year" and "this year"; "the old price" and "the new price"
_BEFORE_OR_AFTER = re.compile(
    r"(?i)\b(?:(?P<before>last|previous(?:ly)?|prior|old)|this (?:year|quarter|month|week)|current|new|now)\b"
)
_BEFORE, _AFTER = Period("before or after", 0), Period("before or after", 1)


def with_changes(sentence: str) -> list[Quantity]:
    """The quantities of a sentence, each amount with the direction and the period that the sentence gives it.

    In "Sales rose to 177 in 2017", 177 has the direction "rise" and the period 2017.
    """
    text = respelled(sentence)
    described = []
    amounts: dict[str, list[Quantity]] = defaultdict(list)  # by dimension
    for figure in quantities(sentence):
        if _is_an_amount(figure):
            amounts[figure.measure.dimension].append(figure)
        else:
            described.append(figure)
    for alike in amounts.values():
        for figure, period in zip(alike, _periods_of(alike, text), strict=True):
            direction = _direction_named(_clause_at(text, figure.span[0]))
            described.append(replace(figure, direction=direction, period=period))
    return sorted(described, key=lambda figure: figure.span)


def period_named(label: str) -> Period | None:
    """The one period that a column's or a row's label names: "FY23", "Q2", "Prior year"."""
    for periods in _periods_by_kind(respelled(label)):
        if periods:
            return periods[0] if len(set(periods)) == 1 else None
    return None


def direction_between(ones: Sequence[Quantity], others: Sequence[Quantity]) -> Direction | None:
    """Which way a figure moved between two values, by their periods. Each is given as all the places that hold it."""
    directions = set()
    for one, other in product(_at_full_scale(ones), _at_full_scale(others)):
        if _is_earlier(one.period, other.period):
            directions.add(direction_from(one, other))
        elif _is_earlier(other.period, one.period):
            directions.add(direction_from(other, one))
    return directions.pop() if len(directions) == 1 else None


def direction_from(start: Quantity, end: Quantity) -> Direction | None:
    """None where both are negative: a loss that goes from (5) to (8) is as well said to grow as to fall."""
    if start.is_negative and end.is_negative:
        return None
    difference = _signed_size(end) - _signed_size(start)
    if difference == 0:
        return None
    return "rise" if difference > 0 else "fall"


def wrong_direction(claim: str, known: Sequence[Quantity]) -> str | None:
    """Why a word of direction in the claim is wrong, if the evidence, a sum or the claim's own figures show it."""
    text = respelled(claim)
    stated = [each for each in with_changes(claim) if each.direction and not each.is_negative]
    for figure in stated:
        sources = _sources_of(figure, known)
        shown = {source.direction for source in sources}
        if figure.direction in shown:
            continue
        if sources and None not in shown:  # "fell by 50", where the evidence or a sum has a rise of 50
            return f"{figure.text} comes of a {shown.pop()}, not of a {figure.direction}"
        if _follows("to", figure, text):
            start = _start_of(figure, stated, text)
            actual = _direction_to(figure, start, known)
            if actual and actual != figure.direction:
                return f"it was a {actual} to {figure.text}, not a {figure.direction}"
    return None


def _start_of(end: Quantity, stated: Sequence[Quantity], text: str) -> Quantity | None:
    """The 200 of "from 200 to 250" or of "to 250 from 200"."""
    position = stated.index(end)
    for neighbour in stated[max(position - 1, 0) : position + 2]:
        if _follows("from", neighbour, text) and neighbour.measure == end.measure:
            return neighbour
    return None


def _direction_to(end: Quantity, start: Quantity | None, known: Sequence[Quantity]) -> Direction | None:
    """Which way a figure really went to reach `end`: from `start`, or else from all earlier figures of the evidence."""
    ends = _sources_of(end, known)
    if start:
        starts = _sources_of(start, known)
        if any(source.is_negative for source in starts + ends):  # the claim has the sign in words: "a loss of 5"
            return None
        as_stated = direction_from(start, end)
        return direction_between(starts, ends) if as_stated == end.direction else as_stated
    if not ends or any(each.direction == end.direction for each in known):  # "It was 250, down 5%"
        return None
    earlier = [each for each in known if each.measure == ends[0].measure and _is_earlier(each.period, ends[0].period)]
    return direction_between(earlier, ends)


def _at_full_scale(readings: Sequence[Quantity]) -> list[Quantity]:
    """A cell under "$ million" is read both as 2,018 million and as 2,018. Only the first compares with another."""
    largest = max((each.scale for each in readings), default=1)
    return [each for each in readings if each.scale == largest]


def _sources_of(stated: Quantity, known: Sequence[Quantity]) -> list[Quantity]:
    return [each for each in known if has_the_size(each, stated)]


def _is_an_amount(figure: Quantity) -> bool:
    """Dates, times and ranks do not rise or fall as amounts do: 5th to 2nd is a rise."""
    return not (figure.is_year or figure.is_soft or figure.measure in (MONTH_OF_YEAR, ORDINAL, TIME_OF_DAY))


def _signed_size(figure: Quantity) -> Fraction:
    size = figure.values[0] * figure.measure.size
    return -size if figure.is_negative else size


def _follows(word: str, figure: Quantity, text: str) -> bool:
    return text.endswith(f" {word} ", 0, figure.span[0])


def _clause_at(text: str, position: int) -> str:
    return _CLAUSE_BREAK.split(text[:position])[-1] + _CLAUSE_BREAK.split(text[position:])[0]


@lru_cache(maxsize=64)
def _direction_named(clause: str) -> Direction | None:
    """None if the clause names both, as "the increase or decrease" does."""
    named = [direction for direction, words in _DIRECTION_WORDS.items() if words.search(clause)]
    return named[0] if len(named) == 1 else None


def _periods_of(alike: Sequence[Quantity], text: str) -> Sequence[Period | None]:
    """One for each figure. If the text has as many periods, they pair in order: "5 and 8 in 2022 and 2023"."""
    for periods in _periods_by_kind(text):
        if len(periods) == len(alike):
            return periods
    if any(_follows("from", figure, text) for figure in alike):  # "177, up from 135"
        return [_BEFORE if _follows("from", figure, text) else _AFTER for figure in alike]
    return [None] * len(alike)


def _periods_by_kind(text: str) -> list[list[Period]]:
    """The periods that a respelled text names, in order: a list for each kind, the most exact kind first."""
    dates = [Period("date", int(match["year"]) * 12 + _month_of(match)) for match in _DATE.finditer(text)]
    months = [Period("month", _month_of(match)) for match in _MONTH_ALONE.finditer(text)]
    relative = [_BEFORE if match["before"] else _AFTER for match in _BEFORE_OR_AFTER.finditer(text)]
    return [dates, months, relative]


def _month_of(date: re.Match[str]) -> int:
    """A quarter counts as its last month, and so does a year."""
    if date["month"]:
        return month_number(date["month"])
    return 3 * int(date["quarter"] or 4)


def _is_earlier(one: Period | None, other: Period | None) -> bool:
    if one is None or other is None or one.kind != other.kind:
        return False
    if one.kind == "month":  # with no year, December is taken to come before January, and March before April
        return 0 < (other.rank - one.rank) % 12 < 6
    return one.rank < other.rank
