"""Splits a page into columns, in reading order."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import mean

from selfrag.readers.pdf.spans import Span, rows

_CANDIDATES = 6
_MIN_WIDTH = 8  # of a column, in font sizes


def columns(spans: list[Span]) -> Iterator[list[Span]]:
    """Try a gutter to the left of each common margin. Lines that cross it, such as a title, part the page in bands."""
    margins = Counter(round(span.left) for span in spans)
    lines = rows(spans)
    for gutter in sorted(margin - 2 for margin, count in margins.most_common(_CANDIDATES) if count > 1):
        crossing = groupby(lines, lambda line: any(span.left < gutter < span.right for span in line))  # noqa: B023
        parts: list[list[Span]] = [[]]
        for crosses, band_lines in crossing:
            band = [span for line in band_lines for span in line]
            left, right = [s for s in band if s.left < gutter], [s for s in band if s.left >= gutter]
            if not crosses and _are_columns(left, right):
                parts += [left, right, []]
            else:
                parts[-1] += band
        if len(parts) > 1:
            for part in parts:
                yield from columns(part)
            return
    if spans:
        yield spans


def _are_columns(left: list[Span], right: list[Span]) -> bool:
    """A table has gaps too, but it is drawn row by row and its cells are not running text."""
    if len(left) < 3 or len(right) < 2 or not (_is_wide(left) and _is_wide(right)):
        return False
    sides = [side for _, side in sorted([(span.order, 0) for span in left] + [(span.order, 1) for span in right])]
    crossings = sum(before != after for before, after in pairwise(sides))
    return crossings <= max(1, min(len(left), len(right)) / 3) or (_is_running(left) and _is_running(right))


def _is_wide(spans: list[Span]) -> bool:
    return mean(span.right - span.left > _MIN_WIDTH * span.size for span in spans) > 0.3


def _is_running(spans: list[Span]) -> bool:
    return mean(len(span.text.split()) >= 4 for span in spans) > 0.6 and (
        mean(span.text[:1].islower() for span in spans) > 0.3
    )
