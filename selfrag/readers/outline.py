"""What every reader produces: prose, code and table rows, each under its headings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from selfrag.text.clean import normalise, squeeze

Kind = Literal["prose", "code", "row"]


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    text: str
    section: tuple[str, ...]
    page: int | None
    header: str = ""  # of a row's table


class Outline:
    """Collects a document in reading order. Set `page` as pages turn."""

    def __init__(self) -> None:
        self.page: int | None = None
        self.warnings: list[str] = []  # parts that could not be read
        self._blocks: list[Block] = []
        self._headings: list[tuple[int, str]] = []
        self._heading_is_bare = False

    def heading(self, level: int, text: str) -> None:
        if text := _line(text):
            self.close(level)
            self._headings.append((level, text))
            self._heading_is_bare = True

    def close(self, level: int) -> None:
        """End the sections at this level and below."""
        while self._headings and self._headings[-1][0] >= level:
            _, text = self._headings.pop()
            if self._heading_is_bare:  # no block carries it, so it would be lost
                self._add("prose", text)

    def prose(self, text: str) -> None:
        """Add one paragraph or list item; its line breaks become spaces."""
        self._add("prose", _line(text))

    def code(self, text: str) -> None:
        self._add("code", "\n".join(line.rstrip() for line in normalise(text).split("\n")).strip("\n"))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        """Add a table. `header` is empty if it has none."""
        head, before = _row(header), len(self._blocks)
        for row in rows:
            self._add("row", _row(row), head)
        if len(self._blocks) == before:
            self._add("row", head)

    def blocks(self) -> list[Block]:
        self.close(0)
        return self._blocks

    def _add(self, kind: Kind, text: str, header: str = "") -> None:
        if text:
            self._blocks.append(Block(kind, text, tuple(title for _, title in self._headings), self.page, header))
            self._heading_is_bare = False


def _line(text: str) -> str:
    return squeeze(normalise(text))


def _row(cells: Sequence[str]) -> str:
    cells = [_line(cell).replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(cells)} |" if any(cells) else ""
