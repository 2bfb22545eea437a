"""The units of measure that the checks know, and which of them convert into one another."""

import re
from fractions import Fraction
from typing import NamedTuple


class Measure(NamedTuple):
    """What a figure is counted in. Two measures of one dimension convert by their sizes: an hour is 60 minutes."""

    dimension: str
    size: Fraction = Fraction(1)

    @property
    def is_money(self) -> bool:
        return self.dimension in _CURRENCIES


BARE = Measure("")  # no unit is given
THINGS = Measure("things")  # counted in a noun that is no unit: 4 guests
NOT_MONEY = Measure("not money")  # a cell under "$ million" read as it stands, which may be a count or a rate
PERCENT = Measure("percent")
HOURS = Measure("time", Fraction(3600))
TIME_OF_DAY = Measure("time of day")  # in hours since midnight
ORDINAL = Measure("ordinal")
MONTH_OF_YEAR = Measure("month of the year")

_CURRENCIES = {
    "dollars": "$ USD dollar",
    "euros": "€ EUR euro",
    "pounds": "£ GBP pound lb",  # "pound" is also a weight, so 5 lb backs "5 pounds"
    "yen or yuan": "¥ JPY yen CNY RMB yuan",
    "rupees": "₹ INR rupee",
    "francs": "CHF franc",
    "Canadian dollars": "CAD",
    "Australian dollars": "AUD",
}
# For each dimension, the spellings of each unit with its size. Where two differ only by case, the commoner stands
# first, since a spelling that is neither is taken for that one: "mb" is MB, and not Mb.
_SIZES: dict[str, dict[str, float]] = {
    "percent": {"% percent percentage pct": 1, "bp basis": 0.01},
    "time": {
        "ms millisecond": 0.001, "s sec second": 1, "min minute": 60, "h hr hour": 3600, "day night": 86400,
        "wk week": 604800,
    },
    "months": {"month": 1, "quarter": 3, "yr year annum": 12, "decade": 120},
    "mass": {
        "mcg µg μg microgram": 1e-6, "mg milligram": 0.001, "g gram": 1, "kg kilo kilogram": 1e3, "tonne ton": 1e6,
        "oz ounce": 28.35,
    },
    "metric length": {
        "mm millimetre millimeter": 0.001, "cm centimetre centimeter": 0.01, "m metre meter": 1,
        "km kilometre kilometer": 1e3,
    },
    "imperial length": {"inch inches": 1, "ft foot feet": 12, "yd yard": 36, "mi mile": 63360},
    "volume": {"ml millilitre milliliter": 0.001, "cl": 0.01, "l litre liter": 1, "gal gallon": 3.785},
    "spoons": {"tsp teaspoon": 1, "tbsp tablespoon": 3, "cup": 48},
    "data": {
        "byte": 8, "kB KB KiB kilobyte": 8e3, "MB MiB megabyte": 8e6, "GB GiB gigabyte": 8e9, "TB TiB terabyte": 8e12,
        "bit": 1, "kb Kb kbit kilobit": 1e3, "Mb Mbit megabit": 1e6, "Gb Gbit gigabit": 1e9, "Tb Tbit terabit": 1e12,
    },
    "data rate": {"kbps": 1e3, "Mbps": 1e6, "Gbps": 1e9, "kBps KBps": 8e3, "MBps": 8e6, "GBps": 8e9},
    "frequency": {"Hz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9, "mHz": 0.001},
    "power": {"W watt": 1, "kW kilowatt": 1e3, "MW megawatt": 1e6, "GW gigawatt": 1e9, "mW milliwatt": 0.001},
    "energy": {
        "Wh": 3600, "kWh": 3.6e6, "MWh": 3.6e9, "GWh": 3.6e12, "mWh": 3.6, "joule": 1, "kJ": 1e3, "MJ": 1e6,
        "mJ": 0.001,
    },
    "voltage": {"mV": 0.001, "V volt": 1, "kV": 1e3, "MV": 1e6},
    "current": {"mA": 0.001, "amp ampere": 1},
    "resistance": {"Ω ohm": 1, "kΩ": 1e3, "MΩ": 1e6, "mΩ": 0.001},
    "pressure": {"kPa": 1, "MPa": 1e3, "mPa": 1e-6, "bar": 100, "psi": 6.895},
    "Celsius": {"°C celsius": 1},
    "Fahrenheit": {"°F fahrenheit": 1},
    "ordinal": {"th st nd rd": 1},
}  # fmt: skip


def _measures_by_spelling() -> dict[str, Measure]:
    measures: dict[str, Measure] = {}
    for currency, spellings in _CURRENCIES.items():
        measures |= dict.fromkeys(spellings.split(), Measure(currency))
    for dimension, sizes in _SIZES.items():
        for spellings, size in sizes.items():
            measures |= dict.fromkeys(spellings.split(), Measure(dimension, Fraction(str(size))))
    return measures


_BY_SPELLING = _measures_by_spelling()
_BY_LOWER_CASE = {spelling.lower(): measure for spelling, measure in reversed(_BY_SPELLING.items())}

# Matches any unit, singular or plural, as a whole word: "kg", "days".
UNIT = "(?:{})s?(?![^\\W\\d])".format("|".join(map(re.escape, sorted(_BY_LOWER_CASE, key=len, reverse=True))))


def measure_named(spelling: str) -> Measure:
    """The measure of "kg" or "Days"; BARE for any other word. Case counts where it tells two apart: mW and MW."""
    for name in (spelling, spelling.removesuffix("s").removesuffix("S")):
        measure = _BY_SPELLING.get(name) or _BY_LOWER_CASE.get(name.lower())
        if measure:
            return measure
    return BARE
