"""What an index hands to the readings of a plan."""

from typing import NamedTuple

from typing_extensions import TypedDict

from selfrag.records import Passage, Value


class Glimpse(TypedDict):
    """What a first quick search finds, for a model that is to plan."""

    documents: list[str]  # each a file with its title and date
    tables: list[str]  # each described with its name and columns


class Excerpt(NamedTuple):
    """A file or a section in reading order, as far as one question may read."""

    passages: list[Passage]
    total: int  # passages that the whole has


class TablePlace(NamedTuple):
    source: str
    id: str  # within its document


class UsedTable(NamedTuple):
    first_passage: Passage
    rows: int  # of data
    totals: int  # rows of totals, which were left out
    measures: dict[str, str]  # for each column that was read and has one: "in £ thousands"


class Computed(NamedTuple):
    """The result of a query."""

    columns: list[str]
    rows: list[list[Value]]  # the first ones
    total: int
    tables: list[UsedTable]
    gaps: list[str]  # the cells that were left out, in words


class Family(NamedTuple):
    """A document with its amendments."""

    source: str
    title: str
    amendments: list[str]  # their sources


class BestOfOne(NamedTuple):
    own: list[Passage]  # best first
    amending: list[Passage]


class Survey(NamedTuple):
    """The best passages of each document, the likeliest documents first."""

    documents: list[BestOfOne]
    total: int
