"""Pack a document's blocks into passages that fit the embedder's window and make sense alone."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from selfrag.readers.outline import Block
from selfrag.records import Chunk, Portion
from selfrag.text.pieces import Size, split_to_fit
from selfrag.text.sentences import is_question, sentence_spans
from selfrag.text.units import read_row, row_cells

MAX_TOKENS = 254
# A passage this long takes no further paragraph, so that an edit changes only the passages near it.
ENOUGH_TOKENS = 96
MAX_SECTION_CHARACTERS = 400
_NO_CONTENT = re.compile(r"(?i)\W*(?:(?:page|slide) )?(?:\d{1,4}(?: of \d+)?|table of contents)?\W*")
_LABEL = re.compile(r"[^a-z-].{0,60}[\w)]")  # a short line with no full stop


def chunk(blocks: Sequence[Block], size: Size, window: int) -> list[Chunk]:
    window, size = min(window, MAX_TOKENS), lru_cache(maxsize=1024)(size)
    totals, done = Counter(block.whole for block in blocks if block.is_counted), Counter[int]()
    chunks: list[Chunk] = []
    for (headings, page, metadata), group in groupby(blocks, key=lambda each: (each.section, each.page, each.metadata)):
        # A paragraph styled as a heading: its section keeps the start, and the text all of it.
        overlong = [Block("prose", each, headings, page) for each in headings if len(each) > MAX_SECTION_CHARACTERS]
        section = " > ".join(heading[:MAX_SECTION_CHARACTERS] for heading in headings)
        label, held = _label(headings, size, window // 4), [*overlong, *group]
        if all(each.kind == "heading" and len(each.text.split()) < 3 for each in held) and chunks:
            last = chunks[-1]
            unsaid = [each for each in headings if each not in (last.section or "").split(" > ")]
            names = "".join(f"\n\n# {name}" for name in [*unsaid, *(each.text for each in held)])
            if size(last.embedded + names) <= window:  # alone, it would be found often and say nothing
                chunks[-1] = last._replace(text=last.text + names, embedded=last.embedded + names)
                continue
        packer = _Packer(size, window - size(label), totals, done)
        for whole, run in groupby(held, key=lambda block: block.whole):
            (packer.add_whole if whole else packer.add_loose)(list(run))
        chunks += [
            Chunk(text, section or None, page, f"{label}\n{text}".strip(), part, metadata or None)
            for text, part in packer.finish()
            if not (_NO_CONTENT.fullmatch(text) and (page or not re.search(r"\w", text)))
        ]
    return list({repr(each): each for each in chunks}.values())


def _label(headings: Sequence[str], size: Size, limit: int) -> str:
    """As much of the heading path as fits, from its most specific end."""
    while len(headings) > 1 and size(" > ".join(headings)) > limit:
        headings = headings[1:]
    return next(iter(split_to_fit(" > ".join(headings), size, limit)), "")


class _Packer:
    def __init__(self, size: Size, limit: int, totals: Counter[int], done: Counter[int]) -> None:
        self.size, self.limit, self.totals, self.counted = size, limit, totals, done
        self.done: list[tuple[str, Portion | None]] = []
        self.text, self.used = "", 0
        self.part: Portion | None = None
        self.question = ""  # which the text is still answering
        self.last = ""  # the paragraph just before

    def add_loose(self, blocks: list[Block]) -> None:
        for block in blocks:
            if block.kind == "code":
                lead = self.fitting(self.last[max((start for start, _ in sentence_spans(self.last)), default=0) :])
                for piece in self.pieces(block, lead):
                    self.append(piece, lead)
                self.last = ""
                continue
            leads_on = self.last.endswith(":") or self.last == self.question or _LABEL.fullmatch(self.last)
            if is_question(block.text):
                self.question = block.text
                if self.used >= ENOUGH_TOKENS or not _LABEL.fullmatch(self.text):
                    self.flush()
            elif (
                self.used >= ENOUGH_TOKENS
                and not (self.text and self.last and leads_on)
                and not block.text[0].islower()
            ):
                self.flush()
            lead = self.fitting(self.question if block.text != self.question else "")
            for piece in self.pieces(block, lead):
                self.append(piece, lead)
            self.last = block.text

    def add_whole(self, blocks: list[Block]) -> None:
        """A table or list stays in one passage if it can. Else each part has the lead-in, and knows its place."""
        first, self.last = blocks[0], ""
        head = f"{first.header}\n|-|\n" if first.header else ""
        if sum(block.is_counted for block in blocks) == self.totals[first.whole] and len(blocks) < self.limit:
            lead, text = self.lead_of(first), head + ("\n" if first.kind == "row" else "\n\n").join(map(_shown, blocks))
            if len(text) < 20 * self.limit and self.size(lead) + self.size(text) <= self.limit:
                self.append(text, lead)
                return
        self.begin(self.lead_of(first))
        self.text, self.used = "", 0
        for block in blocks:
            self.counted[block.whole] += block.is_counted
            number, lead = max(self.counted[block.whole], 1), self.lead_of(block)
            is_row = block.kind == "row" and self.size(lead) + self.size(head) + self.size(block.text) <= self.limit
            for piece in [block.text] if is_row else self.pieces(block, lead):
                goes_on = is_row and self.text.endswith("|")
                if self.used + self.size(piece) > self.limit * 2 // 3 or (is_row and not goes_on):
                    self.flush()
                if self.text and goes_on:
                    self.text, self.used = f"{self.text}\n{piece}", self.used + self.size(piece)
                else:
                    self.append(head + piece if is_row else piece, lead)
                start, total = self.part["first"] if self.part else number, self.totals[block.whole]
                kind = "table" if block.kind == "row" else "list"
                self.part = {"of": kind, "whole": block.whole, "first": start, "last": number, "total": total}
        self.flush()

    def pieces(self, block: Block, lead: str) -> Iterator[str]:
        room = self.limit - self.size(lead)
        if block.kind == "code":
            fence = _fence(block.text)
            for piece in split_to_fit(block.text, self.size, room - 2 * self.size(fence) - 2, code=True):
                yield f"{fence}\n{piece}\n{fence}"
            return
        text, key = block.text, ""
        if block.kind == "row":  # too wide for a passage: each piece names its columns, and the row's first cell
            names, cells = row_cells(block.header), row_cells(block.text)
            text, key = read_row(names, cells), read_row(names, cells[:1])
            key = f"{key}; " if self.size(key) < room // 3 else ""
        length, room = self.size(text), room - self.size(key)
        even = math.ceil(length / math.ceil(max(length, 1) / room) * 1.2)  # no scrap at the end
        for number, piece in enumerate([text] if length <= room else split_to_fit(text, self.size, min(even, room))):
            yield key + piece if number else piece

    def lead_of(self, block: Block) -> str:
        lines = dict.fromkeys(filter(None, [self.question, *block.lead.split("\n\n")]))
        return self.fitting("\n\n".join(lines))

    def fitting(self, lead: str) -> str:
        """Its end, which is nearest to what it leads in to."""
        return (
            "".join(split_to_fit(lead, self.size, self.limit // 2)[-1:]) if self.size(lead) > self.limit // 2 else lead
        )

    def append(self, text: str, lead: str) -> None:
        """Add to this passage if there is room; `lead` stands at the top of a new one."""
        if not self.text or self.used + self.size(text) > self.limit:
            self.begin(lead)
        self.text, self.used = f"{self.text}\n\n{text}".lstrip("\n"), self.used + self.size(text)

    def begin(self, lead: str) -> None:
        if lead and f"\n\n{self.text}".endswith(f"\n\n{lead}") and not self.part:  # it moves, and leaves no scrap
            self.text = self.text.removesuffix(lead).rstrip()
        self.flush()
        self.text, self.used = lead, self.size(lead)

    def flush(self) -> None:
        if self.text:
            self.done.append((self.text, self.part))
        self.text, self.used, self.part = "", 0, None

    def finish(self) -> list[tuple[str, Portion | None]]:
        self.flush()
        return self.done


def _shown(block: Block) -> str:
    return f"{_fence(block.text)}\n{block.text}\n{_fence(block.text)}" if block.kind == "code" else block.text


def _fence(code: str) -> str:
    return "`" * min(max([2, *map(len, re.findall("`+", code))]) + 1, 8)
