"""PowerPoint decks. A slide is a page, and its title is its heading."""

import math
import re
from collections.abc import Iterable, Iterator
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
from selfrag.readers.tables import VALUE, Bold, Rows, add_table, spanning

_MARGINS = {PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER}
_MAX_COLUMN_NAME = 50


def read_pptx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with path.open("rb") as file:
        slides = Presentation(file).slides
        read_properties(ZipFile(file), outline)
    for number, slide in enumerate(slides, 1):
        outline.page = number
        title = slide.shapes.title
        if title is not None and title.has_text_frame:
            outline.heading(1, title.text)
        for group, is_column in _in_reading_order(list(_shapes(shape for shape in slide.shapes if shape != title))):
            _add_group(group, is_column, outline)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            _add_text(notes, outline)
        outline.close(1)  # now, so that a slide with only a title keeps its own number


def _shapes(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in shapes:
        is_blank = shape.has_text_frame and not shape.text_frame.text.strip()
        is_margin = shape.is_placeholder and shape.placeholder_format.type in _MARGINS
        if not (is_blank or is_margin or isinstance(shape, Picture | Connector)):
            yield shape


def _in_reading_order(shapes: list[Any]) -> Iterator[tuple[list[Any], bool]]:
    """Bands from the top down, each cut into its columns. Bands that share their columns are read as one."""
    bands: list[list[Any]] = []
    for band in _apart(shapes, "top", "height"):
        before = len(_apart(bands[-1], "left", "width")) if bands else 0
        if before > 1 and len(_apart(bands[-1] + band, "left", "width")) >= before:
            bands[-1] += band
        else:
            bands.append(band)
    for band in bands:
        columns = _apart(band, "left", "width")
        # Single lines in columns of which only the first has words are a table drawn by hand, and read across.
        if len(columns) > 1 and all(map(_is_figure, (shape for column in columns[1:] for shape in column))):
            yield from (
                (sorted(row, key=lambda shape: shape.left or 0), False) for row in _apart(band, "top", "height")
            )
        else:
            yield from ((sorted(column, key=lambda shape: shape.top or 0), len(columns) > 1) for column in columns)


def _apart(shapes: list[Any], start: str, extent: str) -> list[list[Any]]:
    """The groups that a gap parts along one axis. Boxes may overlap by their margins."""
    groups: list[list[Any]] = []
    end = -math.inf
    for shape in sorted(shapes, key=lambda shape: getattr(shape, start) or 0):
        if (at := getattr(shape, start) or 0) >= end:
            groups.append([])
        groups[-1].append(shape)
        end = max(end, at + 0.85 * (getattr(shape, extent) or 0))
    return groups


def _is_figure(shape: Any) -> bool:
    return bool(shape.has_text_frame and VALUE.fullmatch(shape.text_frame.text.strip()))


def _add_group(shapes: list[Any], is_column: bool, outline: Outline) -> None:
    """The short first line of a column is its heading."""
    lines = [each for shape in shapes if shape.has_text_frame for each in shape.text_frame.paragraphs if _text(each)]
    name = _text(lines[0]) if is_column and len(lines) > 1 and shapes[0].has_text_frame else ""
    if 0 < len(name) < _MAX_COLUMN_NAME and not name.endswith(".") and (len(shapes) > 1 or _stands_out(lines)):
        outline.heading(2, name)
        lines[0].clear()
    for shape in shapes:
        if isinstance(shape, GroupShape):
            for inner, is_inner_column in _in_reading_order(list(_shapes(shape.shapes))):
                _add_group(inner, is_inner_column or is_column, outline)
        else:
            _add_shape(shape, outline)
    outline.close(2)


def _stands_out(lines: list[Any]) -> bool:
    first, second = ((line.level, [(run.font.bold, run.font.size) for run in line.runs[:1]]) for line in lines[:2])
    return first != second or _text(lines[1]).endswith(".") or bool(re.search(r"\d", _text(lines[1])))


def _add_shape(shape: Any, outline: Outline) -> None:
    if shape.has_text_frame:
        _add_text(shape.text_frame, outline)
    elif getattr(shape, "has_table", False):
        rows = _table_rows(shape.table)
        rows[:1] = [list(map(Bold, row)) if shape.table.first_row else row for row in rows[:1]]
        add_table(outline, rows)
    elif getattr(shape, "has_chart", False):
        try:
            _add_chart(shape.chart, outline)
        except (ValueError, NotImplementedError):
            outline.warnings.append(f"a chart on slide {outline.page} is of a kind not read; add its data as a table")


def _add_text(frame: Any, outline: Outline) -> None:
    counts: dict[int, int] = {}  # by level
    for paragraph in filter(_text, frame.paragraphs):
        counts = {level: count for level, count in counts.items() if level <= paragraph.level}
        if (numbering := paragraph._p.find("{*}pPr/{*}buAutoNum")) is not None:
            counts[paragraph.level] = counts.get(paragraph.level, int(numbering.get("startAt", 1)) - 1) + 1
            outline.item(f"{counts[paragraph.level]}. {_text(paragraph)}", paragraph.level)
        elif paragraph.level or paragraph._p.find("{*}pPr/{*}buChar") is not None:
            outline.item(f"- {_text(paragraph)}", paragraph.level)
        else:
            outline.prose(_text(paragraph))


def _text(paragraph: Any) -> str:
    parts = []
    for run in paragraph._p.iterchildren("{*}r", "{*}fld", "{*}br"):
        text, look = run.findtext("{*}t", " "), dict(*(each.attrib for each in run.findall("{*}rPr")[:1]))
        if look.get("strike", "noStrike") == "noStrike":
            parts.append(f"^{text}" if text.isdecimal() and look.get("baseline", "0")[0] not in "-0" else text)
    return "".join(parts).strip()


def _table_rows(table: Any) -> Rows:
    """A cell that spans is repeated, so that every row and column stands alone."""
    cells = [list(row.cells) for row in table.rows]
    rows = [[" ".join(map(_text, cell.text_frame.paragraphs)) for cell in row] for row in cells]
    for top, row in enumerate(cells):
        for left, cell in enumerate(row):
            if cell.is_merge_origin and cell.span_width == len(row) > 1:
                rows[top] = spanning(rows[top][0], len(row))
            elif cell.is_merge_origin:
                for below in rows[top : top + cell.span_height]:
                    below[left : left + cell.span_width] = [rows[top][left]] * cell.span_width
    return rows


def _add_chart(chart: Any, outline: Outline) -> None:
    if chart.has_title:
        _add_text(chart.chart_title.text_frame, outline)
    for plot in chart.plots:
        columns = [["" if value is None else f"{value:.15g}" for value in series.values] for series in plot.series]
        if rows := list(zip(plot.categories, *columns, strict=False)):
            outline.table(["", *(series.name for series in plot.series)], rows)
