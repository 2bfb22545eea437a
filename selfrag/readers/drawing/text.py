"""The paragraphs of a shape, from their XML: python-pptx does not show bullets, numbers, powers or struck-out text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from selfrag.readers.equations import equation_text
from selfrag.readers.numerals import numeral
from selfrag.readers.office import Element, find, name_of
from selfrag.readers.outline import Outline
from selfrag.readers.symbols import as_drawn, with_private_signs_drawn

_SERIES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})"}
_SCHEME = re.compile(r"(?P<series>.*?)(?P<punctuation>ParenBoth|ParenR|Period|Plain|)")  # "alphaLcParenR" is "a)"


class Font(NamedTuple):
    """What a run of text sets for itself. None is left to the slide's layout."""

    is_bold: bool | None
    size: str | None


class Paragraph(NamedTuple):
    text: str
    level: int  # of indentation, from 0
    font: Font | None  # of its first run
    has_bullet: bool
    numbered_from: int | None  # the first number of its list, if that is a numbered one
    scheme: str  # of its numbers


def paragraphs_in(element: Element) -> list[Paragraph]:
    """The paragraphs that have text, within a shape or a chart's title."""
    paragraphs = map(_paragraph, element.iter("{*}p"))
    return [paragraph for paragraph in paragraphs if paragraph.text]


def add_paragraphs(paragraphs: Iterable[Paragraph], outline: Outline) -> None:
    """Add each as a numbered item, a bulleted one or prose. An indented one is taken to have its layout's bullet."""
    last_numbers: dict[int, int] = {}  # by level
    for paragraph in paragraphs:
        level = paragraph.level
        last_numbers = {other: number for other, number in last_numbers.items() if other <= level}
        if paragraph.numbered_from is not None:
            last_numbers[level] = last_numbers[level] + 1 if level in last_numbers else paragraph.numbered_from
            outline.item(f"{_mark(last_numbers[level], paragraph.scheme)} {paragraph.text}", level)
        elif paragraph.has_bullet or level > 0:
            outline.item(f"- {paragraph.text}", level)
        else:
            outline.prose(paragraph.text)


def _mark(number: int, scheme: str) -> str:
    parts = _SCHEME.fullmatch(scheme)
    assert parts, "any name matches"
    count = numeral(number, _SERIES.get(parts["series"], "1"), repeats_letter=True)
    return _PUNCTUATION.get(parts["punctuation"], "{}.").format(count)


def text_of(paragraph: Element) -> str:
    """The text of a paragraph's runs, fields and equations, less what is struck out. A line break becomes a space."""
    text = ""
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br", "{*}m"):
        if name_of(run) == "m":
            text += equation_text(run)
            continue
        if _property(run, "rPr", "strike") not in (None, "noStrike"):
            continue
        words = as_drawn(run.findtext("{*}t", default=" "), _property(run, "rPr/latin", "typeface") or "")
        words = with_private_signs_drawn(words, _property(run, "rPr/sym", "typeface") or "")
        if words.isdecimal() and _is_raised(run):  # lest 10⁶ read as 106
            text += "^"
        text += words
    return text.strip()


def _paragraph(element: Element) -> Paragraph:
    first_run, numbering = find(element, "r"), find(element, "pPr/buAutoNum")
    return Paragraph(
        text=text_of(element),
        level=int(_property(element, "pPr", "lvl") or 0),
        font=None if first_run is None else _font(first_run),
        has_bullet=find(element, "pPr/buChar") is not None,
        numbered_from=None if numbering is None else int(numbering.get("startAt", "1")),
        scheme="" if numbering is None else numbering.get("type", ""),
    )


def _font(run: Element) -> Font:
    bold = _property(run, "rPr", "b")
    return Font(is_bold=None if bold is None else bold in ("1", "true"), size=_property(run, "rPr", "sz"))


def _is_raised(run: Element) -> bool:
    """A run's baseline is "30000" or "30%" in a superscript, and below zero in a subscript."""
    baseline = _property(run, "rPr", "baseline") or "0"
    return not baseline.startswith(("-", "0"))


def _property(element: Element, holder: str, name: str) -> str | None:
    """An attribute of the child that holds an element's properties: `rPr` for a run, and `pPr` for a paragraph."""
    properties = find(element, holder)
    return None if properties is None else properties.get(name)
