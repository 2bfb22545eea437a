"""Bounds on what one file may grow into. A small file can repeat a cell, a key or a string without end."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

from selfrag.errors import UnreadableFile
from selfrag.readers.outline import LIST_ITEM, MAX_HEADER, Outline

MB = 1_000_000
MAX_BLOCKS = 1_000_000
MAX_CHARACTERS = 100_000_000
MAX_CELLS = 10_000_000  # in one table or sheet, empty ones included


def too_large(limit: str) -> UnreadableFile:
    return UnreadableFile(f"over the limit of {limit}; split it into smaller files")


def bounded(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """Pass a table's rows on, until it has too many cells."""
    cells = 0
    for count, row in enumerate(rows):
        cells += len(row)
        if cells > MAX_CELLS or count > 2 * MAX_BLOCKS:  # a sheet styled to its last row has over a million
            raise too_large(f"{MAX_CELLS:,} cells or {MAX_BLOCKS:,} rows in a table")
        yield row


class BoundedOutline(Outline):
    """Counts text before it is copied."""

    def __init__(self) -> None:
        super().__init__()
        self._pieces = self._characters = 0

    def heading(self, level: float, text: str) -> None:
        self._count([text])
        super().heading(level, text)

    def prose(self, text: str) -> None:
        if not LIST_ITEM.match(text):  # else `item` counts it
            self._count([text])
        super().prose(text)

    def item(self, text: str, depth: int = 0, *, is_first: bool = True) -> None:
        self._count([text])
        super().item(text, depth, is_first=is_first)

    def code(self, text: str) -> None:
        self._count([text])
        super().code(text)

    def table(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[str]],
        *,
        paths: Sequence[Sequence[str]] = (),
        continues: bool = False,
    ) -> None:
        # No passage holds a very long header with several rows, so each row gets a copy.
        copied = MAX_HEADER if sum(map(len, header)) > MAX_HEADER else 0
        counted = (self._count(row, copied) for row in rows)
        super().table(self._count(header), counted, paths=paths, continues=continues)

    def records(self, names: Sequence[str], rows: Iterable[Sequence[str]], key: int = 0) -> None:
        counted = (self._count(row, copied=sum(map(len, compress(names, row)))) for row in rows)
        super().records(names, counted, key)

    def _count(self, texts: Sequence[str], copied: int = 0) -> Sequence[str]:
        """`copied` is how many characters of names will stand with these texts."""
        size = sum(map(len, texts)) + copied
        if size:
            self._pieces += 1
        self._characters += size
        self.check_size()
        return texts

    def check_size(self) -> None:
        if self._pieces > MAX_BLOCKS:
            raise too_large(f"{MAX_BLOCKS:,} paragraphs and rows")
        if self._characters > MAX_CHARACTERS:
            raise too_large(f"{MAX_CHARACTERS:,} characters of text")
