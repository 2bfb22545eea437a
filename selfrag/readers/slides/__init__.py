"""PowerPoint decks. A slide is a page, and its title is its heading."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.connector import Connector
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from selfrag.readers.drawing import add_graphics, count_unread
from selfrag.readers.drawing.text import Paragraph, add_paragraphs, paragraphs_in
from selfrag.readers.furniture import add_furniture
from selfrag.readers.office import attribute, check_archive, read_properties
from selfrag.readers.outline import Outline
from selfrag.readers.package import Part, choose_alternatives, main_part, open_in_usual_form
from selfrag.readers.slides.order import Group, in_reading_order
from selfrag.readers.slides.tables import add_slide_table

_MARGINS = {PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER}
_COLUMN_LEVEL = 2  # of a column's heading, under the slide's title
_MAX_COLUMN_HEADING = 49


def read_pptx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with open_in_usual_form(path) as file, ZipFile(file) as archive:
        main = main_part(archive, "ppt/presentation.xml")
        deck = Presentation(file)
        read_properties(archive, outline)
        parts = [main.linked(attribute(each, "id")) for each in main.root.iterfind("{*}sldIdLst/{*}sldId")]
        authors = _authors(main)
        footers: set[str] = set()
        for number, (slide, part) in enumerate(zip(deck.slides, parts, strict=True), 1):
            if slide.element.get("show") in ("0", "false"):
                outline.leave_out("hidden slide")
                continue
            outline.page = number
            choose_alternatives(slide.element)
            etree.strip_elements(slide.element, "{*}contentPart")  # ink, which python-pptx cannot place
            _remove_unseen_shapes(slide, deck, outline)
            _add_slide(slide, part, outline)
            _add_comments(part, authors, outline)
            outline.close(1)  # now, so that a slide with only a title keeps its own number
            add_furniture([line for line in _footer(slide) if line not in footers], outline)
            footers.update(_footer(slide))


def _remove_unseen_shapes(slide: Any, deck: Any, outline: Outline) -> None:
    """Remove what is hidden in the selection pane, and what has been dragged off the slide."""
    unseen = []
    for properties in slide.element.iter("{*}cNvPr"):
        if properties.get("hidden") in ("1", "true"):
            unseen.append(properties.getparent().getparent())
    for shape in slide.shapes:
        if None in (shape.left, shape.top, shape.width, shape.height, deck.slide_width, deck.slide_height):
            continue
        is_beside = shape.left + shape.width < 0 or shape.left > deck.slide_width
        if is_beside or shape.top + shape.height < 0 or shape.top > deck.slide_height:
            unseen.append(shape.element)
    for element in dict.fromkeys(unseen):
        if paragraphs_in(element) or element.find("{*}graphic") is not None:
            outline.leave_out("hidden shape")
        element.getparent().remove(element)


def _add_slide(slide: Any, part: Part, outline: Outline) -> None:
    count_unread(slide.element, outline)
    title = slide.shapes.title
    if title is not None:
        outline.heading(1, " ".join(paragraph.text for paragraph in paragraphs_in(title.element)))
    _add_shapes([shape for shape in slide.shapes if shape != title], part, outline, within_column=False)
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    if notes is not None:
        add_paragraphs(paragraphs_in(notes.element), outline)


def _footer(slide: Any) -> list[str]:
    lines = []
    for shape in slide.placeholders:
        if shape.placeholder_format.type == PP_PLACEHOLDER.FOOTER:
            lines += [paragraph.text for paragraph in paragraphs_in(shape.element)]
    return lines


def _authors(main: Part) -> dict[str, str]:
    """The names of those who commented, by id. PowerPoint has an older and a newer kind of comment."""
    authors = [*main.first_linked("commentAuthors").root, *main.first_linked("authors").root]
    return {author.get("id", ""): author.get("name", "") for author in authors}


def _add_comments(slide: Part, authors: dict[str, str], outline: Outline) -> None:
    for comments in slide.all_linked("comments"):
        for comment in comments.root.iter("{*}cm", "{*}reply"):
            lines = [comment.findtext("{*}text") or ""]
            for body in comment.iterfind("{*}txBody"):
                lines += [paragraph.text for paragraph in paragraphs_in(body)]
            outline.comment(" ".join(lines), authors.get(comment.get("authorId", ""), ""))


def _add_shapes(shapes: Iterable[Any], part: Part, outline: Outline, *, within_column: bool) -> None:
    """Add the shapes of a slide, or those that are grouped as one shape, in reading order."""
    for group in in_reading_order([shape for shape in shapes if _has_content(shape)]):
        _add_group(Group(group.shapes, group.is_column or within_column), part, outline)


def _has_content(shape: Any) -> bool:
    """False for a picture, an arrow between shapes, an empty box, and the date, footer and number of the slide."""
    if isinstance(shape, Picture | Connector):
        return False
    if shape.has_text_frame and not paragraphs_in(shape.element):
        return False
    return not (shape.is_placeholder and shape.placeholder_format.type in _MARGINS)


def _add_group(group: Group, part: Part, outline: Outline) -> None:
    """Add shapes that are read one after another. A column's first line may be a heading for the rest of it."""
    texts = [paragraphs_in(shape.element) if shape.has_text_frame else [] for shape in group.shapes]
    if group.is_column and group.shapes[0].has_text_frame and _starts_with_heading(texts):
        first_text = next(paragraphs for paragraphs in texts if paragraphs)
        outline.heading(_COLUMN_LEVEL, first_text.pop(0).text)
    for shape, paragraphs in zip(group.shapes, texts, strict=True):
        if shape.has_text_frame:
            add_paragraphs(paragraphs, outline)
        elif isinstance(shape, GroupShape):
            _add_shapes(shape.shapes, part, outline, within_column=group.is_column)
        elif getattr(shape, "has_table", False):
            add_slide_table(shape, outline)
        else:
            add_graphics(shape.element, part, outline)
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
