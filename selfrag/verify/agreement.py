"""Whether a quantity that the evidence gives (`known`) backs one that a sentence states (`stated`)."""

import re
from fractions import Fraction
from itertools import product

from text_to_num import alpha2digit

from selfrag.verify.clock import as_bare_numbers
from selfrag.verify.dimensions import BARE, MONTH_OF_YEAR, NOT_MONEY, ORDINAL, THINGS, TIME_OF_DAY
from selfrag.verify.quantities import Quantity, quantities

# How words begin that give a figure its sign: "a loss of 546", "18 degrees below"; "a profit of 546".
_SAYS_NEGATIVE = re.compile(
    r"(?i)\b(?:f[ae]ll|drop|decl|decr|down|reduc|lower|less|los[st]|short|deficit|outflow|below|used|spen|expen|cost)"
)
_SAYS_POSITIVE = re.compile(
    r"(?i)\b(?:r[io]se|gr[eo]w|increas|up\b|higher|gain|profit|income|earn|surplus|inflow|positive)"
)


def backs(known: Quantity, stated: Quantity, claim: str) -> bool:
    """Whether they agree in size and in sign. `claim` is the sentence, whose words may give the sign."""
    return has_the_size(known, stated) and _has_the_sign(known, stated, claim)


def has_the_size(known: Quantity, stated: Quantity) -> bool:
    """Whether they are the same amount, whatever their signs: 5 min and 300 seconds; $4,123,000 and $4.1 million."""
    if known.measure == TIME_OF_DAY and stated.measure == BARE:
        return _is_written_as(known, stated)
    if known.measure == BARE and stated.measure == TIME_OF_DAY:
        return _is_written_as(stated, known)
    if known.per and stated.per and known.per != stated.per:
        return False
    ratio = _ratio(known, stated)
    if ratio is None or _are_other_versions(known, stated):
        return False
    slack = max(stated.slack, stated.precision) if known.is_derived else stated.slack
    return any(abs(value * ratio - said) <= slack for value, said in product(known.values, stated.values))


def _is_written_as(time: Quantity, number: Quantity) -> bool:
    """Whether a bare number may be that time, as the 9 of "from 9 to 5" may be 9 am."""
    return any(number.values[0] in as_bare_numbers(hours) for hours in time.values)


def _ratio(known: Quantity, stated: Quantity) -> Fraction | None:
    """What turns the known unit into the stated one: 60 from minutes to seconds; None from minutes to metres."""
    if known.measure.dimension == stated.measure.dimension:
        return known.measure.size / stated.measure.size
    if known.measure == NOT_MONEY:
        return None if stated.measure.is_money else Fraction(1)
    if known.is_soft and known.measure in (ORDINAL, MONTH_OF_YEAR):  # "second" is no 2, and "May" no 5
        return None
    return Fraction(1) if BARE in (known.measure, stated.measure) else None


def _are_other_versions(known: Quantity, stated: Quantity) -> bool:
    """Python 3.1 is not Python 3.10. What has a unit or a scale is an amount, and 3.10 dollars is 3.1 dollars."""
    if known.is_derived or not (known.is_version or stated.is_version):
        return False
    minor_numbers = set()
    for each in (known, stated):
        digits = re.fullmatch(r"\d+\.(\d+)", each.text)
        if not digits or each.measure not in (BARE, THINGS):
            return False
        minor_numbers.add(int(digits[1]))
    return len(minor_numbers) > 1


def _has_the_sign(known: Quantity, stated: Quantity, claim: str) -> bool:
    """A negative figure needs its sign, or a word for it: -546 backs "a loss of 546", and not "546"."""
    if stated.sign == "(":
        return True
    if stated.sign:
        return stated.is_negative == known.is_negative
    if not known.is_negative or _SAYS_NEGATIVE.search(claim):
        return True
    if known.is_derived and known.direction:  # its sign shows only which way round the sum was written
        return True
    return known.sign == "(" and not _SAYS_POSITIVE.search(claim)


def figures_beyond(text: str, other: str) -> list[Quantity]:
    """The quantities of `text` that `other` lacks."""
    beyond = []
    for stated in quantities(text):
        if not stated.may_be_an_article and not any(has_the_size(known, stated) for known in quantities(other)):
            beyond.append(stated)
    return beyond


def spelled_as_in(claim: str, evidence: str) -> str:
    """`claim` with its quantities spelled as `evidence` spells them: "three weeks" becomes "21 days"."""
    written = [known for known in quantities(evidence) if known.text in evidence]
    for stated in quantities(claim):
        spellings = [known.text for known in written if has_the_size(known, stated)]
        if not spellings or stated.text in spellings:
            continue
        in_digits = claim if stated.text in claim else alpha2digit(claim, "en", threshold=0)
        if stated.text in in_digits:
            claim = in_digits.replace(stated.text, spellings[0])
    return claim
