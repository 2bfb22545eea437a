"""Dates as people write them, in ISO form and no more exact than they were written: 2024, 2024-03 or 2024-03-12."""

import calendar
import re

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = (
    r"(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?"
)
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"""(?ix)(?<![\d$€£])(?<!\d[.,])(?:
      (?P<year>{_YEAR})(?:(?P<dash>[-./]?)(?P<month>0[1-9]|1[0-2])(?:(?P=dash)(?P<day>[0-3]\d))?)?
    | (?:(?P<day_before>[0-3]?\d)(?:st|nd|rd|th|\.)?[ -](?:of\ )?)?\b(?P<name>{_MONTH})\b\.?,?[ -]
      (?:(?P<day_after>[0-3]?\d)(?:st|nd|rd|th)?,?[ -]?)?(?P<named_year>{_YEAR})
    | (?P<one>\d\d?)(?P<mark>[-./])(?P<other>\d\d?)(?P=mark)(?P<last_year>{_YEAR})
    )(?![\d%]|[.,]\d)"""
)


def dates_in(text: str) -> list[str]:
    return [_iso(match) for match in _DATE.finditer(text)]


def _iso(match: re.Match[str]) -> str:
    year = int(match["year"] or match["named_year"] or match["last_year"])
    month = (
        [each[:3] for each in MONTHS].index(match["name"][:3].lower()) + 1
        if match["name"]
        else int(match["month"] or 0)
    )
    day = int(match["day"] or match["day_before"] or match["day_after"] or 0)
    if match["one"]:
        day, month = int(match["one"]), int(match["other"])
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and match["mark"] != ".":  # 01/02/2024 is read both ways
            month = 0
    if not 1 <= month <= 12:
        return str(year)
    return f"{year}-{month:02}" + (f"-{day:02}" if 1 <= day <= calendar.monthrange(year, month)[1] else "")
