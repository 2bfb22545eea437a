"""Find the units of text from outside the index, which is read as Markdown.

The parser says only which lines are code, headings and tables. The units are spans of the text as it came, so no
sign is lost to markup: `2*3`, `<your-key>` and `a_b_c` stay as they are.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from typing import Literal

from selfrag.records import Portion
from selfrag.text.clean import squeeze
from selfrag.units.builder import Structure, UnitsBuilder
from selfrag.units.tables import DescribedTable, describe_table

_Kind = Literal["blank", "prose", "item", "heading", "code", "row", "rule"]

# Wider than Markdown's own rule, since people type "•", and start a list at 2 right under a sentence.
_ITEM = re.compile(r"(?P<indent>[ \t]*)(?:(?P<bullet>[-*+•][ \t]+)|\d{1,3}[.)][ \t]+)(?=\S)")
_RULE = re.compile(r"[|: ]*-[-|: ]*")  # under a header: "|---|:-:|", or "|-|" however many columns there are
_BAR = re.compile(r"(?<!\\)\|")  # "\|" is a bar within a cell


@dataclass
class _Block:
    """A line, or the lines of one paragraph or code block."""

    kind: _Kind
    start: int
    end: int


def find_units(text: str, section: str | None, first_table: int, part: Portion | None) -> Structure:
    """`section` is the heading path that the text stands under, and `part` may say which rows its first table has."""
    reader = _Reader(text, section, first_table, part)
    for block in _blocks(text):
        reader.add(block)
    return reader.finish()


class _Reader:
    def __init__(self, text: str, section: str | None, first_table: int, part: Portion | None) -> None:
        self._text = text
        self._builder = UnitsBuilder(text)
        self._headings = {0: section} if section else {}  # by level
        self._indents: list[int] = []  # of the last list item and those above it
        self._table_lines: list[_Block] = []
        self._table_ids = count(first_table)
        self._part = part if part and part["of"] == "table" else None  # until its table has been read

    def add(self, block: _Block) -> None:
        if block.kind in ("row", "rule"):
            self._add_table_line(block)
            return
        self._end_table()
        if block.kind == "code":
            self._builder.code(block.start, block.end)
        elif block.kind == "heading":
            self._add_heading(block)
        elif block.kind == "item":
            self._add_item(block)
        elif block.kind == "prose":
            is_indented = self._text[block.start].isspace()
            if not is_indented:
                self._indents = []
            self._builder.paragraph(block.start, block.end, is_within_list=is_indented)

    def finish(self) -> Structure:
        self._end_table()
        return self._builder.structure()

    def _add_heading(self, block: _Block) -> None:
        marks, _, name = squeeze(self._text[block.start : block.end]).partition(" ")
        self._headings = {level: above for level, above in self._headings.items() if level < len(marks)}
        if name not in self._headings.values():
            self._headings[len(marks)] = name
        self._builder.section = " > ".join(self._headings.values())
        self._builder.heading(block.start, block.end)

    def _add_item(self, block: _Block) -> None:
        mark = _ITEM.match(self._text, block.start)
        assert mark, "that is what made it an item"
        indent = len(mark["indent"].expandtabs(4))
        self._indents = [*(above for above in self._indents if above < indent), indent]
        start = mark.end() if mark["bullet"] else block.start
        self._builder.item(start, block.end, depth=len(self._indents) - 1)

    def _add_table_line(self, line: _Block) -> None:
        """A rule makes a header of the row above it, which so begins a table."""
        if line.kind == "rule" and len(self._table_lines) > 1 and self._table_lines[-1].kind == "row":
            header = self._table_lines.pop()
            self._end_table()
            self._table_lines.append(header)
        self._table_lines.append(line)

    def _end_table(self) -> None:
        lines, self._table_lines = self._table_lines, []
        rows = [line for line in lines if line.kind == "row"]
        if not rows:
            return
        has_header = [line.kind for line in lines[:2]] == ["row", "rule"]
        header = rows.pop(0) if has_header else None
        names = self._cells(header) if header else []
        described = describe_table(
            next(self._table_ids),
            paths=[[name] for name in names],
            body=[self._cells(row) for row in rows],
            caption=self._builder.caption(),
            headings=list(self._headings.values()),
        )
        if self._part:
            described, self._part = _as_part(described, self._part), None
        if header:
            self._builder.header(header.start, header.end, described.table)
        for line, row in zip(rows, described.rows, strict=True):
            self._builder.row(line.start, line.end, described.table, row)

    def _cells(self, row: _Block) -> list[str]:
        cells = _BAR.split(self._text[row.start : row.end].strip())
        if not cells[0]:
            cells.pop(0)
        if cells and not cells[-1]:
            cells.pop()
        return [cell.strip().replace("\\|", "|") for cell in cells]


def _as_part(described: DescribedTable, part: Portion) -> DescribedTable:
    rows = [row._replace(number=number) for number, row in enumerate(described.rows, part["first"])]
    return described._replace(table={**described.table, "id": part["whole"], "rows": part["total"]}, rows=rows)


def _blocks(text: str) -> Iterator[_Block]:
    """The text's lines, with those of a paragraph or of a code block joined."""
    lines = text.split("\n")
    marked = _marked_by_the_parser(lines)
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    block = _Block("blank", 0, 0)
    number = 0
    while number < len(lines):
        kind, last = marked.get(number) or (_kind_of(lines[number]), number)
        end = starts[last] + len(lines[last].rstrip())
        if kind == "prose" and block.kind in ("prose", "item"):
            block.end = end
        else:
            yield block
            indent = 0 if kind in ("prose", "item") else len(lines[number]) - len(lines[number].lstrip())
            block = _Block(kind, starts[number] + indent, end)
        number = last + 1
    yield block


def _kind_of(line: str) -> _Kind:
    """A line between bars is a row even with no header above it, as in a piece that was cut from a long table."""
    bare = line.strip()
    if not bare:
        return "blank"
    if len(bare) > 1 and bare.startswith("|") and bare.endswith("|"):
        return "rule" if _RULE.fullmatch(bare) else "row"
    return "item" if _ITEM.match(line) else "prose"


def _marked_by_the_parser(lines: Sequence[str]) -> dict[int, tuple[_Kind, int]]:
    """For the first line of each code block, heading, row and rule: its kind and its last line."""
    from pyromark import Options, events_with_range

    # A tag at the start of a line would make HTML of all the lines up to the next empty one.
    encoded = [line.replace("<", "(").replace("\r", " ").encode(errors="replace") for line in lines]
    starts = list(accumulate((len(line) + 1 for line in encoded), initial=0))  # the parser counts in bytes
    marked: dict[int, tuple[_Kind, int]] = {}
    for event, span in events_with_range(b"\n".join(encoded).decode(), options=Options.ENABLE_TABLES):
        first = bisect_right(starts, span["start"]) - 1
        last = bisect_right(starts, span["end"] - 1) - 1
        match event:
            case {"Start": {"CodeBlock": {"Fenced": _}}} if _is_fenced(lines[first : last + 1]):
                marked[first] = ("code", last)
            case {"Start": {"Heading": _}} if first == last and lines[first].lstrip().startswith("#"):
                marked[first] = ("heading", first)
            case {"Start": "TableHead"}:
                marked[first] = ("row", first)
                marked[first + 1] = ("rule", first + 1)
            case {"Start": "TableRow"} if "|" in lines[first]:
                marked[first] = ("row", first)
    return marked


def _is_fenced(lines: Sequence[str]) -> bool:
    """Markdown runs an unclosed fence to the end of the text, which would hide the sentences after it."""
    fences = ("```", "~~~")
    return len(lines) > 1 and lines[0].lstrip().startswith(fences) and lines[-1].lstrip().startswith(fences)
