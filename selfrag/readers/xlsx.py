"""Excel workbooks. A sheet's name is its heading, and values read as the sheet shows them."""

from collections.abc import Hashable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import coordinate_to_tuple
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from selfrag.readers.drawing import count_unread
from selfrag.readers.drawing.text import add_paragraphs, paragraphs_in
from selfrag.readers.furniture import add_furniture
from selfrag.readers.grid import add_grid
from selfrag.readers.limits import MAX_CELLS, bounded, too_large
from selfrag.readers.notes import as_quotation
from selfrag.readers.number_formats import shown, shows_nothing
from selfrag.readers.office import attribute, check_archive
from selfrag.readers.outline import Outline
from selfrag.readers.package import Part, choose_alternatives, main_part, open_in_usual_form
from selfrag.readers.sheet_marks import Place, SheetMarks, marks_of
from selfrag.readers.symbols import as_drawn
from selfrag.readers.tables import Bold, Rows
from selfrag.units.columns import DECIMAL_POINTS


class _Look(NamedTuple):
    is_struck: bool
    is_bold: bool
    indent: int
    number_format: str
    font: str


def read_xlsx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=200)
    with open_in_usual_form(path) as file, ZipFile(file) as archive:
        main = main_part(archive, "xl/workbook.xml")
        parts = {each.get("name"): main.linked(attribute(each, "id")) for each in main.root.iter("{*}sheet")}
        # Programs that cannot calculate save 0 for each formula, and ask Excel to work them all out on opening.
        awaits_excel = any(each.get("fullCalcOnLoad") in ("1", "true") for each in main.root.iter("{*}calcPr"))
        with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)) as book:
            outline.habits = DECIMAL_POINTS
            outline.stated["title"] = book.properties.title or ""
            for sheet in book.worksheets:
                part = parts[sheet.title]
                if sheet.sheet_state == "visible":
                    _add_sheet(sheet, part, marks_of(part, zero_is_a_stand_in=awaits_excel), outline)
                else:
                    outline.warnings.append(f"sheet {sheet.title!r} is hidden; unhide it to have it read")


def _add_sheet(sheet: Any, part: Part, marks: SheetMarks, outline: Outline) -> None:
    rows = list(bounded(_rows(sheet, marks, outline)))
    if marks.uncalculated:
        outline.warnings.append(f"sheet {sheet.title!r} has formulas with no saved result; open it and save it again")
    repeat_merged(rows, marks.merged)
    boxes = []
    for drawing in part.all_linked("drawing"):
        choose_alternatives(drawing.root)
        count_unread(drawing.root, outline)
        boxes += paragraphs_in(drawing.root)
    seen = without_hidden(rows, marks, outline)
    if boxes or any(map(any, seen)):
        outline.heading(1, sheet.title)
        add_grid(seen, outline)
        add_paragraphs(boxes, outline)
        _add_comments(part, rows, marks, outline)
        add_furniture(marks.margins, outline)


def without_hidden(rows: Rows, marks: SheetMarks, outline: Outline) -> Rows:
    """Those that hold nothing are not counted: people hide all the unused ones."""
    seen = [row for number, row in enumerate(rows, 1) if number not in marks.hidden_rows]
    outline.leave_out("hidden row", sum(map(any, rows)) - sum(map(any, seen)))
    if not marks.hidden_columns:
        return seen
    filled: set[int] = set()
    for at, row in enumerate(seen):
        filled.update(column for column, cell in enumerate(row, 1) if cell)
        seen[at] = [cell for column, cell in enumerate(row, 1) if column not in marks.hidden_columns]
    outline.leave_out("hidden column", len(filled & marks.hidden_columns))
    return seen


def _add_comments(sheet: Part, rows: Rows, marks: SheetMarks, outline: Outline) -> None:
    """Each names its cell and the label of its row. Excel keeps a copy of a threaded comment among these too."""
    comments = sheet.first_linked("comments").root
    authors = [author.text or "" for author in comments.iter("{*}author")]
    for comment in comments.iter("{*}comment"):
        place = Place(*coordinate_to_tuple(comment.get("ref", "A1")))
        if place.row in marks.hidden_rows or place.column in marks.hidden_columns:
            continue
        author = dict(enumerate(authors)).get(int(comment.get("authorId", 0)), "")
        text = unescape("".join(each.text or "" for each in comment.iter("{*}t"))).removeprefix(f"{author}:")
        if author.startswith("tc="):  # the copy, after a notice to users of old versions
            author, text = "", text.partition("Comment:")[2] or text
        row = rows[place.row - 1] if place.row <= len(rows) else []
        label = next((cell for at, cell in enumerate(row, 1) if cell and at not in marks.hidden_columns), "")
        outline.comment(text, author, f"{comment.get('ref')} {as_quotation(label)}")


def _rows(sheet: Any, marks: SheetMarks, outline: Outline) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # many programs state them wrongly
    looks: dict[Hashable, _Look] = {}
    for number, row in enumerate(sheet.iter_rows(), 1):
        texts = [""] * len(row)
        for at, cell in enumerate(row):
            if cell.value is None:
                continue
            place, look = Place(number, at + 1), _look(cell, looks)
            if shows_nothing(look.number_format):
                outline.leave_out("hidden cell")
            elif place not in marks.uncalculated:
                texts[at] = _text(marks.inline_runs.get(place, cell.value), look)
        yield texts


def _look(cell: Any, known: dict[Hashable, _Look]) -> _Look:
    """Looking a style up is slow, so `known` remembers each."""
    style = cell.style_array.tobytes()
    if style not in known:
        indent, font = int(cell.alignment.indent or 0), cell.font
        known[style] = _Look(bool(font.strike), bool(font.b), indent, cell.number_format or "", font.name or "")
    return known[style]


def _text(value: object, look: _Look) -> str:
    """Excel writes a character that XML cannot hold as its code, such as "_x000D_" in a line break."""
    if isinstance(value, CellRichText):
        text = unescape("".join(_run_text(run, look) for run in value)).strip()
    elif look.is_struck:
        return ""
    elif isinstance(value, str):
        text = shown(as_drawn(unescape(value), look.font), look.number_format)
    else:
        text = shown(value, look.number_format)
    text = "  " * look.indent + text
    return Bold(text) if look.is_bold else text


def _run_text(run: Any, look: _Look) -> str:
    """Nothing if it is struck out. A bare run has the cell's font."""
    if isinstance(run, str):
        return "" if look.is_struck else as_drawn(run, look.font)
    if run.font.strike:
        return ""
    text = as_drawn(run.text or "", run.font.rFont or "")
    return f"^{text}" if run.font.vertAlign == "superscript" and text.lstrip("-−").isdecimal() else text


def repeat_merged(rows: Rows, ranges: list[CellRange]) -> None:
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
