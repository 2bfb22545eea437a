"""Format 1 cut tables without saying so. Until a file is read again, their parts are told by the header."""

import re
import sqlite3

from selfrag.records import Portion

# As format 1 wrote one: "| City | Staff |", then "|-|", then a line for each row.
_TABLE = re.compile(r"(?m)^(?P<header>\|.*\|\n\|-\|\n)(?P<rows>(?:\|.*\n?)+)")


class OldParts:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._known: dict[int, Portion] = {}  # by passage

    def of(self, passage_id: int, text: str) -> Portion | None:
        """Which rows of its first table the passage holds. None if that is all of them, or there is no table."""
        table = _TABLE.search(text)
        if not table or "|\n" in text[: table.start()]:  # the second: its first table is one with no header
            return None
        if passage_id not in self._known:
            self._known |= self._parts(passage_id, table["header"])
        return self._known.get(passage_id)

    def _parts(self, passage_id: int, header: str) -> dict[int, Portion]:
        """The passages of one section that have the same header."""
        siblings = self._db.execute(
            "SELECT other.id, other.text FROM passages AS own JOIN passages AS other USING (file_id) "
            "WHERE own.id = ? AND other.section IS own.section AND instr(other.text, ?) ORDER BY other.id",
            [passage_id, header],
        )
        sizes = {other: _rows_under(header, text) for other, text in siblings}
        if len(sizes) < 2:
            return {}
        whole = -min(sizes)  # negative, so that it is no other table's number
        total, before = sum(sizes.values()), 0
        parts: dict[int, Portion] = {}
        for other, size in sizes.items():
            parts[other] = {"of": "table", "whole": whole, "first": before + 1, "last": before + size, "total": total}
            before += size
        return parts


def _rows_under(header: str, text: str) -> int:
    return sum(len(table["rows"].splitlines()) for table in _TABLE.finditer(text) if table["header"] == header)
