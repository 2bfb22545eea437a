"""Decides where a paragraph ends. A PDF does not say, so it is told from spacing, fonts and wording."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from selfrag.readers.outline import LIST_ITEM
from selfrag.readers.pdf.hyphens import broken_word
from selfrag.readers.pdf.spans import Span
from selfrag.readers.plain import SENTENCE_END, dangles, starts_item
from selfrag.readers.tables import UNIT_LINE

_HEADING_SCALE = 1.12  # a line this much larger than the body is a heading
_TYPEWRITTEN_SHARE = 0.8  # of a document's text, in a fixed-width font
_USUAL_LEADING_EMS = 1.3
_PARAGRAPH_STEP = 1.2  # times the leading
_MAX_CODE_STEP_EMS = 2.8  # code goes on after one blank line
_MAX_SIZE_CHANGE = 0.1  # as a share of the font's size
_MAX_SIZE_CHANGE_POINTS = 0.5  # from one column to the next
_RAGGED_EMS = 2  # how far short of the margin a full line may end


@dataclass(frozen=True)
class Fonts:
    """What the fonts of one document mean."""

    body_size: float
    is_typewritten: bool  # then a fixed width does not mean code

    @classmethod
    def of(cls, spans: list[Span], body_size: float) -> "Fonts":
        characters = sum(len(span.text) for span in spans)
        fixed_characters = sum(len(span.text) for span in spans if span.fixed)
        return cls(body_size, is_typewritten=fixed_characters >= _TYPEWRITTEN_SHARE * characters)

    def is_code(self, line: Span) -> bool:
        return line.fixed and not self.is_typewritten

    def is_large(self, line: Span) -> bool:
        return line.size > _HEADING_SCALE * self.body_size


@dataclass(frozen=True)
class Column:
    """The measures of one column of a page."""

    leading: float  # the usual step from one line of a paragraph to the next, in font sizes
    right_margin: float  # of its text, apart from tables
    centre: float

    @classmethod
    def of(cls, lines: list[Span]) -> "Column":
        """Measure a column. Its leading is the commonest step between two lines that are plainly one sentence."""
        steps = Counter(round(_step(above, line), 1) for above, line in pairwise(lines) if _runs_on(above, line))
        # A table has no text, and slanted text has been given the size 1.
        text_lines = [line for line in lines if line.text and line.size > 1]
        left = min((line.left for line in lines), default=0)
        right = max((line.right for line in lines), default=0)
        return cls(
            leading=max(steps, key=lambda step: steps[step], default=_USUAL_LEADING_EMS),
            right_margin=max((line.right for line in text_lines), default=0),
            centre=(left + right) / 2,
        )


def continues(paragraph: list[Span], line: Span, column: Column, fonts: Fonts) -> bool:
    """Whether a line belongs to the paragraph just above it."""
    above = paragraph[-1]
    if abs(line.size - above.size) > _MAX_SIZE_CHANGE * line.size:
        return False
    if fonts.is_code(line) and all(map(fonts.is_code, paragraph)):
        return _step(above, line) < _MAX_CODE_STEP_EMS
    if _step(above, line) > _PARAGRAPH_STEP * column.leading:
        return False
    if fonts.is_large(line):  # a heading wraps, unless this is the next one: "2.1 Scope"
        return not line.text[0].isdigit()
    is_set_apart = line.bold != above.bold or UNIT_LINE.fullmatch(line.text)
    if is_set_apart and not _runs_on(above, line):
        return False

    is_full = _had_to_wrap(above, line, column)
    in_list = bool(LIST_ITEM.match(paragraph[0].text))
    if starts_item(line.text, above.text, is_full=is_full, in_list=in_list):
        return False
    if SENTENCE_END.search(above.text):
        is_indented = line.left > above.left + line.size / 2 and not in_list
        return is_full and not is_indented
    return is_full or (_runs_on(above, line) and fonts.is_code(line) == fonts.is_code(above))


def carries_over(paragraph: list[Span], line: Span, fonts: Fonts) -> bool:
    """Whether the first line of a column belongs to the paragraph that ended the column or page before."""
    last = paragraph[-1]
    if fonts.is_code(last) or fonts.is_code(line) or abs(last.size - line.size) >= _MAX_SIZE_CHANGE_POINTS:
        return False
    if _runs_on(last, line):
        return True
    if len(paragraph) == 1 or line.bold or LIST_ITEM.match(line.text):
        return False
    is_full = last.right >= paragraph[-2].right - 1
    return is_full and last.text[-1].isalpha()


def _step(above: Span, line: Span) -> float:
    """How far a line is below another, in font sizes."""
    return (line.baseline - above.baseline) / (line.size or 1)


def _had_to_wrap(above: Span, line: Span, column: Column) -> bool:
    """Whether the line's first word would not have fitted at the end of the line above."""
    first_word = line.text.split()[0]
    width_with_space = line.width * (len(first_word) + 1) / len(line.text)
    return above.right + width_with_space > column.right_margin - _RAGGED_EMS * line.size


def _runs_on(above: Span, line: Span) -> bool:
    """Whether the wording shows one sentence: a broken word, a last word such as "the", or a start in lower case."""
    if broken_word(above.text):
        return line.text[:1].isalnum()
    if not above.text or not (line.text[:1].islower() or dangles(above.text)):
        return False
    return not SENTENCE_END.search(above.text)
