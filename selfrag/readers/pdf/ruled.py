"""Tables whose cells are ruled off, with or without a line down each side."""

from bisect import bisect
from collections.abc import Iterable
from itertools import chain, pairwise
from operator import attrgetter
from typing import NamedTuple

from selfrag.readers.pdf.spans import Box, Line, Span, cell_text, lines_of, runs
from selfrag.readers.tables import VALUE, Rows, spanning

_TOLERANCE_POINTS = 3  # lines this near each other touch
_MAX_CROSSINGS = 20_000  # past this it is graph paper
_SIGNS = "$€£%) "  # which may stand apart from their figure

_Cell = list[Span]  # its words


class _Stroke(NamedTuple):
    """A level line at the height `place`, or an upright one at that distance from the left."""

    place: float
    start: float
    end: float

    def reaches(self, place: float) -> bool:
        return self.start - _TOLERANCE_POINTS <= place <= self.end + _TOLERANCE_POINTS


class _Touching(NamedTuple):
    """Strokes that are all connected."""

    level: set[_Stroke]
    upright: set[_Stroke]


class _Grid:
    """The rows and columns that connected strokes mark out."""

    def __init__(self, strokes: _Touching) -> None:
        self.level, self.upright = strokes
        self.xs = _borders(self.upright, crossed_by=self.level)
        self.ys = _borders(self.level, crossed_by=self.upright)

    def holds(self, word: Span) -> bool:
        return self.xs[0] < word.centre < self.xs[-1] and self.ys[0] < _middle_height(word) < self.ys[-1]

    def cells(self, words: list[Span]) -> list[list[_Cell]]:
        """The words of each cell, row by row. A cell that spans is the same list in each place that it covers."""
        rows: list[list[_Cell]] = []
        for top, bottom in pairwise(self.ys):
            row: list[_Cell] = []
            for column, (left, right) in enumerate(pairwise(self.xs)):
                if row and not _is_ruled(self.upright, left, at=(top + bottom) / 2):
                    row.append(row[-1])
                elif rows and not _is_ruled(self.level, top, at=(left + right) / 2):
                    row.append(rows[-1][column])
                else:
                    row.append([])
            rows.append(row)
        for word in words:
            rows[bisect(self.ys, _middle_height(word)) - 1][bisect(self.xs, word.centre) - 1].append(word)
        return rows


def ruled_tables(rules: list[Box], words: list[Span]) -> tuple[list[Span], list[Span]]:
    """The tables, and the words outside them."""
    tables = []
    for grid in _grids(rules):
        inside = [word for word in words if grid.holds(word)]
        rows = _table_rows(grid, inside)
        if _is_table(rows):
            first = min(inside, key=attrgetter("baseline"))
            tables.append(Span("", grid.xs[0], grid.xs[-1], first.baseline, first.size, order=first.order, cells=rows))
            words = [word for word in words if not grid.holds(word)]
    return tables, words


def _is_table(rows: Rows) -> bool:
    """Whether several rows hold several different texts. If not, the lines are a frame or a drawing."""
    full_rows = [row for row in rows if len(set(row) - {""}) > 1]
    return len(full_rows) > 1


def _grids(rules: list[Box]) -> list[_Grid]:
    """The grids of a page that have at least two rows and two columns."""
    level, upright = [], []
    for rule in rules:
        if rule.width > rule.height:
            level.append(_Stroke((rule.top + rule.bottom) / 2, rule.left, rule.right))
        else:
            upright.append(_Stroke((rule.left + rule.right) / 2, rule.top, rule.bottom))
    level, upright = _joined(level), _joined(upright)
    if len(level) * len(upright) > _MAX_CROSSINGS:
        return []
    grids = [_Grid(strokes) for strokes in _connected(level, upright) if strokes.level]
    return [grid for grid in grids if len(grid.xs) > 2 and len(grid.ys) > 2]


def _joined(strokes: list[_Stroke]) -> list[_Stroke]:
    """Make one stroke of those that continue each other, since a table's lines are often drawn cell by cell."""
    places = _distinct(stroke.place for stroke in strokes)
    lined_up = [_Stroke(places[bisect(places, place) - 1], start, end) for place, start, end in strokes]
    joined: list[_Stroke] = []
    for stroke in sorted(lined_up):
        if joined and joined[-1].place == stroke.place and stroke.start <= joined[-1].end + _TOLERANCE_POINTS:
            joined[-1] = _Stroke(stroke.place, joined[-1].start, max(stroke.end, joined[-1].end))
        else:
            joined.append(stroke)
    return joined


def _distinct(places: Iterable[float]) -> list[float]:
    """The places in order, with only the first of those that touch: 10, 11, 50 gives 10, 50."""
    ordered = sorted(places)
    return ordered[:1] + [place for before, place in pairwise(ordered) if place - before > _TOLERANCE_POINTS]


def _connected(level: list[_Stroke], upright: list[_Stroke]) -> list[_Touching]:
    """Group the strokes. Each upright one joins the level ones that it meets, and so the groups that they are in."""
    groups: list[_Touching] = []
    for stroke in upright:
        met = {other for other in level if other.reaches(stroke.place) and stroke.reaches(other.place)}
        merged, apart = _Touching(met, {stroke}), []
        for group in groups:
            if group.level & met:
                merged = _Touching(merged.level | group.level, merged.upright | group.upright)
            else:
                apart.append(group)
        groups = [*apart, merged]
    return groups


def _borders(strokes: set[_Stroke], crossed_by: set[_Stroke]) -> list[float]:
    """Where the strokes lie, and where those that cross them end, which is the border of a table with open sides."""
    start = min(other.start for other in crossed_by)
    end = max(other.end for other in crossed_by)
    return _distinct([start, end, *(stroke.place for stroke in strokes)])


def _is_ruled(strokes: set[_Stroke], border: float, at: float) -> bool:
    """Whether one of the strokes lies on the border, and passes the point `at` along it."""
    return any(abs(stroke.place - border) <= _TOLERANCE_POINTS and stroke.start < at < stroke.end for stroke in strokes)


def _middle_height(word: Span) -> float:
    return word.baseline - word.size / 3


def _table_rows(grid: _Grid, words: list[Span]) -> Rows:
    """The text of the grid's cells, or nothing if the grid does not show the table's real columns."""
    cells = grid.cells(words)
    if _lines_with_gaps(cells) > len(lines_of(words)) / 2:  # a frame with a rule or two: the gaps show more
        return []
    rows: Rows = []
    for row in cells:
        rows += _rows_between_rules(row)
    return _without_empty_rows_and_columns(rows)


def _lines_with_gaps(cells: list[list[_Cell]]) -> int:
    """How many lines within a cell have a gap as wide as that between two columns."""
    each_once = {id(cell): cell for cell in chain.from_iterable(cells)}
    count = 0
    for cell in each_once.values():
        for line in lines_of(cell):
            pieces = [run for run in runs(line) if run.text.strip(_SIGNS)]
            if len(pieces) > 1:
                count += 1
    return count


def _rows_between_rules(cells: list[_Cell]) -> Rows:
    """The text of one ruled row. If a cell has a stack of figures, it is really several rows: one for each line."""
    if all(cell is cells[0] for cell in cells):
        return [spanning(cell_text(cells[0]), len(cells))]
    if not any(map(_has_stacked_figures, cells)):
        return [[cell_text(cell) for cell in cells]]
    if not _is_one_label(cells):
        return [_row_of_line(line, cells) for line in lines_of(chain.from_iterable(cells))]
    others = cells[1:]
    return [[cell_text(cells[0]), *_row_of_line(line, others)] for line in lines_of(chain.from_iterable(others))]


def _is_one_label(cells: list[_Cell]) -> bool:
    """Whether the first cell has one line of words beside several lines, and so spans their rows."""
    has_words = any(map(str.isalpha, cell_text(cells[0])))
    return has_words and len(lines_of(cells[0])) == 1 and cells[0] is not cells[1]


def _has_stacked_figures(cell: _Cell) -> bool:
    figures = [line for line in lines_of(cell) if VALUE.fullmatch(cell_text(line))]
    return len(figures) > 1


def _row_of_line(line: Line, cells: list[_Cell]) -> list[str]:
    """The text that each cell has on this line."""
    row = []
    for cell in cells:
        row.append(cell_text([word for word in cell if word in line]))
    return row


def _without_empty_rows_and_columns(rows: Rows) -> Rows:
    filled_rows = [row for row in rows if any(row)]
    filled_columns = [column for column in zip(*filled_rows, strict=True) if any(column)]
    return [list(row) for row in zip(*filled_columns, strict=True)]
