"""Passages in the index, each with its words, units and rows. The caller commits."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from selfrag.index import lexical
from selfrag.index.old_tables import OldParts
from selfrag.index.stored_tables import TableReader, TableWriter, delete_tables, without_its_row
from selfrag.metadata import ID_KEY, own_keys
from selfrag.records import Chunk, Passage, Table
from selfrag.units import with_units

# The tables that old passages hold whole have no ids yet. Theirs must differ from each other's and from any `whole`.
_FIRST_OLD_TABLE = 10**9
_TABLES_A_PASSAGE = 100


class _Stored(NamedTuple):
    """A passage's columns, and its file's."""

    id: int
    text: str
    page: int | None
    section: str | None
    part: str | None
    units: str | None  # None until a passage of format 1 or 2 has been given them
    metadata: str | None
    source: str | None
    title: str
    date: str | None
    version: str | None
    file_metadata: str | None
    read_at: str | None  # None if format 1 read it


def text_digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def load(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, Passage]:
    rows = db.execute(
        "SELECT passages.id, text, page, section, part, units, passages.metadata, "
        "source, title, date, version, files.metadata, read_at "
        "FROM passages JOIN files ON files.id = file_id WHERE passages.id IN (SELECT value FROM json_each(?))",
        [json.dumps(list(ids))],
    )
    tables, old_parts = TableReader(db), OldParts(db)
    found: dict[int, Passage] = {}
    for stored in map(_Stored._make, rows.fetchall()):
        passage = _without_units(stored)
        if stored.units:
            found[stored.id] = {**passage, **tables.structure(stored.units)}
            continue
        if not stored.read_at and (part := old_parts.of(stored.id, stored.text)):
            passage["part"] = part
        found[stored.id] = with_units(passage, first_table=stored.id * _TABLES_A_PASSAGE + _FIRST_OLD_TABLE)
    return found


def _without_units(stored: _Stored) -> Passage:
    identity = (stored.source, stored.page, stored.section, stored.text)
    own = json.loads(stored.metadata) if stored.metadata else {}
    shared = json.loads(stored.file_metadata) if stored.file_metadata else {}
    passage: Passage = {
        "id": text_digest(repr((*identity, stored.metadata) if stored.metadata else identity)).hex()[:16],
        "text": stored.text,
        "source": stored.source,
        "page": stored.page,
        "section": stored.section,
        "title": stored.title or None,
        "date": stored.date,
        "metadata": own_keys(shared | own),
    }
    if own.get(ID_KEY):
        passage["document_id"] = own[ID_KEY]
    if stored.version:
        passage["version"] = stored.version
    if stored.part:
        passage["part"] = json.loads(stored.part)
    return passage


def add(db: sqlite3.Connection, file_id: int | None, chunks: Sequence[Chunk], names: str) -> None:
    """`names` are words for the file, by which each of its passages can be found too."""
    tables = TableWriter(db)
    (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM passages").fetchone()
    for passage_id, chunk in enumerate(chunks, last_id + 1):
        part = json.dumps(chunk.part) if chunk.part else None
        metadata = json.dumps(chunk.metadata) if chunk.metadata else None
        units = tables.add(passage_id, chunk.units, chunk.tables, chunk.rows)
        db.execute(
            "INSERT INTO passages VALUES (?, ?, (SELECT id FROM vectors WHERE digest = ?), ?, ?, ?, ?, ?, ?)",
            [
                passage_id,
                file_id,
                text_digest(chunk.embedded),
                chunk.page,
                chunk.section,
                chunk.text,
                part,
                metadata,
                units,
            ],
        )
        lexical.add(db, passage_id, f"{names} {chunk.section or ''}", chunk.text)


def delete(db: sqlite3.Connection, ids: Sequence[int]) -> None:
    delete_tables(db, ids)
    db.executemany("DELETE FROM words WHERE rowid = ?", [[each] for each in ids])
    db.executemany("DELETE FROM passages WHERE id = ?", [[each] for each in ids])


def fingerprint(chunks: Sequence[Chunk]) -> str:
    """It changes when anything that is stored of them does. A row's cells and values follow from its text and table."""
    digest = hashlib.sha256()
    tables: dict[int, Table] = {}
    for chunk in chunks:
        units = [without_its_row(unit, chunk.rows) for unit in chunk.units]
        digest.update(repr((chunk.embedded, chunk.section, chunk.page, chunk.part, chunk.metadata, units)).encode())
        tables |= {table["id"]: table for table in chunk.tables}
    digest.update(repr(tables).encode())
    return digest.hexdigest()
