"""Finds the header of a table that does not mark it, and the titles above it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from selfrag.readers.limits import bounded
from selfrag.readers.outline import Outline

_VALUE = re.compile(r"[-+−($€£¥ ]*\d[-\d.,:/' ]*[%)$€£¥]*")
_YEAR = re.compile(r"(19|20)\d\d")
_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class Table:
    titles: list[str]
    header: list[str]  # empty if the first row is data
    rows: list[list[str]]


def add_grid(rows: Iterable[list[str]], outline: Outline) -> None:
    for part in _stacked(rows):
        table = find_table(part)
        for title in table.titles:
            outline.prose(title)
        if len(table.header) == 1 and len(table.header[0].split()) > 2 and all(len(row) == 1 for row in table.rows):
            for (line,) in [table.header, *table.rows]:  # notes, not a column
                outline.prose(line)
        else:
            outline.table(table.header, table.rows)


def find_table(grid: Iterable[list[str]]) -> Table:
    """Drop empty rows and columns, and part the rest into titles, header and rows."""
    rows = [row for row in grid if _filled(row)]
    if not rows:
        return Table([], [], [])
    start = _first_full_row(rows)
    for top in range(max(start - 1, 0), min(start + 1, len(rows) - 2)):
        if _is_grouped(*rows[top : top + 3]):
            rows[top : top + 2], start = [_with_groups(rows[top], rows[top + 1])], top
            break
    titles = [" ".join(row[column] for column in _filled(row)) for row in rows[:start]]
    used = sorted({column for row in rows[start:] for column in _filled(row)})
    width = used.index(_filled(rows[start])[-1]) + 1
    rows = list(bounded(_pick(row, used, width) for row in rows[start:]))
    return Table(titles, rows[0], rows[1:]) if is_header(rows[0]) else Table(titles, [], rows)


def is_header(row: Sequence[str]) -> bool:
    """Whether a first row names the columns. Names are seldom numbers, though years and dates often are."""
    values = [cell for cell in map(str.strip, row) if _VALUE.fullmatch(cell) and not _YEAR.fullmatch(cell)]
    is_series = len(values) > 1 and not _VALUE.fullmatch(row[0]) and all(map(_YEAR.search, values))
    return (not values or is_series) and not row[0].rstrip().endswith(":")


def _is_grouped(groups: list[str], names: list[str], data: list[str]) -> bool:
    """A header of two rows, such as Q1 and Q2 over plan, actual, plan, actual."""
    named = [names[column] for column in _filled(names)]
    has_repeats = len(set(named)) < len(named)
    return 1 < len(_filled(groups)) < len(_filled(data)) and has_repeats and is_header(names) and not is_header(data)


def _with_groups(groups: list[str], names: list[str]) -> list[str]:
    padded = groups + [""] * (len(names) - len(groups))
    spread: Iterator[str] = accumulate(padded, lambda last, cell: cell or last)
    return [" ".join(dict.fromkeys(pair)).strip() for pair in zip_longest(spread, names, fillvalue="")]


def _filled(row: list[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell and not cell.isspace()]


def _pick(row: list[str], columns: list[int], width: int) -> list[str]:
    """The cells in these columns, padded to the header's width."""
    cells = []
    for column in columns:
        if column >= len(row):
            break
        cells.append(row[column].strip())
    while cells and not cells[-1]:
        cells.pop()
    return cells + [""] * (width - len(cells))


def _first_full_row(rows: list[list[str]]) -> int:
    """A title fills fewer cells than the table below it. A header may leave its first cell empty."""
    sample = [_filled(row) for row in rows[:_SAMPLE_ROWS]]
    counts = Counter(len(filled) for filled in sample if len(filled) > 1)
    usual = max(counts, key=lambda count: (counts[count], count), default=1)
    for index, filled in enumerate(sample[:_MAX_TITLE_ROWS]):
        below = sample[min(index + 1, len(sample) - 1)]
        is_label = rows[index][filled[0]].rstrip().endswith(":") and len(filled) < usual
        if (2 * len(filled) > usual and not is_label) or filled == below[1:]:
            return index
    return 0


def _stacked(rows: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    """Split where empty rows are followed by another table: a header over other columns, or a title and a header."""
    runs: list[list[list[str]]] = [[]]
    for row in rows:
        if _filled(row):
            runs[-1].append(row)
        elif runs[-1]:
            runs.append([])
    part: list[list[str]] = []
    for run in runs:
        if len(part) > 1 and len(_filled(part[-1])) > 1 and _starts_table(run, part):
            yield part
            part = []
        part += run
    yield part


def _starts_table(run: list[list[str]], above: list[list[str]]) -> bool:
    has_title = bool(run) and len(_filled(run[0])) == 1
    rows = run[has_title : has_title + 2]
    if len(rows) < 2 or len(_filled(rows[0])) < 2 or _filled(rows[0]) != _filled(rows[1]):
        return False
    is_new = has_title or _filled(rows[0]) != _filled(above[-1])
    return is_new and is_header(rows[0]) and not is_header(rows[1])
