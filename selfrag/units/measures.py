"""The unit and scale that a label gives to the figures under it: "(In thousands)", "£m", "$'000", "Weight (kg)"."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

CURRENCY = (
    r"(?:US|HK|NZ|NT|[ACRS])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|HKD|SGD|SEK|NOK|DKK|PLN|ZAR"
)
_SIGNS = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_CURRENCY_NAMES = {"dollar": "$", "euro": "€", "sterling": "£", "yen": "¥", "rupee": "₹"}
SCALE_WORDS = {
    **dict.fromkeys(["thousand", "thousands", "tsd"], 10**3),
    **dict.fromkeys(["lakh", "lakhs"], 10**5),
    **dict.fromkeys(["million", "millions", "mil", "mn", "mln", "mio"], 10**6),
    **dict.fromkeys(["crore", "crores"], 10**7),
    **dict.fromkeys(["billion", "billions", "bn", "mrd"], 10**9),
    **dict.fromkeys(["trillion", "trillions", "tn"], 10**12),
}
SCALE_LETTERS = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9}  # only beside a currency: 5m is five metres
_PHYSICAL = (
    "mg|g|kg|t|tonnes|tons|lb|lbs|oz|mm|cm|m|km|ft|mi|miles|m2|m²|km2|km²|ha|m3|m³|ml|l|L|litres|liters|ms|s|sec"
    "|seconds|min|minutes|h|hrs|hours|days|weeks|months|years|KB|kB|MB|GB|TB|kbps|Mbps|Gbps|MBps|Hz|kHz|MHz|GHz|W|kW"
    "|MW|GW|Wh|kWh|MWh|GWh|V|mA|mAh|Nm|bar|psi|Pa|kPa|°C|°F|km/h|mph|m/s|rpm|dB|pcs"
)
_WORD = "|".join(SCALE_WORDS)
_MONEY = rf"(?<![A-Za-z])(?:{CURRENCY})"

_YEAR = r"(?:19|20)\d\d"

_SCALE = re.compile(
    rf"""(?:(?i:\bin\ )|[(\[]\ ?|^|,\ |^{_YEAR}\ |^R\ |{_MONEY}[ '’]?)
         (?P<word>(?ai:{_WORD}))\b                                            # in thousands, (millions), $ million
       | {_MONEY}[ '’]?(?P<letter>(?i:k|mm|m|b))\b                           # £m, USD k
       | \b(?P<prefix>[kKTM])(?:€|\$|£|(?:EUR|USD|GBP|CHF|SEK|NOK|DKK)\b)     # k€, TEUR, MSEK
       | (?<![\d,.'’‘])(?<!\d\ )[,'’‘]?000(?!\d|[,.]\d)                       # $'000, (000s); not 5,000
       | (?:^|\bin\ |\(){_MONEY}\ ?1[,.'’\ ]?000\)?$                         # in CHF 1,000""",
    re.VERBOSE,
)
_UNIT = re.compile(
    rf"""(?:(?<![A-Za-z])[kKTM]?|(?<=_))(?P<currency>{CURRENCY})(?!\ ?(?!000)[(\d])(?![A-Z]{{2}})  # $, (EUR); not $5
       | (?:(?i:\bin\ |\bof\ )|\()(?:U\.?S\.?\ |pounds\ )?(?P<name>(?ai:{"|".join(_CURRENCY_NAMES)}))s?\b  # in euros
       | (?<!\d)(?<!\d\ )(?P<percent>%|(?i:\bper\ ?cent(?:age)?\b))                             # %; not 5%
       | (?:[(\[_]|\bin\ |,\ )(?P<physical>{_PHYSICAL})(?:[)\]]|$)                              # (kg), weight_kg""",
    re.VERBOSE,
)
_BARE_PHYSICAL = re.compile(_PHYSICAL)
# All that a label may hold and still name nothing: "(Dollars in thousands)", "US$ m", "in %".
_MEASURE_WORDS = re.compile(
    rf"[kKTM]?(?:{CURRENCY})|000s?|(?i:(?:{_WORD}|amounts?|figures|all|in|of|u\.?s|per ?cent|mm|[kmb]"
    rf"|canadian|australian"
    rf"|(?:{'|'.join(_CURRENCY_NAMES)})s?)\b)|\b(?:{_PHYSICAL})(?!\w)"
)
_EXCEPTION = re.compile(r"(?i)\b(?:except|unless|excluding)\b(?:(?!, in ).)*")  # ", except per share data"
_LONGEST_LABEL = 400
_SEPARATORS_AS_BARS = str.maketrans(dict.fromkeys("()[]·•–—", "|"))


class Measure(NamedTuple):
    unit: str = ""
    scale: int = 1

    @property
    def is_stated(self) -> bool:
        return bool(self.unit) or self.scale > 1


@lru_cache(maxsize=4096)
def measure_in(label: str) -> Measure:
    """The label "Revenue (£m)" gives £ and a million. "Revenue rose by £5m" gives nothing, since that is a figure."""
    label = _EXCEPTION.sub("", label[-_LONGEST_LABEL:])
    return Measure(_unit_in(label), _scale_in(label))


def nearest_measure(labels: Iterable[str]) -> Measure:
    """The first unit and the first scale that any of the labels states."""
    unit, scale = "", 1
    for measure in map(measure_in, labels):
        unit = unit or measure.unit
        if scale == 1:
            scale = measure.scale
    return Measure(unit, scale)


def is_only_a_measure(label: str) -> bool:
    """True of "kg", "£m" and "(In thousands, except per share data)", but not of "Revenue (£m)"."""
    if not measure_in(label).is_stated:
        return False
    rest = _MEASURE_WORDS.sub("", _EXCEPTION.sub("", label))
    return not any(map(str.isalnum, rest))


def scale_line_in(lines: Iterable[str]) -> str:
    """The first part of a line that states a scale and nothing else: "in millions", of "Acme plc (in millions)"."""
    for line in lines:
        for part in line.replace(" - ", "|").translate(_SEPARATORS_AS_BARS).split("|"):
            if measure_in(part.strip()).scale > 1 and is_only_a_measure(part.strip()):
                return part.strip()
    return ""


def currency_sign(currency: str) -> str:
    """One spelling for each: "USD" and "US$" are "$"."""
    return _SIGNS.get(currency, currency)


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))


def _unit_in(label: str) -> str:
    if _BARE_PHYSICAL.fullmatch(label):
        return label
    found = _UNIT.search(label)
    if not found:
        return ""
    if found["currency"]:
        return currency_sign(found["currency"])
    if found["name"]:
        return _CURRENCY_NAMES[found["name"].lower()]
    return found["physical"] or "%"


def _scale_in(label: str) -> int:
    found = _SCALE.search(label)
    if not found:
        return 1
    if found["word"]:
        return SCALE_WORDS[found["word"].lower()]
    if found["letter"]:
        return SCALE_LETTERS[found["letter"].lower()]
    return 10**6 if found["prefix"] == "M" else 10**3
