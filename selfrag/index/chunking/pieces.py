"""The stretches of text that a passage is put together from. Each knows its own units, so none is looked for later."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from selfrag.readers.blocks import Block, Item, TableCells
from selfrag.records import Chunk, Portion, Row, Table, WholeRow
from selfrag.text.clean import between_bars
from selfrag.units.builder import UnitsBuilder

_RULE = "\n|-|"  # one cell, however many columns there are, since each would cost tokens
_BACKTICKS = re.compile("`+")
_LONGEST_FENCE = 8


@dataclass
class Piece:
    text: str
    page: int | None

    def add_units(self, builder: UnitsBuilder, start: int) -> None:
        """`start` is where its text stands in the passage's."""
        raise NotImplementedError


@dataclass
class Prose(Piece):
    item: Item | None = None
    is_within_list: bool = False

    def add_units(self, builder: UnitsBuilder, start: int) -> None:
        end = start + len(self.text)
        if self.item:
            builder.item(start + self.item.margin, end, self.item.depth)
        else:
            builder.paragraph(start, end, is_within_list=self.is_within_list)


@dataclass
class Heading(Piece):
    section: str  # the path down to itself

    def add_units(self, builder: UnitsBuilder, start: int) -> None:
        builder.section = self.section
        builder.heading(start, start + len(self.text))


@dataclass
class Code(Piece):
    def add_units(self, builder: UnitsBuilder, start: int) -> None:
        builder.code(start, start + len(self.text))


@dataclass
class Header(Piece):
    table: Table

    def add_units(self, builder: UnitsBuilder, start: int) -> None:
        builder.header(start, start + len(self.text) - len(_RULE), self.table)


@dataclass
class RowPiece(Piece):
    """A row, or some of one."""

    table: Table
    row: Row


@dataclass
class BarredRow(RowPiece):
    """A whole row between bars: "| Oslo | 12 |"."""

    def add_units(self, builder: UnitsBuilder, start: int) -> None:
        builder.row(start, start + len(self.text), self.table, self.row)


def whole_piece(block: Block) -> Piece:
    if block.table:
        return BarredRow(between_bars(block.cells), block.page, *described_row(block.table, block.position))
    if block.kind == "code":
        fence = fence_for(block.text)
        return Code(f"{fence}\n{block.text}\n{fence}", block.page)
    return Prose(block.text, block.page, block.item, is_within_list=block.whole is not None)


def header_above(block: Block) -> list[Piece]:
    """The header of a row's table, if it is a row and there is one."""
    if not block.table or not block.table.names:
        return []
    table, _ = described_row(block.table, block.position)
    return [Header(between_bars(block.table.names) + _RULE, block.page, table)]


def described_row(table: TableCells, position: int) -> tuple[Table, Row]:
    assert table.described, "`Outline.blocks` describes every table"
    return table.described.table, table.described.rows[position]


def fence_for(code: str) -> str:
    """Longer than any run of backticks in the code."""
    longest = max(map(len, _BACKTICKS.findall(code)), default=0)
    return "`" * min(max(longest + 1, 3), _LONGEST_FENCE)


def text_of(pieces: Sequence[Piece]) -> str:
    return "".join(_gap_before(pieces, position) + piece.text for position, piece in enumerate(pieces))


def _gap_before(pieces: Sequence[Piece], position: int) -> str:
    """An empty line, except between the lines of one table."""
    if position == 0:
        return ""
    before, piece = pieces[position - 1], pieces[position]
    is_one_table = (
        isinstance(piece, BarredRow) and isinstance(before, Header | BarredRow) and before.table is piece.table
    )
    return "\n" if is_one_table else "\n\n"


@dataclass
class Draft:
    """A passage that may still get more pieces."""

    pieces: list[Piece]
    part: Portion | None
    label: str  # the headings that the embedder sees
    section: str
    page: int | None
    metadata: dict[str, Any] | None

    @property
    def text(self) -> str:
        return text_of(self.pieces)

    @property
    def embedded(self) -> str:
        return f"{self.label}\n{self.text}".strip()

    def chunk(self) -> Chunk:
        text = self.text
        builder = UnitsBuilder(text)
        start = 0
        for position, piece in enumerate(self.pieces):
            start += len(_gap_before(self.pieces, position))
            builder.page = piece.page if piece.page != self.page else None
            piece.add_units(builder, start)
            start += len(piece.text)
        structure = builder.structure()
        return Chunk(
            text,
            self.section or None,
            self.page,
            self.embedded,
            self.part,
            self.metadata or None,
            structure["units"],
            structure["tables"],
            [WholeRow(piece.table["id"], piece.row) for piece in self.pieces if isinstance(piece, RowPiece)],
        )
