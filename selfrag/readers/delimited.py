"""CSV and TSV, whichever separator the spreadsheet chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from selfrag.readers.grid import add_grid, find_table
from selfrag.readers.limits import MAX_CHARACTERS, bounded
from selfrag.readers.outline import Outline
from selfrag.text.clean import normalise

_SEPARATORS = "\t;,|"  # in a tie the first wins: a comma is likelier to be part of a value
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SAMPLE = 65_536


def read_csv(text: str, outline: Outline) -> None:
    add_grid(_grid(text), outline)


def read_csv_rows(text: str) -> tuple[list[str], list[list[str]]]:
    """The header (empty if the first row is data) and the rows, none shorter than it. Titles and empty rows go."""
    table = find_table(_grid(text))
    return [name.strip() for name in table.header], [[cell.strip() for cell in row] for row in table.rows]


def _grid(text: str) -> list[list[str]]:
    text = normalise(text)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text[:_SAMPLE], candidate))
    try:
        return list(bounded(_rows(text, separator, strict=True)))
    except csv.Error:  # a stray quote, which must not swallow the rows after it
        return list(bounded(_repaired(text, separator)))


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _repaired(text: str, separator: str) -> Iterator[list[str]]:
    """Read a row over several lines only where its quotes are in order."""
    lines, at = text.split("\n"), 0
    while at < len(lines):
        reader = csv.reader(_from(lines, at), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield next(reader)
            at += reader.line_num
        except csv.Error:
            is_open = lines[at].count('"') % 2
            yield lines[at].split(separator) if is_open else next(_rows(lines[at], separator))
            at += 1


def _from(lines: list[str], start: int) -> Iterator[str]:
    return (lines[at] + "\n" for at in range(start, len(lines)))


def _regularity(sample: str, separator: str) -> int:
    """How well the separator splits the rows into a table."""
    rows = [row for row in islice(_rows(sample, separator), 200) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if widths.total() < len(rows) / 3 and len(rows[0]) == 1:  # one column, with the odd comma in its text
        return 0
    return max(widths.values(), default=0) + widths.total()
