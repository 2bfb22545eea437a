"""Read one cell as a number or a date, in every way that it can be read. Its column decides between them."""

import datetime as dt
import re
from decimal import Decimal
from typing import Literal, NamedTuple

from selfrag.text.clean import squeeze
from selfrag.text.dates import MONTHS
from selfrag.units.measures import CURRENCY, SCALE_LETTERS, SCALE_WORDS, currency_sign

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["day first", "month first"]

_LONGEST_CELL = 48
_MOST_DIGITS = 18  # more make an account number, and no integer of SQLite's
_BLANKS = {"", "n/a", "n.a.", "na", "n/m", "nm", "nan", "nil", "none", "null", "tba", "tbc", "tbd", "unknown", "#n/a"}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}  # "１２．５" is "12.5"
_NOTE_MARK = re.compile(r"(?<=[\w%)])(?: ?[*†‡]+| ?\[\w{1,2}\]| \([a-z\d]\))$")  # 12*, 12[a], 12 (1)
_NUMBER = re.compile(
    rf"""(?P<before>[-−–+(\ ]*(?:(?P<currency>{CURRENCY})[-−–+(\ ]*)?)   # -$, $(, (EUR
         (?P<digits>\d(?:[\d.,'’\ ]*\d)?|[.,]\d+)(?P<exponent>[eE][-+]\d\d?)?
         (?:[.,]-|\.)?\ ?\)?\ ?                                          # 12.- and 12. are whole numbers
         (?:(?P<scale>(?i:{"|".join(SCALE_WORDS)})|[kKM]|(?(currency)(?i:mm|[mb])|(?!)))\b\.?\ ?)?
         (?P<unit>{CURRENCY}|[%¢]|°?[^\W\d_]{{1,12}}[23²³]?(?:/[^\W\d_]{{1,8}})?|°)?  # €, %, kg, m², km/h
         \ ?\)?(?P<minus>-)?""",
    re.VERBOSE,
)
_DIGITS: dict[DecimalMark, re.Pattern[str]] = {
    # 1,234.5 and 1 234.5 and 1'234.5, and India's 1,23,456
    "point": re.compile(r"(?P<whole>[1-9]\d{0,2}(?:(?:,\d\d)*[,'’ ]\d{3})+|[1-9]\d*|0?)(?:\.(?P<fraction>\d+))?"),
    # 1.234,5 and 1 234,5
    "comma": re.compile(r"(?P<whole>[1-9]\d{0,2}(?:[.'’ ]\d{3})+|[1-9]\d*|0?)(?:,(?P<fraction>\d+))?"),
}
_NOT_UNITS = {"st", "nd", "rd", "th", "am", "pm", *MONTHS, *(name[:3] for name in MONTHS)}

_TIME = r"(?:(?:,? |T)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)? ?(?P<half>[AaPp][Mm])?)?"
_ZONE = r"(?: ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d))?"
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\.?,? )?"
_NAME = r"(?P<name>[^\W\d_]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_DATES = [
    re.compile(_WEEKDAY + shape + _TIME + _ZONE)
    for shape in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",  # 2024-01-31
        r"(?P<one>\d\d?)(?P<mark>[-/.]) ?(?P<other>\d\d?)(?P=mark) ?(?P<year>\d{4})",  # 31/01/2024, 1/31/2024
        r"(?P<one>\d\d?)(?P<mark>[-/])(?P<other>\d\d?)(?P=mark)(?P<year>\d\d)",  # 31/1/24
        r"(?P<one>\d\d)(?P<mark>\.)(?P<other>\d\d)\.(?P<year>\d\d)",  # 31.01.24; but 1.2.10 is a version
        rf"{_DAY}[-/ ]?(?:of )?{_NAME},?[-/ ]?(?P<year>\d{{4}}|\d\d)",  # 31 Jan 2024, 31-Jan-24
        rf"{_NAME} {_DAY},? (?P<year>\d{{4}})",  # January 31, 2024
        rf"{_NAME},?[- ](?P<year>\d{{4}})",  # Jan 2024
        r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])",  # 2024-01
    )
]
_MONTH_NUMBERS = {
    **{name: number for number, name in enumerate(MONTHS, 1)},
    **{name[:3]: number for number, name in enumerate(MONTHS, 1)},
    "sept": 9,
}


class Figure(NamedTuple):
    readings: dict[DecimalMark, Decimal]  # "1,234" has two, and "1,234.5" one; with the sign, without the scale
    unit: str
    scale: int


def is_blank(cell: str) -> bool:
    """Whether it says that there is no value: nothing, "n/a" or a dash."""
    return cell.lower() in _BLANKS or not cell.strip("-–—−?.$€£% ")


def read_figure(cell: str) -> Figure | None:
    """As people type them: "(1,234)" is negative, "12 kg" has a unit, and "£1.2m" a scale too. "007" is a code."""
    found = _NUMBER.fullmatch(_NOTE_MARK.sub("", _plain(cell))) if len(cell) <= _LONGEST_CELL else None
    if not found or (found["unit"] or "").lower() in _NOT_UNITS or cell.count("(") != cell.count(")"):
        return None
    is_negative = bool(found["minus"]) or any(sign in found["before"] for sign in "-−–(")
    readings: dict[DecimalMark, Decimal] = {}
    for mark, pattern in _DIGITS.items():
        parts = pattern.fullmatch(found["digits"])
        whole = "".join(filter(str.isdecimal, parts["whole"])) if parts else ""
        if parts and len(whole) <= _MOST_DIGITS:
            size = Decimal(f"{whole or 0}.{parts['fraction'] or ''}{found['exponent'] or ''}")
            readings[mark] = -size if is_negative else size
    if not readings:
        return None
    scale = (found["scale"] or "").lower()
    unit = currency_sign(found["currency"] or found["unit"] or "")
    return Figure(readings, unit, SCALE_WORDS.get(scale) or SCALE_LETTERS.get(scale, 1))


def read_date(cell: str) -> dict[DateOrder, str]:
    """Its ISO form in each order that makes a date of it: "01/02/2024" has two that differ, and "31/01/2024" one."""
    if len(cell) > _LONGEST_CELL:
        return {}
    for pattern in _DATES:
        found = pattern.fullmatch(_plain(cell))
        if found:
            return _date_readings(found.groupdict())
    return {}


def _plain(cell: str) -> str:
    return squeeze(cell) if cell.isascii() else squeeze(cell.translate(_FULL_WIDTH))


def _date_readings(parts: dict[str, str]) -> dict[DateOrder, str]:
    if "one" in parts:
        day_first = _iso(parts, month=int(parts["other"]), day=parts["one"])
        # Nobody who writes dates with dots puts the month first.
        month_first = None if parts["mark"] == "." else _iso(parts, month=int(parts["one"]), day=parts["other"])
    else:
        month = _MONTH_NUMBERS.get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
        day_first = month_first = _iso(parts, month, parts.get("day"))
    readings: dict[DateOrder, str] = {}
    if day_first:
        readings["day first"] = day_first
    if month_first:
        readings["month first"] = month_first
    return readings


def _iso(parts: dict[str, str], month: int, day: str | None) -> str | None:
    """No more exact than it was written: 2024-01, 2024-01-31 or 2024-01-31 17:30:00. None if there is no such day."""
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    try:
        moment = dt.datetime(year, month, int(day or 1), hour, int(parts["minute"] or 0), int(parts["second"] or 0))
    except ValueError:
        return None
    if not day:
        return f"{year}-{month:02}"
    return moment.isoformat(" ") if parts["hour"] else moment.date().isoformat()
