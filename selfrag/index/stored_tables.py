"""Tables and their rows in the index.

A table is described once, and each row is stored once, under the first passage that shows it. All the passages of a
table have the same metadata, so a filter allows all of them or none, and they are removed together. A passage's stored
units only point to their rows.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from selfrag.records import Row, Table, UnitRecord, WholeRow
from selfrag.units.builder import LONG_CELL, Structure, abridged_cells

_IN_THE_ROW = ("cells", "values", "role")  # the keys of a unit that are read from its stored row


class _RowRange(NamedTuple):
    """The rows of one table that a passage shows."""

    table_id: int  # in the index, not in the document
    first: int
    last: int


class TableWriter:
    """For the passages of one file, in order."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._ids: dict[int, int] = {}  # in the index, by the table's id in its document
        self._last_row: dict[int, int] = defaultdict(int)  # that is stored, likewise

    def add(
        self, passage_id: int, units: Sequence[UnitRecord], tables: Sequence[Table], rows: Sequence[WholeRow]
    ) -> str:
        """Store what is new of a passage's tables and rows. Returns the passage's `units` column."""
        ranges = []
        for table in tables:
            if table["id"] not in self._ids:
                added = self._db.execute("INSERT INTO tables VALUES (NULL, ?, ?)", [passage_id, _compact(table)])
                self._ids[table["id"]] = added.lastrowid or 0
            numbers = [each.row.number for each in rows if each.table == table["id"]]
            ranges.append(_RowRange(self._ids[table["id"]], min(numbers, default=0), max(numbers, default=0)))
        for table_id, row in rows:
            if row.number > self._last_row[table_id]:
                self._last_row[table_id] = row.number
                self._add_row(self._ids[table_id], passage_id, row)
        return _compact({"units": [without_its_row(unit, rows) for unit in units], "rows": ranges})

    def _add_row(self, table_id: int, passage_id: int, row: Row) -> None:
        self._db.execute(
            "INSERT INTO table_rows VALUES (?, ?, ?, ?, ?, ?)",
            [table_id, row.number, passage_id, row.role, _compact(row.cells), _compact(row.values)],
        )


def without_its_row(unit: UnitRecord, rows: Sequence[WholeRow]) -> dict[str, Any]:
    """A piece of a wide row keeps what it shows of each long cell, as "fragments" by column."""
    stored: dict[str, Any] = {key: value for key, value in unit.items() if key not in _IN_THE_ROW}
    if "shows" in unit:
        whole = next(row for table, row in rows if (table, row.number) == (unit["table"], unit["row"]))
        long_columns = [column for column in unit["shows"] if len(whole.cells[column]) > LONG_CELL]
        stored["fragments"] = [[column, unit["cells"][column]] for column in long_columns]
    return stored


def with_rows(db: sqlite3.Connection, passage_ids: Sequence[int]) -> set[int]:
    """Those of the passages that show rows of a table. An older format does not say, until it is written."""
    (found,) = db.execute(
        "SELECT json_group_array(id) FROM passages "
        "WHERE id IN (SELECT value FROM json_each(?)) AND json_array_length(units, '$.rows')",
        [json.dumps(passage_ids)],
    ).fetchone()
    return set(json.loads(found))


class TableReader:
    """For the passages of one search, which often share a table."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._tables: dict[int, Table] = {}
        self._shown: dict[_RowRange, dict[int, Row]] = {}  # the pieces of a wide row all ask for the same

    def structure(self, stored: str) -> Structure:
        """From a passage's `units` column."""
        parsed = json.loads(stored)
        units, tables = parsed["units"], []
        for shown in map(_RowRange._make, parsed["rows"]):
            if shown not in self._shown:
                self._shown[shown] = self._rows(shown)
            table, rows = self._table(shown.table_id), self._shown[shown]
            tables.append(table)
            for unit in units:
                if unit["kind"] == "row" and unit["table"] == table["id"]:
                    _put_in_its_row(unit, rows[unit["row"]])
        return {"units": units, "tables": tables}

    def _table(self, table_id: int) -> Table:
        if table_id not in self._tables:
            (description,) = self._db.execute("SELECT description FROM tables WHERE id = ?", [table_id]).fetchone()
            self._tables[table_id] = json.loads(description)
        return self._tables[table_id]

    def _rows(self, shown: _RowRange) -> dict[int, Row]:
        # As one JSON text, which is several times faster than to fetch and parse each row.
        (listed,) = self._db.execute(
            """SELECT group_concat(printf('[%d,%s,%s,"%s"]', number, cells, typed, role)) FROM table_rows
            WHERE table_id = ? AND number BETWEEN ? AND ?""",
            shown,
        ).fetchone()
        return {row.number: row for row in map(Row._make, json.loads(f"[{listed or ''}]"))}


def _put_in_its_row(unit: dict[str, Any], row: Row) -> None:
    unit["cells"] = abridged_cells(row.cells) if "shows" in unit else row.cells
    for column, fragment in unit.pop("fragments", []):
        unit["cells"][column] = fragment
    if row.values:
        unit["values"] = row.values
    if row.role != "data":
        unit["role"] = row.role


def delete_tables(db: sqlite3.Connection, passage_ids: Sequence[int]) -> None:
    """Those that start in these passages, with all their rows."""
    doomed = "FROM tables WHERE passage_id IN (SELECT value FROM json_each(?))"
    db.execute(f"DELETE FROM table_rows WHERE table_id IN (SELECT id {doomed})", [json.dumps(passage_ids)])
    db.execute(f"DELETE {doomed}", [json.dumps(passage_ids)])


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
