"""Pack a document's blocks into passages that fit the embedder's window and make sense alone."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from selfrag.readers.outline import Block
from selfrag.records import Chunk
from selfrag.text.pieces import Size, split_to_fit
from selfrag.text.units import read_row, row_cells, sentence_spans

MAX_TOKENS = 254
# A passage this long takes no further paragraph, so that an edit changes only the passages near it.
ENOUGH_TOKENS = 96
MAX_SECTION_CHARACTERS = 400


def chunk(blocks: Sequence[Block], size: Size, window: int) -> list[Chunk]:
    window = min(window, MAX_TOKENS)
    chunks = []
    for (headings, page), group in groupby(blocks, key=lambda block: (block.section, block.page)):
        section = " > ".join(headings)
        overlong = [heading for heading in headings if len(heading) > MAX_SECTION_CHARACTERS]
        if overlong:  # a paragraph styled as a heading: its section keeps the start, and the text all of it
            section = " > ".join(heading[:MAX_SECTION_CHARACTERS] for heading in headings)
        label = _label(headings, size, window // 4)
        packer = _Packer(size, window - size(label))
        for block in [*(Block("prose", text, headings, page) for text in overlong), *group]:
            packer.add(block)
        chunks += [Chunk(text, section or None, page, f"{label}\n{text}".strip()) for text in packer.finish()]
    return list(dict.fromkeys(chunks))


def _label(headings: Sequence[str], size: Size, limit: int) -> str:
    """As much of the heading path as fits, from its most specific end."""
    while len(headings) > 1 and size(" > ".join(headings)) > limit:
        headings = headings[1:]
    return next(iter(split_to_fit(" > ".join(headings), size, limit)), "")


class _Packer:
    def __init__(self, size: Size, limit: int) -> None:
        self.size, self.limit = size, limit
        self.done: list[str] = []
        self.text, self.used = "", 0
        self.lead_in = ""  # the last sentence of the prose just before
        self.table: str | None = None  # the header of the table that the text ends in

    def add(self, block: Block) -> None:
        if block.kind == "code":
            self.add_code(block.text)
        elif block.kind == "row":
            self.add_row(block)
        else:
            self.add_prose(block.text)

    def add_prose(self, text: str) -> None:
        belongs_to_the_last = self.text.endswith(":") or re.match(r"(?:-|\d+\.) |[a-z]", text)
        if self.used >= ENOUGH_TOKENS and not belongs_to_the_last:
            self.flush()
        for piece, length in self.pieces(text):
            self.append(piece, length)
        self.lead_in = text[max((start for start, _ in sentence_spans(text)), default=0) :]

    def pieces(self, text: str) -> Iterator[tuple[str, int]]:
        if (length := self.size(text)) <= self.limit:
            yield text, length
            return
        even = math.ceil(length / math.ceil(length / self.limit) * 1.2)  # no scrap at the end
        for piece in split_to_fit(text, self.size, min(even, self.limit)):
            yield piece, self.size(piece)

    def add_code(self, code: str) -> None:
        fence = "`" * min(max([2, *map(len, re.findall("`+", code))]) + 1, 8)
        lead_in = self.short_lead_in()
        room = self.limit - self.size(lead_in) - 2 * self.size(fence) - 2
        for piece in split_to_fit(code, self.size, room, code=True):
            fenced = f"{fence}\n{piece}\n{fence}"
            self.append(fenced, self.size(fenced), lead_in)
        self.lead_in = ""

    def add_row(self, row: Block) -> None:
        length = self.size(row.text)
        if self.table == row.header and self.used + length <= self.limit * 2 // 3:
            self.text, self.used = f"{self.text}\n{row.text}", self.used + length
            return
        opening = f"{row.header}\n|-|\n{row.text}" if row.header else row.text
        if (length := self.size(opening)) > self.limit:
            self.add_prose(read_row(row_cells(row.header), row_cells(row.text)))
            self.lead_in = ""
            return
        if self.table == row.header:
            self.flush()
        lead_in = self.short_lead_in()
        self.append(opening, length, lead_in if self.size(lead_in) + length <= self.limit else "")
        self.table = row.header

    def short_lead_in(self) -> str:
        return "".join(split_to_fit(self.lead_in, self.size, self.limit // 3)[-1:])

    def append(self, text: str, length: int, lead_in: str = "") -> None:
        """Add to this passage if there is room; `lead_in` is repeated at the top of a new one."""
        if self.used + length > self.limit:
            self.flush()
        if not self.text:
            self.text, self.used = lead_in, self.size(lead_in)
        self.text, self.used, self.table = f"{self.text}\n\n{text}".lstrip("\n"), self.used + length, None

    def flush(self) -> None:
        if self.text:
            self.done.append(self.text)
        self.text, self.used, self.table = "", 0, None

    def finish(self) -> list[str]:
        self.flush()
        return self.done
