"""Excel's binary workbooks, as [MS-XLSB] describes them. The parts are those of .xlsx, with records in place of XML.

The one library for them under a permissive licence, calamine, gives no number formats and no hidden rows, so with it
25% would read as 0.25.
"""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from struct import iter_unpack, pack, unpack, unpack_from
from typing import NamedTuple
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.worksheet.cell_range import CellRange

from selfrag.readers.limits import MB, too_large
from selfrag.readers.office import check_archive, part, read_properties
from selfrag.readers.outline import Outline
from selfrag.readers.sheet_marks import Place, margin_lines
from selfrag.readers.workbooks import BOLD_WEIGHT, LAST_COLUMN, SUPERSCRIPT, Font, Look, Run, Sheet, report_hidden_sheet
from selfrag.units.columns import DECIMAL_POINTS

_MAX_RECORDS_MB = 200
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
_STRUCK, _HIDDEN_ROW, _HIDDEN_COLUMN, _FROM_1904 = 0x08, 0x10, 0x01, 0x01  # each is a bit among a record's flags
_HAS_RUNS = 0x01
_CELL_HEAD = 8  # bytes, for its column and its style


class _Kind(IntEnum):
    ROW = 0
    SHORT_NUMBER = 2
    ERROR = 3
    BOOLEAN = 4
    NUMBER = 5
    TEXT = 6
    SHARED_TEXT = 7
    FORMULA_TEXT = 8
    FORMULA_NUMBER = 9
    FORMULA_BOOLEAN = 10
    FORMULA_ERROR = 11
    SHARED_STRING = 19
    FONT = 43
    NUMBER_FORMAT = 44
    STYLE = 47
    COLUMNS = 60
    RICH_TEXT = 62
    WORKBOOK_SETTINGS = 153
    SHEET = 156
    AUTO_FILTER = 161
    MERGED = 176
    HEADER_AND_FOOTER = 479
    CELL_STYLES = 617
    COMMENT = 635


class _RichText(NamedTuple):
    text: str
    runs: list[Run]


@dataclass
class _Book:
    archive: ZipFile
    fonts: list[Font] = field(default_factory=list)
    looks: list[Look] = field(default_factory=list)
    strings: list[_RichText] = field(default_factory=list)
    sheets: list[bytes] = field(default_factory=list)  # the record of each
    counts_days_from_1904: bool = False


def read_xlsb(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with ZipFile(path) as archive:
        if sum(each.file_size for each in archive.infolist() if each.filename.endswith(".bin")) > _MAX_RECORDS_MB * MB:
            raise too_large(f"{_MAX_RECORDS_MB} MB of unpacked cells")
        read_properties(archive, outline)
        outline.habits = DECIMAL_POINTS
        book, links = _book(archive), _links(archive, "xl/workbook.bin")
        for record in book.sheets:
            link, end = _text_at(record, 8)
            name, _ = _text_at(record, end)
            if _integer(record, 0):
                report_hidden_sheet(name, outline)
            elif "worksheets/" in links.get(link, ""):  # and is no chart or macro
                _add_sheet(book, links[link], Sheet(name, outline, book.counts_days_from_1904))


def _book(archive: ZipFile) -> _Book:
    book = _Book(archive)
    _add_styles(book)
    for kind, data in _records(archive, "xl/sharedStrings.bin"):
        if kind == _Kind.SHARED_STRING:
            book.strings.append(_rich_text(data, book.fonts))
    archive.getinfo("xl/workbook.bin")  # raises if the file is something else
    for kind, data in _records(archive, "xl/workbook.bin"):
        if kind == _Kind.WORKBOOK_SETTINGS:
            book.counts_days_from_1904 = bool(data[0] & _FROM_1904)
        elif kind == _Kind.SHEET:
            book.sheets.append(data)
    return book


def _add_styles(book: _Book) -> None:
    number_formats = dict(BUILTIN_FORMATS)
    is_of_cells = False  # the named styles come first, in records of the same kind
    for kind, data in _records(book.archive, "xl/styles.bin"):
        if kind == _Kind.NUMBER_FORMAT:
            number_formats[unpack_from("<H", data)[0]] = _text_at(data, 2)[0]
        elif kind == _Kind.FONT:
            flags, weight, position = unpack_from("<2x3H", data)
            name, _ = _text_at(data, 21)
            book.fonts.append(Font(name, weight >= BOLD_WEIGHT, bool(flags & _STRUCK), position == SUPERSCRIPT))
        elif kind == _Kind.CELL_STYLES:
            is_of_cells = True
        elif kind == _Kind.STYLE and is_of_cells:
            number_format, font, indent = unpack_from("<2xHH5xB", data)
            book.looks.append(Look(number_formats.get(number_format, "General"), book.fonts[font], indent))


def _add_sheet(book: _Book, name: str, sheet: Sheet) -> None:
    row, marks = 0, sheet.marks
    filters = _table_filters(book.archive, name)
    for kind, data in _records(book.archive, name):
        if kind == _Kind.ROW:
            row = _integer(data, 0) + 1
            if data[11] & _HIDDEN_ROW:
                marks.hidden_rows.add(row)
        elif _Kind.SHORT_NUMBER <= kind <= _Kind.FORMULA_ERROR or kind == _Kind.RICH_TEXT:
            _add_cell(kind, data, row, book, sheet)
        elif kind == _Kind.COLUMNS and data[16] & _HIDDEN_COLUMN:
            marks.hidden_columns.update(range(_integer(data, 0) + 1, min(_integer(data, 4) + 1, LAST_COLUMN) + 1))
        elif kind == _Kind.MERGED:
            marks.merged.append(_range(data))
        elif kind == _Kind.AUTO_FILTER:
            filters.append(_range(data))
        elif kind == _Kind.HEADER_AND_FOOTER:
            header, end = _text_at(data, 2)
            marks.margins = margin_lines(header) + margin_lines(_text_at(data, end)[0])
    for area in filters:  # rows that a filter hides are still data
        marks.hidden_rows = {row for row in marks.hidden_rows if not area.min_row <= row <= area.max_row}
    sheet.add_to_outline()
    _count_unread(book.archive, name, sheet.outline)


def _table_filters(archive: ZipFile, sheet: str) -> list[CellRange]:
    """What the filters of a sheet's tables cover."""
    filters = []
    for name in _links(archive, sheet).values():
        if name.startswith("xl/tables/"):
            filters += [_range(data) for kind, data in _records(archive, name) if kind == _Kind.AUTO_FILTER]
    return filters


def _count_unread(archive: ZipFile, sheet: str, outline: Outline) -> None:
    for name in _links(archive, sheet).values():
        if name.startswith("xl/comments"):
            outline.leave_out("comment", [kind for kind, _ in _records(archive, name)].count(_Kind.COMMENT))
        elif name.startswith("xl/drawings/drawing"):
            outline.leave_out("drawing")


def _add_cell(kind: int, data: bytes, row: int, book: _Book, sheet: Sheet) -> None:
    place, look = Place(row, _integer(data, 0) + 1), book.looks[int.from_bytes(data[4:7], "little")]
    value = _value(kind, data[_CELL_HEAD:], book)
    if isinstance(value, _RichText):
        sheet.set_runs(place, value.text, value.runs, look)
    else:
        sheet.set_value(place, value, look)


def _value(kind: int, data: bytes, book: _Book) -> _RichText | str | float:
    match kind:
        case _Kind.SHORT_NUMBER:
            return _short_number(data)
        case _Kind.NUMBER | _Kind.FORMULA_NUMBER:
            return float(unpack_from("<d", data)[0])
        case _Kind.BOOLEAN | _Kind.FORMULA_BOOLEAN:
            return bool(data[0])
        case _Kind.ERROR | _Kind.FORMULA_ERROR:
            return _ERRORS.get(data[0], "#N/A")
        case _Kind.SHARED_TEXT:
            return book.strings[_integer(data, 0)]
        case _Kind.RICH_TEXT:
            return _rich_text(data, book.fonts)
    return _text_at(data, 0)[0]


def _rich_text(data: bytes, fonts: list[Font]) -> _RichText:
    text, end = _text_at(data, 1)
    packed = data[end + 4 : end + 4 + 4 * _integer(data, end)] if data[0] & _HAS_RUNS else b""
    return _RichText(text, [Run(start, fonts[font]) for start, font in iter_unpack("<HH", packed)])


def _short_number(data: bytes) -> float:
    """Thirty bits of an integer or of a float's upper half. Two more say which, and whether it is in hundredths."""
    (bits,) = unpack_from("<i", data)
    is_in_hundredths, is_integer = bits & 1, bits & 2
    number: float = bits >> 2 if is_integer else unpack("<d", pack("<4xi", bits & ~3))[0]
    return number / 100 if is_in_hundredths else number


def _links(archive: ZipFile, name: str) -> dict[str, str]:
    """The parts that a part refers to, by the id of each link."""
    folder, file_name = posixpath.split(name)
    links = {}
    for link in part(archive, f"{folder}/_rels/{file_name}.rels"):
        links[link.get("Id", "")] = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
    return links


def _records(archive: ZipFile, name: str) -> Iterator[tuple[int, bytes]]:
    """The kind and the data of each record in a part; none if there is no such part."""
    try:
        content = archive.read(name)
    except KeyError:
        return
    at = 0
    while at < len(content):
        kind, at = _varying_integer(content, at)
        size, at = _varying_integer(content, at)
        yield kind, content[at : at + size]
        at += size


def _varying_integer(content: bytes, start: int) -> tuple[int, int]:
    """The number and where it ends. Each byte holds seven bits of it, and a top bit that says whether more follow."""
    number = 0
    for position in range(4):
        byte = content[start + position]
        number |= (byte & 0x7F) << (7 * position)
        if byte < 0x80:
            return number, start + position + 1
    raise ValueError("a record of no known size")


def _integer(data: bytes, at: int) -> int:
    return int(unpack_from("<I", data, at)[0])


def _text_at(data: bytes, at: int) -> tuple[str, int]:
    """The text and where it ends. Its length comes first."""
    length = _integer(data, at)
    end = at + 4 + (0 if length == 0xFFFFFFFF else 2 * length)  # that length means that there is none
    return data[at + 4 : end].decode("utf-16-le", "replace"), end


def _range(data: bytes) -> CellRange:
    top, bottom, left, right = unpack_from("<4I", data)
    return CellRange(min_row=top + 1, max_row=bottom + 1, min_col=left + 1, max_col=right + 1)
