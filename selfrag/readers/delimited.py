"""CSV and TSV, whichever separator the spreadsheet chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selfrag.readers.grid import add_grid, find_table
from selfrag.readers.limits import MAX_CHARACTERS, bounded
from selfrag.readers.outline import Outline
from selfrag.readers.tables import Rows
from selfrag.text.clean import normalise
from selfrag.units.columns import Habits

_SEPARATORS = "\t;,|"  # in a tie the first wins: a comma is likelier to be part of a value
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)  # Excel's first line, "sep=;"
_SAMPLE_CHARACTERS = 65_536
_SAMPLE_ROWS = 200


class _Grid(NamedTuple):
    rows: Rows
    separator: str


def read_csv(text: str, outline: Outline) -> None:
    grid = _grid(text)
    # Spreadsheets save with semicolons where the comma is the decimal mark.
    outline.habits = Habits(may_have_decimal_commas=grid.separator == ";")
    add_grid(grid.rows, outline)


def read_csv_rows(text: str) -> tuple[list[str], Rows]:
    """The header (empty if the first row is data) and the rows, none shorter than it. Titles and empty rows go."""
    table = find_table(_grid(text).rows)
    return _stripped(table.header), [_stripped(row) for row in table.rows]


def _stripped(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row]


def _grid(text: str) -> _Grid:
    text = normalise(text)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    declared = _DECLARED.match(text)
    if declared:
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text[:_SAMPLE_CHARACTERS], candidate))
    try:
        rows = list(bounded(_rows(text, separator, strict=True)))
    except csv.Error:  # a stray quote, which must not swallow the rows after it
        rows = list(bounded(_repaired(text, separator)))
    return _Grid(rows, separator)


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _repaired(text: str, separator: str) -> Iterator[list[str]]:
    """Read a row over several lines only where its quotes are in order. Any other line is a row by itself."""
    lines = text.split("\n")
    number = 0
    while number < len(lines):
        reader = csv.reader(_lines_from(lines, number), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield next(reader)
            number += reader.line_num
        except csv.Error:
            line = lines[number]
            has_an_open_quote = line.count('"') % 2 == 1
            yield line.split(separator) if has_an_open_quote else next(_rows(line, separator))
            number += 1


def _lines_from(lines: list[str], start: int) -> Iterator[str]:
    """With no copy of the rest, which would be made once for each row."""
    return (lines[number] + "\n" for number in range(start, len(lines)))


def _regularity(sample: str, separator: str) -> int:
    """How well the separator makes a table: a point for each row that it splits, and another if to the usual width."""
    rows = [row for row in islice(_rows(sample, separator), _SAMPLE_ROWS) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if widths.total() < len(rows) / 3 and len(rows[0]) == 1:  # one column, with the odd comma in its text
        return 0
    return max(widths.values(), default=0) + widths.total()
