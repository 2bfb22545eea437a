"""OpenDocument spreadsheets. A cell keeps the text that it shows, so no number needs formatting."""

from datetime import datetime
from pathlib import Path

from openpyxl.worksheet.cell_range import CellRange

from selfrag.readers.limits import MAX_CELLS, too_large
from selfrag.readers.number_formats import shown
from selfrag.readers.odt import opened
from selfrag.readers.odt.styles import Styles
from selfrag.readers.office import Element, attribute, name_of, part
from selfrag.readers.outline import Outline
from selfrag.readers.sheet_marks import Place
from selfrag.readers.symbols import as_drawn
from selfrag.readers.tables import Bold
from selfrag.readers.workbooks import LAST_COLUMN, LAST_ROW, Comment, Sheet, report_hidden_sheet

_SPACES = {"s", "tab", "line-break"}
_PRINTING_FIELDS = [
    f"{{*}}{name}" for name in ("sheet-name", "title", "file-name", "date", "time", "page-number", "page-count")
]
_STRIKE = "text-line-through-style"


def read_ods(path: Path, outline: Outline) -> None:
    with opened(path, outline, max_xml_mb=100) as archive:
        content, shared = part(archive, "content.xml"), part(archive, "styles.xml")
    styles = Styles([shared, content])
    pages = {attribute(page, "name"): page for page in shared.iter("{*}master-page")}
    pages_by_style, hidden_styles = {}, set()
    for style in content.iter("{*}style"):
        pages_by_style[attribute(style, "name")] = pages.get(attribute(style, "master-page-name"))
        if any(attribute(each, "display") == "false" for each in style.iterfind("{*}table-properties")):
            hidden_styles.add(attribute(style, "name"))
    for table in content.iterfind("{*}body/{*}spreadsheet/{*}table"):
        if attribute(table, "style-name") in hidden_styles:
            report_hidden_sheet(attribute(table, "name"), outline)
        else:
            sheet = Sheet(attribute(table, "name"), outline)
            sheet.marks.margins = _margin_lines(pages_by_style.get(attribute(table, "style-name")))
            _SheetReader(sheet, styles).read(table)


def _margin_lines(page: Element | None) -> list[str]:
    """The lines of a kind of page's header and footer, less the fields that are only filled in for printing."""
    lines = []
    for margin in [] if page is None else page.iterchildren("{*}header", "{*}footer"):
        if attribute(margin, "display") == "false":
            continue
        for space in margin.iter("{*}s", "{*}tab"):
            space.text = " "
        for field in margin.iter(*_PRINTING_FIELDS):
            field.text = ""
        lines += ["".join(map(str, paragraph.itertext())) for paragraph in margin.iter("{*}p")]
    return [line for line in lines if any(map(str.isalnum, line))]


class _SheetReader:
    def __init__(self, sheet: Sheet, styles: Styles) -> None:
        self._sheet, self._styles = sheet, styles
        self._column_styles: list[str] = []  # for cells that name none
        self._copies = 0

    def read(self, table: Element) -> None:
        marks = self._sheet.marks
        for column in table.iter("{*}table-column"):
            columns = _run(len(self._column_styles) + 1, column, "number-columns-repeated", LAST_COLUMN)
            self._column_styles += [attribute(column, "default-cell-style-name")] * len(columns)
            if attribute(column, "visibility") == "collapse":
                marks.hidden_columns.update(columns)
        first = 1
        for row in table.iter("{*}table-row"):
            rows = _run(first, row, "number-rows-repeated", LAST_ROW)
            first = rows.stop
            is_filled = self._read_row(row, rows)
            if is_filled and attribute(row, "visibility") == "collapse":  # it is "filter" if a filter hides it
                marks.hidden_rows.update(rows)
        self._add_drawings(table)
        self._sheet.add_to_outline()

    def _read_row(self, row: Element, row_numbers: range) -> bool:
        """Whether it held any text. One element may stand for several equal rows, and one cell for several columns."""
        first, is_filled = 1, False
        for cell in row:
            column_numbers = _run(first, cell, "number-columns-repeated", LAST_COLUMN)
            first = column_numbers.stop
            is_past_the_sheet = not row_numbers or not column_numbers
            is_under_a_merged_cell = name_of(cell) != "table-cell"
            if is_past_the_sheet or is_under_a_merged_cell:
                continue
            place = Place(row_numbers[0], column_numbers[0])
            self._add_merged_area(cell, place)
            self._add_comments(cell, place)
            text = self._text(cell, place)
            if text:
                self._fill(row_numbers, column_numbers, text)
                is_filled = True
        return is_filled

    def _fill(self, rows: range, columns: range, text: str) -> None:
        self._copies += len(rows) * len(columns)
        if self._copies > MAX_CELLS:
            raise too_large(f"{MAX_CELLS:,} cells in a table")
        for row in rows:
            for column in columns:
                self._sheet.set_text(Place(row, column), text)

    def _add_merged_area(self, cell: Element, place: Place) -> None:
        rows = _run(place.row, cell, "number-rows-spanned", LAST_ROW)
        columns = _run(place.column, cell, "number-columns-spanned", LAST_COLUMN)
        if len(rows) * len(columns) > 1:
            area = CellRange(min_row=rows[0], max_row=rows[-1], min_col=columns[0], max_col=columns[-1])
            self._sheet.marks.merged.append(area)

    def _add_comments(self, cell: Element, place: Place) -> None:
        for note in cell.iterfind("{*}annotation"):
            text = " ".join(self._shown(each, {}) for each in note.iter("{*}p"))
            self._sheet.comments.append(Comment(place, text, note.findtext("{*}creator") or ""))

    def _text(self, cell: Element, place: Place) -> str:
        style = attribute(cell, "style-name") or "".join(self._column_styles[place.column - 1 : place.column])
        look = self._styles.text_properties(style)
        if any(_is_struck(self._look_of(span)) for span in cell.iterfind("{*}p/{*}span")):
            look = look | {_STRIKE: "none"}  # the cell may have its first span's look, which the others do not undo
        lines = [self._shown(paragraph, look) for paragraph in cell.iterfind("{*}p")]
        if not lines:  # a program that wrote the file may give only the value
            if attribute(cell, "formula") and not attribute(cell, "value-type"):
                self._sheet.outline.leave_out("formula with no saved result")
            lines = [attribute(cell, "value") or attribute(cell, "string-value") or attribute(cell, "date-value")]
        text = " ".join(lines)
        if not text.strip():
            return ""
        if attribute(cell, "date-value"):  # 01/03/24 would be read in two ways
            text = shown(datetime.fromisoformat(attribute(cell, "date-value")), "")
        return Bold(text) if look.get("font-weight") == "bold" else text

    def _shown(self, element: Element, outer_look: dict[str, str]) -> str:
        """The text of a paragraph or a part of one, less what is struck out."""
        if name_of(element) in _SPACES:
            return " " * min(int(attribute(element, "c") or 1), 20)
        own = self._look_of(element)
        look = outer_look | own
        is_struck, font = _is_struck(own) or _is_struck(look), look.get("font-name", "")
        pieces = ["" if is_struck else as_drawn(element.text or "", font)]
        for child in element:
            pieces += [self._shown(child, look), "" if is_struck else as_drawn(child.tail or "", font)]
        text = "".join(pieces)
        is_raised = not look.get("text-position", "0").startswith(("sub", "-", "0"))
        return f"^{text}" if is_raised and text.lstrip("-−").isdecimal() else text

    def _look_of(self, element: Element) -> dict[str, str]:
        return self._styles.text_properties(attribute(element, "style-name"))

    def _add_drawings(self, table: Element) -> None:
        outline = self._sheet.outline
        for shape in table.iter("{*}frame", "{*}custom-shape"):
            if shape.find("{*}image") is not None and shape.find("{*}object") is None:  # a chart's values are in cells
                outline.leave_out("picture")
            for paragraph in shape.iter("{*}p"):
                self._sheet.text_boxes.append(self._shown(paragraph, {}))


def _is_struck(look: dict[str, str]) -> bool:
    return look.get(_STRIKE, look.get("text-line-through-type", "none")) != "none"


def _run(first: int, element: Element, count_name: str, last: int) -> range:
    """The rows or columns that one element stands for. An empty one is often repeated to the end of the sheet."""
    return range(first, min(first + max(int(attribute(element, count_name) or 1), 1), last + 1))
