"""Write a number as an Excel format shows it: 0.125 under `0.0%` is "12.5%"."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

# What a format shows as it is ("kg", \k, [$€-407]), and what shows nothing: a colour ([Red]) or padding (_), *-).
_LITERAL = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_DIGITS = re.compile(r"(?P<whole>[#0?][#0?,]*)(?:\.(?P<fraction>[#0?]*),*)?")  # #,##0.00
_MORE_DIGITS = re.compile(r"[#0?Ee/,]")  # as in 0.0E+00, # ?/? and 000-0000, which are not applied
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)  # as Excel rounds, with room for any float


def formatted(value: float, number_format: str) -> str:
    """Apply the common formats: decimals, thousands, leading zeros, percent and a currency or unit."""
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    sections = number_format.split(";")  # for positive numbers, then for negative ones
    pattern = sections[0]
    sign = "-" if value < 0 else ""
    if sign and len(sections) > 1 and _shows_a_sign(sections[1]):
        pattern, sign = sections[1], ""

    codes = _LITERAL.sub(lambda literal: " " * len(literal[0]), pattern)
    digits = _DIGITS.search(codes)
    if not digits or _MORE_DIGITS.search(codes, digits.end()):
        return plain
    size = abs(Decimal(plain))
    if "%" in codes:
        size *= 100
    before, after = _as_shown(pattern[: digits.start()]), _as_shown(pattern[digits.end() :])
    return f"{sign}{before.lstrip()}{_in_digits(size, digits)}{after}".strip()


def _shows_a_sign(pattern: str) -> bool:
    """True of `(0)` and `-0`. `[Red]0` has only its colour, which text cannot show."""
    shown = _as_shown(pattern)
    return "-" in shown or "(" in shown


def _as_shown(pattern: str) -> str:
    return _LITERAL.sub(r"\g<quoted>\g<escaped>\g<currency>", pattern)


def _in_digits(size: Decimal, digits: re.Match[str]) -> str:
    """A 0 in the pattern is always filled, and a # only if needed. Each comma at its end hides a thousand."""
    shape, places = digits[0].rstrip(","), digits["fraction"] or ""
    size /= 1000 ** (len(digits[0]) - len(shape))
    rounded = _ROUNDING.quantize(size, Decimal(10) ** -len(places))
    whole, _, fraction = format(rounded, ",f" if "," in shape else "f").partition(".")
    whole = whole.zfill(digits["whole"].count("0"))
    fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
    return f"{whole}.{fraction}" if fraction else whole
