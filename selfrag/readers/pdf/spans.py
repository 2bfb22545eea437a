"""Pieces of text with their place on the page, in points from its top left corner."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from selfrag.readers.tables import Bold

Rule = tuple[float, float, float, float]  # left, top, right, bottom

SPACE = 0.15  # the least gap between words, in font sizes
GUTTER = 0.9  # the least gap between columns or cells


@dataclass(slots=True, eq=False)
class Span:
    """A word, a run of words or a line. With `cells`, a whole table."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    fixed: bool = False  # in a fixed-width font
    order: int = 0  # in which the page draws it
    cells: list[list[str]] | None = None
    heads: int = 0  # how many rows of `cells` are known to be its header


@dataclass
class Page:
    number: int
    height: float = 0
    spans: list[Span] = field(default_factory=list)
    fault: Literal["scan", "font", "damage"] | None = None
    rules: list[Rule] = field(default_factory=list)


def rows(spans: Iterable[Span]) -> list[list[Span]]:
    """Group spans that share a baseline, from the top down and from left to right."""
    found: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.baseline):
        first = found[-1][0] if found else None
        if (
            first
            and not (first.cells or span.cells)
            and span.baseline - first.baseline < max(first.size, span.size) * (0.65 if len(first.text) < 4 else 0.5)
        ):
            found[-1].append(span)
        else:
            found.append([span])
    return [sorted(row, key=lambda span: span.left) for row in found]


def runs(words: Iterable[Span]) -> list[Span]:
    """Join the words of each line, as far as the next gap that is too wide for a space."""
    found = []
    for row in rows(words):
        run = row[:1]
        for before, word in pairwise(row):
            if word.left - before.right > GUTTER * max(before.size, word.size):
                found.append(join(run))
                run = []
            run.append(word)
        found.append(join(run))
    return found


def join(row: list[Span]) -> Span:
    if len(row) == 1:
        return row[0]
    # Inline code and footnote marks are set smaller than their line, and a lone capital or symbol larger.
    main = max(row, key=lambda span: (len(span.text) > 1, span.size))
    fixed = all(span.fixed for span in row)
    text = row[0].text
    for before, span in pairwise(row):
        gap = span.left - before.right
        if gap > SPACE * min(before.size, span.size):
            text += " " * (spaces(gap, span) if fixed else 1)
        elif span.size <= before.size and before.baseline - span.baseline > 0.2 * before.size:
            text += "^" * span.text[0].isdigit()  # a power or a footnote's mark must not lengthen a number
        text += span.text
    bold, order = all(span.bold for span in row), min(span.order for span in row)
    return Span(text, row[0].left, max(span.right for span in row), main.baseline, main.size, bold, fixed, order)


def cell_text(words: list[Span], before: str = "") -> str:
    text = re.sub(r"(?<=[a-z]-) (?=[a-z])", "", " ".join([before, *(span.text for span in runs(words))]).strip())
    return Bold(text) if words and all(word.bold for word in words) else text


def spaces(gap: float, span: Span) -> int:
    """How many of the span's characters would fill the gap."""
    return min(max(round(gap * len(span.text) / max(span.right - span.left, 1)), 1), 120)
