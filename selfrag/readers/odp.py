"""OpenDocument presentations. A slide is a page, and its title is its heading."""

import re
from pathlib import Path

from selfrag.readers.furniture import add_furniture
from selfrag.readers.html import read_tree
from selfrag.readers.html_text import flat
from selfrag.readers.odt import Converter, opened
from selfrag.readers.odt.styles import Styles
from selfrag.readers.office import Element, attribute, name_of, part
from selfrag.readers.outline import Outline

_MARGINS = {"date-time", "footer", "header", "page-number"}
_LENGTH = re.compile(r"(?P<number>-?[\d.]+)(?P<unit>cm|mm|in|pt)")
_CENTIMETRES = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72}


def read_odp(path: Path, outline: Outline) -> None:
    with opened(path, outline, max_xml_mb=50) as archive:
        content = part(archive, "content.xml")
        converter = Converter(archive, Styles([part(archive, "styles.xml"), content]), outline)
        hidden_styles = set()
        for style in content.iter("{*}style"):
            if any(attribute(each, "visibility") == "hidden" for each in style.iterfind("{*}drawing-page-properties")):
                hidden_styles.add(attribute(style, "name"))
        footers = {attribute(each, "name"): each.text or "" for each in content.iter("{*}footer-decl")}
        for number, slide in enumerate(content.iterfind("{*}body/{*}presentation/{*}page"), 1):
            if attribute(slide, "style-name") in hidden_styles:
                outline.leave_out("hidden slide")
            else:
                outline.page = number
                _add_slide(slide, converter, outline)
                outline.close(1)  # now, so that a slide with only a title keeps its own number
                add_furniture([footers.pop(attribute(slide, "use-footer-name"), "")], outline)


def _add_slide(slide: Element, converter: Converter, outline: Outline) -> None:
    shapes = _shapes_in(slide, outline)
    titles = [shape for shape in shapes if attribute(shape, "class") == "title"]
    outline.heading(1, flat(converter.html_of(list(map(_holder_of_text, titles)))))
    for shape in sorted(shapes, key=_top_and_left):
        if attribute(shape, "class") != "title":
            _add_shape(shape, converter, outline)
    for notes in slide.iterfind("{*}notes/{*}frame"):
        if attribute(notes, "class") == "notes":
            _add_shape(notes, converter, outline)
    for comment in slide.iterfind("{*}annotation"):
        text = " ".join(flat(converter.html_of([paragraph])) for paragraph in comment.iter("{*}p"))
        outline.comment(text, comment.findtext("{*}creator") or "")


def _shapes_in(group: Element, outline: Outline) -> list[Element]:
    shapes = []
    for shape in group:
        if name_of(shape) in ("notes", "annotation", "forms", "title", "desc") or attribute(shape, "class") in _MARGINS:
            continue
        if attribute(shape, "display") in ("none", "printer"):
            outline.leave_out("hidden shape")
        elif name_of(shape) in ("g", "a"):  # a group, or a link around a shape
            shapes += _shapes_in(shape, outline)
        elif attribute(shape, "placeholder") != "true":
            shapes.append(shape)
    return shapes


def _add_shape(shape: Element, converter: Converter, outline: Outline) -> None:
    holder = _holder_of_text(shape)
    if name_of(holder) != "frame":
        read_tree(converter.html_of([holder]), outline)
    elif holder.find("{*}table") is not None:
        for preview in holder.findall("{*}image"):
            holder.remove(preview)
        read_tree(converter.html_of([holder]), outline)
    else:  # a chart or a picture
        root = converter.html_of([])
        root.append(converter.picture_or_object(holder))
        read_tree(root, outline)


def _holder_of_text(shape: Element) -> Element:
    box = shape.find("{*}text-box")
    return shape if box is None else box


def _top_and_left(shape: Element) -> tuple[int, float]:
    """Shapes that start within the same centimetre from the top are read from left to right."""
    return round(_centimetres(attribute(shape, "y"))), _centimetres(attribute(shape, "x"))


def _centimetres(length: str) -> float:
    found = _LENGTH.fullmatch(length)
    return float(found["number"]) * _CENTIMETRES[found["unit"]] if found else 0
