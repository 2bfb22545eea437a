"""Splits a page into columns, in reading order."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, groupby, pairwise

from selfrag.readers.pdf.spans import Line, Span, lines_of

_MARGINS_TRIED = 6
_GUTTER_OFFSET_POINTS = 2  # to the left of a margin
_MIN_LEFT_SPANS, _MIN_RIGHT_SPANS = 3, 2
_SPANS_A_CROSSING = 3  # text that changes sides more often than this is drawn row by row
_WIDE_EMS, _MIN_WIDE_SHARE = 8, 0.3
_WORDY_WORDS, _MIN_WORDY_SHARE = 4, 0.6
_MIN_LOWER_CASE_SHARE = 0.3


def columns(spans: list[Span]) -> Iterator[list[Span]]:
    """The spans of each column. Split at the first gutter that parts two columns, then split each part again."""
    lines = lines_of(spans)
    for gutter in _possible_gutters(spans):
        parts = _split_at(gutter, lines)
        if len(parts) > 1:
            for part in parts:
                yield from columns(part)
            return
    if spans:
        yield spans


def _possible_gutters(spans: list[Span]) -> list[int]:
    """The places just to the left of where many spans start, from left to right."""
    margins = Counter(round(span.left) for span in spans)
    return sorted(margin - _GUTTER_OFFSET_POINTS for margin, count in margins.most_common(_MARGINS_TRIED) if count > 1)


def _split_at(gutter: int, lines: list[Line]) -> list[list[Span]]:
    """The parts of a page in reading order, such as a title, the left column, the right column and a footnote.

    Lines that cross the gutter cut the page into bands, and each band between them may be two columns.
    """

    def crosses(line: Line) -> bool:
        return any(span.left < gutter < span.right for span in line)

    parts: list[list[Span]] = [[]]
    for is_crossing, band_lines in groupby(lines, crosses):
        band = list(chain.from_iterable(band_lines))
        left = [span for span in band if span.left < gutter]
        right = [span for span in band if span.left >= gutter]
        if not is_crossing and _are_columns(left, right):
            parts += [left, right, []]
        else:
            parts[-1] += band
    return parts


def _are_columns(left: list[Span], right: list[Span]) -> bool:
    """Tell two columns of text from a table, which is drawn row by row and whose cells are not running text."""
    if len(left) < _MIN_LEFT_SPANS or len(right) < _MIN_RIGHT_SPANS:
        return False
    if not (_is_wide(left) and _is_wide(right)):
        return False
    return _are_drawn_in_turn(left, right) or (_is_running_text(left) and _is_running_text(right))


def _are_drawn_in_turn(left: list[Span], right: list[Span]) -> bool:
    """Whether the page draws one side and then the other, seldom crossing between them."""
    drawn = sorted([(span.order, "left") for span in left] + [(span.order, "right") for span in right])
    crossings = 0
    for (_, side), (_, next_side) in pairwise(drawn):
        if side != next_side:
            crossings += 1
    return crossings <= max(1, min(len(left), len(right)) / _SPANS_A_CROSSING)


def _is_wide(spans: list[Span]) -> bool:
    """Whether enough of the spans are wider than a cell of figures would be."""
    return _share(spans, lambda span: span.width > _WIDE_EMS * span.size) > _MIN_WIDE_SHARE


def _is_running_text(spans: list[Span]) -> bool:
    """Whether most lines have several words, and many start in the middle of a sentence."""
    wordy = _share(spans, lambda span: len(span.text.split()) >= _WORDY_WORDS)
    lower_case = _share(spans, lambda span: span.text[:1].islower())
    return wordy > _MIN_WORDY_SHARE and lower_case > _MIN_LOWER_CASE_SHARE


def _share(spans: list[Span], test: Callable[[Span], bool]) -> float:
    """The fraction of the spans that pass the test."""
    return len(list(filter(test, spans))) / len(spans)
