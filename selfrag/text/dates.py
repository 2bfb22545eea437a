"""Dates as people write them, in ISO form and no more exact than they were written: 2024, 2024-03 or 2024-03-12."""

import calendar
import re
from typing import NamedTuple

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = (
    r"(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?"
)
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"""(?ix)(?<![\d$€£])(?<!\d[.,])(?:  # no part of a longer number or of a sum
      # 2024, 2024-03, 2024-03-12, 20240312
      (?P<year>{_YEAR})(?:(?P<dash>[-./]?)(?P<month>0[1-9]|1[0-2])(?:(?P=dash)(?P<day>[0-3]\d))?)?
      # 12th of March 2024, Mar. 12, 2024, March 2024
    | (?:(?P<day_before>[0-3]?\d)(?:st|nd|rd|th|\.)?[ -](?:of\ )?)?\b(?P<name>{_MONTH})\b\.?,?[ -]
      (?:(?P<day_after>[0-3]?\d)(?:st|nd|rd|th)?,?[ -]?)?(?P<named_year>{_YEAR})
      # 12.03.2024, 3/12/2024
    | (?P<one>\d\d?)(?P<mark>[-./])(?P<other>\d\d?)(?P=mark)(?P<last_year>{_YEAR})
    )(?![\d%]|[.,]\d)"""
)
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}


class WrittenDate(NamedTuple):
    iso: str
    start: int
    end: int

    @property
    def is_a_day(self) -> bool:
        return self.iso.count("-") == 2


def written_dates(text: str) -> list[WrittenDate]:
    return [WrittenDate(_read(match), *match.span()) for match in _DATE.finditer(text)]


def dates_in(text: str) -> list[str]:
    return [_read(match) for match in _DATE.finditer(text)]


def _read(match: re.Match[str]) -> str:
    if match["year"]:
        return _iso(match["year"], match["month"], match["day"])
    if match["name"]:
        month = _MONTH_NUMBERS.get(match["name"][:3].lower())
        return _iso(match["named_year"], month, match["day_before"] or match["day_after"])
    year, one, other = match["last_year"], int(match["one"]), int(match["other"])
    if other > 12:
        return _iso(year, month=one, day=other)
    if one > 12 or one == other or match["mark"] == ".":
        return _iso(year, month=other, day=one)
    return year  # 01/02/2024 is read both ways


def _iso(year: str, month: str | int | None, day: str | int | None) -> str:
    """As far as its parts are there and exist: the 31st of February 2024 gives 2024-02."""
    if not month or not 1 <= int(month) <= 12:
        return year
    _, days = calendar.monthrange(int(year), int(month))
    if not day or not 1 <= int(day) <= days:
        return f"{year}-{int(month):02}"
    return f"{year}-{int(month):02}-{int(day):02}"
