"""What every reader produces: prose, code and table rows, each under its headings and with what leads in to it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

from selfrag.text.clean import normalise, shorten, squeeze
from selfrag.text.sentences import sentence_spans

Kind = Literal["prose", "code", "row", "heading"]  # a heading is a block only if nothing stands under it

LIST_ITEM = re.compile(
    r"\s*(?:(?P<bullet>[-*+•◦▪‣●○■–\uf0b7\uf0a7])|\(?(?:\d{1,3}|[a-z])\)|(?P<number>\d{1,3})\.)\s+(?=\S)"
)
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_LOWERED = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")
_MAX_CAPTION = 200  # characters in one line of it
_CAPTION_LINES = 3
_MAX_INTERRUPTION = 12  # blocks between two steps of one list
_MAX_COLUMN_NAME = 120
MAX_HEADER = 1000  # characters; it is repeated with the rows
_LEVELS = 100_000  # more than any reader uses


@dataclass(slots=True)
class Block:
    kind: Kind
    text: str
    section: tuple[str, ...]
    page: int | None
    header: str = ""  # of a row's table
    lead: str = ""  # a table's caption and unit line; a list's lead-in, and the items that this one stands under
    whole: int = 0  # which table or list of the document it belongs to
    is_counted: bool = False  # a row, or an item of the outermost level
    metadata: dict[str, Any] | None = None  # of the LangChain document that it came from


class Outline:
    """Collects a document in reading order. Set `page` as pages turn."""

    def __init__(self) -> None:
        self.page: int | None = None
        self.metadata: dict[str, Any] | None = None
        self.warnings: list[str] = []  # parts that could not be read
        self.stated: dict[str, str] = {}  # the title, date and version, where properties or front matter give them
        self.cover: list[tuple[float, str]] = []  # the headings of the first page, each with its level
        self._blocks: list[Block] = []
        self._headings: list[tuple[float, str]] = []
        self._section: tuple[str, ...] = ()
        self._heading_is_bare = False
        self._floor = 0
        self._wholes = count(1)
        self._items: list[tuple[int, Block]] = []  # the last item and those above it, each with its depth
        self._last_item = 0  # its position among the blocks

    @contextmanager
    def under(self, heading: str) -> Iterator[None]:
        """Put a document within this one, such as an attachment, under a heading that its own do not end."""
        stated, self.stated = self.stated, {}
        self.heading(0, heading)
        self._floor += _LEVELS
        try:
            yield
        finally:
            self._floor -= _LEVELS
            self.close(0)
            self.stated, self.page = stated, None

    def heading(self, level: float, text: str) -> None:
        if text := _line(text):
            self.close(level)
            self.cover += [(level, text)] * (self.page == 1 and not self._floor)
            self._headings.append((self._floor + level, text))
            self._section, self._heading_is_bare, self._items = (*self._section, text), True, []

    def close(self, level: float) -> None:
        """End the sections at this level and below."""
        while self._headings and self._headings[-1][0] >= self._floor + level:
            _, text = self._headings.pop()
            self._section, self._items = self._section[:-1], []
            if self._heading_is_bare:  # no block carries it, so it would be lost
                self._add("heading", text)

    def prose(self, text: str) -> None:
        """Add one paragraph; its line breaks become spaces. One that starts with a list's mark is an item."""
        if LIST_ITEM.match(text):
            self.item(text)
        else:
            self._add("prose", _line(text))

    def item(self, text: str, depth: int = 0, *, is_first: bool = True) -> None:
        """Add a list item with its mark, or a further paragraph of one."""
        mark = LIST_ITEM.match(text := _line(text))
        if not text or not (is_first or self._items):
            self._add("prose", text)
            return
        if is_first and not self._resumes(mark, depth):
            self._items = []
        whole = self._items[0][1].whole if self._items else next(self._wholes)
        lead = self._items[0][1].lead if self._items else self._lead(1)
        for between in self._blocks[self._last_item :] if self._items else []:
            between.whole, between.lead = whole, between.lead or lead
        above = [each for each in self._items if each[0] < depth + (not is_first)]
        for _, block in above:
            lead = (
                f"{lead}\n\n{block.text.removesuffix(block.text.lstrip())}{shorten(block.text, _MAX_CAPTION)}".lstrip()
            )
        text = f"- {text[mark.end() :]}" if mark and mark["bullet"] and is_first else text
        self._last_item = len(self._blocks)
        self._add("prose", "  " * len(above) * is_first + text, "", lead, whole, is_first and not above)
        self._items = [*above, (depth, self._blocks[-1])] if is_first else self._items

    def code(self, text: str) -> None:
        self._add("code", "\n".join(line.rstrip() for line in normalise(text).split("\n")).strip("\n"))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]], *, continues: bool = False) -> None:
        """Add a table, or with `continues` more of the last one. `header` is empty if it has none."""
        last = next((each for each in self._blocks[:-_MAX_INTERRUPTION:-1] if each.kind == "row" and continues), None)
        lead, whole = (last.lead, last.whole) if last else (self._lead(_CAPTION_LINES), next(self._wholes))
        room = min(max(MAX_HEADER // (len(header) or 1), 30), _MAX_COLUMN_NAME)
        for name in header:
            if len(name) > room and not last:  # once in full, and not again with every row
                self._add("prose", _line(name))
        head, before, self._items = _row([_abridged(name, room) for name in header]), len(self._blocks), []
        for row in rows:
            self._add("row", _row(row), head, lead, whole, True)
        if len(self._blocks) == before and not last:
            self._add("row", head, "", lead, whole, True)

    def blocks(self) -> list[Block]:
        self.close(0)
        return self._blocks

    def _resumes(self, mark: re.Match[str] | None, depth: int) -> bool:
        """A list goes on after its own code, and after a note if its numbers do."""
        between = self._blocks[self._last_item + 1 : self._last_item + 2 + _MAX_INTERRUPTION]
        if not self._items or len(between) > _MAX_INTERRUPTION:
            return False
        first = LIST_ITEM.match(self._items[0][1].text) if mark and mark["number"] else None
        if mark and first and first["number"] and depth == self._items[0][0]:
            return int(mark["number"]) > int(first["number"])
        return not between or all(each.kind == "code" for each in between)

    def _lead(self, most: int) -> str:
        """The paragraph just before, or its last sentence, and any lines of a caption above that."""
        lines: list[str] = []
        for block in self._blocks[: -most - 1 : -1]:
            is_long = len(block.text) > _MAX_CAPTION
            is_another_matter = lines and (
                lines[0].endswith(".") or block.text.endswith(".") or block.page != self.page
            )
            if block.kind != "prose" or block.whole or block.section != self._section or is_another_matter:
                break
            lines.insert(0, block.text[max(sentence_spans(block.text))[0] :] if is_long else block.text)
            if is_long:
                break
        return "\n\n".join(lines)

    def _add(
        self, kind: Kind, text: str, header: str = "", lead: str = "", whole: int = 0, is_counted: bool = False
    ) -> None:
        if text:
            self._blocks.append(
                Block(kind, text, self._section, self.page, header, lead, whole, is_counted, self.metadata)
            )
            self._heading_is_bare = False


def _abridged(name: str, room: int) -> str:
    """Long names often start alike, so the end stays too."""
    return name if len(name) <= room else f"{shorten(name, room // 2)}{name[-room // 2 :].split(maxsplit=1)[-1]}"


def _line(text: str) -> str:
    return _spelled(squeeze(normalise(text)))


def _spelled(text: str) -> str:
    """10⁶ would be searched and read as 106, and the small models do not know the signs of a check box."""
    return (
        text
        if text.isascii()
        else _RAISED.sub(_power, text).replace("☐", "[ ]").replace("☒", "[x]").replace("☑", "[x]")
    )


def _power(match: re.Match[str]) -> str:
    return f"^{match[0].translate(_LOWERED)}" if match.string[match.start() - 1 : match.start()].isdigit() else match[0]


def _row(cells: Sequence[str]) -> str:
    line = " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells)
    if not line.isascii() or "\0" in line:
        line = _spelled(normalise(line))
    return f"| {line} |" if line.strip(" |") else ""
