"""Write a value as an Excel format shows it: 0.125 under `0.0%` is "12.5%". ECMA-376, part 1, 18.8.31 has the rules.

A format has up to four sections, parted by semicolons: for positive numbers, negative ones, zero and text.
"""

import datetime as dt
import operator
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

# What a format shows as it is ("kg", \k, [$€-407]), and what shows nothing: a colour ([Red]) or padding (_), *-).
_LITERAL = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_CONDITION = re.compile(r"\[(?P<test>[<>]=?|<>|=) *(?P<limit>-?\d+(?:\.\d+)?)\]")  # [>=1000]
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_GENERAL = re.compile(r"general|@", re.IGNORECASE)
_FRACTION = re.compile(r"(?P<whole>[#0?,]+ +)?[#0?]+/(?P<denominator>[1-9]\d*|[#0?]+)")  # "# ?/?" or "# ??/16"
# "#,##0.00", "0.0,," or "0.00E+00"
_DIGITS = re.compile(
    r"(?=\.?[#0?])(?P<whole>[#0?,]*[#0?]|)(?P<scale>,*)(?:\.(?P<fraction>[#0?]*)(?P<late_scale>,*))?"
    r"(?P<exponent>[Ee][-+][#0]+)?"
)
_PLACE = re.compile(r"[#0?]")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)  # as Excel rounds, with room for any float


@dataclass(frozen=True)
class _Section:
    pattern: str
    codes: str  # the pattern with a space for each character of a literal, so that both have the same places

    @property
    def words(self) -> str:
        """What it shows apart from the digits: "$()" for `"$"(#,##0)`."""
        return re.sub(r"(?i)general|[#0?,.\s]", "", _as_shown(self.pattern))

    @property
    def shows_number(self) -> bool:
        return bool(_GENERAL.search(self.codes) or re.search("[#0]|[?]/", self.codes))


def shown(value: object, number_format: str) -> str:
    """Any cell's value as text. A date reads 2024-03-01 whatever its format, since 01/03/24 is read in two ways."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return formatted(value, number_format)
        case dt.datetime() if _shows_only_the_month(number_format):
            return f"{value:%Y-%m}"
        case dt.datetime() if value.time() == dt.time():
            return value.date().isoformat()
        case dt.datetime() | dt.time():
            return str(value.replace(microsecond=0)).removesuffix(":00")
        case dt.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    last = _sections(number_format)[-1]
    if "@" not in last.codes:
        return str(value)
    at = last.codes.index("@")
    return _around(last, at, at + 1, str(value))


def shows_nothing(number_format: str) -> bool:
    """True of `;;;`, which people use to hide a cell."""
    return len(number_format) > 1 and not number_format.strip(";")


def formatted(value: float, number_format: str) -> str:
    """A number as the format shows it, unless that would mislead: it never loses its sign, or all of its digits."""
    size = abs(Decimal(str(value) if isinstance(value, int) else f"{value:.15g}"))
    if not size.is_finite():
        return str(value)
    sections = _sections(number_format)
    section = _section_for(value, sections)
    if not section.shows_number and not section.words.strip("-–—$€£¥"):  # zero as a dash, or as nothing
        section = sections[0]
    if section is sections[0]:
        shows_sign = bool(_CONDITION.search(section.pattern)) and "-" in section.words
    else:  # `(0)` and `0 "CR"` show it. `[Red]0` has only its colour, which text cannot show.
        is_chosen_by_sign = not _CONDITION.search(number_format)
        shows_sign = section.words != sections[0].words and (is_chosen_by_sign or bool({"-", "("} & set(section.words)))
    sign = "-" if value < 0 and section.shows_number and not shows_sign else ""
    return sign + _filled(section, size) or f"{value:.15g}"


@lru_cache(maxsize=1024)
def _sections(number_format: str) -> list[_Section]:
    codes = _LITERAL.sub(lambda literal: " " * len(literal[0]), number_format)
    sections, start = [], 0
    for section in codes.split(";"):
        sections.append(_Section(number_format[start : start + len(section)], section))
        start += len(section) + 1
    return sections if number_format else [_Section("General", "General")]


def _shows_only_the_month(number_format: str) -> bool:
    """True of `mmm-yy`."""
    return set(_sections(number_format)[0].codes.lower()) & set("ymdh") == {"y", "m"}


def _section_for(value: float, sections: list[_Section]) -> _Section:
    """The first section whose condition holds. The last one for numbers takes all that is left."""
    for_numbers = sections[:1] + [section for section in sections[1:3] if "@" not in section.codes]
    usual = [value > 0 or (value == 0 and len(for_numbers) < 3), value < 0]
    for section, holds in zip(for_numbers[:-1], usual, strict=False):
        condition = _CONDITION.search(section.pattern)
        if condition:
            holds = _TESTS[condition["test"]](value, float(condition["limit"]))
        if holds:
            return section
    return for_numbers[-1]


def _filled(section: _Section, size: Decimal) -> str:
    """The section with the number in the place of its codes."""
    size *= 100 ** section.codes.count("%")
    general = _GENERAL.search(section.codes)
    if general:
        return _around(section, *general.span(), f"{size:f}" if abs(size.adjusted()) < 20 else str(size))
    fraction = _FRACTION.search(section.codes)
    if fraction:
        return _around(section, *fraction.span(), _as_fraction(size, fraction))
    digits = _DIGITS.search(section.codes)
    if not digits:
        return _as_shown(section.pattern).strip()
    if _PLACE.search(section.codes, digits.end()):
        return _in_template(size, section)
    text = _with_exponent(size, digits) if digits["exponent"] else _in_digits(size, digits)
    return _around(section, *digits.span(), text)


def _around(section: _Section, start: int, end: int, text: str) -> str:
    return f"{_as_shown(section.pattern[:start])}{text}{_as_shown(section.pattern[end:])}".strip()


def _as_shown(pattern: str) -> str:
    return _LITERAL.sub(r"\g<quoted>\g<escaped>\g<currency>", pattern)


def _rounded(size: Decimal, places: int) -> Decimal:
    return _ROUNDING.quantize(size, Decimal(10) ** -places)


def _in_digits(size: Decimal, digits: re.Match[str]) -> str:
    """A 0 in the pattern is always filled, and a # only if needed. Each comma at its end hides a thousand."""
    places = digits["fraction"] or ""
    thousands = len(digits["scale"]) + len(digits["late_scale"] or "")
    size /= 1000**thousands
    rounded = _rounded(size, len(places))
    if thousands and not rounded:  # 45,000 in millions is 0.045, which is not the 0.0 that Excel shows
        rounded = size
    whole, _, fraction = format(rounded, ",f" if "," in digits["whole"] else "f").partition(".")
    whole = whole.zfill(digits["whole"].count("0"))
    fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
    return f"{whole}.{fraction}" if fraction else whole


def _with_exponent(size: Decimal, digits: re.Match[str]) -> str:
    """12345 is "1.23E+04" under `0.00E+00`. Under `##0.0E+0` the power is a multiple of three: "12.3E+3"."""
    step = max(len(digits["whole"]), 1)
    power = size.adjusted() // step * step if size else 0
    if _rounded(size.scaleb(-power), len(digits["fraction"] or "")) >= 10**step:
        power += step
    sign = "-" if power < 0 else "+"
    return f"{_in_digits(size.scaleb(-power), digits)}E{sign}{abs(power):0{digits['exponent'].count('0')}}"


def _as_fraction(size: Decimal, codes: re.Match[str]) -> str:
    """1.5 is "1 1/2" under `# ?/?`, "3/2" under `?/?`, and "1 4/8" under `# ?/8`."""
    if codes["denominator"].isdecimal() and int(codes["denominator"]):
        denominator = int(codes["denominator"])
    else:
        denominator = Fraction(size).limit_denominator(10 ** len(codes["denominator"]) - 1).denominator
    numerator = int(_rounded(size * denominator, 0))
    whole, rest = divmod(numerator, denominator)
    if not rest:
        return str(whole)
    return f"{whole} {rest}/{denominator}" if whole and codes["whole"] else f"{numerator}/{denominator}"


def _in_template(size: Decimal, section: _Section) -> str:
    """Digits with literals between them, filled from the right: 5551234 under `000-0000` is "555-1234"."""
    whole_codes, _, fraction_codes = section.codes.partition(".")
    fraction_places = [place.start() + len(whole_codes) + 1 for place in _PLACE.finditer(fraction_codes)]
    places = [place.start() for place in _PLACE.finditer(whole_codes)] + fraction_places
    digits = f"{_rounded(size, len(fraction_places)):f}".replace(".", "")
    pattern = list(section.pattern)
    for place in reversed(places):
        taken = digits if place == places[0] else digits[-1:]  # the first place takes all that are left
        digits = digits.removesuffix(taken)
        pattern[place] = taken or pattern[place].strip("#?")
    return _as_shown("".join(pattern)).strip()
