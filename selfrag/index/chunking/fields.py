"""A row written as named fields, "Name: Ann; Age: 31": a JSON record, or a row that is too wide for one passage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from selfrag.index.chunking.pieces import RowPiece, described_row
from selfrag.readers.blocks import Block, TableCells
from selfrag.records import Row
from selfrag.text.pieces import Size, split_evenly
from selfrag.text.sentences import sentence_spans
from selfrag.units.builder import LONG_CELL, UnitsBuilder, abridged_cells


class Field(NamedTuple):
    """Where a cell stands in a text. In a piece of that text, it may start before the piece, or end after it."""

    column: int
    start: int  # of its name
    cell_start: int
    end: int

    @property
    def is_long(self) -> bool:
        return self.end - self.cell_start > LONG_CELL

    def moved(self, by: int) -> "Field":
        return Field(self.column, self.start + by, self.cell_start + by, self.end + by)


@dataclass
class NamedFields(RowPiece):
    fields: list[Field]
    abridged: list[str]  # the row's cells with the long ones cut short, which all its pieces share
    key: Field | None = None  # the field that names the row, if this piece has it
    key_length: int = 0  # of the text that repeats it, before the piece's own
    is_whole: bool = True

    def add_units(self, builder: UnitsBuilder, start: int) -> None:
        """The sentences within a long cell are prose, so that one of them can be quoted alone."""
        if self.is_whole and not any(field.is_long for field in self.fields):
            builder.row(start, start + len(self.text), self.table, self.row)
            return
        for first, last in self._spans():
            touched = [field for field in self.fields if field.start < last and first < field.end]
            is_prose = all(field.is_long and field.start < first for field in touched)
            if is_prose and first > 0:
                builder.sentence_of_cell(start + first, start + last)
                continue
            shows = {field.column for field in [*touched, self.key] if field}
            builder.row(start + first, start + last, self.table, self._as_shown(touched, first, last), sorted(shows))

    def _spans(self) -> Iterator[tuple[int, int]]:
        """Cut only at the sentences that start within a long cell: "Ships to: St. Louis" stays whole."""
        long_fields = [field for field in self.fields if field.is_long]
        cuts = []
        for start, _ in sentence_spans(self.text):
            if start > self.key_length and any(field.cell_start < start < field.end for field in long_fields):
                cuts.append(start)
        for start, end in pairwise([0, *cuts, len(self.text)]):
            yield start, start + len(self.text[start:end].rstrip())

    def _as_shown(self, touched: Sequence[Field], first: int, last: int) -> Row:
        """Of a long cell, it has only the words between `first` and `last`."""
        long_fields = [field for field in touched if field.is_long]
        cells = self.abridged.copy() if long_fields else self.abridged
        for field in long_fields:
            cells[field.column] = self.text[max(field.cell_start, first, self.key_length) : min(field.end, last)]
        return self.row._replace(cells=cells)


def named_fields(block: Block, table: TableCells) -> NamedFields:
    """The whole row, without its empty cells."""
    text = ""
    fields: list[Field] = []
    for column, cell in enumerate(block.cells):
        if not cell:
            continue
        if text:
            text += " " if text.endswith(":") else "; "  # a cell such as "Default:" names the next
        start = len(text)
        if column < len(table.names) and table.names[column]:
            text += f"{table.names[column]}: "
        fields.append(Field(column, start, len(text), len(text) + len(cell)))
        text += cell
    key = next((field for field in fields if field.column == table.key and not field.is_long), None)
    return NamedFields(
        text, block.page, *described_row(table, block.position), fields, abridged_cells(block.cells), key
    )


def cut_to_fit(whole: NamedFields, size: Size, room: int) -> Iterator[NamedFields]:
    """Each piece starts with the field that names the row, and is cut between fields or sentences where it can be."""
    if size(whole.text) <= room:
        yield whole
        return
    key = whole.key
    repeated = f"{whole.text[key.start : key.end]}; " if key else ""
    if size(repeated) >= room // 3:
        key, repeated = None, ""
    lined = _one_field_a_line(whole)
    end = 0
    for cut in split_evenly(lined, size, room - size(repeated)):
        start = lined.index(cut, end)
        end = start + len(cut)
        has_key = key is not None and start <= key.start < end
        prefix = "" if has_key else repeated
        held = [field for field in whole.fields if field.start < end and start < field.end]
        fields = [field.moved(len(prefix) - start) for field in held]
        text = prefix + whole.text[start:end]
        yield replace(whole, text=text, fields=fields, key=key, key_length=len(prefix), is_whole=False)


def _one_field_a_line(whole: NamedFields) -> str:
    """The same text with a line break for the space before each field, since a cut prefers those to other spaces."""
    starts = [field.start for field in whole.fields]
    return "\n".join(whole.text[start : end - 1] for start, end in pairwise([*starts, len(whole.text) + 1]))
