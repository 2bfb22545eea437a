"""Excel workbooks. A sheet's name is its heading, and values read as the sheet shows them."""

import datetime as dt
import re
from contextlib import closing
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries

from selfrag.readers.grid import add_grid
from selfrag.readers.limits import MAX_CELLS, bounded, too_large
from selfrag.readers.office import check_archive
from selfrag.readers.outline import Outline
from selfrag.readers.tables import Bold
from selfrag.units.columns import DECIMAL_POINTS

# openpyxl's streaming mode reports neither of these.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_DIGITS = re.compile(r"[#0?][#0?,]*(?:\.([#0?]*),*)?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)  # as Excel rounds, with room for any float


def read_xlsx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=200)
    with (
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)) as book,
    ):
        outline.habits = DECIMAL_POINTS
        outline.stated["title"] = book.properties.title or ""
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                _add_sheet(sheet, outline)
            else:
                outline.warnings.append(f"sheet {sheet.title!r} is hidden; unhide it to have it read")


def _add_sheet(sheet: Any, outline: Outline) -> None:
    sheet.reset_dimensions()  # many programs state them wrongly
    looks: dict[int, tuple[bool, bool, int]] = {}
    rows = list(
        bounded(["" if cell.value is None else _styled(cell, looks) for cell in row] for row in sheet.iter_rows())
    )
    with sheet._get_source() as source:
        xml = source.read()
    if _UNCALCULATED.search(xml):
        outline.warnings.append(f"sheet {sheet.title!r} has formulas with no saved result; open it and save it again")
    _repeat_merged(rows, _MERGED.findall(xml))
    if any(map(any, rows)):
        outline.heading(1, sheet.title)
        add_grid(rows, outline)


def _repeat_merged(rows: list[list[str]], ranges: list[bytes]) -> None:
    """A cell that spans is repeated, so that every row and column stands alone. Alone in its row, it is a title."""
    repeats = 0
    for cells in ranges:
        left, top, right, bottom = (int(bound or 1) for bound in range_boundaries(cells.decode()))
        repeats += len(rows[top - 1 : bottom]) * (right - left + 1)
        if repeats > MAX_CELLS:
            raise too_large(f"{MAX_CELLS:,} merged cells")
        if top > len(rows) or left > len(first := rows[top - 1]):
            continue
        if right > left:
            first[left - 1] = Bold(first[left - 1])
        is_title = sum(map(bool, first)) == 1 and not any(any(row[: left - 1]) for row in rows[top : top + 2])
        for row in filter(any, [] if is_title else rows[top - 1 : bottom]):
            row += [""] * (right - len(row))
            row[left - 1 : right] = [first[left - 1]] * (right - left + 1)


def _styled(cell: Any, looks: dict[int, tuple[bool, bool, int]]) -> str:
    """Looking a style up is slow, so `looks` remembers each."""
    if cell._style_id not in looks:
        looks[cell._style_id] = bool(cell.font.strike), bool(cell.font.b), int(cell.alignment.indent or 0)
    is_struck, is_bold, indent = looks[cell._style_id]
    if isinstance(cell.value, CellRichText):  # a run with no font of its own has the cell's
        runs = (each for each in cell.value if not (is_struck if isinstance(each, str) else each.font.strike))
        return (Bold if is_bold else str)("  " * indent + "".join(map(str, runs)).strip())
    return "" if is_struck else (Bold if is_bold else str)("  " * indent + _shown(cell))


def _shown(cell: Any) -> str:
    match value := cell.value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, cell.number_format or "")
        case dt.datetime() if value.time() == dt.time():
            return value.date().isoformat()
        case dt.datetime() | dt.time():
            return str(value.replace(microsecond=0)).removesuffix(":00")
        case dt.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number(value: float, number_format: str) -> str:
    """Apply the common formats: decimals, thousands, leading zeros, percent and a currency or unit."""
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    pattern, negative, *_ = *number_format.split(";"), ""
    if value < 0 and re.search("[-(]", _LITERAL.sub(r"\1\2", negative)):  # where only its colour says so, add a minus
        pattern, value = negative, -value
    bare = _LITERAL.sub(lambda literal: " " * len(literal[0]), pattern)
    digits = _DIGITS.search(bare)
    if not digits or re.search(r"[#0?Ee/,]", bare[digits.end() :]):
        return plain
    number, decimals = abs(Decimal(plain)) * (100 if "%" in bare else 1), digits[1] or ""
    shape = digits[0].rstrip(",")
    number /= 1000 ** (len(digits[0]) - len(shape))  # each comma at the end hides a thousand
    rounded = _ROUNDING.quantize(number, Decimal(10) ** -len(decimals))
    whole, _, fraction = format(rounded, ",f" if "," in shape else "f").partition(".")
    whole = whole.zfill(digits[0].partition(".")[0].count("0"))
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    before, after = (_LITERAL.sub(r"\1\2\3", part) for part in (pattern[: digits.start()], pattern[digits.end() :]))
    return f"{'-' * (value < 0)}{before.lstrip()}{whole}{'.' * bool(fraction)}{fraction}{after}".strip()
