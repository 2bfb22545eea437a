"""What is to be worked out from one table: on the rows that were found, or as SQL on all that are stored."""

import operator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, NamedTuple

from selfrag.models.local.tables.found import FoundTable
from selfrag.models.local.tables.operations import Comparison
from selfrag.plan import SqlReading
from selfrag.records import short_source
from selfrag.text.clean import quoted, shorten
from selfrag.text.dates import MONTHS
from selfrag.units import Unit
from selfrag.units.cells import is_blank
from selfrag.units.tables import column_names

Aggregate = Literal["count", "distinct", "sum", "average"]
Extreme = Literal["greatest", "least"]

EMPTY_CELLS = "Empty cells left out"  # a column of a sum's result
MOST_COLUMNS = 6
_LONGEST_CONDITION = 100  # characters, in a title; the query has all of it
_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "=": operator.eq}
_IN_WORDS = {">": "is above", ">=": "is at least", "<": "is below", "<=": "is at most", "=": "is"}
_DATES_IN_WORDS = {">": "is after", ">=": "is in or after", "<": "is before", "<=": "is up to", "=": "is in"}
_FUNCTIONS = {"count": "count(*)", "distinct": "count(DISTINCT {})", "sum": "sum({})", "average": "round(avg({}), 3)"}
_TITLES = {
    "count": "Number of rows in {file}",
    "distinct": "Number of different values of {}",
    "sum": "Sum of {}",
    "average": "Average {}",
}


class OneOf(NamedTuple):
    """The cell is one of these."""

    column: int
    cells: list[str]

    def is_met_by(self, row: Unit) -> bool:
        return row.whole_row[self.column] in self.cells

    def sql(self, name: str) -> str:
        return f"{name} IN ({', '.join(map(_literal, self.cells))})"

    def __str__(self) -> str:
        return f"is {shorten(' or '.join(self.cells), _LONGEST_CONDITION)}"


class Limit(NamedTuple):
    """The cell's number is above, below or equal to this one."""

    column: int
    comparison: Comparison | Literal["="]
    number: str  # in plain digits

    def is_met_by(self, row: Unit) -> bool:
        value = row.values[self.column]
        return isinstance(value, int | float) and bool(_COMPARE[self.comparison](value, float(self.number)))

    def sql(self, name: str) -> str:
        return f"{name} {self.comparison} {self.number}"

    def __str__(self) -> str:
        return f"{_IN_WORDS[self.comparison]} {self.number}"


class Period(NamedTuple):
    """The cell's date is in, before or after a year, a month or a day."""

    column: int
    comparison: Comparison | Literal["="]
    iso: str  # "2025", "2025-03" or "2025-03-12"

    def is_met_by(self, row: Unit) -> bool:
        value = row.values[self.column]
        return isinstance(value, str) and bool(_COMPARE[self.comparison](value[: len(self.iso)], self.iso))

    def sql(self, name: str) -> str:
        return f"substr({name}, 1, {len(self.iso)}) {self.comparison} {_literal(self.iso)}"

    def __str__(self) -> str:
        year, *month_and_day = self.iso.split("-")
        month = [MONTHS[int(number) - 1].title() for number in month_and_day[:1]]
        return " ".join([_DATES_IN_WORDS[self.comparison], *month_and_day[1:], *month, year])


Condition = OneOf | Limit | Period


@dataclass(frozen=True)
class TableQuery:
    """The rows that meet the conditions; or an aggregate of them, perhaps by group; and of either, the extreme."""

    table: FoundTable
    conditions: list[Condition]
    named: list[int]  # the columns that the question names
    column: int | None = None  # the one that is added up or compared
    aggregate: Aggregate | None = None
    group: int | None = None
    extreme: Extreme | None = None
    is_open: bool = False  # it may want a cell that it does not name

    @property
    def shown(self) -> list[int]:
        """The columns that are to be shown of each row: its label and those in use, and if in doubt the first few."""
        first_few = range(len(self.table.columns))[:MOST_COLUMNS] if self.is_open else []
        return sorted({*self.table.labels, *self._in_use, *first_few})

    @property
    def _in_use(self) -> list[int]:
        compared = [] if self.column is None else [self.column]
        return sorted({*self.named, *compared, *(condition.column for condition in self.conditions)})

    def rows(self) -> list[Unit]:
        """Among those that were found: the rows that meet the conditions, or of these the extreme ones."""
        rows = rows_meeting(self.conditions, self.table)
        if self.column is None or not self.extreme:
            return rows
        values = [value for value in (row.values[self.column] for row in rows) if value is not None]
        winner = max(values, default=None) if self.extreme == "greatest" else min(values, default=None)
        return [row for row in rows if winner is not None and row.values[self.column] == winner]

    @property
    def names_one_row(self) -> bool:
        """By a cell in a column where no cell repeats, such as an id: "What is the load of V7?"."""
        named = [each for each in self.conditions if isinstance(each, OneOf) and len(each.cells) == 1]
        return any(not self.table.repeats(each.column) for each in named)

    @property
    def is_a_look_up(self) -> bool:
        """It asks for one row, and no row that was not found could be meant."""
        if self.aggregate or self.extreme:
            return False
        return self.names_one_row or (self.table.is_whole and len(self.rows()) == 1)

    @property
    def needs_the_index(self) -> bool:
        """The rows that were found cannot answer: they are not all, or are cut, or have a word among their numbers."""
        if self.aggregate or not (self.table.is_whole or self.is_a_look_up):
            return True
        compared = [column for column in self._in_use if self.table.columns[column]["type"] != "text"]
        for row in self.table.data:
            has_a_word = any(row.values[column] is None and not is_blank(row.whole_row[column]) for column in compared)
            if has_a_word or row.cells != row.whole_row:
                return True
        return False

    def reading(self) -> SqlReading:
        query = self._of_groups() if self.aggregate else self._of_rows()
        return {
            "kind": "sql",
            "query": query,
            "source": self.table.passage["source"] or "",
            "table": str(self.table.id),
        }

    def _of_rows(self) -> str:
        """SELECT "Van", "Load" FROM "vans" WHERE "Load" = (SELECT max("Load") FROM "vans")."""
        rows = self._source()
        if self.column is not None:
            name = self._name(self.column)
            rows += f" {'AND' if self.conditions else 'WHERE'} {name} = (SELECT {self._pick()}({name}) {rows})"
        return f"SELECT {', '.join(map(self._selected, self.shown))} {rows}"

    def _of_groups(self) -> str:
        """SELECT "Depot", count(*) AS "Number of rows" FROM "vans" GROUP BY 1."""
        assert self.aggregate
        figure = _FUNCTIONS[self.aggregate].format(self._name(self.column or 0))
        selected = [f"{figure} AS {quoted(self._title(self.aggregate))}"]
        if self.aggregate in ("sum", "average"):
            selected.append(f"count(*) - count({self._name(self.column or 0)}) AS {quoted(EMPTY_CELLS)}")
        if self.aggregate == "distinct" and self.conditions:  # two that meet them may only share a name
            selected.append('count(*) AS "Rows"')
        if self.group is None:
            return f"SELECT {', '.join(selected)} {self._source()}"
        groups = f"{self._source()} GROUP BY {self._name(self.group)}"
        if self.extreme:
            groups += f" HAVING {figure} = (SELECT {self._pick()}(figure) FROM (SELECT {figure} AS figure {groups}))"
        return f"SELECT {self._selected(self.group)}, {', '.join(selected)} {groups}"

    def _title(self, aggregate: Aggregate) -> str:
        """It says what was worked out, so that a reader can tell if that is not what they meant."""
        names = column_names(self.table.columns)
        title = _TITLES[aggregate].format(names[self.column or 0], file=self._file.name)
        conditions = " and ".join(f"{names[each.column]} {each}" for each in self.conditions)
        return f"{title} where {conditions}" if conditions else title

    @property
    def _file(self) -> PurePath:
        return PurePath(short_source(self.table.passage))

    def _source(self) -> str:
        source = f"FROM {quoted(self._file.stem or 'table')}"
        conditions = " AND ".join(each.sql(self._name(each.column)) for each in self.conditions)
        return f"{source} WHERE {conditions}" if conditions else source

    def _selected(self, column: int) -> str:
        """An id or a postcode is to get no thousands separator."""
        name = self._name(column)
        is_a_label = self.table.columns[column]["type"] == "number" and column not in self.table.measures
        return f"CAST({name} AS TEXT) AS {name}" if is_a_label else name

    def _name(self, column: int) -> str:
        return quoted(column_names(self.table.columns)[column])

    def _pick(self) -> str:
        return "max" if self.extreme == "greatest" else "min"


def rows_meeting(conditions: list[Condition], table: FoundTable) -> list[Unit]:
    return [row for row in table.data if all(condition.is_met_by(row) for condition in conditions)]


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
