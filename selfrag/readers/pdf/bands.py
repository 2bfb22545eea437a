"""The columns of a table that has no rules. The first holds the rows' labels, and there is always a second."""

from collections.abc import Iterable
from typing import NamedTuple

from selfrag.readers.pdf.spans import Line, Span


class Band(NamedTuple):
    """A stretch across the page, such as all that the cells of one column cover."""

    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def holds(self, place: float) -> bool:
        return self.left <= place <= self.right


def bands_of(line: Line) -> list[Band]:
    return [Band(span.left, span.right) for span in line]


def merged(bands: Iterable[Band], gap: float) -> list[Band]:
    """The bands from left to right, with those that are less than `gap` apart made one."""
    found: list[Band] = []
    for band in sorted(bands):
        if found and band.left - found[-1].right < gap:
            found[-1] = Band(found[-1].left, max(found[-1].right, band.right))
        else:
            found.append(band)
    return found


def column_of(span: Span, bands: list[Band]) -> int:
    """The first column if the span starts there, however long it is. Else the column that it overlaps most."""
    if span.left < bands[0].right:
        return 0
    overlaps = [min(span.right, band.right) - max(span.left, band.left) for band in bands]
    return overlaps.index(max(overlaps))
