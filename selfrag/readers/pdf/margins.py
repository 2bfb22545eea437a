"""Takes running headers, footers and page numbers off the pages."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from selfrag.readers.furniture import without_page_number
from selfrag.readers.pdf.spans import Line, Page, Span, join, lines_of

_NUMBER = re.compile(r"\b\d{1,5}\b")
# "7", "- 7 -", "7/20" or "Page 7 of 20"
_PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*(\d{1,5})[-– ]*(?:(?:of|/) ?\d+)?", re.IGNORECASE)
# What a browser adds in printing: "https://example.com/terms 2/5" or "3/14/24, 9:05 AM Terms"
_BROWSER_LINE = re.compile(r"(?:https?|file)://\S+ \d+/\d+|\d+/\d+/\d+,? \d+:\d\d\b.*")

_MARGIN = 0.12  # of the page's height
_MAX_LINES = 3  # at each edge
_MIN_GAP_EMS = 1.9  # between a running head and the body
_HEADING_SCALE = 1.15  # a line this much larger than the body is a heading
_HEADING_SCALE_AT_EDGE = 1.35  # the same, in the outer half of the margin
_MIN_REPEATS = 3
_SHORT_FILE_PAGES, _MIN_REPEATS_IN_SHORT_FILE = 4, 2
_MIN_USES_OF_PLACE = 4
_PLACE_POINTS = 4  # lines this near in height are in the same place
_COMPARED_CHARACTERS = 300


class RunningLine(NamedTuple):
    first_page: int
    text: str


class _EdgeLine:
    """A line near the top or the foot of a page."""

    def __init__(self, page: Page, spans: Line) -> None:
        whole = join(spans)
        self.page, self.spans, self.text = page, spans, whole.text
        self.place = round(whole.baseline / _PLACE_POINTS)
        self.is_in_margin = not _MARGIN < whole.baseline / page.height < 1 - _MARGIN
        self.patterns = {(self.place, pattern) for pattern in _patterns(whole.text, page.number)}

    def drop(self) -> None:
        self.page.spans = [span for span in self.page.spans if span not in self.spans]
        self.page.margins += [span.text for span in self.spans]


def drop_margins(pages: list[Page], body_size: float) -> list[RunningLine]:
    """Drop the lines at an edge that recur in the same place, unchanged or counting up with the pages.

    Give those that are to be read once.
    """
    _drop_numbers_below_text(pages)
    lines = []
    for page in pages:
        lines += [_EdgeLine(page, spans) for spans in _edge_lines(page, body_size)]
    repeated = _repeated(lines, len(pages))
    uses_of_place = Counter(line.place for line in repeated)
    dropped = []
    for line in lines:
        # A place that most pages use for a running head holds one on the others too, such as a one-page chapter's.
        is_in_usual_place = uses_of_place[line.place] > max(len(pages) / 2, _MIN_USES_OF_PLACE)
        is_running = line in repeated or is_in_usual_place or _BROWSER_LINE.fullmatch(line.text)
        number = _PAGE_NUMBER.fullmatch(line.text)
        is_own_number = number and int(number[1]) == line.page.number
        if is_own_number or (is_running and (line.is_in_margin or number)):
            line.drop()
            dropped.append(line)
    return _letterhead(dropped, len(pages))


def _letterhead(dropped: list[_EdgeLine], page_count: int) -> list[RunningLine]:
    """The first of each line that is on most pages. One that is not names a chapter, which has its own heading."""
    pages_by_text: dict[str, list[int]] = defaultdict(list)
    for line in dropped:
        if _BROWSER_LINE.fullmatch(line.text):
            continue
        for span in line.spans:
            if not span.text.lower().endswith("contents"):  # a link back to them
                pages_by_text[without_page_number(span.text)].append(line.page.number)
    return [
        RunningLine(pages[0], text) for text, pages in pages_by_text.items() if len(pages) >= max(page_count / 2, 2)
    ]


def _repeated(lines: list[_EdgeLine], page_count: int) -> set[_EdgeLine]:
    """The lines that share their place and one of their patterns with enough others."""
    enough = _MIN_REPEATS_IN_SHORT_FILE if page_count <= _SHORT_FILE_PAGES else _MIN_REPEATS
    seen: Counter[tuple[int, str]] = Counter()
    for line in lines:
        seen.update(line.patterns)
    repeated = set()
    for line in lines:
        if any(seen[pattern] >= enough for pattern in line.patterns):
            repeated.add(line)
    return repeated


def _patterns(text: str, page_number: int) -> list[str]:
    """The text as it is, and with each number in turn replaced by its distance from the page's.

    "Manual 7" on page 9 and "Manual 8" on page 10 both give "Manual <-2>", and so are seen to recur.
    """
    text = text[:_COMPARED_CHARACTERS]
    patterns = [text]
    for number in _NUMBER.finditer(text):
        patterns.append(f"{text[: number.start()]}<{int(number[0]) - page_number}>{text[number.end() :]}")
    return patterns


def _drop_numbers_below_text(pages: list[Page]) -> None:
    """Drop a last line that is only a number, if such lines count up with the pages.

    A page that was printed from HTML has its number just below its text, however high that is.
    """
    by_offset: dict[int, list[tuple[Page, Span]]] = defaultdict(list)  # the printed number less the page's
    for page in pages:
        if not page.spans:
            continue
        last_line = lines_of(page.spans)[-1]
        if len(last_line) == 1 and _NUMBER.fullmatch(last_line[0].text):
            by_offset[int(last_line[0].text) - page.number].append((page, last_line[0]))
    for numbers in by_offset.values():
        if len(numbers) >= _MIN_REPEATS:
            for page, number in numbers:
                page.spans.remove(number)


def _edge_lines(page: Page, body_size: float) -> list[Line]:
    """The lines of a page that might be a header, a footer or a watermark."""
    lines = lines_of(page.spans)
    found = []
    if lines and lines[-1][0].baseline > page.height:  # slanted text is kept below the page
        found.append(lines.pop())
    found += _set_off(lines, page.height, body_size, from_top=True)
    found += _set_off(lines[::-1], page.height, body_size, from_top=False)
    return found


def _set_off(inward: list[Line], page_height: float, body_size: float, *, from_top: bool) -> list[Line]:
    """Of lines in order from an edge, the first few, if a gap parts them from the body. No table or heading is one."""
    count = 0
    for index, (line, following) in enumerate(pairwise(inward[: _MAX_LINES + 1])):
        span = line[0]
        depth = span.baseline / page_height if from_top else 1 - span.baseline / page_height
        max_depth = 2 * _MARGIN if index == 0 else _MARGIN
        heading_scale = _HEADING_SCALE_AT_EDGE if depth < _MARGIN / 2 else _HEADING_SCALE
        if span.cells or span.size > heading_scale * body_size or depth > max_depth:
            break
        if abs(following[0].baseline - span.baseline) > _MIN_GAP_EMS * span.size:
            count = index + 1
    return inward[:count]
