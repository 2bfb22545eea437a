"""PowerPoint decks. A slide is a page, and its title is its heading."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.connector import Connector
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from selfrag.readers.office import check_archive, read_properties
from selfrag.readers.outline import Outline
from selfrag.readers.slides.order import Group, in_reading_order
from selfrag.readers.slides.tables import add_chart, add_slide_table
from selfrag.readers.slides.text import Paragraph, add_paragraphs, paragraphs_in

_MARGINS = {PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER}
_COLUMN_LEVEL = 2  # of a column's heading, under the slide's title
_MAX_COLUMN_HEADING = 49


def read_pptx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with path.open("rb") as file:
        slides = Presentation(file).slides
        read_properties(ZipFile(file), outline)
    for number, slide in enumerate(slides, 1):
        outline.page = number
        _add_slide(slide, outline)


def _add_slide(slide: Any, outline: Outline) -> None:
    title = slide.shapes.title
    if title is not None and title.has_text_frame:
        outline.heading(1, title.text)
    _add_shapes([shape for shape in slide.shapes if shape != title], outline, within_column=False)
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    if notes is not None:
        add_paragraphs(paragraphs_in(notes.element), outline)
    outline.close(1)  # now, so that a slide with only a title keeps its own number


def _add_shapes(shapes: Iterable[Any], outline: Outline, *, within_column: bool) -> None:
    """Add the shapes of a slide, or those that are grouped as one shape, in reading order."""
    for group in in_reading_order([shape for shape in shapes if _has_content(shape)]):
        _add_group(Group(group.shapes, group.is_column or within_column), outline)


def _has_content(shape: Any) -> bool:
    """False for a picture, an arrow between shapes, an empty box, and the date, footer and number of the slide."""
    if isinstance(shape, Picture | Connector):
        return False
    if shape.has_text_frame and not shape.text_frame.text.strip():
        return False
    return not (shape.is_placeholder and shape.placeholder_format.type in _MARGINS)


def _add_group(group: Group, outline: Outline) -> None:
    """Add shapes that are read one after another. A column's first line may be a heading for the rest of it."""
    texts = [paragraphs_in(shape.element) if shape.has_text_frame else [] for shape in group.shapes]
    if group.is_column and group.shapes[0].has_text_frame and _starts_with_heading(texts):
        first_text = next(paragraphs for paragraphs in texts if paragraphs)
        outline.heading(_COLUMN_LEVEL, first_text.pop(0).text)
    for shape, paragraphs in zip(group.shapes, texts, strict=True):
        if shape.has_text_frame:
            add_paragraphs(paragraphs, outline)
        elif isinstance(shape, GroupShape):
            _add_shapes(shape.shapes, outline, within_column=group.is_column)
        elif getattr(shape, "has_table", False):
            add_slide_table(shape, outline)
        elif getattr(shape, "has_chart", False):
            add_chart(shape, outline)
    outline.close(_COLUMN_LEVEL)


def _starts_with_heading(texts: list[list[Paragraph]]) -> bool:
    """Whether the first line of a column's boxes is short and no sentence, and has more under it.

    In a column of only one box it must also differ from the next line, or it is just the first of a list.
    """
    lines: list[Paragraph] = []
    for paragraphs in texts:
        lines += paragraphs
    if len(lines) < 2:
        return False
    first, second = lines[:2]
    if len(first.text) > _MAX_COLUMN_HEADING or first.text.endswith("."):
        return False
    looks_different = first.level != second.level or first.font != second.font
    second_is_detail = second.text.endswith(".") or any(map(str.isdecimal, second.text))
    return len(texts) > 1 or looks_different or second_is_detail
