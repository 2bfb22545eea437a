"""Excel workbooks. A sheet's name is its heading, and values read as the sheet shows them."""

import datetime as dt
import posixpath
import re
from collections.abc import Hashable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.worksheet.cell_range import CellRange

from selfrag.readers.grid import add_grid
from selfrag.readers.limits import MAX_CELLS, bounded, too_large
from selfrag.readers.number_formats import formatted
from selfrag.readers.office import attribute, check_archive, part
from selfrag.readers.outline import Outline
from selfrag.readers.tables import Bold, Rows
from selfrag.units.columns import DECIMAL_POINTS

# openpyxl's streaming mode reports neither merged cells, nor a formula (<f>) with no saved value (<v>).
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class _Look(NamedTuple):
    is_struck: bool
    is_bold: bool
    indent: int
    number_format: str


def read_xlsx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=200)
    with (
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)) as book,
        ZipFile(path) as archive,
    ):
        outline.habits = DECIMAL_POINTS
        outline.stated["title"] = book.properties.title or ""
        parts = _sheet_parts(archive)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                _add_sheet(sheet, archive.read(parts[sheet.title]), outline)
            else:
                outline.warnings.append(f"sheet {sheet.title!r} is hidden; unhide it to have it read")


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Where each sheet is in the archive: {"Sales": "xl/worksheets/sheet1.xml"}."""
    kinds = part(archive, "[Content_Types].xml")
    mains = [each.get("PartName", "") for each in kinds if each.get("ContentType", "").endswith(".main+xml")]
    workbook = next(filter(None, mains), "xl/workbook.xml").lstrip("/")
    folder, name = posixpath.split(workbook)
    targets = {}
    for link in part(archive, posixpath.join(folder, "_rels", f"{name}.rels")):
        target = posixpath.join("/", folder, link.get("Target", ""))
        targets[link.get("Id")] = posixpath.normpath(target).lstrip("/")
    sheets = part(archive, workbook).iter("{*}sheet")
    return {sheet.get("name", ""): targets.get(attribute(sheet, "id"), "") for sheet in sheets}


def _add_sheet(sheet: Any, xml: bytes, outline: Outline) -> None:
    rows = list(bounded(_rows(sheet)))
    if _UNCALCULATED.search(xml):
        outline.warnings.append(f"sheet {sheet.title!r} has formulas with no saved result; open it and save it again")
    _repeat_merged(rows, [CellRange(found.decode()) for found in _MERGED.findall(xml)])
    if any(map(any, rows)):
        outline.heading(1, sheet.title)
        add_grid(rows, outline)


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # many programs state them wrongly
    looks: dict[Hashable, _Look] = {}
    for row in sheet.iter_rows():
        yield ["" if cell.value is None else _text(cell, _look(cell, looks)) for cell in row]


def _look(cell: Any, known: dict[Hashable, _Look]) -> _Look:
    """Looking a style up is slow, so `known` remembers each."""
    style = cell.style_array.tobytes()
    if style not in known:
        indent = int(cell.alignment.indent or 0)
        known[style] = _Look(bool(cell.font.strike), bool(cell.font.b), indent, cell.number_format or "")
    return known[style]


def _text(cell: Any, look: _Look) -> str:
    if isinstance(cell.value, CellRichText):
        text = _without_struck_runs(cell.value, look)
    elif look.is_struck:
        return ""
    else:
        text = _shown(cell.value, look.number_format)
    text = "  " * look.indent + text
    return Bold(text) if look.is_bold else text


def _without_struck_runs(runs: CellRichText, look: _Look) -> str:
    kept = []
    for run in runs:
        is_struck = look.is_struck if isinstance(run, str) else run.font.strike  # a bare run has the cell's font
        if not is_struck:
            kept.append(str(run))
    return "".join(kept).strip()


def _shown(value: object, number_format: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return formatted(value, number_format)
        case dt.datetime() if value.time() == dt.time():
            return value.date().isoformat()
        case dt.datetime() | dt.time():
            return str(value.replace(microsecond=0)).removesuffix(":00")
        case dt.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _repeat_merged(rows: Rows, ranges: list[CellRange]) -> None:
    """A cell that spans is repeated, so that every row and column stands alone. A title is not."""
    repeats = 0
    for merged in ranges:
        top, left, right = merged.min_row - 1, merged.min_col - 1, merged.max_col
        spanned, width = rows[top : merged.max_row], right - left
        repeats += len(spanned) * width
        if repeats > MAX_CELLS:
            raise too_large(f"{MAX_CELLS:,} merged cells")
        if not spanned or left >= len(rows[top]):
            continue
        if width > 1:
            rows[top][left] = Bold(rows[top][left])
        if _is_a_title(rows, top, left):
            continue
        cell = rows[top][left]
        for row in filter(any, spanned):
            row += [""] * (right - len(row))
            row[left:right] = [cell] * width


def _is_a_title(rows: Rows, top: int, left: int) -> bool:
    """It is alone in its row, and the two rows below have nothing further to the left."""
    is_alone = len(list(filter(None, rows[top]))) == 1
    return is_alone and not any(any(row[:left]) for row in rows[top + 1 : top + 3])
