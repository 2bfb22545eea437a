"""Collect a document's headings, paragraphs, lists, code and tables, in reading order, as blocks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

from selfrag.readers.blocks import Block, Item, Kind, LeadIn, TableCells
from selfrag.readers.clauses import Levels
from selfrag.readers.notes import with_notes_in_brackets
from selfrag.readers.speakers import said_by, with_speakers_named
from selfrag.text.clean import normalise, shorten, squeeze
from selfrag.text.sentences import last_sentence
from selfrag.units.columns import Habits
from selfrag.units.measures import nearest_measure

# The mark of a list item: "- ", "• ", "(a) ", "2) " or "2. ". The last two bullets are Word's, in a symbol font.
LIST_ITEM = re.compile(
    r"\s*(?:(?P<bullet>[-*+•◦▪‣●○■–\uf0b7\uf0a7])|\(?(?:\d{1,3}|[a-z]|[ivx]{2,5})\)|(?P<number>\d{1,3})\.)\s+(?=\S)"
)
MAX_HEADER = 1000  # characters; it is repeated with the rows
_POWER = re.compile(r"(?<=\d)[⁺⁻]?[⁰¹²³⁴-⁹]+")  # the ⁶ of 10⁶
_LOWERED = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")
_CHECK_BOXES = str.maketrans({"☐": "[ ]", "☒": "[x]", "☑": "[x]"})
_MAX_LEAD_IN = 200  # characters in one line of it
_CAPTION_LINES = 3
_MAX_INTERRUPTION = 12  # blocks between two steps of one list, or two parts of one table
_MIN_COLUMN_NAME = 30
_MAX_COLUMN_NAME = 120
_MAX_DOUBTS = 3  # warnings about columns, for one file
_LEVELS = 100_000  # more than any reader uses


class _Heading(NamedTuple):
    level: float
    text: str


class _Comment(NamedTuple):
    text: str
    page: int | None


class _OpenItem(NamedTuple):
    indent: int  # as the reader measures it: only its order among the others counts
    block: Block


class Outline:
    """Set `page` as pages turn."""

    def __init__(self) -> None:
        self.page: int | None = None
        self.unit_line = ""  # of the page's header or footer, which speaks for its tables: "Amounts in millions"
        self.metadata: dict[str, Any] | None = None
        self.habits = Habits()  # what the format says of how the tables that follow write numbers
        self.warnings: list[str] = []  # parts that could not be read
        self.stated: dict[str, str] = {}  # the title, date and version, where properties or front matter give them
        self.is_a_collection = False  # as a mailbox is: its first message's title and date are not its own
        self.cover: list[tuple[float, str]] = []  # the headings of the first page, each with its level
        self._left_out: Counter[str] = Counter()
        self._comments: list[_Comment] = []  # of the open section
        self._speaker = ""  # who said the text that is being added
        self._typed_levels = Levels()  # of the open list, if only its marks show its depths
        self._blocks: list[Block] = []
        self._finished = 0  # how many blocks there were when the document last ended
        self._tables: list[TableCells] = []
        self._headings: list[_Heading] = []
        self._section: tuple[str, ...] = ()
        self._heading_is_bare = False  # nothing stands under it yet
        self._base_level = 0  # added to the levels of a document within this one
        self._ids = count(1)  # of tables and lists
        self._open_items: list[_OpenItem] = []  # the last item and those that it stands under
        self._last_item = 0  # its position among the blocks

    @contextmanager
    def under(self, heading: str) -> Iterator[None]:
        """Put a document within this one, such as an attachment, under a heading that its own do not end."""
        stated, habits = self.stated, self.habits
        self.stated = {}
        self.heading(0, heading)
        self._base_level += _LEVELS
        try:
            yield
        finally:
            self._base_level -= _LEVELS
            self.close(0)
            self.stated, self.habits, self.page, self.unit_line = stated, habits, None, ""

    @contextmanager
    def within(self, heading: str, *, is_kept_if_empty: bool = True) -> Iterator[None]:
        """Put a part, such as a tab, under a heading of its own. The section around it goes on afterwards."""
        was_bare, blocks_before = self._heading_is_bare, len(self._blocks)
        self._base_level += _LEVELS
        self.heading(-1, heading)
        try:
            yield
        finally:
            is_dropped = not is_kept_if_empty and len(self._blocks) == blocks_before
            if is_dropped:
                self._heading_is_bare = False
            self.close(-1)
            self._heading_is_bare = was_bare and is_dropped
            self._base_level -= _LEVELS

    @contextmanager
    def quoting(self, speaker: str) -> Iterator[None]:
        """Start each sentence of the paragraphs and items that are added with who said it: "Ann wrote: "."""
        outer, self._speaker = self._speaker, _line(speaker)
        try:
            yield
        finally:
            self._speaker = outer

    def leave_out(self, thing: str, number: int = 1) -> None:
        """Count something that is not read and could hold an answer, such as a "picture", for the warnings."""
        self._left_out[thing] += number

    def comment(self, text: str, author: str, about: str = "") -> None:
        """Add a remark from the margin, marked as one. `about` names its cell, or quotes what it is beside.

        It waits for the end of the section, where it cannot come between a list and its lead-in.
        """
        label = f"Comment on {about}" if about else "Comment"
        self._comments.append(
            _Comment(said_by(_line(f"{label} by {author}" if author.strip() else label), _line(text)), self.page)
        )

    def heading(self, level: float, text: str) -> None:
        text = _line(text)
        if not text:
            return
        self.close(level)
        if self.page == 1 and not self._base_level:
            self.cover.append((level, text))
        self._headings.append(_Heading(self._base_level + level, text))
        self._section = (*self._section, text)
        self._heading_is_bare = True
        self._open_items = []

    def close(self, level: float) -> None:
        """End the sections at this level and below."""
        for comment in self._comments:
            if comment.text:
                self._new_block("prose", comment.text).page = comment.page
        self._comments = []
        while self._headings and self._headings[-1].level >= self._base_level + level:
            closed = self._headings.pop()
            self._section = self._section[:-1]
            self._open_items = []
            if self._heading_is_bare:  # no block carries it, so it would be lost
                self._add("heading", closed.text)

    def prose(self, text: str) -> None:
        """Add one paragraph; its line breaks become spaces. One that starts with a list's mark is an item."""
        mark = LIST_ITEM.match(text)
        if mark:
            self.item(text, self._depth_of_typed(mark))
        else:
            self._add("prose", self._attributed(_line(text)))

    def item(self, text: str, depth: int = 0, *, is_first: bool = True) -> None:
        """Add a list item with its mark or, unless `is_first`, a further paragraph of one."""
        text = self._attributed(_line(text))
        if self._open_items and self._open_items[0].block.metadata != self.metadata:
            self._open_items = []
        if not text or not (is_first or self._open_items):
            self._add("prose", text)
        elif is_first:
            self._start_item(text, depth)
        else:
            self._add_to_list(text, [each for each in self._open_items if each.indent <= depth])

    def code(self, text: str) -> None:
        lines = [line.rstrip() for line in normalise(text).split("\n")]
        self._add("code", "\n".join(lines).strip("\n"))

    def table(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[str]],
        *,
        paths: Sequence[Sequence[str]] = (),
        continues: bool = False,
    ) -> None:
        """Add a table, or with `continues` more of the last one. `header` is empty if it has none.

        `paths` has the parts of each name, if the header had several rows: ["Q1", "Plan"] for "Q1 Plan".
        """
        room = min(max(MAX_HEADER // (len(header) or 1), _MIN_COLUMN_NAME), _MAX_COLUMN_NAME)
        names = _cells(_abridged(name, room) for name in header)
        earlier = self._recent_table() if continues else None
        lead = earlier.lead if earlier else self._caption()
        for name in header:
            if len(name) > room and not earlier:  # once in full, and not again with every row
                self._add("prose", _line(name))

        if earlier and earlier.names == names:
            table = earlier
        else:
            parts = paths or [[name] for name in header]
            short_paths = [_cells(_abridged(name, _MAX_COLUMN_NAME) for name in path) for path in parts]
            table = self._start_table(names, short_paths, lead)
        self._add_rows(table, rows)
        if not table.rows and not earlier:  # the header is all there is, so it is the one row
            table.names, table.paths = [], []
            self._add_rows(table, [names])

    def records(self, names: Sequence[str], rows: Iterable[Sequence[str]], key: int = 0) -> None:
        """Add a table whose rows each name their own fields. The column `key` tells one record from another."""
        cleaned = _cells(names)
        table = self._start_table(cleaned, [[name] for name in cleaned], lead=())
        table.is_of_records, table.key = True, key
        self._add_rows(table, rows)

    def blocks(self) -> list[Block]:
        """End the document."""
        self.close(0)
        self._describe_tables()
        self._blocks[self._finished :] = with_speakers_named(self._blocks[self._finished :])
        self._finished = len(self._blocks)
        left_out = [_counted(thing, number) for thing, number in self._left_out.items() if number]
        if left_out:
            self.warnings.append(f"not read: {', '.join(left_out)}")
        self._left_out.clear()
        return self._blocks

    def _depth_of_typed(self, mark: re.Match[str]) -> int:
        """A typed "(a)" stands under "2.", and any new kind of mark under an item that ends in a colon."""
        last = self._open_items[-1].block if self._open_items else None
        is_letter = not mark["bullet"] and not mark["number"]
        may_nest = last is not None and last is self._blocks[-1] and (is_letter or last.text.endswith(":"))
        if last is None:
            self._typed_levels = Levels()
        depth = self._typed_levels.depth_of(mark[0].strip(), may_nest=may_nest)
        if depth and not self._resumes_list(mark, depth):
            self._typed_levels = Levels()
            return self._typed_levels.depth_of(mark[0].strip())
        return depth

    def _attributed(self, text: str) -> str:
        """The text with its speaker, if it has one. An item's mark stays in front."""
        if not self._speaker:
            return text
        mark = LIST_ITEM.match(text)
        start = mark.end() if mark else 0
        return text[:start] + said_by(self._speaker, text[start:])

    def _start_item(self, text: str, indent: int) -> None:
        mark = LIST_ITEM.match(text)
        if not self._resumes_list(mark, indent):
            self._open_items = []
        above = [each for each in self._open_items if each.indent < indent]
        margin = "  " * len(above)
        if mark and mark["bullet"]:
            margin, text = f"{margin}- ", text[mark.end() :]
        block = self._add_to_list(margin + text, above)
        block.item = Item(len(above), len(margin))
        self._open_items = [*above, _OpenItem(indent, block)]

    def _add_to_list(self, text: str, above: Sequence[_OpenItem]) -> Block:
        """Add a paragraph to the open list, or start one. Whatever came since its last item becomes part of it."""
        if self._open_items:
            outermost = self._open_items[0].block
            whole, lead = outermost.whole, outermost.lead
            for between in self._blocks[self._last_item :]:
                between.whole = whole
                between.lead = between.lead or lead
        else:
            whole, lead = next(self._ids), self._lead(1)
        self._last_item = len(self._blocks)
        block = self._new_block("prose", text)
        block.whole = whole
        block.lead = (*lead, *(_as_lead_in(each.block) for each in above))
        return block

    def _resumes_list(self, mark: re.Match[str] | None, indent: int) -> bool:
        """A list goes on after its own code, and after a note if its numbers do: "1. Mix", a note, "2. Bake"."""
        if not self._open_items or len(self._blocks) - self._last_item - 1 > _MAX_INTERRUPTION:
            return False
        outermost = self._open_items[0]
        earlier = LIST_ITEM.match(outermost.block.text)
        if mark and mark["number"] and earlier and earlier["number"] and indent == outermost.indent:
            return int(mark["number"]) > int(earlier["number"])
        return all(block.kind == "code" for block in self._blocks[self._last_item + 1 :])

    def _lead(self, most: int) -> tuple[LeadIn, ...]:
        """The paragraph just before, or its last sentence, and above that any lines of a title, up to `most` in all."""
        lines: list[LeadIn] = []
        for block in reversed(self._blocks[-most:]):
            is_nearby_prose = block.kind == "prose" and block.whole is None and block.section == self._section
            if not is_nearby_prose or block.metadata != self.metadata:  # a filter may hide one document from another
                break
            if lines and (lines[0].text.endswith(".") or block.text.endswith(".") or block.page != self.page):
                break
            if len(block.text) > _MAX_LEAD_IN:
                lines.insert(0, LeadIn(last_sentence(block.text), block.page))
                break
            lines.insert(0, LeadIn(block.text, block.page))
        return tuple(lines)

    def _caption(self) -> tuple[LeadIn, ...]:
        """The lines above a table, and above those the page's unit line, unless they give a scale of their own."""
        lines = self._lead(_CAPTION_LINES)
        if self.unit_line and nearest_measure([*self._section[-1:], *(line.text for line in lines)]).scale == 1:
            return (LeadIn(_line(self.unit_line), self.page), *lines)
        return lines

    def _recent_table(self) -> TableCells | None:
        for block in reversed(self._blocks[-_MAX_INTERRUPTION + 1 :]):
            if block.table and block.metadata == self.metadata:
                return block.table
        return None

    def _start_table(self, names: list[str], paths: list[list[str]], lead: tuple[LeadIn, ...]) -> TableCells:
        self._tables.append(TableCells(next(self._ids), names, paths, lead, self._section, self.habits))
        return self._tables[-1]

    def _add_rows(self, table: TableCells, rows: Iterable[Sequence[str]]) -> None:
        self._open_items = []
        table.described = None
        for cells in map(_cells, rows):
            if cells:
                block = self._new_block("row", "")
                block.whole, block.lead, block.table, block.position = table.id, table.lead, table, len(table.rows)
                table.rows.append(cells)

    def _describe_tables(self) -> None:
        """Where a table alone leaves a column in doubt, the way that the others write numbers and dates decides."""
        fresh = [table for table in self._tables if table.rows and not table.described]
        seen = Habits()
        for table in fresh:
            table.described = table.describe(table.habits)
            seen = seen.joined(table.described.habits)
        doubts: list[str] = []
        for table in fresh:
            if table.described and table.described.warnings:
                table.described = table.describe(table.habits.joined(seen))
                doubts += table.described.warnings
        self.warnings += list(dict.fromkeys(doubts))[:_MAX_DOUBTS]

    def _add(self, kind: Kind, text: str) -> None:
        if text:
            self._new_block(kind, text)

    def _new_block(self, kind: Kind, text: str) -> Block:
        self._blocks.append(Block(kind, text, self._section, self.page, self.metadata))
        self._heading_is_bare = False
        return self._blocks[-1]


def _counted(thing: str, number: int) -> str:
    """As in "1 picture", "2 hidden rows" and "2 charts with no saved data"."""
    noun, joint, rest = thing.partition(" with ")
    return f"{number:,} {noun}{'' if number == 1 else 's'}{joint}{rest}"


def _as_lead_in(item: Block) -> LeadIn:
    indentation = item.text.removesuffix(item.text.lstrip())
    return LeadIn(indentation + shorten(item.text, _MAX_LEAD_IN), item.page, item.item)


def _abridged(name: str, room: int) -> str:
    """Long names often start alike, so the end stays too."""
    if len(name) <= room:
        return name
    last_words = name[-room // 2 :].split(maxsplit=1)[-1:]  # from the first whole word on
    return shorten(name, room // 2) + "".join(last_words)


def _cells(row: Iterable[str]) -> list[str]:
    """None at all if every one is empty."""
    cells = [_line(cell) for cell in row]
    return cells if any(cells) else []


def _line(text: str) -> str:
    """One line, spelt for the small models: they would read 10⁶ as 106, and do not know the signs of a check box."""
    text = squeeze(normalise(text))
    if text.isascii():
        return text
    text = with_notes_in_brackets(text)
    return _POWER.sub(lambda power: f"^{power[0].translate(_LOWERED)}", text).translate(_CHECK_BOXES)
