"""Fill passages with the blocks of one section and page."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from selfrag.index.chunking.fields import cut_to_fit, named_fields
from selfrag.index.chunking.pieces import (
    BarredRow,
    Code,
    Piece,
    Prose,
    fence_for,
    header_above,
    text_of,
    whole_piece,
)
from selfrag.readers.blocks import Block
from selfrag.records import Portion
from selfrag.text.pieces import Size, split_evenly, split_to_fit
from selfrag.text.sentences import is_question, last_sentence

# A passage this long takes no further paragraph, so that an edit changes only the passages near it.
ENOUGH_TOKENS = 96
_MOST_CHARACTERS_A_TOKEN = 20  # a longer text cannot fit, so its tokens are not counted
_LABEL = re.compile(r"[^a-z-].{0,60}[\w)]")  # a short line with no full stop: "Opening hours"


@dataclass
class Tally:
    """The rows of each table and the outermost items of each list in a document, by its id."""

    totals: Counter[int | None]
    packed: Counter[int | None] = field(default_factory=Counter)


class Packed(NamedTuple):
    pieces: list[Piece]
    part: Portion | None


class Packer:
    def __init__(self, size: Size, limit: int, tally: Tally) -> None:
        self._size = size
        self._limit = limit
        self._tally = tally
        self._done: list[Packed] = []
        self._pieces: list[Piece] = []  # of the passage that is being filled
        self._used = 0
        self._part: Portion | None = None
        self._question = ""  # of an FAQ, which the text is still answering
        self._last_paragraph = ""  # if it came just before

    def pack(self, blocks: Sequence[Block]) -> list[Packed]:
        for whole, group in groupby(blocks, key=lambda block: block.whole):
            run = list(group)
            if whole is None:
                for block in run:
                    self._add_loose(block)
            elif run[0].table and run[0].table.is_of_records:
                self._add_records(run)
            else:
                self._last_paragraph = ""
                if not self._add_in_one(run):
                    self._add_in_parts(run)
        self._end_passage()
        return self._done

    def _add_loose(self, block: Block) -> None:
        """A paragraph goes on under its FAQ question, and code under the sentence that introduces it."""
        if block.kind == "code":
            lead_in = last_sentence(self._last_paragraph)
            self._last_paragraph = ""
        else:
            self._before_paragraph(block.text)
            lead_in = self._question if block.text != self._question else ""
        lead = self._fitted([Prose(lead_in, block.page)] if lead_in else [])
        for piece in self._cut(block, lead):
            self._append([piece], lead)

    def _before_paragraph(self, text: str) -> None:
        """End the passage before a question, and once it has enough, unless its last line leads on to this one."""
        last, self._last_paragraph = self._last_paragraph, text
        has_enough = self._used >= ENOUGH_TOKENS
        if is_question(text):
            self._question = text
            if has_enough or not _LABEL.fullmatch(text_of(self._pieces)):
                self._end_passage()
            return
        leads_on = bool(last) and (last.endswith(":") or last == self._question or bool(_LABEL.fullmatch(last)))
        if has_enough and not leads_on and not text[0].islower():
            self._end_passage()

    def _add_records(self, blocks: Sequence[Block]) -> None:
        """Each names its own fields, so they are packed as paragraphs are. They share a passage with no other table."""
        if self._part:
            self._end_passage()
        passages_before = len(self._done)
        for block in blocks:
            assert block.table, "a record is a row"
            record = named_fields(block, block.table)
            self._tally.packed[block.whole] += 1
            self._before_paragraph(record.text)
            self._question = ""
            for piece in cut_to_fit(record, self._size, self._limit):
                self._append([piece], [])
                self._extend_part(block)
        if len(self._done) == passages_before:
            self._part = None  # it has them all
        else:
            self._end_passage()

    def _add_in_one(self, blocks: Sequence[Block]) -> bool:
        """Keep a table or list in one passage, and say whether that could be done."""
        counted = len([block for block in blocks if block.is_counted])
        if counted < self._tally.totals[blocks[0].whole] or len(blocks) >= self._limit:
            return False
        lead = self._lead_of(blocks[0])
        pieces = [*header_above(blocks[0]), *map(whole_piece, blocks)]
        if len(text_of(pieces)) >= _MOST_CHARACTERS_A_TOKEN * self._limit:
            return False
        if self._size_of(lead) + self._size_of(pieces) > self._limit:
            return False
        self._append(pieces, lead)
        return True

    def _add_in_parts(self, blocks: Sequence[Block]) -> None:
        """Each part has the lead-in and the header, and knows its place. It is left a third empty, to be found well."""
        self._end_before(self._lead_of(blocks[0]))
        header = header_above(blocks[0])
        header_size = self._size_of(header)
        for block in blocks:
            if block.is_counted:
                self._tally.packed[block.whole] += 1
            lead = self._lead_of(block)
            row = whole_piece(block) if block.table else None
            if row and self._size_of(lead) + header_size + self._size(row.text) <= self._limit:
                self._add_row(row, header, lead)
                self._extend_part(block)
                continue
            for piece in self._cut(block, lead):
                if self._would_crowd(piece):
                    self._end_passage()
                self._append([piece], lead)
                self._extend_part(block)
        self._end_passage()

    def _add_row(self, row: Piece, header: Sequence[Piece], lead: Sequence[Piece]) -> None:
        follows_a_row = bool(self._pieces) and isinstance(self._pieces[-1], BarredRow)
        if follows_a_row and not self._would_crowd(row):
            self._pieces.append(row)
            self._used += self._size(row.text)
        else:
            self._end_passage()
            self._append([*header, row], lead)

    def _would_crowd(self, piece: Piece) -> bool:
        return self._used + self._size(piece.text) > self._limit * 2 // 3

    def _extend_part(self, block: Block) -> None:
        assert block.whole is not None, "only tables and lists have parts"
        number = max(self._tally.packed[block.whole], 1)
        self._part = {
            "of": "table" if block.table else "list",
            "whole": block.whole,
            "first": self._part["first"] if self._part else number,
            "last": number,
            "total": self._tally.totals[block.whole],
        }

    def _cut(self, block: Block, lead: Sequence[Piece]) -> Sequence[Piece]:
        """The block in pieces, each of which fits under the lead."""
        room = self._limit - self._size_of(lead)
        if block.table:
            return list(cut_to_fit(named_fields(block, block.table), self._size, room))
        if block.kind == "code":
            fence = fence_for(block.text)
            texts = split_to_fit(block.text, self._size, room - 2 * self._size(fence) - 2, code=True)
            return [Code(f"{fence}\n{text}\n{fence}", block.page) for text in texts]
        if self._size(block.text) <= room:
            return [whole_piece(block)]
        is_within_list = block.whole is not None
        first, *rest = split_evenly(block.text, self._size, room)
        item = block.item
        if item:  # a cut drops the indentation
            item = item._replace(margin=item.margin - (len(block.text) - len(block.text.lstrip())))
        further = [Prose(text, block.page, None, is_within_list) for text in rest]
        return [Prose(first, block.page, item, is_within_list), *further]

    def _lead_of(self, block: Block) -> list[Piece]:
        lines = {self._question: Prose(self._question, block.page)} if self._question else {}
        for line in block.lead:
            lines.setdefault(line.text, Prose(line.text, line.page, line.item))
        return self._fitted(list(lines.values()))

    def _fitted(self, lead: Sequence[Prose]) -> list[Piece]:
        """At most half a passage of a lead: its end, which is nearest to what it leads in to."""
        if self._size_of(lead) <= self._limit // 2:
            return list(lead)
        ending = split_to_fit(text_of(lead), self._size, self._limit // 2)[-1]
        kept: list[Piece] = []
        for text, line in zip(reversed(ending.split("\n\n")), reversed(lead), strict=False):
            kept.insert(0, line if text == line.text else Prose(text, line.page))
        return kept

    def _size_of(self, pieces: Sequence[Piece]) -> int:
        return self._size(text_of(pieces))

    def _append(self, pieces: Sequence[Piece], lead: Sequence[Piece]) -> None:
        """Add to this passage if there is room; `lead` stands at the top of a new one."""
        needed = self._size_of(pieces)
        if not self._pieces or self._used + needed > self._limit:
            self._end_before(lead)
            self._pieces, self._used = list(lead), self._size_of(lead)
        self._pieces += pieces
        self._used += needed

    def _end_before(self, lead: Sequence[Piece]) -> None:
        """End the passage. If it ends with the lead of the next one, that moves on and leaves no scrap behind."""
        if lead and not self._part and text_of(self._pieces[-len(lead) :]) == text_of(lead):
            del self._pieces[-len(lead) :]
        self._end_passage()

    def _end_passage(self) -> None:
        if self._pieces:
            self._done.append(Packed(self._pieces, self._part))
        self._pieces, self._used, self._part = [], 0, None
