"""All that an index holds of one file, but its vectors, as plain JSON: read from one index and written to another.

Rows keep their ids, so that neighbours, tables and ties between scores are the same in both.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

from selfrag.index import stored_passages

CopiedPassage = dict[str, Any]  # its columns, its words as "heading" and "body", and its vector's digest as "vector"


class FileCopy(TypedDict):
    file: dict[str, Any]
    passages: list[CopiedPassage]
    tables: list[dict[str, Any]]
    rows: list[dict[str, Any]]


_FILES = """SELECT id, path, root, source, title, stamp, problem, date, version, metadata, read_at, tenant, language
    FROM files WHERE set_aside IS NULL ORDER BY id"""
_PASSAGES = """SELECT passages.id, page, section, text, part, metadata, units, heading, body, hex(digest) AS vector
    FROM passages CROSS JOIN words ON words.rowid = passages.id JOIN vectors ON vectors.id = vector_id
    WHERE file_id = ? ORDER BY 1"""
_TABLES = "SELECT tables.* FROM passages JOIN tables ON passages.id = passage_id WHERE file_id = ? ORDER BY tables.id"
_ROWS = f"SELECT * FROM table_rows WHERE table_id IN (SELECT id FROM ({_TABLES})) ORDER BY table_id, number"


def read_all(db: sqlite3.Connection) -> Iterator[FileCopy]:
    """Every file that is not set aside, those that could not be read too."""
    for file in _selected(db, _FILES):
        yield {
            "file": file | {"path": os.fsdecode(file["path"]), "root": os.fsdecode(file["root"])},
            "passages": _selected(db, _PASSAGES, file["id"]),
            "tables": _selected(db, _TABLES, file["id"]),
            "rows": _selected(db, _ROWS, file["id"]),
        }


def write(db: sqlite3.Connection, name: str, copy: FileCopy, vectors: Mapping[str, bytes]) -> None:
    """`name` becomes the file's digest. `vectors` are by each passage's "vector". The caller commits."""
    file = copy["file"]
    db.execute(
        "INSERT INTO files VALUES (:id, :path, :root, :source, :title, :stamp, '', :digest, :problem, "
        ":date, :version, :metadata, :read_at, :tenant, NULL, :language)",
        file | {"path": os.fsencode(file["path"]), "root": os.fsencode(file["root"]), "digest": name},
    )
    for passage in copy["passages"]:
        digest = bytes.fromhex(passage["vector"])
        db.execute("INSERT OR IGNORE INTO vectors (digest, vector) VALUES (?, ?)", [digest, vectors[passage["vector"]]])
        db.execute(
            "INSERT INTO passages VALUES (:id, :file, (SELECT id FROM vectors WHERE digest = :digest), "
            ":page, :section, :text, :part, :metadata, :units)",
            passage | {"file": file["id"], "digest": digest},
        )
    db.executemany("INSERT INTO words (rowid, heading, body) VALUES (:id, :heading, :body)", copy["passages"])
    db.executemany("INSERT INTO tables VALUES (:id, :passage_id, :description)", copy["tables"])
    db.executemany(
        "INSERT INTO table_rows VALUES (:table_id, :number, :passage_id, :role, :cells, :typed)", copy["rows"]
    )


def delete(db: sqlite3.Connection, file_id: int) -> None:
    """The caller commits."""
    passage_ids = [number for (number,) in db.execute("SELECT id FROM passages WHERE file_id = ?", [file_id])]
    stored_passages.delete(db, passage_ids)
    db.execute("DELETE FROM files WHERE id = ?", [file_id])


def _selected(db: sqlite3.Connection, query: str, *values: object) -> list[dict[str, Any]]:
    rows = db.execute(query, values)
    columns = [column[0] for column in rows.description]
    return [dict(zip(columns, row, strict=True)) for row in rows]
