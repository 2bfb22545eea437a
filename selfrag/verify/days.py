"""Dates that a sentence works out: a date plus or minus a period, and the time between two dates."""

import calendar
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from fractions import Fraction

from selfrag.text.dates import MONTHS, written_dates
from selfrag.verify.agreement import has_the_size
from selfrag.verify.dimensions import measure_named
from selfrag.verify.quantities import Quantity, quantities
from selfrag.verify.spelling import respelled

_DAY, _WEEK, _MONTH, _YEAR = map(measure_named, ["day", "week", "month", "year"])
_MINUS = re.compile(r"(?i)(?:[-−–]|minus|less) ?\(?$")  # what stands before a period: "31 May 2025 - "
_BEFORE = re.compile(r"(?i) (?:before|prior to|earlier)")  # or after it: "90 days before 31 May 2025"
_WORKING_DAYS = re.compile(r"(?i)working|business")  # which no calendar gives, for want of the holidays
_LONGEST_IN_YEARS = 200


@dataclass
class Reckoning:
    """What the sound working proves."""

    dates: set[date] = field(default_factory=set)  # those that it starts from, and those that it comes to
    figures: list[Quantity] = field(default_factory=list)  # its periods, and the times between its dates


def days_in(text: str) -> list[date]:
    """The dates that are written to the day."""
    return [date.fromisoformat(each.iso) for each in written_dates(text) if each.is_a_day]


def is_about_dates(working: str) -> bool:
    """True of "2025-12-31 - 90 days = 2025-10-02", and of "today - 1 March 2025 = 30 days"."""
    return bool(days_in(working)) or "today" in working.lower()


def reckon(working: Sequence[str], claim: str, dates: set[date], figures: Sequence[Quantity], today: date) -> Reckoning:
    """`dates` and `figures` are those of the evidence and the question. A result as the judge wrote it is ignored."""
    reckoning = Reckoning()
    for line in working:
        for side in re.sub(r"(?i)\btoday\b(?!\W+\d+\W\w+\W\d)", today.isoformat(), line).split("="):
            named = days_in(side)
            if not set(named) <= dates | reckoning.dates | {today}:
                continue
            if len(named) == 2:
                reckoning.dates.update(named)
                reckoning.figures += _time_between(min(named), max(named))
            elif len(named) == 1:
                _add_periods(named[0], without_dates(side, set(named)), figures, reckoning)
    return reckoning if reckoning.dates else _in_one_step(claim, dates | {today}, figures)


def without_dates(text: str, dates: set[date]) -> str:
    """The text without those dates, whether it gives them in full, as "October 2025" or as "2 October"."""
    for written in reversed(written_dates(text)):
        if written.iso != written.iso[:4] and any(each.isoformat().startswith(written.iso) for each in dates):
            text = f"{text[: written.start]}…{text[written.end :]}"
    for each in dates:
        day, month = f"{each.day}(?:st|nd|rd|th)?", MONTHS[each.month - 1]
        text = re.sub(rf"(?i)\b(?:{day} {month}|{month} {day})\b(?!,? \d{{4}})", "…", text)
    return text


def _add_periods(start: date, expression: str, known: Sequence[Quantity], reckoning: Reckoning) -> None:
    """Work out "… + 24 months - 90 days" from the date that stood at "…"."""
    expression = respelled(expression)
    periods = [figure for figure in quantities(expression) if _is_a_period(figure)]
    day = start
    for position, period in enumerate(periods):
        goes_back = bool(_MINUS.search(expression[: period.span[0]]) or _BEFORE.match(expression, period.span[1]))
        follows_a_term = position > 0 and periods[position - 1].measure.dimension == _MONTH.dimension
        # A term of 12 months from 1 March has its last day on 28 February.
        is_its_last_day = follows_a_term and goes_back and period.measure == _DAY and period.values[0] == 1
        if not is_its_last_day and not any(_gives(figure, period) for figure in known):
            return
        day = _moved(day, period, -1 if goes_back else 1)
    if periods:
        reckoning.dates |= {start, day}
        reckoning.figures += periods


def _in_one_step(claim: str, dates: set[date], figures: Sequence[Quantity]) -> Reckoning:
    """With no working that can be read, a date may still be a known one plus or minus one known period."""
    reckoning = Reckoning()
    wanted = set(days_in(claim)) - dates
    if not wanted:
        return reckoning
    for period in filter(_is_a_period, figures):
        for start in dates:
            if reached := wanted & {_moved(start, period, 1), _moved(start, period, -1)}:
                reckoning.dates |= {start, *reached}
                reckoning.figures.append(period)
    return reckoning


def _is_a_period(figure: Quantity) -> bool:
    """Whole days or months, such as "2 weeks" or "1.5 years"."""
    if figure.measure not in (_DAY, _WEEK, _MONTH, _YEAR) or _WORKING_DAYS.search(figure.text):
        return False
    unit, in_a_year = (_DAY, 365) if figure.measure in (_DAY, _WEEK) else (_MONTH, 12)
    length = figure.values[0] * figure.measure.size / unit.size
    return length.denominator == 1 and length <= _LONGEST_IN_YEARS * in_a_year


def _gives(known: Quantity, period: Quantity) -> bool:
    return has_the_size(known, period) and not _WORKING_DAYS.search(known.text)


def _moved(day: date, period: Quantity, sign: int) -> date:
    length = sign * period.values[0] * period.measure.size
    if period.measure.dimension == _DAY.dimension:
        return day + timedelta(days=int(length / _DAY.size))
    return _plus_months(day, int(length))


def _plus_months(day: date, months: int) -> date:
    """A month from 31 January is the last day of February."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    _, last = calendar.monthrange(year, month + 1)
    return date(year, month + 1, min(day.day, last))


def _time_between(first: date, last: date) -> Iterator[Quantity]:
    """In days, and in months. A sentence may give either in a larger unit, and round it."""
    whole_months = (last.year - first.year) * 12 + last.month - first.month
    if _plus_months(first, whole_months) > last:
        whole_months -= 1
    months = whole_months + Fraction((last - _plus_months(first, whole_months)).days, 31)
    yield Quantity("", (0, 0), (Fraction((last - first).days),), _DAY, is_derived=True)
    yield Quantity("", (0, 0), (months, Fraction(whole_months)), _MONTH, is_derived=True)
