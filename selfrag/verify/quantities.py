"""Read the quantities of a text: each a value with its sign, scale and unit."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from selfrag.text.words import STOPWORDS
from selfrag.verify.spelling import MONTHS, SOFT, respelled

SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
# A line holds the units that convert into one another, each with its size and its spellings.
_TABLE = """
    1 $ usd dollar
    1 € eur euro
    1 £ gbp pound lb
    1 ¥ jpy yen cny yuan
    1 ₹ inr rupee
    1 chf franc
    1 cad
    1 aud
    1 % percent percentage pct; 0.01 bp basis
    0.001 ms millisecond; 1 s sec second; 60 min minute; 3600 h hr hour; 86400 day night; 604800 wk week
    1 month; 3 quarter; 12 yr year annum; 120 decade
    0.000001 mcg µg μg microgram; 0.001 mg milligram; 1 g gram; 1000 kg kilo kilogram; 1000000 tonne ton; 28.35 oz ounce
    0.001 mm millimetre millimeter; 0.01 cm centimetre centimeter; 1 m metre meter; 1000 km kilometre kilometer
    1 inch inches; 12 ft foot feet; 36 yd yard; 63360 mi mile
    0.001 ml millilitre milliliter; 0.01 cl; 1 l litre liter; 3.785 gal gallon
    1 tsp teaspoon; 3 tbsp tablespoon; 48 cup
    0.125 bit; 1 byte; 1e3 kb kib kilobyte; 1e6 mb mib megabyte; 1e9 gb gib gigabyte; 1e12 tb tib terabyte
    1 kbps; 1e3 mbps; 1e6 gbps
    1 hz; 1e3 khz; 1e6 mhz; 1e9 ghz
    1 w watt; 1e3 kw kilowatt; 1e6 mw megawatt
    1 wh; 1e3 kwh; 1e6 mwh
    0.001 mv; 1 v volt; 1e3 kv
    0.001 ma; 1 amp ampere
    1 kpa; 100 bar; 6.895 psi
    1 °c celsius
    1 °f fahrenheit
    1 am a.m
    1 pm p.m
    1 th st nd rd
    1 month_name"""
UNITS = {
    name: (line.split()[1], Fraction(group.split()[0]))
    for line in _TABLE.strip().splitlines()
    for group in line.split(";")
    for name in group.split()[1:]
}
MONEY = {"$", "€", "£", "¥", "₹", "chf", "cad", "aud"}
THINGS = "things"  # counted in some other noun: 4 guests
NOT_MONEY = "not money"  # a cell under "$ million", read as it stands: a year, a rate or a count

UNIT = "(?:{})s?(?![^\\W\\d])".format("|".join(sorted(map(re.escape, UNITS), key=len, reverse=True)))
_PERIOD = "sec|min|hour|day|night|week|month|quarter|year|annum"
_QUANTITY = re.compile(
    rf"""(?P<hedge>(?:about|around|approx(?:\.|imately)|roughly|nearly|almost)[ ]|[~≈][ ]?)?
    (?P<sign>(?<![^\s(|:=])[-−–+]|minus[ ]|negative[ ])?
    (?P<whole>(?P<open>\()?(?:(?P<money>[$€£¥₹]|\b(?:usd|eur|gbp|jpy|cny|inr|chf|cad|aud))[ ]?)?
      (?(money)(?P<inner>[-−(])?)
      (?(money)|(?<![\w.])(?<!(?-i:[A-Z])-))(?P<digits>\d{{1,30}}(?:[.,]\d{{1,30}}){{0,8}}|\.\d{{1,30}})(?P<soft>{SOFT})?
      (?P<close>\))?(?:[ -]?(?P<scale>{"|".join(SCALES)}){SOFT}?\b)?
      (?:(?:[ -]|[ ]of[ ]an?[ ]
         |[ ](?:(?!(?:{"|".join(STOPWORDS)}|per)\b)[a-z]+[a-rt-z]|business|degrees?|more)[ ](?=\w{{3}}))??
         (?P<unit>{UNIT}))?)
    (?=[ ]?(?:-|–|to|and)[ ]?[$€£]?[\d.,]+[ ](?P<shared>{"|".join(SCALES)})|[ ](?P<noun>[a-z]{{2,}}s\b|people)|)
    (?=(?:[ ][a-z]+){{0,2}}?(?:[ ]?/[ ]?|[ ](?:an?|per|each|every)[ ])(?P<per>{_PERIOD})|)""",
    re.IGNORECASE | re.VERBOSE,
)


class Quantity(NamedTuple):
    text: str
    span: tuple[int, int]  # in the respelled text
    values: tuple[Fraction, ...]  # scaled, and without the sign; several where the spelling is ambiguous
    sign: str  # "+", "-", "(" for an accountant's negative, or none
    unit: str  # a key of UNITS, THINGS, NOT_MONEY, or none
    per: str  # the period of a rate
    scale: int
    precision: Fraction  # half of the last place that is written
    slack: Fraction  # how far from the true value it may fairly be
    is_soft: bool  # "one", "first", "March": words that are often no figure
    is_derived: bool = False


@lru_cache(maxsize=4096)
def quantities(text: str) -> tuple[Quantity, ...]:
    found = _QUANTITY.finditer(respelled(text))
    return tuple(_quantity(match, values) for match in found if (values := _readings(match["digits"])))


def unit_key(spelled: str) -> str:
    return name if (name := spelled.lower()) in UNITS else name.removesuffix("s")


def _quantity(match: re.Match[str], values: list[Fraction]) -> Quantity:
    scale, unit = SCALES.get((match["scale"] or "").lower(), 1), unit_key(match["money"] or match["unit"] or "")
    is_a_year = bool(re.fullmatch(r"(?:19|20)\d\d", match["digits"]))
    is_counted = match["noun"] and match["noun"].lower() not in {*STOPWORDS, "degrees", "points", "times", "less"}
    if not unit and not is_a_year and (is_counted or match["soft"]):
        unit = THINGS
    if match["shared"] and scale == 1:  # $2 to 3 million
        values.append(values[0] * SCALES[match["shared"].lower()])
    value = values[0] * scale
    decimals = len(match["digits"].rpartition(".")[2]) if "." in match["digits"] else 0
    precision = Fraction(scale, 2 * 10**decimals)
    slack = precision if (scale > 1 or UNITS.get(unit, [""])[0] == "%") and precision <= value / 20 else Fraction(0)
    if match["hedge"] and not is_a_year:
        whole = str(round(value))
        slack = max(precision, min(Fraction(10 ** (len(whole) - len(whole.rstrip("0"))), 2), value / 20))
    is_bracketed = "(" in (match["open"], match["inner"]) and (
        match["close"] or match.string.startswith(")", match.end())
    )
    is_negative = (match["sign"] or "+") != "+" or match["inner"] in ("-", "−")
    return Quantity(
        text=MONTHS[int(value) % 12 - 1] if unit == "month_name" else match["whole"].replace(SOFT, "").strip("()"),
        span=match.span("whole"),
        values=tuple(each * scale for each in values),
        sign="-" if is_negative else "(" if is_bracketed else match["sign"] or "",
        unit=unit,
        per=(match["per"] or "").lower().replace("annum", "year").replace("night", "day"),
        scale=scale,
        precision=precision,
        slack=slack,
        is_soft=bool(match["soft"]),
    )


def _readings(digits: str) -> list[Fraction]:
    """As English writes it; and 2,5 or 1.600 as most of Europe does. A version such as 15.2.1 is no number."""
    readings = []
    if re.fullmatch(r"(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?", digits):
        readings.append(Fraction(digits.replace(",", "")))
    if re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?" + r"|\d+,\d+" * (not readings), digits):
        readings.append(Fraction(digits.replace(".", "").replace(",", ".")))
    return readings
