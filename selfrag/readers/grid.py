"""Finds the tables of a sheet, stacked or side by side, with their titles and headers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, zip_longest

from selfrag.readers.limits import bounded
from selfrag.readers.outline import Outline
from selfrag.readers.tables import VALUE, YEAR, Bold, Rows, add_table, is_bold, is_header

_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class Table:
    titles: list[str]
    header: list[str]  # empty if the first row is data
    rows: Rows


def add_grid(rows: Iterable[list[str]], outline: Outline) -> None:
    for part in (stacked for side in _side_by_side(list(rows)) for stacked in _stacked(side)):
        table = find_table(part)
        for title in table.titles:
            outline.prose(title)
        if len(table.header) == 1 and len(table.header[0].split()) > 2 and all(len(row) == 1 for row in table.rows):
            for (line,) in [table.header, *table.rows]:  # notes, not a column
                outline.prose(line)
        else:
            add_table(outline, [table.header, *table.rows], 1)


def find_table(grid: Iterable[list[str]]) -> Table:
    """Drop empty rows and columns, and part the rest into titles, header and rows."""
    rows = [row for row in grid if _is_filled(row)]
    if not rows:
        return Table([], [], [])
    start = _first_full_row(rows)
    for top in range(max(start - 1, 0), min(start + 1, len(rows) - 2)):
        if _is_grouped(*rows[top : top + 3]):
            while top + 2 < len(rows) and top < _MAX_TITLE_ROWS and _is_grouped(*rows[top : top + 3]):
                rows[top : top + 2], start = [_with_groups(rows[top], rows[top + 1])], top
            break
    titles = [" ".join(row[column] for column in _filled(row)) for row in rows[:start]]
    used = sorted({column for row in rows[start:] for column in _filled(row)})
    width = used.index(_filled(rows[start])[-1]) + 1
    rows = list(bounded(_pick(row, used, width) for row in rows[start:]))
    return Table(titles, rows[0], rows[1:]) if is_header(rows[0]) else Table(titles, [], rows)


def _is_grouped(groups: list[str], names: list[str], data: list[str]) -> bool:
    """A header of two rows, such as Q1 and Q2 over plan, actual, plan, actual."""
    named = [names[column] for column in _filled(names)]
    is_merged = any(isinstance(left, Bold) and left and left == right for left, right in pairwise(groups))
    has_figures = any(VALUE.fullmatch(cell.strip()) and not YEAR.fullmatch(cell.strip()) for cell in data)
    has_gaps = 1 < len(_filled(groups)) < len(_filled(data)) and len(set(named)) < len(named) and has_figures
    return (is_merged or has_gaps) and len(named) > 1 and is_header(names)


def _with_groups(groups: list[str], names: list[str]) -> list[str]:
    padded = groups + [""] * (len(names) - len(groups))
    spread: Iterator[str] = accumulate(padded, lambda last, cell: cell or last)
    return [Bold(" ".join(dict.fromkeys(pair)).strip()) for pair in zip_longest(spread, names, fillvalue="")]


def _is_filled(row: list[str]) -> bool:
    return any(map(str.strip, row))


def _filled(row: list[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell and not cell.isspace()]


def _pick(row: list[str], columns: list[int], width: int) -> list[str]:
    """The cells in these columns, padded to the header's width."""
    cells = []
    for column in columns:
        if column >= len(row):
            break
        cells.append(row[column])
    while cells and not cells[-1].strip():
        cells.pop()
    return cells + [""] * (width - len(cells))


def _first_full_row(rows: Rows) -> int:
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


def _side_by_side(rows: Rows) -> Iterator[Rows]:
    """Split at an empty column that has a table of its own on each side, and is no mere spacer between figures."""
    used = sorted({column for row in rows for column in _filled(row)})
    start = 0
    for before, column in pairwise(used) if len(used) < _SAMPLE_ROWS else []:
        if column > before + 1 and sum(start <= each <= before for each in used) > 1:
            right = [row[column:] for row in rows[:_SAMPLE_ROWS] if len(_filled(row[column:])) > 1]
            labels = [row[0] for row in right if row[0].strip() and not VALUE.fullmatch(row[0].strip())]
            beside = [bool(_filled(row[start:column])) == bool(_filled(row[column:])) for row in rows[:_SAMPLE_ROWS]]
            has_figures = any(VALUE.fullmatch(cell) for row in rows[:_SAMPLE_ROWS] for cell in row[start + 1 : column])
            if len(labels) > max(1, len(right) / 2) and (has_figures or not all(beside)):
                yield [row[start:column] for row in rows]
                start = column
    yield [row[start:] for row in rows] if start else rows


def _stacked(rows: Iterable[list[str]]) -> Iterator[Rows]:
    """Split where empty rows are followed by another table."""
    runs: list[Rows] = [[]]
    for row in rows:
        if _is_filled(row):
            runs[-1].append(row)
        elif runs[-1]:
            runs.append([])
    part: Rows = []
    for run in runs:
        if len(part) > 1 and len(_filled(part[-1])) > 1 and _starts_table(run, part):
            yield part
            part = []
        part += run
    yield part


def _starts_table(run: Rows, above: Rows) -> bool:
    """A header has names where the rows about it have values, or is bold, or lies over other columns."""
    titles = next((at for at, row in enumerate(run[:4]) if len(_filled(row)) > 1), 0)
    rows = run[titles : titles + 2]
    if len(rows) < 2 or len(_filled(rows[0])) < 2 or not is_header(rows[0]):
        return False
    if is_bold(rows[0]) and not is_bold(rows[1]):
        return True
    columns = _filled(rows[0])
    has_values = any(VALUE.fullmatch(below) and not VALUE.fullmatch(name) for name, below in zip(*rows, strict=False))
    is_apart = columns == _filled(rows[1]) and all(_filled(row) != columns for row in above[-_MAX_TITLE_ROWS:])
    is_named = len(columns) >= len(_filled(rows[1])) - 1
    return (is_named and (not is_header(rows[1]) if titles else has_values)) or is_apart
