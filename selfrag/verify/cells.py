"""A figure of a table must be given for its own row and its own year."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.records import Column
from selfrag.roles import Cell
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


def misplaced_in_row(written: Sequence[Cell], quoted: Sequence[Unit], sums: Sequence[str]) -> str | None:
    """Why a row that the writer wrote takes a figure from the wrong row or column of a table, if it does."""
    elsewhere = _digits(" ".join(line.rpartition("=")[2] for line in sums))
    rows: list[Unit] = []
    for unit in quoted:
        if unit.kind == "row":
            rows += [each for each in units_of(unit.passage) if each.kind == "row" and each not in rows]
        elif unit.kind == "sentence":
            elsewhere |= _digits(unit.reading)
    labels = {cell["text"].casefold() for cell in written[:1]}
    own_rows = [row for row in rows if labels & {text.casefold() for text in row.cells}] or rows
    for cell in written[1:]:
        stated = _digits(cell["text"]) - elsewhere
        holding = _cells_holding(stated, rows)
        if len(stated) != 1 or not holding:
            continue
        in_own_row = [each for each in holding if each.row in own_rows]
        if not in_own_row:
            return f"the table gives {cell['text']} for {holding[0].row.cells[0]}, not for {written[0]['text']}"
        if not any(_is_the_column(cell["column"], each) for each in in_own_row):
            return f"the table gives {cell['text']} under {in_own_row[0].column['name']}, not under {cell['column']}"
    return None


def _is_the_column(name: str, cell: _Cell) -> bool:
    """Whether no other column of figures shares more words with the name. The writer may well have renamed it."""

    def shared(column: Column) -> int:
        return len(stems(name) & stems(" ".join(column["path"]).replace("_", " ")))

    others = [column for column, text in zip(cell.row.columns[1:], cell.row.cells[1:], strict=False) if _digits(text)]
    return shared(cell.column) == max(map(shared, others))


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
