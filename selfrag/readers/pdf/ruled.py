"""Tables whose cells are ruled off, with or without a line down each side."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from selfrag.readers.pdf.spans import Rule, Span, cell_text, rows, runs
from selfrag.readers.tables import VALUE, Rows, spanning

_TOLERANCE = 3
_MAX_CROSSINGS = 20_000  # past this it is graph paper

_Line = tuple[float, float, float]  # where it lies, and its two ends


def ruled_tables(rules: list[Rule], words: list[Span]) -> tuple[list[Span], list[Span]]:
    """The tables, and the words outside them."""
    flat = _joined([((t + b) / 2, left, right) for left, t, right, b in rules if right - left > b - t])
    upright = _joined([((left + right) / 2, t, b) for left, t, right, b in rules if right - left <= b - t])
    tables = []
    for across, down in _grids(flat, upright) if len(flat) * len(upright) <= _MAX_CROSSINGS else []:
        xs = _places([*(x for x, _, _ in down), min(each[1] for each in across), max(each[2] for each in across)])
        ys = _places([*(y for y, _, _ in across), min(each[1] for each in down), max(each[2] for each in down)])
        inside = [w for w in words if xs[0] < (w.left + w.right) / 2 < xs[-1] and ys[0] < _middle(w) < ys[-1]]
        cells = _cells(inside, xs, ys, across, down) if len(xs) > 2 and len(ys) > 2 else []
        if sum(len(set(row) - {""}) > 1 for row in cells) > 1:  # else it is a frame or a drawing
            first = min(inside, key=lambda word: word.baseline)
            tables.append(Span("", xs[0], xs[-1], first.baseline, first.size, order=first.order, cells=cells))
            taken = set(map(id, inside))
            words = [word for word in words if id(word) not in taken]
    return tables, words


def _middle(word: Span) -> float:
    return word.baseline - word.size / 3


def _places(values: list[float]) -> list[float]:
    ordered = sorted(values)
    return ordered[:1] + [value for before, value in pairwise(ordered) if value - before > _TOLERANCE]


def _joined(lines: list[_Line]) -> list[_Line]:
    """Lines are often drawn cell by cell."""
    places, joined = _places([place for place, _, _ in lines]), list[_Line]()
    for place, start, end in sorted((places[bisect(places, at) - 1], *ends) for at, *ends in lines):
        if joined and joined[-1][0] == place and start <= joined[-1][2] + _TOLERANCE:
            joined[-1] = (place, joined[-1][1], max(end, joined[-1][2]))
        else:
            joined.append((place, start, end))
    return joined


def _reaches(line: _Line, at: float) -> bool:
    return line[1] - _TOLERANCE <= at <= line[2] + _TOLERANCE


def _grids(flat: list[_Line], upright: list[_Line]) -> Iterator[tuple[set[_Line], set[_Line]]]:
    """The sets of lines that touch."""
    grids: list[tuple[set[_Line], set[_Line]]] = []
    for line in upright:
        across, down = {each for each in flat if _reaches(each, line[0]) and _reaches(line, each[0])}, {line}
        for other in [grid for grid in grids if grid[0] & across]:
            grids.remove(other)
            across, down = across | other[0], down | other[1]
        grids.append((across, down))
    return (grid for grid in grids if grid[0])


def _cells(words: list[Span], xs: list[float], ys: list[float], across: set[_Line], down: set[_Line]) -> Rows:
    """A cell reaches as far as the next line, and is repeated in each row and column that it spans."""

    def is_ruled(lines: set[_Line], place: float, at: float) -> bool:
        return any(abs(line[0] - place) <= _TOLERANCE and line[1] < at < line[2] for line in lines)

    origins: dict[tuple[int, int], tuple[int, int]] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not is_ruled(down, left, (top + bottom) / 2):
                origins[row, column] = origins[row, column - 1]
            else:
                is_open = row and not is_ruled(across, top, (left + right) / 2)
                origins[row, column] = origins[row - 1, column] if is_open else (row, column)
    held: dict[tuple[int, int], list[Span]] = {origin: [] for origin in origins.values()}
    for word in words:
        held[origins[bisect(ys, _middle(word)) - 1, bisect(xs, (word.left + word.right) / 2) - 1]].append(word)
    gapped = [
        line
        for cell in held.values()
        for line in rows(cell)
        if sum(len(each.text.strip("$€£%) ")) > 0 for each in runs(line)) > 1
    ]
    if 2 * len(gapped) > len(rows(words)):  # a frame with a rule or two: the gaps show the columns better
        return []
    table: Rows = []
    for row in range(len(ys) - 1):
        cells = [held[origins[row, column]] for column in range(len(xs) - 1)]
        if all(cell is cells[0] for cell in cells):
            table.append(spanning(cell_text(cells[0]), len(cells)))
        elif any(sum(bool(VALUE.fullmatch(cell_text(line))) for line in rows(cell)) > 1 for cell in cells):
            for line in rows(word for cell in cells for word in cell):  # rows with no rule between them
                table.append([cell_text([word for word in cell if word in line]) for cell in cells])
        else:
            table.append(list(map(cell_text, cells)))
    return [list(row) for row in zip(*filter(any, zip(*filter(any, table), strict=True)), strict=True)]
