"""A figure of a table must be given for its own row and its own year."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.records import Column
from selfrag.text.dates import dates_in
from selfrag.text.words import stems
from selfrag.units import Unit, units_of
from selfrag.verify.evidence import figures_in
from selfrag.verify.quantities import YEAR

# Such a sentence may well speak of a year or a row that it does not name: "In 2023 it was up from 1,640".
_REACHES_FURTHER = re.compile(
    r"(?i)\b(?:from|by|than|prior|previous|earlier|before|after|later|compar\w+|fiscal)\b|=|FY"
)


class _Cell(NamedTuple):
    row: Unit
    column: Column


def misplaced(claim: str, quoted: Sequence[Unit]) -> str | None:
    """Why the claim gives a cell to another row or year, if it plainly does by every quote that has its figures."""
    if _REACHES_FURTHER.search(claim):
        return None
    stated = _digits(" ".join(figure.text for figure in figures_in(claim) if not figure.is_year))
    reason = None
    for unit in quoted:
        if stated.isdisjoint(_digits(unit.reading)):
            continue
        rows = [each for each in units_of(unit.passage) if each.kind == "row"]
        cells = _cells_holding(stated, rows)
        if unit.kind != "row" or not cells:
            return None
        reason = _other_row(claim, cells, rows) or _other_year(claim, cells)
        if not reason:
            return None
    return reason


def _cells_holding(stated: set[str], rows: Sequence[Unit]) -> list[_Cell]:
    cells = []
    for row in rows:
        for text, column in zip(row.cells[1:], row.columns[1:], strict=False):
            if stated & _digits(text):
                cells.append(_Cell(row, column))
    return cells


def _other_row(claim: str, cells: Sequence[_Cell], rows: Sequence[Unit]) -> str | None:
    """The claim names one row's label in full, and no word of the label of any row that holds its figures."""
    said = stems(claim) - {"total"}  # "total revenue" need not mean the row "Total"
    for cell in cells:
        label = stems(cell.row.cells[0])
        if not label or label & said:
            return None
    for row in rows:
        label = stems(row.cells[0])
        if label and label <= said and not _digits(row.cells[0]):
            return f"the table gives that figure for {cells[0].row.cells[0]}, not for {row.cells[0]}"
    return None


def _other_year(claim: str, cells: Sequence[_Cell]) -> str | None:
    """The claim names one year, which heads a column, and all its figures stand under other years."""
    years = set(YEAR.findall(claim))
    if len(years) != 1:
        return None
    year = years.pop()
    for cell in cells:
        dates = _dates_of(cell.column)
        if not dates or any(date.startswith(year) for date in dates):
            return None
    if any(year in _dates_of(column) for column in cells[0].row.columns):
        return f"the table gives that figure for {_dates_of(cells[0].column)[0]}, not for {year}"
    return None


def _dates_of(column: Column) -> list[str]:
    return dates_in(" ".join(column["path"]))


def _digits(text: str) -> set[str]:
    """The numbers of a text as they are written, less their commas: "$2,018 in 2023" has 2018 and 2023."""
    return {number.replace(",", "") for number in re.findall(r"\d[\d,]*(?:\.\d+)?(?<!,)", text)}
