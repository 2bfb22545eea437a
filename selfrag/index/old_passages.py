"""Store the units and rows of the passages that formats 1 and 2 left without them.

It is the last step of a write, so the files that this write has read again are not parsed for nothing. What remains
are other roots, and documents that were handed over in Python. Until then, such passages are parsed as they are read.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from selfrag.index.store import Store
from selfrag.index.stored_tables import TableWriter
from selfrag.records import Passage, Row, Table, WholeRow
from selfrag.units import Unit, units_of
from selfrag.units.tables import describe_table


class _WholeTable(NamedTuple):
    table: Table
    rows: dict[int | None, Row]  # by number


def complete(store: Store) -> None:
    """Each file changes in one transaction."""
    by_file: dict[int, list[int]] = defaultdict(list)
    for passage_id, file_id in store.db.execute("SELECT id, file_id FROM passages WHERE units IS NULL"):
        by_file[file_id].append(passage_id)
    for ids in by_file.values():
        with store.db:
            _complete_file(store, dict(sorted(store.passages(ids).items())))
            store.advance()


def _complete_file(store: Store, passages: dict[int, Passage]) -> None:
    wholes = {number: _described(rows) for number, rows in _rows_by_table(passages.values()).items()}
    writer = TableWriter(store.db)
    for passage_id, passage in passages.items():
        tables = [wholes[each["id"]].table if each["id"] in wholes else each for each in passage["tables"]]
        rows = [
            WholeRow(unit["table"], wholes[unit["table"]].rows[unit["row"]])
            for unit in passage["units"]
            if unit["kind"] == "row"
        ]
        units = writer.add(passage_id, passage["units"], tables, rows)
        part = json.dumps(passage["part"]) if "part" in passage else None
        store.db.execute("UPDATE passages SET units = ?, part = ? WHERE id = ?", [units, part, passage_id])


def _rows_by_table(passages: Iterable[Passage]) -> dict[int, list[Unit]]:
    rows: dict[int, list[Unit]] = defaultdict(list)
    for passage in passages:
        for unit in units_of(passage):
            if unit.kind == "row" and unit.table:
                rows[unit.table["id"]].append(unit)
    return rows


def _described(rows: Sequence[Unit]) -> _WholeTable:
    """From the cells of all its parts. Each part was described from its own, which may leave a column in doubt."""
    first = rows[0].table
    assert first, "a row has a table"
    names = rows[0].names
    whole = describe_table(
        first["id"], [[name] for name in names], [unit.cells for unit in rows], caption=[first["unit_line"]]
    )
    # A row that was too wide for a passage was stored as prose, so the numbers may have gaps.
    numbered = {unit.row: row._replace(number=unit.row or 0) for unit, row in zip(rows, whole.rows, strict=True)}
    return _WholeTable({**first, "columns": whole.table["columns"]}, numbered)
