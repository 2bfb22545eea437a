"""Run one read-only query over the stored tables.

The tables that it names are copied into an empty database in memory, so there is nothing else for it to see or change.
"""

import re
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from selfrag.errors import FailedReading
from selfrag.extracts import Computed, TablePlace, UsedTable
from selfrag.index.sheets import Sheet, measure_of, name_key, sheets_in
from selfrag.index.view import View
from selfrag.records import Row, Value
from selfrag.text.clean import count, quoted, shorten
from selfrag.units.cells import is_blank, read_figure

MAX_SECONDS = 5
MAX_TABLES = 12
MAX_CELLS = 5_000_000  # of all the tables of one query
MAX_ROWS = 200  # of a result; the rest are only counted
_MAX_VALUE_BYTES = 20_000  # beyond the longest stored row
_STEPS_BETWEEN_LOOKS_AT_THE_CLOCK = 1000
_ALLOWED = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_ASIDE = re.compile(r"(?<=\S) \([^()]*\)$")
_NO_SUCH_TABLE = re.compile(r"no such table: (?:main\.)?(.+)", re.DOTALL)
_QUOTED = re.compile(r"""'(?:[^']|'')*'|`[^`]*`|"((?:[^"]|"")*)\"""")  # a string, or a name in either quotes


@dataclass
class _Loaded:
    """A table in the scratch database, with what was left out of it."""

    sheet: Sheet
    rows: int = 0
    totals: int = 0
    odd_cells: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by column


def run_query(view: View, query: str, table: TablePlace | None = None) -> Computed:
    """With a `table`, the query reads that one, by whatever name."""
    with closing(sqlite3.connect(":memory:", cached_statements=0)) as db:
        scratch = _Scratch(db, view, table)
        try:
            return scratch.run(_with_strict_names(query))
        except (sqlite3.Error, ValueError, OverflowError, MemoryError) as error:
            raise FailedReading(scratch.problem or str(error)) from None


class _Scratch:
    def __init__(self, db: sqlite3.Connection, view: View, table: TablePlace | None) -> None:
        self._db, self._view, self._only = db, view, table
        self._sheets = {name_key(sheet.name): sheet for sheet in sheets_in(view)}
        self._loaded: dict[str, _Loaded] = {}  # by the name that the query uses, in lower case
        self._columns_read: dict[str, set[str]] = defaultdict(set)  # likewise
        self._not_numbers: dict[str, None] = {}  # the distinct ones that `number` was given, in order
        self._guess = ""  # its last reading of a figure that can be read in two ways
        self._longest_row = self._cells = 0
        self._deadline = 0.0
        self.problem = ""  # in our words, where SQLite's would not say how to mend the query
        db.create_function("number", 1, self._number)
        for name, finish in (("sum", _Sum.total), ("total", _Sum.total), ("avg", _Sum.mean)):
            methods = {"value": finish, "finalize": finish, "scratch": self}
            db.create_window_function(name, 1, type(name, (_Sum,), methods))

    def run(self, query: str) -> Computed:
        cursor = self._start(query)
        rows = cursor.fetchmany(MAX_ROWS)
        total = len(rows) + sum(1 for _ in cursor)
        if not self._columns_read or not cursor.description:
            raise FailedReading("it reads none of the tables")
        gaps = [self._guess] if self._guess else []
        if self._not_numbers:
            gaps.append(_left_out(list(self._not_numbers), "a number"))
        used = []
        for name, columns in self._columns_read.items():
            used.append(self._describe(self._loaded[name], columns))
            gaps += _gaps(self._loaded[name], columns)
        names = [column[0].replace("`", "") for column in cursor.description]
        return Computed(names, [list(map(_plain, row)) for row in rows], total, used, gaps)

    def _start(self, query: str) -> sqlite3.Cursor:
        """SQLite names the first table that it lacks, so each try loads one more."""
        while True:
            self._guard()
            try:
                return self._db.execute(query)
            except sqlite3.OperationalError as error:
                lacking = _NO_SUCH_TABLE.fullmatch(str(error))
                sheet = self._sheet_named(lacking[1]) if lacking else None
                if not lacking or not sheet:
                    raise
                self._load(lacking[1], sheet)

    def _sheet_named(self, name: str) -> Sheet | None:
        if not self._only:
            return self._sheets.get(name_key(name))
        by_place = {TablePlace(sheet.source, str(sheet.table["id"])): sheet for sheet in self._sheets.values()}
        return by_place.get(self._only)

    def _guard(self) -> None:
        self._deadline = time.thread_time() + MAX_SECONDS
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, self._longest_row + _MAX_VALUE_BYTES)
        self._db.set_progress_handler(self._is_too_slow, _STEPS_BETWEEN_LOOKS_AT_THE_CLOCK)
        self._db.set_authorizer(self._authorise)

    def _is_too_slow(self) -> bool:
        if time.thread_time() > self._deadline:
            self.problem = f"it took over {MAX_SECONDS} seconds"
            return True
        return False

    def _authorise(self, action: int, table: str | None, column: str | None, *_: str | None) -> int:
        name = (table or "").lower()
        if action not in _ALLOWED or (action == sqlite3.SQLITE_READ and name.startswith(("sqlite_", "pragma_"))):
            self.problem = "only one SELECT over the listed tables is allowed"
            return sqlite3.SQLITE_DENY
        if action == sqlite3.SQLITE_READ and name in self._loaded:
            self._columns_read[name].add(column or "")
        return sqlite3.SQLITE_OK

    def _load(self, name: str, sheet: Sheet) -> None:
        """Only its rows of data. A column of numbers or dates has NULL for any other cell."""
        self._cells += sheet.table["rows"] * len(sheet.column_names)
        if len(self._loaded) == MAX_TABLES or self._cells > MAX_CELLS:
            raise FailedReading(f"a query may read {MAX_TABLES} tables with {MAX_CELLS:,} cells")
        self._db.set_authorizer(None)
        self._db.set_progress_handler(None, 0)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10**9)
        loaded, names, columns = _Loaded(sheet), sheet.column_names, sheet.table["columns"]
        declared = [
            f"{quoted(each)} {'NUMERIC' if column['type'] == 'number' else 'TEXT COLLATE NOCASE'}"
            for each, column in zip(names, columns, strict=True)
        ]
        self._db.execute(f"CREATE TABLE {quoted(name)} ({', '.join(declared)})")
        records = []
        for row in sheet.rows(self._view):
            if row.role == "total":
                loaded.totals += 1
            elif row.role == "data":
                records.append(_record(row, loaded, names))
                self._longest_row = max(self._longest_row, 4 * sum(map(len, row.cells)))
        self._db.executemany(f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(names))})", records)
        self._db.commit()
        loaded.rows = len(records)
        self._loaded[name.lower()] = loaded

    def _describe(self, loaded: _Loaded, columns_read: set[str]) -> UsedTable:
        sheet = loaded.sheet
        measures = {}
        for name, column in zip(sheet.column_names, sheet.table["columns"], strict=True):
            if name in columns_read and measure_of(column):
                measures[name] = measure_of(column)
        (first,) = self._view.passages([sheet.first_passage])
        return UsedTable(first, loaded.rows, loaded.totals, measures)

    def _number(self, cell: Any) -> float | None:
        """For a column of text: "$1,200.50" is 1200.5, and "844 (49%)" is 844. A cell that is in doubt is noted."""
        if not isinstance(cell, str):
            return cell if isinstance(cell, int | float) else None
        figure = read_figure(cell) or read_figure(_ASIDE.sub("", cell))
        if not figure:
            self._not_numbers[cell] = None
            return None
        value = float(figure.readings.get("point", figure.readings.get("comma", 0)) * figure.scale)
        if len(set(figure.readings.values())) > 1:
            self._guess = f'"{cell}" was read as {value:.15g}, with a point for the decimal mark.'
        return value


class _Sum:
    """In place of SQLite's, which takes "TBC" for 0 and "1,200" for 1, and gives 0.1 + 0.2 a tail of digits."""

    scratch: _Scratch

    def __init__(self) -> None:
        self._sum, self._count = Decimal(0), 0

    def step(self, value: Any) -> None:
        if isinstance(value, str | bytes):
            self.scratch.problem = f"{shorten(str(value), 40)!r} is text, and cannot be added up; use number(column)"
            raise TypeError
        if value is not None:
            self._sum, self._count = self._sum + Decimal(repr(value)), self._count + 1

    def inverse(self, value: Any) -> None:
        if value is not None:
            self._sum, self._count = self._sum - Decimal(repr(value)), self._count - 1

    def total(self) -> float | None:
        """A float, so that to divide it does not round down."""
        return float(self._sum) if self._count else None

    def mean(self) -> float | None:
        return float(self._sum / self._count) if self._count else None


def _record(row: Row, loaded: _Loaded, names: list[str]) -> list[Value]:
    record: list[Value] = []
    for name, column, cell, value in zip(names, loaded.sheet.table["columns"], row.cells, row.values, strict=False):
        if column["type"] == "text":
            record.append(cell or None)
            continue
        record.append(value)
        if value is None and (any(map(str.isalnum, cell)) or not is_blank(cell)):  # "TBC", but not a dash
            loaded.odd_cells[name].append(cell)
    return record


def _gaps(loaded: _Loaded, columns_read: set[str]) -> list[str]:
    gaps = []
    for name, column in zip(loaded.sheet.column_names, loaded.sheet.table["columns"], strict=True):
        if name in columns_read and loaded.odd_cells[name]:
            gaps.append(_left_out(loaded.odd_cells[name], f"a {column['type']}", f" of {name}"))
    return gaps


def _left_out(cells: list[str], kind: str, place: str = "") -> str:
    examples = ", ".join(f'"{shorten(cell, 30)}"' for cell in list(dict.fromkeys(cells))[:3])
    return f"Not {kind}, so in no calculation or comparison: {count(len(cells), 'cell')}{place} ({examples})."


def _with_strict_names(query: str) -> str:
    """SQLite takes "Amout" for a string if no column has that name. In backticks it is an error."""

    def in_backticks(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else "`" + found[1].replace('""', '"').replace("`", "``") + "`"

    return _QUOTED.sub(in_backticks, query)


def _plain(value: Any) -> Value:
    return value.hex() if isinstance(value, bytes) else value
