"""A slide's tables."""

from typing import Any

from selfrag.readers.drawing.text import text_of
from selfrag.readers.office import Element
from selfrag.readers.outline import Outline
from selfrag.readers.tables import Bold, Rows, add_table, spanning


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
