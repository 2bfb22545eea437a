"""Times of day, on either clock: 17:30, 5:30 pm and 17.30 Uhr are one value."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from selfrag.verify.spelling import SOFT

_HOUR = r"(?<![\w.:$€£])(?P<hour>2[0-4]|[01]?\d)"
_MINUTE = r"(?P<minute>[0-5]\d)"
_AM_OR_PM = r"[ap](?:m\b|\.m\b)"
_TIMES = [
    # 5 pm, 5:30pm, 5.30 p.m.
    rf"{_HOUR}{SOFT}?(?:[:.]{_MINUTE}(?::\d\d)?)? ?(?P<half>{_AM_OR_PM})",
    # 22 Uhr, 17.30 Uhr
    rf"{_HOUR}(?:[:.]{_MINUTE})? ?(?P<full_day>Uhr)\b",
    # 17h30, but not "2 h 30 min"
    rf"{_HOUR} ?h ?{_MINUTE}\b(?! ?min)",
    # à 22 h, a las 22 horas
    rf"(?:(?<=\bà )|(?<=\bàs )|(?<=\blas )){_HOUR} ?(?P<full_day>h|heures|horas)\b",
    # 17:30
    rf"{_HOUR}:{_MINUTE}\b",
]
_NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 0}
_NAMED_HOUR = re.compile(rf"(?ai)\b(?:12 )?({'|'.join(_NAMED_HOURS)})\b")


class Time(NamedTuple):
    span: tuple[int, int]
    hours: tuple[Fraction, ...]  # since midnight; two for "5:30", which may be morning or evening


def times_in(text: str) -> Iterator[Time]:
    """The times of a text. Where forms overlap, as "5:30" does with "5:30 pm", the fuller is read."""
    for match in _NAMED_HOUR.finditer(text):
        yield Time(match.span(), (Fraction(_NAMED_HOURS[match[1].lower()]),))
    for pattern in _TIMES:
        for match in re.finditer(pattern, text, re.IGNORECASE):
            yield Time(match.span(), _hours(match.groupdict()))
        text = re.sub(pattern, lambda read: " " * len(read[0]), text, flags=re.IGNORECASE)


def _hours(parts: dict[str, str]) -> tuple[Fraction, ...]:
    hours = int(parts["hour"]) + Fraction(int(parts.get("minute") or 0), 60)
    morning, evening = hours % 12, hours % 12 + 12
    if half := parts.get("half"):
        return (morning,) if half.lower().startswith("a") else (evening,)
    if parts.get("full_day") or parts["hour"].startswith("0") or hours >= 13:
        return (hours % 24,)
    return (hours, (hours + 12) % 24)


def as_bare_numbers(hours: Fraction) -> set[Fraction]:
    """How a time is written with no sign of being one: half past five in the evening is 17.30 or 5.30."""
    hour, minutes = divmod(hours * 60, 60)
    return {hour + minutes / 100, (hour % 12 or 12) + minutes / 100}
