"""An amendment often changes a number alone: "In clause 12.2, 'ninety' is replaced by 'forty-five'"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from selfrag.units import Unit
from selfrag.verify.dimensions import BARE
from selfrag.verify.evidence import figures_in
from selfrag.verify.quantities import Quantity

_SUBSTITUTES = re.compile(r"(?i)\b(?:replac|substitut|insert|amended to|changed to|instead of|in place of)")
_IN_QUOTATION_MARKS = re.compile(r"""(?<!\w)['"‘“]([^'"’”]+)['"’”]""")


def substituted(quoted: Sequence[Unit], known: Sequence[Quantity]) -> list[Quantity]:
    """Each such number, in the unit of the one that it replaces: 45 days, where another quote has "ninety days"."""
    found = []
    for unit in quoted:
        if not _SUBSTITUTES.search(unit.reading):
            continue
        numbers = _numbers_in_quotation_marks(unit.reading)
        if len(numbers) != 2:  # with more, it is not plain which replaces which
            continue
        for old, new in (numbers, reversed(numbers)):  # "substitute '45' for '90'" has the new one first
            for original in known:
                if original.measure != BARE and original.values == old.values:
                    found.append(replace(new, measure=original.measure, per=original.per))
    return found


def _numbers_in_quotation_marks(text: str) -> list[Quantity]:
    """Those with no unit of their own."""
    numbers = []
    for words in _IN_QUOTATION_MARKS.findall(text):
        numbers += [figure for figure in figures_in(words)[:1] if figure.measure == BARE]
    return numbers
