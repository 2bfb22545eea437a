"""Tells a heading from a paragraph, by its size or its weight."""

import re

from selfrag.readers.pdf.breaks import Fonts
from selfrag.readers.pdf.spans import Span
from selfrag.readers.tables import UNIT_LINE

# "Section 4. Term of Employment." is a heading in spite of its full stop; "4. Close the valve." is not.
_CLAUSE_TITLE = re.compile(r"(?:[A-Z]\w+ )?\d[\d.]*[A-Z]?\.?(?: [A-Z][a-z]\S*| [a-z]{1,4})* [A-Z][a-z]+\.")
_MAX_LENGTH = 150
_SENTENCE_LENGTH = 60  # large text this long that ends in a full stop is a sentence
_MAX_BOLD_LINES = 3
_SMALL_PRINT_SCALE = 0.95  # of the body's size
_BOLD_LEVEL = 10_000  # a bold line in the body's size is below every larger heading


def heading_level(lines: list[Span], text: str, fonts: Fonts, column_centre: float) -> int | None:
    """The level of a paragraph that is a heading: the larger its font, the lower the number. None for any other."""
    if not _could_be_heading(text):
        return None
    if fonts.is_large(lines[0]):
        if len(text) >= _SENTENCE_LENGTH and text.endswith("."):
            return None
        return max(_BOLD_LEVEL - round(lines[0].size), 1)
    reads_as_title = text[-1] not in ".,;:" or _CLAUSE_TITLE.fullmatch(text)
    if reads_as_title and _stands_out_in_bold(lines, fonts, column_centre):
        return _BOLD_LEVEL
    return None


def _could_be_heading(text: str) -> bool:
    """Whether the text is short, has a letter, and is no remark such as "(unaudited)" or "In millions"."""
    if len(text) > _MAX_LENGTH or not any(map(str.isalpha, text)):
        return False
    is_bracketed = text.startswith("(") and text.endswith(")")
    return not is_bracketed and not UNIT_LINE.fullmatch(text)


def _stands_out_in_bold(lines: list[Span], fonts: Fonts, column_centre: float) -> bool:
    """Whether these are a few bold lines. In small print they must also be centred."""
    if len(lines) > _MAX_BOLD_LINES or not all(line.bold and not line.fixed for line in lines):
        return False
    first = lines[0]
    return first.size > _SMALL_PRINT_SCALE * fonts.body_size or abs(first.centre - column_centre) < first.size
