"""What openpyxl's streaming mode does not tell of a sheet: what is merged, hidden, uncalculated or set in runs."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from lxml import etree
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from selfrag.readers.office import Element, name_of
from selfrag.readers.package import Part

_LAST_COLUMN = 16_384
_WATCHED = ("{*}row", "{*}col", "{*}f", "{*}r", "{*}mergeCell", "{*}autoFilter", "{*}headerFooter")
# In a header or footer: a font (&"Arial,Bold"), a size, a colour, or a letter such as &P for the page's number
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|\d+|K[\w+-]{6}|[A-Z])')


class Place(NamedTuple):
    """Both count from 1."""

    row: int
    column: int


@dataclass
class SheetMarks:
    merged: list[CellRange] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)  # but not those that a filter hides, which are still data
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: set[Place] = field(default_factory=set)
    inline_runs: dict[Place, CellRichText] = field(default_factory=dict)
    margins: list[str] = field(default_factory=list)  # the lines of its printed header and footer


def marks_of(sheet: Part, *, zero_is_a_stand_in: bool) -> SheetMarks:
    """`zero_is_a_stand_in` says that the program which wrote the file left its formulas for Excel to work out."""
    marks = SheetMarks()
    filters: list[range] = []
    for table in sheet.all_linked("table"):
        filters += map(_filtered_rows, table.root.iter("{*}autoFilter"))
    rows_read = 0
    with sheet.archive.open(sheet.name) as xml:
        for _, element in etree.iterparse(xml, tag=_WATCHED, resolve_entities=False, huge_tree=True):
            match name_of(element):
                case "row":
                    rows_read = _row_number(element, rows_read)
                    if _is_hidden(element, "ht"):
                        marks.hidden_rows.add(rows_read)
                    element.clear()
                case "col" if _is_hidden(element, "width"):
                    last = min(int(element.get("max", 0)), _LAST_COLUMN)
                    marks.hidden_columns.update(range(int(element.get("min", 1)), last + 1))
                case "mergeCell":
                    marks.merged.append(CellRange(element.get("ref")))
                case "autoFilter":
                    filters.append(_filtered_rows(element))
                case "headerFooter":
                    for margin in element.iterchildren("{*}oddHeader", "{*}oddFooter"):
                        marks.margins += margin_lines(margin.text or "")
                case "f" | "r":
                    _note_cell(element, rows_read, marks, zero_is_a_stand_in)
    marks.hidden_rows = {row for row in marks.hidden_rows if not any(row in rows for rows in filters)}
    return marks


def margin_lines(codes: str) -> list[str]:
    """The lines of a header or footer. &L, &C and &R start its left, centre and right parts; && is an ampersand."""
    parts = re.split(r"&[LCR]|\n", codes.replace("&&", "\0"))
    return [_MARGIN_CODE.sub("", text).replace("\0", "&") for text in parts]


def _note_cell(inner: Element, rows_read: int, marks: SheetMarks, zero_is_a_stand_in: bool) -> None:
    """Note the cell around a formula (`f`) that has no result, or around a run (`r`) of inline text."""
    cell = next(inner.iterancestors("{*}c"), None)
    if cell is None:
        return
    if name_of(inner) == "r":
        if inner.getprevious() is None:
            marks.inline_runs[_place(cell, rows_read)] = CellRichText.from_tree(cast(Any, inner.getparent()))
        return
    result = cell.findtext("{*}v")
    is_missing = not result and cell.get("t") not in ("str", "inlineStr")  # a formula may give empty text
    if is_missing or (zero_is_a_stand_in and result in ("0", "0.0")):
        marks.uncalculated.add(_place(cell, rows_read))


def _place(cell: Element, rows_read: int) -> Place:
    """A cell or a row that does not say where it is follows the one before."""
    reference, row = cell.get("r"), cell.getparent()
    if reference or row is None:
        return Place(*coordinate_to_tuple(reference or "A1"))
    return Place(_row_number(row, rows_read), row.index(cell) + 1)


def _row_number(row: Element, rows_read: int) -> int:
    return int(float(row.get("r") or rows_read + 1))


def _is_hidden(row_or_column: Element, size: str) -> bool:
    return row_or_column.get("hidden") in ("1", "true") or float(row_or_column.get(size) or 1) == 0


def _filtered_rows(auto_filter: Element) -> range:
    """The rows below a filter's header. With no condition set, the filter hides none of them."""
    if not auto_filter.get("ref") or auto_filter.find("{*}filterColumn/*") is None:
        return range(0)
    cells = CellRange(auto_filter.get("ref", ""))
    return range(cells.min_row + 1, cells.max_row + 1)
