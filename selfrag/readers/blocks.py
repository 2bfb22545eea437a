"""What every reader produces: prose, code and table rows, each under its headings and with what leads in to it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from selfrag.units.columns import Habits
from selfrag.units.tables import DescribedTable, describe_table

Kind = Literal["prose", "code", "row", "heading"]  # a heading is a block only if nothing stands under it


class Item(NamedTuple):
    """What makes a paragraph the start of a list item."""

    depth: int  # from 0
    margin: int  # how many characters of its text are indentation and bullet: 4 in "  - milk"


class LeadIn(NamedTuple):
    """A line that is repeated above each part of a table or list. It may stand on an earlier page."""

    text: str
    page: int | None
    item: Item | None = None


@dataclass(slots=True)
class TableCells:
    """One table of a document, which may grow from page to page."""

    id: int
    names: list[str]  # of its columns; none if it has no header
    paths: list[list[str]]  # each column's headers, from the top down
    lead: tuple[LeadIn, ...]  # its caption and unit line
    section: tuple[str, ...]
    habits: Habits  # what its format says of how numbers are written
    is_of_records: bool = False  # its rows read "name: Ann; age: 31", with no header above them
    key: int = 0  # the column that names a row
    rows: list[list[str]] = field(default_factory=list)
    described: DescribedTable | None = None  # once all its rows are there

    def describe(self, habits: Habits) -> DescribedTable:
        caption = [line.text for line in self.lead]
        return describe_table(self.id, self.paths, self.rows, caption, self.section, names=self.names, habits=habits)


@dataclass(slots=True)
class Block:
    kind: Kind
    text: str  # empty for a row
    section: tuple[str, ...]
    page: int | None
    metadata: dict[str, Any] | None = None  # of the LangChain document that it came from
    whole: int | None = None  # the table or list of the document that it belongs to
    lead: tuple[LeadIn, ...] = ()  # a table's caption; a list's lead-in, and the items that this one stands under
    item: Item | None = None
    table: TableCells | None = None
    position: int = 0  # of a row among its table's

    @property
    def cells(self) -> list[str]:
        return self.table.rows[self.position] if self.table else []

    @property
    def is_counted(self) -> bool:
        """Whether it is a row, or an item of the outermost level."""
        return self.table is not None or (self.item is not None and self.item.depth == 0)
