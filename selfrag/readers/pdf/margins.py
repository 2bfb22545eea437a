"""Drops running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from selfrag.readers.pdf.spans import Page, Span, join, rows

_NUMBER = re.compile(r"\b\d{1,5}\b")
_PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*(\d{1,5})[-– ]*(?:(?:of|/) ?\d+)?", re.IGNORECASE)
_BROWSER_LINE = re.compile(r"(?:https?|file)://\S+ \d+/\d+|\d+/\d+/\d+,? \d+:\d\d\b.*")  # added in printing
_MARGIN = 0.12  # of the page's height
_MAX_LINES = 3  # at each edge


def drop_margins(pages: list[Page], body_size: float) -> None:
    """Drop the lines at an edge that recur in the same place, unchanged or counting up with the pages."""
    _drop_last_numbers(pages)
    edges = [(page, row, join(row)) for page in pages for row in _edge_rows(page, body_size)]
    seen = Counter(key for page, _, line in edges for key in _keys(line, page))
    enough = 2 if len(pages) < 5 else 3
    repeats = [any(seen[key] >= enough for key in _keys(line, page)) for page, _, line in edges]
    # A place that most pages use for a running head holds one on the others too, though a short chapter's is unique.
    places = Counter(_place(line) for (_, _, line), repeated in zip(edges, repeats, strict=True) if repeated)
    for (page, row, line), repeated in zip(edges, repeats, strict=True):
        number = _PAGE_NUMBER.fullmatch(line.text)
        in_margin = not _MARGIN < line.baseline / page.height < 1 - _MARGIN
        is_usual = repeated or _BROWSER_LINE.fullmatch(line.text) or places[_place(line)] > max(len(pages) / 2, 4)
        if (is_usual and (in_margin or number)) or (number and int(number[1]) == page.number):
            dropped = set(map(id, row))
            page.spans = [span for span in page.spans if id(span) not in dropped]


def _drop_last_numbers(pages: list[Page]) -> None:
    """A page that was printed from HTML has its number just below its text, however high that is."""
    lasts = [(page, line[0]) for page in pages for line in rows(page.spans)[-1:] if len(line) == 1]
    offsets = [(page, span, int(span.text) - page.number) for page, span in lasts if _NUMBER.fullmatch(span.text)]
    seen = Counter(offset for _, _, offset in offsets)
    for page, span, offset in offsets:
        if seen[offset] > 2:
            page.spans.remove(span)


def _edge_rows(page: Page, body_size: float) -> Iterator[list[Span]]:
    """The first and last lines, where a gap sets them off from the body. Large ones are headings."""
    lines = rows(page.spans)
    if lines and lines[-1][0].baseline > page.height:  # slanted text, such as a watermark
        yield lines.pop()
    for inward, at_top in ((lines, True), (lines[::-1], False)):
        count = 0
        for index, (row, following) in enumerate(pairwise(inward[: _MAX_LINES + 1])):
            depth = row[0].baseline / page.height if at_top else 1 - row[0].baseline / page.height
            is_large = row[0].size > (1.35 if depth < _MARGIN / 2 else 1.15) * body_size
            if row[0].cells or is_large or depth > (_MARGIN if index else 2 * _MARGIN):
                break
            if abs(following[0].baseline - row[0].baseline) > 1.9 * row[0].size:
                count = index + 1
        yield from inward[:count]


def _place(line: Span) -> int:
    return round(line.baseline / 4)


def _keys(line: Span, page: Page) -> set[tuple[int, str]]:
    """The line as it is, and with each number in turn counted from the page's."""
    text = line.text[:300]
    counted = [f"{text[: n.start()]}<{int(n[0]) - page.number}>{text[n.end() :]}" for n in _NUMBER.finditer(text)]
    return {(_place(line), variant) for variant in [text, *counted]}
