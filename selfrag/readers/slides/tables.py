"""A slide's tables, and its charts, which are read as tables of their data."""

from typing import Any

from selfrag.readers.office import Element
from selfrag.readers.outline import Outline
from selfrag.readers.slides.text import add_paragraphs, paragraphs_in, text_of
from selfrag.readers.tables import Bold, Rows, add_table, spanning
from selfrag.units.columns import DECIMAL_POINTS


def add_slide_table(shape: Any, outline: Outline) -> None:
    rows = []
    for row in shape.element.iter("{*}tr"):
        rows.append([_cell_text(cell) for cell in row.iterfind("{*}tc")])
    _repeat_merged_cells(rows, shape.table)
    if rows and shape.table.first_row:  # the table is styled to have a header
        rows[0] = [Bold(text) for text in rows[0]]
    add_table(outline, rows)


def _cell_text(cell: Element) -> str:
    return " ".join(text_of(paragraph) for paragraph in cell.iter("{*}p"))


def _repeat_merged_cells(rows: Rows, table: Any) -> None:
    """Copy a merged cell's text to each place that it covers, so that every row and column stands alone."""
    for top, row in enumerate(table.rows):
        cells = list(row.cells)
        for left, cell in enumerate(cells):
            if not cell.is_merge_origin:
                continue
            if cell.span_width == len(cells) and len(cells) > 1:
                rows[top] = spanning(rows[top][0], len(cells))
            else:
                for covered in rows[top : top + cell.span_height]:
                    covered[left : left + cell.span_width] = [rows[top][left]] * cell.span_width


def add_chart(shape: Any, outline: Outline) -> None:
    """Add the chart's title and data, or a warning if python-pptx cannot read its kind."""
    try:
        chart = shape.chart
        if chart.has_title:
            add_paragraphs(paragraphs_in(chart.chart_title.element), outline)
        for plot in chart.plots:
            _add_plot(plot, outline)
    except (ValueError, NotImplementedError):
        outline.warnings.append(f"a chart on slide {outline.page} is of a kind not read; add its data as a table")


def _add_plot(plot: Any, outline: Outline) -> None:
    """Add a table with a row for each category and a column for each series."""
    header, columns = [""], [list(plot.categories)]
    for series in plot.series:
        header.append(series.name)
        columns.append(["" if value is None else f"{value:.15g}" for value in series.values])
    rows = list(zip(*columns, strict=False))
    if rows:
        outline.habits = DECIMAL_POINTS
        outline.table(header, rows)
