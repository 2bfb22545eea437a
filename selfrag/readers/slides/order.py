"""The order in which a person reads the shapes of a slide. The file only has the order in which they were drawn."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from selfrag.readers.tables import VALUE

Shape = Any  # any of python-pptx's shapes

_FILLED_SHARE = 0.85  # of a box's length; its neighbour may overlap the rest, which is margin


class Group(NamedTuple):
    """Shapes that are read one after another."""

    shapes: list[Shape]
    is_column: bool  # one of several that stand side by side


class _Extent(NamedTuple):
    start: int
    length: int


def in_reading_order(shapes: list[Shape]) -> Iterator[Group]:
    """Bands from the top down, each column by column. A table made of text boxes is read row by row."""
    for band in _bands(shapes):
        columns = _split_at_gaps(band, _across)
        if _is_table(columns):
            for row in _split_at_gaps(band, _down):
                yield Group(_in_order(row, _across), is_column=False)
        else:
            for column in columns:
                yield Group(_in_order(column, _down), is_column=len(columns) > 1)


def _bands(shapes: list[Shape]) -> list[list[Shape]]:
    """Cut the slide across at each gap, but keep together the rows that share their columns."""
    bands: list[list[Shape]] = []
    for row in _split_at_gaps(shapes, _down):
        if bands and _keeps_columns(bands[-1], row):
            bands[-1] += row
        else:
            bands.append(row)
    return bands


def _keeps_columns(band: list[Shape], row: list[Shape]) -> bool:
    """Whether the band has columns, and would lose none by taking in the row."""
    columns = len(_split_at_gaps(band, _across))
    return columns > 1 and len(_split_at_gaps(band + row, _across)) >= columns


def _is_table(columns: list[list[Shape]]) -> bool:
    """Whether there are several columns, and all but the first hold only figures."""
    return len(columns) > 1 and all(map(_holds_only_figures, columns[1:]))


def _holds_only_figures(column: list[Shape]) -> bool:
    return all(shape.has_text_frame and VALUE.fullmatch(shape.text_frame.text.strip()) for shape in column)


def _split_at_gaps(shapes: list[Shape], axis: Callable[[Shape], _Extent]) -> list[list[Shape]]:
    """The groups of shapes that gaps part along one axis: columns `_across` the slide, or rows `_down` it."""
    groups: list[list[Shape]] = []
    end = -math.inf
    for shape in _in_order(shapes, axis):
        extent = axis(shape)
        if extent.start >= end:
            groups.append([])
        groups[-1].append(shape)
        end = max(end, extent.start + _FILLED_SHARE * extent.length)
    return groups


def _in_order(shapes: list[Shape], axis: Callable[[Shape], _Extent]) -> list[Shape]:
    return sorted(shapes, key=lambda shape: axis(shape).start)


def _across(shape: Shape) -> _Extent:
    return _Extent(shape.left or 0, shape.width or 0)


def _down(shape: Shape) -> _Extent:
    return _Extent(shape.top or 0, shape.height or 0)
