"""Format 1 cut tables without saying so. Until a file is read again, their parts are told by the header."""

import re
import sqlite3

from selfrag.records import Portion

_TABLE = re.compile(r"(?m)^(\|.*\|\n\|-\|\n)((?:\|.*\n?)+)")


def parts(db: sqlite3.Connection, number: int, text: str) -> dict[int, Portion]:
    """Each passage that has the same table as this one; none if it is in one piece."""
    if not (table := _TABLE.search(text)):
        return {}
    siblings = db.execute(
        "SELECT other.id, other.text FROM passages AS own JOIN passages AS other USING (file_id) "
        "WHERE own.id = ? AND other.section IS own.section AND instr(other.text, ?) ORDER BY other.id",
        [number, table[1]],
    )
    sizes = {
        other: sum(len(rows.splitlines()) for header, rows in _TABLE.findall(held) if header == table[1])
        for other, held in siblings
    }
    found: dict[int, Portion] = {}
    done, whole, total = 0, -min(sizes, default=0), sum(sizes.values())
    for other, size in sizes.items() if len(sizes) > 1 else []:
        found[other] = {"of": "table", "whole": whole, "first": done + 1, "last": done + size, "total": total}
        done += size
    return found
