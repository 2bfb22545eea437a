"""What .xls, .xlsb and .ods share, so that a sheet reads the same as it would in .xlsx."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

from selfrag.readers.furniture import add_furniture
from selfrag.readers.grid import add_grid
from selfrag.readers.limits import MAX_CELLS, too_large
from selfrag.readers.notes import as_quotation
from selfrag.readers.number_formats import shown, shows_nothing
from selfrag.readers.outline import Outline
from selfrag.readers.sheet_marks import Place, SheetMarks
from selfrag.readers.symbols import as_drawn
from selfrag.readers.tables import Bold, Rows
from selfrag.readers.xlsx import repeat_merged, without_hidden

BOLD_WEIGHT, SUPERSCRIPT = 700, 1  # as both of Excel's binary formats describe a font
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_LAST_DAY = 2_957_003  # the end of the year 9999 in the later of Excel's two calendars


class Font(NamedTuple):
    name: str = ""
    is_bold: bool = False
    is_struck: bool = False
    is_raised: bool = False


class Look(NamedTuple):
    number_format: str = "General"
    font: Font = Font()
    indent: int = 0


class Run(NamedTuple):
    """Where a font starts within a cell's text."""

    start: int
    font: Font


class Comment(NamedTuple):
    place: Place
    text: str
    author: str


@dataclass
class Sheet:
    """Filled cell by cell. Empty cells before a filled one take room too, so they count towards the limit."""

    name: str
    outline: Outline
    counts_days_from_1904: bool = False
    marks: SheetMarks = field(default_factory=SheetMarks)
    comments: list[Comment] = field(default_factory=list)
    text_boxes: list[str] = field(default_factory=list)
    _rows: Rows = field(default_factory=list)
    _cells: int = 0

    def set_value(self, place: Place, value: str | float, look: Look) -> None:
        if shows_nothing(look.number_format):
            self.outline.leave_out("hidden cell")
        elif not look.font.is_struck:
            text = "  " * look.indent + shown(self._meant(value, look), look.number_format)
            self.set_text(place, Bold(text) if look.font.is_bold else text)

    def set_runs(self, place: Place, text: str, runs: Sequence[Run], look: Look) -> None:
        """Text that changes its font. Up to the first run it has the cell's."""
        pieces = []
        for run, after in pairwise([Run(0, look.font), *runs, Run(len(text), look.font)]):
            if not run.font.is_struck:
                piece = as_drawn(text[run.start : after.start], run.font.name)
                pieces.append(f"^{piece}" if run.font.is_raised and piece.lstrip("-−").isdecimal() else piece)
        self.set_value(place, "".join(pieces).strip(), look._replace(font=Font(is_bold=look.font.is_bold)))

    def set_text(self, place: Place, text: str) -> None:
        if place.row > LAST_ROW or place.column > LAST_COLUMN:
            raise too_large(f"{LAST_ROW:,} rows and {LAST_COLUMN:,} columns")
        while len(self._rows) < place.row:
            self._rows.append([])
        row = self._rows[place.row - 1]
        added = max(place.column - len(row), 0)
        self._cells += added
        if self._cells > MAX_CELLS:
            raise too_large(f"{MAX_CELLS:,} cells in a table")
        row += [""] * added
        row[place.column - 1] = text

    def add_to_outline(self) -> None:
        repeat_merged(self._rows, self.marks.merged)
        seen = without_hidden(self._rows, self.marks, self.outline)
        if self.text_boxes or any(map(any, seen)):
            self.outline.heading(1, self.name)
            add_grid(seen, self.outline)
            for text in self.text_boxes:
                self.outline.prose(text)
            for comment in self.comments:
                self._add_comment(comment)
            add_furniture(self.marks.margins, self.outline)

    def _meant(self, value: str | float, look: Look) -> object:
        """Excel stores a date as a count of days; only its format says that it is one."""
        if isinstance(value, str):
            return as_drawn(value, look.font.name)
        if isinstance(value, bool) or not is_date_format(look.number_format) or not abs(value) < _LAST_DAY:
            return value
        epoch = CALENDAR_MAC_1904 if self.counts_days_from_1904 else CALENDAR_WINDOWS_1900
        return from_excel(value, epoch, timedelta=is_timedelta_format(look.number_format))

    def _add_comment(self, comment: Comment) -> None:
        place, hidden_columns = comment.place, self.marks.hidden_columns
        if place.row in self.marks.hidden_rows or place.column in hidden_columns:
            return
        row = self._rows[place.row - 1] if place.row <= len(self._rows) else []
        label = next((cell for at, cell in enumerate(row, 1) if cell and at not in hidden_columns), "")
        about = f"{get_column_letter(place.column)}{place.row} {as_quotation(label)}"
        self.outline.comment(comment.text.removeprefix(f"{comment.author}:"), comment.author, about)


def report_hidden_sheet(name: str, outline: Outline) -> None:
    outline.warnings.append(f"sheet {name!r} is hidden; unhide it to have it read")
