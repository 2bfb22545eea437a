"""PowerPoint decks. A slide is a page, and its title is its heading."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from selfrag.readers.office import check_archive
from selfrag.readers.outline import Outline

_MARGINS = {PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER}


def read_pptx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with path.open("rb") as file:
        slides = Presentation(file).slides
    for number, slide in enumerate(slides, 1):
        outline.page = number
        title = slide.shapes.title
        if title is not None and title.has_text_frame:
            outline.heading(1, title.text)
        for shape in _in_reading_order(shape for shape in slide.shapes if shape != title):
            _add_shape(shape, outline)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            _add_text(notes, outline)
        outline.close(1)  # now, so that a slide with only a title keeps its own number


def _in_reading_order(shapes: Iterable[Any]) -> Iterator[Any]:
    """The layout's own boxes in its order, which keeps its columns apart, then the others from the top down."""
    for shape in sorted(shapes, key=lambda shape: () if shape.is_placeholder else (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _in_reading_order(shape.shapes)
        elif not (shape.is_placeholder and shape.placeholder_format.type in _MARGINS):
            yield shape


def _add_shape(shape: Any, outline: Outline) -> None:
    if shape.has_text_frame:
        _add_text(shape.text_frame, outline)
    elif getattr(shape, "has_table", False):
        rows = _table_rows(shape.table)
        outline.table(rows.pop(0) if rows and shape.table.first_row else [], rows)
    elif getattr(shape, "has_chart", False):
        try:
            _add_chart(shape.chart, outline)
        except (ValueError, NotImplementedError):
            outline.warnings.append(f"a chart on slide {outline.page} is of a kind not read; add its data as a table")


def _add_text(frame: Any, outline: Outline) -> None:
    for paragraph in frame.paragraphs:
        outline.prose(paragraph.text)


def _table_rows(table: Any) -> list[list[str]]:
    """A cell that spans rows is repeated, so that every row stands alone."""
    rows = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for column, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                for below in rows[top + 1 : top + cell.span_height]:
                    below[column] = cell.text
    return rows


def _add_chart(chart: Any, outline: Outline) -> None:
    if chart.has_title:
        _add_text(chart.chart_title.text_frame, outline)
    for plot in chart.plots:
        columns = [["" if value is None else f"{value:.15g}" for value in series.values] for series in plot.series]
        if rows := list(zip(plot.categories, *columns, strict=False)):
            outline.table(["", *(series.name for series in plot.series)], rows)
