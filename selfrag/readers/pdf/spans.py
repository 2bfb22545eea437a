"""Pieces of text with their place on the page, in points from its top left corner.

Throughout this folder a distance whose name ends in `_EMS` is in font sizes: 2 ems of 10-point text are 20 points.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from selfrag.readers.tables import Bold

Fault = Literal["scan", "font", "damage"]  # why a page's text could not be read

GUTTER_EMS = 0.9  # the least gap between columns or cells
_SPACE_EMS = 0.15  # the least gap between words
_RAISED_EMS = 0.2  # the least height of a superscript above its line
_SAME_LINE_EMS = 0.5
_SAME_LINE_AS_MARK_EMS = 0.65
_MAX_MARK_LENGTH = 3
_MAX_SPACES = 120
_SPACE_AFTER_HYPHEN = re.compile(r"(?<=[a-z]-) (?=[a-z])")  # "long- term", which wrapped in its cell


class Box(NamedTuple):
    """The bounds of something drawn: a ruled line, a bullet or a picture."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(slots=True, eq=False)
class Span:
    """A word, a run of words or a line. With `cells`, a whole table."""

    text: str
    left: float
    right: float
    baseline: float
    size: float  # of its font
    bold: bool = False
    fixed: bool = False  # in a fixed-width font
    order: int = 0  # in which the page draws it
    cells: list[list[str]] | None = None
    heads: int = 0  # how many rows of `cells` are known to be its header
    is_field: bool = False  # it has a form's value or tick, and so is a paragraph of its own

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


Line = list[Span]  # spans that share a baseline, from left to right


class Comment(NamedTuple):
    text: str
    author: str


@dataclass
class Page:
    number: int
    height: float = 0
    spans: list[Span] = field(default_factory=list)
    fault: Fault | None = None
    rules: list[Box] = field(default_factory=list)  # the straight lines drawn on it
    pictures: list[Box] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    attachments: int = 0
    margins: list[str] = field(default_factory=list)  # its header and footer, once they are taken from its spans


def lines_of(spans: Iterable[Span]) -> list[Line]:
    """Group spans that share a baseline, from the top down and from left to right."""
    lines: list[Line] = []
    for span in sorted(spans, key=attrgetter("baseline")):
        if lines and _are_on_one_line(lines[-1][0], span):
            lines[-1].append(span)
        else:
            lines.append([span])
    for line in lines:
        line.sort(key=attrgetter("left"))
    return lines


def _are_on_one_line(upper: Span, lower: Span) -> bool:
    """A table has a line to itself. A very short span may be a raised mark, as in "sales¹", so it may stand higher."""
    if upper.cells or lower.cells:
        return False
    allowed = _SAME_LINE_AS_MARK_EMS if len(upper.text) <= _MAX_MARK_LENGTH else _SAME_LINE_EMS
    return lower.baseline - upper.baseline < max(upper.size, lower.size) * allowed


def runs(words: Iterable[Span]) -> list[Span]:
    """Join the words of each line, as far as the next gap that is too wide for a space."""
    found = []
    for line in lines_of(words):
        run = line[:1]
        for before, word in pairwise(line):
            if word.left - before.right > GUTTER_EMS * max(before.size, word.size):
                found.append(join(run))
                run = []
            run.append(word)
        found.append(join(run))
    return found


def join(line: Line) -> Span:
    """Make one span of a line's spans."""
    if len(line) == 1:
        return line[0]
    # Inline code and footnote marks are set smaller than their line, and a lone capital or symbol larger.
    # So the line takes the size of its largest span that has more than one character.
    main = max(line, key=lambda span: (len(span.text) > 1, span.size))
    is_fixed = all(span.fixed for span in line)
    text = line[0].text
    for before, span in pairwise(line):
        text += _separator(before, span, keep_spacing=is_fixed) + span.text
    return Span(
        text,
        left=line[0].left,
        right=max(span.right for span in line),
        baseline=main.baseline,
        size=main.size,
        bold=all(span.bold for span in line),
        fixed=is_fixed,
        order=min(span.order for span in line),
        is_field=any(span.is_field for span in line),
    )


def _separator(before: Span, span: Span, *, keep_spacing: bool) -> str:
    """What to write between two neighbours: space for a gap, and "^" before a raised digit, lest 10⁶ read as 106."""
    gap = span.left - before.right
    if gap > _SPACE_EMS * min(before.size, span.size):
        return spaces_to_fill(gap, span) if keep_spacing else " "
    is_raised = span.size <= before.size and before.baseline - span.baseline > _RAISED_EMS * before.size
    if is_raised and span.text[0].isdigit():
        return "^"
    return ""


def spaces_to_fill(gap: float, span: Span) -> str:
    """As many spaces as fill the gap, if each is as wide as one of the span's characters. At least one."""
    count = round(gap * len(span.text) / max(span.width, 1))
    return " " * min(max(count, 1), _MAX_SPACES)


def cell_text(words: list[Span], before: str = "") -> str:
    """The words of a table's cell on one line, after any text that it has already. `Bold` if every word is."""
    parts = [span.text for span in runs(words)]
    text = _SPACE_AFTER_HYPHEN.sub("", " ".join([before, *parts]).strip())
    if words and all(word.bold for word in words):
        return Bold(text)
    return text
