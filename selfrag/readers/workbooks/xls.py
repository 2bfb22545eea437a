"""Workbooks of Excel 97 to 2003, by xlrd."""

import io
from collections import defaultdict
from pathlib import Path
from typing import Any

import xlrd
from openpyxl.worksheet.cell_range import CellRange

from selfrag.errors import UnreadableFile
from selfrag.readers.misnamed import read_if_misnamed
from selfrag.readers.outline import Outline
from selfrag.readers.sheet_marks import Place
from selfrag.readers.workbooks import BOLD_WEIGHT, SUPERSCRIPT, Comment, Font, Look, Run, Sheet, report_hidden_sheet
from selfrag.readers.workbooks.xls_records import Extras, extras_of_sheets
from selfrag.units.columns import DECIMAL_POINTS


def read_xls(path: Path, outline: Outline) -> None:
    if read_if_misnamed(path, outline, if_zipped=".xlsx", if_text=".csv"):
        return
    with _opened(path) as book:
        outline.habits = DECIMAL_POINTS
        looks = [_look(style, book) for style in book.xf_list]
        filtered, extras = _filtered_rows(book), extras_of_sheets(path.read_bytes())
        for number in range(book.nsheets):
            source = book.sheet_by_index(number)
            if source.visibility:
                report_hidden_sheet(source.name, outline)
            else:
                sheet = Sheet(source.name, outline, counts_days_from_1904=bool(book.datemode))
                _copy_cells(source, sheet, looks)
                _copy_marks(source, sheet, filtered[number])
                _copy_extras(extras.get(number, Extras()), sheet)
                sheet.add_to_outline()
            book.unload_sheet(number)


def _opened(path: Path) -> Any:
    try:
        return xlrd.open_workbook(
            file_contents=path.read_bytes(),
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableFile("encrypted; save a copy without the password") from None
        raise


def _look(style: Any, book: Any) -> Look:
    number_format = book.format_map.get(style.format_key)
    return Look(
        (number_format and number_format.format_str) or "General",
        _font(style.font_index, book),
        style.alignment.indent_level,
    )


def _font(number: int, book: Any) -> Font:
    font = book.font_list[number]
    return Font(font.name, font.weight >= BOLD_WEIGHT, bool(font.struck_out), font.escapement == SUPERSCRIPT)


def _filtered_rows(book: Any) -> dict[int, set[int]]:
    """By sheet, the rows that an AutoFilter covers, from 0. Excel keeps its range under a name of its own."""
    covered: dict[int, set[int]] = defaultdict(set)
    for name in book.name_map.get("_filterdatabase", []):
        if name.result and name.result.kind == xlrd.oREF:
            for area in name.result.value:
                covered[name.scope].update(range(area.rowxlo, area.rowxhi))
    return covered


def _copy_cells(source: Any, sheet: Sheet, looks: list[Look]) -> None:
    for row in range(source.nrows):
        for column, value in enumerate(source.row_values(row)):
            if value == "":
                continue
            kind = source.cell_type(row, column)
            if kind == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif kind == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code.get(value, "#N/A")
            place, look = Place(row + 1, column + 1), looks[source.cell_xf_index(row, column)]
            runs = source.rich_text_runlist_map.get((row, column))
            if runs:
                sheet.set_runs(place, value, [Run(start, _font(font, source.book)) for start, font in runs], look)
            else:
                sheet.set_value(place, value, look)


def _copy_extras(extras: Extras, sheet: Sheet) -> None:
    sheet.marks.margins = extras.margins
    sheet.outline.leave_out("picture", extras.pictures)
    sheet.outline.leave_out("shape with text", extras.text_shapes)


def _copy_marks(source: Any, sheet: Sheet, filtered: set[int]) -> None:
    """xlrd counts from 0, and ends a range before its second number."""
    marks = sheet.marks
    marks.hidden_rows = {row + 1 for row, info in source.rowinfo_map.items() if info.hidden and row not in filtered}
    marks.hidden_columns = {column + 1 for column, info in source.colinfo_map.items() if info.hidden}
    for top, bottom, left, right in source.merged_cells:
        marks.merged.append(CellRange(min_row=top + 1, max_row=bottom, min_col=left + 1, max_col=right))
    for (row, column), note in source.cell_note_map.items():
        sheet.comments.append(Comment(Place(row + 1, column + 1), note.text, note.author.strip()))
