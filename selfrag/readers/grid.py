"""Find the tables of a sheet, stacked or side by side, with their titles and headers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from selfrag.readers.limits import bounded
from selfrag.readers.outline import Outline
from selfrag.readers.tables import VALUE, YEAR, Bold, Rows, Stacked, add_table, is_bold, is_header

_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 20
_MAX_COLUMNS_SIDE_BY_SIDE = 199


@dataclass(frozen=True)
class SheetTable:
    titles: list[str]
    header: list[str]  # empty if the first row is data
    rows: Rows

    @property
    def is_notes(self) -> bool:
        """One column that starts with a sentence is lines of text, and no table."""
        starts_with_a_sentence = len(self.header) == 1 and len(self.header[0].split()) > 2
        return starts_with_a_sentence and all(len(row) == 1 for row in self.rows)


def add_grid(rows: Iterable[list[str]], outline: Outline) -> None:
    for side in _side_by_side(list(rows)):
        for part in _stacked(side):
            _add(find_table(part), outline)


def _add(table: SheetTable, outline: Outline) -> None:
    for title in table.titles:
        outline.prose(title)
    if table.is_notes:
        for (line,) in [table.header, *table.rows]:
            outline.prose(line)
    else:
        add_table(outline, [table.header, *table.rows], heads=1)


def find_table(grid: Iterable[list[str]]) -> SheetTable:
    """Drop empty rows and columns, and part the rest into titles, header and rows."""
    rows = [row for row in grid if _is_filled(row)]
    if not rows:
        return SheetTable([], [], [])
    start = _merge_header_rows(rows, _first_full_row(rows))
    titles = [" ".join(filter(str.strip, row)) for row in rows[:start]]
    used = _used_columns(rows[start:])
    width = used.index(_filled_columns(rows[start])[-1]) + 1
    rows = list(bounded(_pick(row, used, width) for row in rows[start:]))
    if is_header(rows[0]):
        return SheetTable(titles, rows[0], rows[1:])
    return SheetTable(titles, [], rows)


def _first_full_row(rows: Rows) -> int:
    """The position of the row at which the table starts, below any titles. No row may be empty.

    It is the first that fills most of the usual width: 1, of ["Sales"], ["City", "Staff"], ["Oslo", "12"].
    A header over one column of figures counts too, though its first cell is empty.
    """
    sample = [_filled_columns(row) for row in rows[:_SAMPLE_ROWS]]
    widths = Counter(len(filled) for filled in sample if len(filled) > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=1)
    for number, filled in enumerate(sample[:_MAX_TITLE_ROWS]):
        below = sample[min(number + 1, len(sample) - 1)]
        first_cell = rows[number][filled[0]].rstrip()
        is_a_note = first_cell.endswith(":") and len(filled) < usual  # such as the row ["Exported:", "1 May"]
        lacks_only_the_corner = filled == below[1:]
        if (len(filled) > usual / 2 and not is_a_note) or lacks_only_the_corner:
            return number
    return 0


def _merge_header_rows(rows: Rows, start: int) -> int:
    """Make one row of a header of several, which begins at the first full row or just above. Return its position."""
    for top in range(max(start - 1, 0), start + 1):
        if not _has_groups_at(rows, top):
            continue
        while top < _MAX_TITLE_ROWS and _has_groups_at(rows, top):
            rows[top : top + 2] = [_under_groups(rows[top], rows[top + 1])]
        return top
    return start


def _has_groups_at(rows: Rows, top: int) -> bool:
    """Whether that row groups the names in the next, as Q1 and Q2 do over plan, actual, plan, actual."""
    if top + 2 >= len(rows):
        return False
    groups, names, data = rows[top : top + 3]
    named = list(filter(str.strip, names))
    if len(named) < 2 or not is_header(names):
        return False
    is_merged = any(isinstance(left, Bold) and left and left == right for left, right in pairwise(groups))
    has_gaps = 1 < len(_filled_columns(groups)) < len(_filled_columns(data))
    names_repeat = len(set(named)) < len(named)
    has_figures = any(VALUE.fullmatch(cell) and not YEAR.fullmatch(cell) for cell in map(str.strip, data))
    return is_merged or (has_gaps and names_repeat and has_figures)


def _under_groups(groups: list[str], names: list[str]) -> list[str]:
    """A group reaches to the right until the next one."""
    merged: list[str] = []
    current = ""
    for group, name in zip_longest(groups, names, fillvalue=""):
        current = group or current
        merged.append(Stacked.of(current, name))
    return merged


def _is_filled(row: list[str]) -> bool:
    return any(map(str.strip, row))


def _filled_columns(row: list[str]) -> list[int]:
    """The columns in which it has something."""
    return [column for column, cell in enumerate(row) if cell and not cell.isspace()]


def _used_columns(rows: Rows) -> list[int]:
    used: set[int] = set()
    for row in rows:
        used.update(_filled_columns(row))
    return sorted(used)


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


def _side_by_side(rows: Rows) -> Iterator[Rows]:
    """Split at each empty column that has a table of its own on either side."""
    used = _used_columns(rows)
    start = 0
    if len(used) <= _MAX_COLUMNS_SIDE_BY_SIDE:
        for before, column in pairwise(used):
            is_after_a_gap = column > before + 1
            columns_on_the_left = [each for each in used if start <= each <= before]
            if is_after_a_gap and len(columns_on_the_left) > 1 and _starts_table_beside(rows, start, column):
                yield [row[start:column] for row in rows]
                start = column
    yield [row[start:] for row in rows] if start else rows


def _starts_table_beside(rows: Rows, start: int, column: int) -> bool:
    """Whether `column` has the row labels of a new table, and not just more figures of the one at `start`."""
    left = [row[start:column] for row in rows[:_SAMPLE_ROWS]]
    right = [row[column:] for row in rows[:_SAMPLE_ROWS]]
    firsts = [row[0].strip() for row in right if len(_filled_columns(row)) > 1]
    labels = [cell for cell in firsts if cell and not VALUE.fullmatch(cell)]
    if len(labels) <= max(1, len(firsts) / 2):
        return False
    left_has_figures = any(any(map(VALUE.fullmatch, row[1:])) for row in left)
    rows_line_up = list(map(_is_filled, left)) == list(map(_is_filled, right))
    return left_has_figures or not rows_line_up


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
        is_after_a_table = len(part) > 1 and len(_filled_columns(part[-1])) > 1
        if is_after_a_table and _starts_table_below(run, part):
            yield part
            part = []
        part += run
    yield part


def _starts_table_below(run: Rows, above: Rows) -> bool:
    """Whether the run has a header of its own: a bold one, names over values, or one over other columns than above."""
    titles = next((number for number, row in enumerate(run[:4]) if len(_filled_columns(row)) > 1), 0)
    if len(run) < titles + 2:
        return False
    header, first_row = run[titles : titles + 2]
    columns = _filled_columns(header)
    if len(columns) < 2 or not is_header(header):
        return False
    if is_bold(header) and not is_bold(first_row):
        return True
    if columns == _filled_columns(first_row) and all(
        _filled_columns(row) != columns for row in above[-_MAX_TITLE_ROWS:]
    ):
        return True
    if len(columns) < len(_filled_columns(first_row)) - 1:  # only the corner may lack a name
        return False
    if titles:
        return not is_header(first_row)
    pairs = zip(header, first_row, strict=False)
    return any(VALUE.fullmatch(cell) and not VALUE.fullmatch(name) for name, cell in pairs)
