"""Tell the rows that sum up others from the rows of data."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from selfrag.records import Row

_TOTAL = r"(?:grand |sub[- ]?)?totals?|sum|summe|zwischensumme|gesamt|insgesamt|totaal|totale|totalt|итого|合计|合計"
_ONLY_TOTAL = re.compile(rf"(?i)\W*(?:{_TOTAL}|average|overall)(?: \(.*\))?\W*")  # "Total:", "Subtotal (net)"
_TOTAL_OF = re.compile(r"(?:[Ss]ub-?t|[Tt])otal,? [a-z]")  # "Total current assets"
_NAMES_A_TOTAL = re.compile(rf"(?i)^(?:{_TOTAL})\b|\b(?:{_TOTAL})$")  # "North Total", but also "Total Recall"
_ROUNDING = 0.005  # how far a printed total may be from the sum of rounded figures, as a share of it


def may_be_total(cells: Sequence[str]) -> bool:
    label = _label(cells)
    return bool(_ONLY_TOTAL.fullmatch(label) or _NAMES_A_TOTAL.search(label))


def find_totals(rows: Sequence[Row]) -> Iterator[int]:
    """Their positions. A row that only may be one ("Total Recall", or a last row with no label) must add up."""
    overall, section = _Sums(), _Sums()  # of all data so far, and of that since the last total or group
    for position, row in enumerate(rows):
        if row.role != "data":
            section = _Sums()
            continue
        label = _label(row.cells)
        is_unlabelled_end = position == len(rows) - 1 and not any(row.cells[:1]) and overall.rows > 1
        if _ONLY_TOTAL.fullmatch(label) or _TOTAL_OF.match(label):
            is_total = position > 0 and any(map(_has_a_digit, row.cells))
        elif _NAMES_A_TOTAL.search(label) or is_unlabelled_end:
            is_total = section.come_to(row) or overall.come_to(row)
        else:
            is_total = False
        if is_total:
            section = _Sums()
            yield position
        else:
            overall.add(row)
            section.add(row)


class _Sums:
    def __init__(self) -> None:
        self.rows = 0
        self._by_column: dict[int, float] = defaultdict(float)

    def add(self, row: Row) -> None:
        self.rows += 1
        for column, number in _numbers(row).items():
            self._by_column[column] += number

    def come_to(self, row: Row) -> bool:
        """Whether they do in at least half of the row's figures. A column of rates does not add up."""
        numbers = {column: number for column, number in _numbers(row).items() if number}
        matches = [
            column
            for column, number in numbers.items()
            if abs(self._by_column[column] - number) <= _ROUNDING * abs(number)
        ]
        return bool(matches) and 2 * len(matches) >= len(numbers)


def _numbers(row: Row) -> dict[int, float]:
    return {column: value for column, value in enumerate(row.values) if isinstance(value, int | float)}


def _label(cells: Sequence[str]) -> str:
    """The first filled cell, without the groups that the row stands under: "Oslo > Total" gives "Total"."""
    return next(filter(None, cells), "").rpartition(" > ")[2]


def _has_a_digit(cell: str) -> bool:
    return any(map(str.isdecimal, cell))
