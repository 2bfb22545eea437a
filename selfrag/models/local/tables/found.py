"""A table, as far as the passages that were found show it."""

from collections.abc import Sequence
from functools import cached_property

from selfrag.models.local.tables.words import is_among, terms
from selfrag.models.local.view import View, identity
from selfrag.records import Passage, parts_of
from selfrag.text.dates import dates_in
from selfrag.text.words import stem, stems
from selfrag.units import Unit, units_of
from selfrag.units.cells import is_blank
from selfrag.units.measures import is_currency

# Under such a header a number only names or ranks its row.
_LABELS_A_ROW = stems("id code zip postcode ref reference rank pos seed position place phone year")
_YEARS = range(1500, 2200)


class FoundTable:
    def __init__(self, row: Unit, passages: Sequence[Passage]) -> None:
        """The table of this row, with all that the passages hold of it."""
        assert row.table, "a row belongs to a table"
        self.passage, self.columns, self._lead = row.passage, row.columns, row.lead
        self.id, self._size = row.table["id"], row.table["rows"]
        self.parts = parts_of(row.passage, passages) or [row.passage]
        self._rows: dict[int | None, Unit] = {}  # by number, so that the pieces of a wide row count once
        for part in self.parts:
            for unit in units_of(part):
                if unit.kind == "row" and unit.table and unit.table["id"] == self.id:
                    self._rows.setdefault(unit.row, unit)
        self.data = [unit for unit in self._rows.values() if unit.role == "data"]
        self.totals = [unit for unit in self._rows.values() if unit.role == "total"]

    @property
    def is_whole(self) -> bool:
        part = self.passage.get("part")
        return len(self._rows) >= (part["total"] if part and part["of"] == "table" else self._size)

    @cached_property
    def name_terms(self) -> set[str]:
        """Of its file, its title, its headings and its caption."""
        return set(terms(f"{identity(self.passage)} {View(self.passage).alone(*self._lead)}"))

    def header(self, column: int) -> str:
        return " ".join(self.columns[column]["path"])

    def cells(self, column: int) -> list[str]:
        """Those of its rows of data that are filled."""
        cells = [row.whole_row[column] for row in self.data]
        return [cell for cell in cells if not is_blank(cell)]

    def repeats(self, column: int) -> bool:
        """Its cells sort the rows into groups, as departments do, and do not name them one by one."""
        return len(set(self.cells(column))) < len(self.cells(column))

    @property
    def labels(self) -> list[int]:
        """Its first column; and its first of text too, where the rows begin with a number or a date."""
        texts = [column for column, described in enumerate(self.columns) if described["type"] == "text"]
        return sorted({0, *texts[:1]})

    @cached_property
    def times(self) -> list[int]:
        """The columns of dates or of years."""
        return [column for column in range(len(self.columns)) if self.is_of_dates(column) or self._is_of_years(column)]

    @cached_property
    def measures(self) -> list[int]:
        """The columns of numbers that can be added up and compared: no years, ranks or ids."""
        measures = []
        for column, described in enumerate(self.columns):
            header = list(terms(self.header(column)))
            is_a_label = not header or header[-1] in _LABELS_A_ROW or column in self.times
            if described["type"] == "number" and column > 0 and not is_a_label:
                measures.append(column)
        return measures

    @cached_property
    def quantities(self) -> list[int]:
        """The measures that say how many there are of a row's thing: Units, but not Unit price."""
        return [
            each for each in self.measures if self._is_named(each, "quantity") and not self._is_named(each, "price")
        ]

    @cached_property
    def sums_of_money(self) -> list[int]:
        """The measures that a question may mean without naming one: "the largest invoice"."""
        money = []
        for column in self.measures:
            has_a_currency = is_currency(self.columns[column].get("unit", ""))
            if has_a_currency or any(self._is_named(column, word) for word in ("amount", "price", "total")):
                money.append(column)
        return money

    def is_of_dates(self, column: int) -> bool:
        return self.columns[column]["type"] == "date"

    def adds_up(self, column: int) -> bool:
        """Whether "how much" of it means its sum, as with the quantities of a stock list or the amounts of a ledger."""
        return column in self.quantities or (self._is_named(column, "amount") and bool(self.times))

    def _is_named(self, column: int, word: str) -> bool:
        return is_among(stem(word), terms(self.header(column)))

    def _is_of_years(self, column: int) -> bool:
        """They have four digits and no comma, under a header that names no amount."""
        is_an_amount = any(self._is_named(column, word) for word in ("amount", "price", "quantity"))
        cells = [row.whole_row[column] for row in self.data if row.values[column] is not None]
        are_years = all(len(cell) == 4 and cell.isdecimal() and int(cell) in _YEARS for cell in cells)
        return self.columns[column]["type"] == "number" and bool(cells) and are_years and not is_an_amount


def lists_records(row: Unit) -> bool:
    """Its table has a row for each thing, as a staff list has. A statement has a column for each period instead."""
    headers = [" ".join(column["path"]) for column in row.columns[1:]]
    periods = [header for header in headers if dates_in(header)]
    return any(row.names) and 2 * len(periods) < max(len(headers), 1)
