"""Whether a quantity of the evidence backs one that a sentence states."""

import re
from fractions import Fraction

from text_to_num import alpha2digit

from selfrag.verify.quantities import MONEY, NOT_MONEY, THINGS, UNITS, Quantity, quantities

_FALLS = re.compile(
    r"(?i)\b(?:f[ae]ll|drop|decl|decr|down|reduc|lower|less|los[st]|short|deficit|outflow|below|used|spen|expen|cost)"
)
_RISES = re.compile(r"(?i)\b(?:r[io]se|gr[eo]w|increas|up\b|higher|gain|profit|income|earn|surplus|inflow|positive)")


def figures_beyond(text: str, other: str) -> list[Quantity]:
    """The quantities of `text` that `other` lacks. "One" is too often no figure."""
    stated = [each for each in quantities(text) if not (each.is_soft and each.unit == THINGS)]
    return [each for each in stated if not any(has_the_size(known, each) for known in quantities(other))]


def spelled_as_in(claim: str, evidence: str) -> str:
    """`claim` with each quantity that `evidence` has too written as it is there."""
    for stated in quantities(claim):
        same = [known.text for known in quantities(evidence) if has_the_size(known, stated) and known.text in evidence]
        if same and stated.text not in same:
            in_digits = claim if stated.text in claim else alpha2digit(claim, "en", threshold=0)
            claim = in_digits.replace(stated.text, same[0]) if stated.text in in_digits else claim
    return claim


def backs(known: Quantity, stated: Quantity, claim: str) -> bool:
    return has_the_size(known, stated) and _has_the_sign(known, stated, claim)


def has_the_size(known: Quantity, stated: Quantity) -> bool:
    ratio = _ratio(known, stated)
    if not ratio or (known.per and stated.per and known.per != stated.per):
        return False
    slack = max(stated.slack, stated.precision) if known.is_derived else stated.slack
    return any(abs(true * ratio - said) <= slack for true in known.values for said in stated.values)


def dimension(unit: str) -> str:
    return UNITS[unit][0] if unit in UNITS else unit


def _ratio(known: Quantity, stated: Quantity) -> Fraction | None:
    """What turns the known unit into the stated one; None if nothing does."""
    ours, theirs = dimension(known.unit), dimension(stated.unit)
    if ours == theirs and known.unit in UNITS:
        return UNITS[known.unit][1] / UNITS[stated.unit][1]
    if ours == NOT_MONEY:
        return None if theirs in MONEY else Fraction(1)
    if known.is_soft and ours in ("th", "month_name"):  # "second" is no 2, and "May" no 5
        return None
    return Fraction(1) if ours == theirs or not ours or not theirs else None


def _has_the_sign(known: Quantity, stated: Quantity, claim: str) -> bool:
    """A sentence may give the sign in words: "fell by 5", "a loss of 546"."""
    if stated.sign:
        return stated.sign == "(" or (stated.sign == "-") == (known.sign in ("-", "("))
    if known.sign in ("-", "(") and not _FALLS.search(claim):
        return known.sign == "(" and not _RISES.search(claim)
    return True
