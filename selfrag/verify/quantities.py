"""Read the quantities of a text: each a value with its sign, scale and unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from selfrag.text.dates import MONTHS
from selfrag.text.words import STOPWORDS
from selfrag.verify.clock import times_in
from selfrag.verify.dimensions import BARE, MONTH_OF_YEAR, THINGS, TIME_OF_DAY, UNIT, Measure, measure_named
from selfrag.verify.spelling import SOFT, respelled

Sign = Literal["", "+", "-", "("]  # "(" is an accountant's negative, or only an aside: (546)
Direction = Literal["rise", "fall"]


class Period(NamedTuple):
    """When a figure held. Periods of one kind can be put in order by their ranks."""

    kind: Literal["date", "month", "before or after"]
    rank: int


@dataclass(frozen=True)
class Quantity:
    text: str
    span: tuple[int, int]  # in the respelled text
    values: tuple[Fraction, ...]  # scaled, without the sign; two where it can be read two ways, as 1.600 can
    measure: Measure = BARE
    sign: Sign = ""
    per: str = ""  # the period of a rate: "day" in "€45 a day"
    scale: int = 1  # 1,000,000 in "$4.1 million"
    precision: Fraction = Fraction(0)  # half of the last place that is written
    slack: Fraction = Fraction(0)  # how far from the true value it may fairly be, being rounded
    is_soft: bool = False  # made from a word that is often no figure: "one", "first", "March"
    is_version: bool = False  # its digits are a name, so 3.1 is not 3.10
    is_derived: bool = False  # the result of a sum
    direction: Direction | None = None  # of the change that it is the size or the end of
    period: Period | None = None

    @property
    def is_negative(self) -> bool:
        return self.sign in ("-", "(")

    @property
    def is_year(self) -> bool:
        return bool(YEAR.fullmatch(self.text))

    @property
    def may_be_an_article(self) -> bool:
        """In "one warning", "one" often says no more than "a"."""
        return self.is_soft and self.measure == THINGS

    def scaled(self, scale: int) -> "Quantity":
        """The quantity as it reads under a unit line: 2,018 under "in millions" is 2,018,000,000."""
        return replace(self, values=tuple(value * scale for value in self.values), scale=self.scale * scale)


YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALE = f"(?a:{'|'.join(SCALES)})"  # ASCII only: ignoring case would else take the Turkish "İ" for "i"
_ANY_STOPWORD = "|".join(sorted(STOPWORDS))

# The parts of a number, in their order: "about -$(4.1) million", "20 working days".
_HEDGE = r"(?P<hedge>(?:about|around|approx(?:\.|imately)|roughly|nearly|almost) |[~≈] ?)"
_SIGN = r"(?P<sign>(?<![^\s(|:=])[-−–+]|minus |negative )"  # not the dash of "5-10"
_CURRENCY = r"(?P<currency>[$€£¥₹]|\b(?:usd|eur|gbp|jpy|cny|rmb|inr|chf|cad|aud)) ?(?P<inner_open>\()?"
_NOT_IN_A_CODE = r"(?<![\w.])(?<!(?-i:[A-Z])-)"  # A4 and E-104 hold no number
_DIGITS = rf"(?P<digits>\d{{1,30}}(?:[.,]\d{{1,30}}){{0,8}}|\.\d{{1,30}})(?P<soft>{SOFT})?"
_SCALE_WORD = rf"[ -]?(?P<scale>{_SCALE}){SOFT}?\b"
# One word may stand before the unit, as in "20 working days". A plural is what is counted: "20 guests day and night".
_ADJECTIVE = rf" (?:(?!(?:{_ANY_STOPWORD}|per)\b)[a-z]+[a-rt-z]|business|degrees?|more) (?=\w{{3}})"
_NOT_OF_THE_NEXT = r"(?![$€£¥₹] ?[\d(])"  # in "$5-$10", the second $ is not the unit of 5
_UNIT_WORD = rf"(?:[ -]| of an? |{_ADJECTIVE})??{_NOT_OF_THE_NEXT}(?P<unit>{UNIT})"
_NUMBER = re.compile(
    rf"{_HEDGE}?{_SIGN}?(?P<figure>(?P<open>\()?(?:{_CURRENCY}|{_NOT_IN_A_CODE}){_DIGITS}(?P<close>\))?"
    rf"(?:{_SCALE_WORD})?(?:{_UNIT_WORD})?)",
    re.IGNORECASE,
)

# What may follow a number.
_REST_OF_A_RANGE = re.compile(rf"(?i) ?(?:-|–|to|and) ?[$€£]?[\d.,]+ (?P<scale>{_SCALE})")  # $2[ to 3 million]
_COUNTED_NOUN = re.compile(  # 4[ guests]
    rf"(?i) (?!(?:{_ANY_STOPWORD}|degrees|points|times|less)\b)(?:[a-z]{{2,}}s\b|people)"
)
_RATE = re.compile(  # €45[ a day], 20[ calls/min]
    r"(?i)(?: [a-z]+){0,2}?(?: ?/ ?| (?:an?|per|each|every) )(sec|s\b|min|hour|day|night|week|month|quarter|year|annum)"
)
_SAME_PERIOD = {"s": "sec", "night": "day", "annum": "year"}

_ENGLISH_DIGITS = re.compile(r"(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?")  # 1,600.5; in India, 1,60,000
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")  # 1.600,5
_DECIMAL_COMMA = re.compile(r"\d+,\d+")  # 2,5

SPEAKS_OF_VERSIONS = re.compile(r"(?i)\b(?:versions?|releases?|firmware|up(?:grad|dat)\w+|or (?:later|newer))\b")
_WORD_BEFORE = re.compile(r"([A-Za-z]+)(?: | ?[<>=]= ?)$")  # [Python ]3.10, [numpy>=]1.20
_VERB = re.compile(r"[a-z]+(?:s|ed)")  # "holds" and "scored" name nothing

_MONTH_NAMES = "|".join(f"{name[:3].title()}(?:{name[3:]}|t)?" for name in MONTHS if name != "may")
# "Oct", "October"; and "May" only beside a number or after a preposition, where it is no verb.
MONTH = re.compile(rf"\b(?:{_MONTH_NAMES})\b|(?:(?<=\d )|(?<=\b(?:in|of|by|to) ))May\b|\bMay(?= \d)")


@lru_cache(maxsize=4096)
def quantities(text: str) -> tuple[Quantity, ...]:
    """The numbers, times and months of a text, in order."""
    text = respelled(text)
    times = list(_times(text))
    for time in times:  # so that their digits are not read again
        start, end = time.span
        text = text[:start] + "_" * (end - start) + text[end:]
    return tuple(sorted([*times, *_months(text), *_numbers(text)], key=lambda each: each.span))


def month_number(name: str) -> int:
    """10 for "Oct" or "October"."""
    return [month[:3] for month in MONTHS].index(name[:3].lower()) + 1


def _times(text: str) -> Iterator[Quantity]:
    for time in times_in(text):
        start, end = time.span
        yield Quantity(text[start:end].replace(SOFT, ""), time.span, time.hours, TIME_OF_DAY)


def _months(text: str) -> Iterator[Quantity]:
    for match in MONTH.finditer(text):
        number = month_number(match[0])
        yield Quantity(MONTHS[number - 1].title(), match.span(), (Fraction(number),), MONTH_OF_YEAR, is_soft=True)


def _numbers(text: str) -> Iterator[Quantity]:
    for match in _NUMBER.finditer(text):
        if values := _readings(match["digits"]):
            yield _number(match, values)


def _readings(digits: str) -> list[Fraction]:
    """The values that digits may have: 1.600 is 1.6 in English, and 1600 in German. 15.2.1 has none."""
    readings = []
    is_english = _ENGLISH_DIGITS.fullmatch(digits)
    if is_english:
        readings.append(Fraction(digits.replace(",", "")))
    if _DOTTED_THOUSANDS.fullmatch(digits) or (_DECIMAL_COMMA.fullmatch(digits) and not is_english):
        readings.append(Fraction(digits.replace(".", "").replace(",", ".")))
    return readings


def _number(match: re.Match[str], values: list[Fraction]) -> Quantity:
    scale = SCALES[match["scale"].lower()] if match["scale"] else 1
    values = [value * scale for value in values]
    range_end = _REST_OF_A_RANGE.match(match.string, match.end())
    if range_end and scale == 1:  # in "$2 to 3 million", $2 may be $2 million
        values.append(values[0] * SCALES[range_end["scale"].lower()])
    per = _rate(match)
    measure = _measure(match, per)
    decimals = match["digits"].rpartition(".")[2] if "." in match["digits"] else ""
    precision = Fraction(scale, 2 * 10 ** len(decimals))
    if match["hedge"] and not YEAR.fullmatch(match["digits"]):
        slack = max(precision, _rounding_of(values[0]))
    elif (scale > 1 or measure.dimension == "percent") and precision <= values[0] / 20:
        slack = precision  # "$4.1 million" and "23%" are taken as rounded; "$1 million" is too coarse for that
    else:
        slack = Fraction(0)
    return Quantity(
        text=match["figure"].replace(SOFT, "").strip("()"),
        span=match.span("figure"),
        values=tuple(values),
        measure=measure,
        sign=_sign(match),
        per=per,
        scale=scale,
        precision=precision,
        slack=slack,
        is_soft=bool(match["soft"]),
        is_version=bool(decimals) and _is_named_as_a_version(match),
    )


def _rate(number: re.Match[str]) -> str:
    rate = _RATE.match(number.string, number.end())
    period = rate[1].lower() if rate else ""
    return _SAME_PERIOD.get(period, period)


def _measure(number: re.Match[str], per: str) -> Measure:
    """That of its currency or its unit; else THINGS, if it counts something."""
    if spelling := number["currency"] or number["unit"]:
        measure = measure_named(spelling)
        if measure.dimension == "data" and per == "sec":  # 5 MB/s is 5 MBps
            return Measure("data rate", measure.size)
        return measure
    if number["soft"] or _COUNTED_NOUN.match(number.string, number.end()):
        return THINGS
    return BARE


def _rounding_of(value: Fraction) -> Fraction:
    """How far off "about" lets a value be: half of its last digit that is not 0, and at most 5%. For 140, it is 5."""
    digits = str(round(value))
    zeros = len(digits) - len(digits.rstrip("0"))
    return min(Fraction(10**zeros, 2), value / 20)


def _sign(number: re.Match[str]) -> Sign:
    if number["sign"] not in (None, "+"):
        return "-"
    opens = number["open"] or number["inner_open"]
    closes = number["close"] or number.string.startswith(")", number.end())
    if opens and closes:
        return "("
    return "+" if number["sign"] else ""


def _is_named_as_a_version(number: re.Match[str]) -> bool:
    """Whether a name stands right before it ("Python 3.10", "clause 4.10"), or the text speaks of versions."""
    if SPEAKS_OF_VERSIONS.search(number.string):
        return True
    before = _WORD_BEFORE.search(number.string[max(number.start() - 30, 0) : number.start()])
    return before is not None and before[1].lower() not in STOPWORDS and not _VERB.fullmatch(before[1])
