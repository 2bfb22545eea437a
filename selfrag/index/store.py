"""The files, passages and vectors of an index. Each file changes in one transaction."""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selfrag.index import lexical, old_tables
from selfrag.records import ID_KEY, Chunk, Identity, Passage, Portion, own_keys
from selfrag.text.clean import encodable


@dataclass(frozen=True)
class FileRecord:
    path: str
    root: str
    source: str | None
    stamp: str = ""
    reader: str = ""
    problem: str | None = None
    metadata: str | None = None  # the user's, as JSON


def text_digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def stamp_of(status: os.stat_result) -> str:
    """The change time catches an edit that restores the modification time, and another file put in its place."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _name_words(file: FileRecord) -> str:
    """Its name and its folders from the root down, with LeavePolicy as two words too."""
    path = Path(file.source or "")
    depth = len(path.parts) - len(Path(file.root).parts) if file.root else 1
    text = " ".join([*path.parent.parts[-max(depth, 1) :], path.stem])
    return " ".join(dict.fromkeys([text, re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])", " ", text)]))


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def meta(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
        return row and row[0]

    def set_meta(self, key: str, value: str | bytes | int) -> None:
        if self.meta(key) != value:
            with self.db:
                self.db.execute("REPLACE INTO meta VALUES (?, ?)", [key, value])

    def version(self) -> str:
        return f"{self.meta('id')}:{self.meta('generation')}"

    def count_passages(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM passages").fetchone()[0])

    def is_empty(self) -> bool:
        return self.db.execute("SELECT 1 FROM passages LIMIT 1").fetchone() is None

    def files(self) -> dict[str, FileRecord]:
        rows = self.db.execute("SELECT path, root, source, stamp, reader, problem, metadata FROM files ORDER BY path")
        return {
            os.fsdecode(path): FileRecord(os.fsdecode(path), os.fsdecode(root), *rest) for path, root, *rest in rows
        }

    def count_files(self) -> int:
        return int(
            self.db.execute("SELECT count(*) FROM files WHERE id IN (SELECT file_id FROM passages)").fetchone()[0]
        )

    def has_passages(self, path: str) -> bool:
        query = "SELECT 1 FROM passages JOIN files ON files.id = file_id WHERE path = ? LIMIT 1"
        return self.db.execute(query, [os.fsencode(path)]).fetchone() is not None

    def passages(self, ids: Iterable[int]) -> dict[int, Passage]:
        rows = self.db.execute(
            "SELECT passages.id, source, page, section, text, title, date, version, part, read_at, files.metadata, "
            "passages.metadata FROM passages JOIN files ON files.id = file_id "
            "WHERE passages.id IN (SELECT value FROM json_each(?))",
            [json.dumps(list(ids))],
        )
        found: dict[int, Passage] = {}
        old_parts: dict[int, Portion] = {}
        for number, source, page, section, text, title, date, version, part, read_at, *metadata in rows:
            found[number] = {
                "id": text_digest(repr((source, page, section, text, *filter(None, metadata[1:])))).hex()[:16],
                "text": text,
                "source": source,
                "page": page,
                "section": section,
                "title": title or None,
                "date": date,
                "metadata": own_keys(
                    {key: value for each in metadata for key, value in json.loads(each or "{}").items()}
                ),
            }
            if name := json.loads(metadata[1] or "{}").get(ID_KEY):
                found[number]["document_id"] = name
            if version:
                found[number]["version"] = version
            if part:
                found[number]["part"] = json.loads(part)
            elif not read_at:
                old_parts |= {} if number in old_parts else old_tables.parts(self.db, number, text)
                if number in old_parts:
                    found[number]["part"] = old_parts[number]
        return found

    def sources(self, file_ids: Sequence[int] | None) -> set[str]:
        """Of these files, or of all that have passages."""
        among = "file_id FROM passages" if file_ids is None else "value FROM json_each(:ids)"
        query = f"SELECT source FROM files WHERE source IS NOT NULL AND id IN (SELECT {among})"
        return {source for (source,) in self.db.execute(query, {"ids": json.dumps(file_ids)})}

    def sections(self, source: str) -> dict[int, str | None]:
        """The heading path of each passage of a source, in reading order."""
        query = "SELECT passages.id, section FROM files JOIN passages ON files.id = file_id WHERE source = ? ORDER BY 1"
        return dict(self.db.execute(query, [source]))

    def of_source(self, source: str | None) -> list[int]:
        query = "SELECT passages.id FROM files JOIN passages ON files.id = file_id WHERE source IS ?"
        return [row[0] for row in self.db.execute(query, [source])]

    def passage_vectors(self) -> list[tuple[int, int]]:
        """(passage id, vector id) for every passage."""
        return self.db.execute("SELECT id, vector_id FROM passages").fetchall()

    def passages_of_vectors(self, vector_ids: Iterable[int]) -> list[int]:
        """One passage for each vector in use: any others are copies of it."""
        # In one row, since each row fetched gives up the interpreter's lock, and a busy process is slow to return it.
        query = "SELECT json_group_array((SELECT id FROM passages WHERE vector_id = value)) FROM json_each(?)"
        found = json.loads(self.db.execute(query, [json.dumps(list(map(int, vector_ids)))]).fetchone()[0])
        return [each for each in found if each is not None]

    def has_vectors(self) -> bool:
        return self.db.execute("SELECT 1 FROM vectors LIMIT 1").fetchone() is not None

    def has_vector(self, digest: bytes) -> bool:
        return self.db.execute("SELECT 1 FROM vectors WHERE digest = ?", [digest]).fetchone() is not None

    def vector_ids(self) -> list[int]:
        return sorted(row[0] for row in self.db.execute("SELECT id FROM vectors"))

    def vectors(self, ids: Iterable[int]) -> Iterator[bytes]:
        for each in ids:
            yield self.db.execute("SELECT vector FROM vectors WHERE id = ?", [each]).fetchone()[0]

    def add_vectors(self, rows: Iterable[tuple[bytes, bytes]]) -> None:
        """Committed ahead of their file, so that an interrupted ingest keeps its work."""
        with self.db:
            self.db.executemany("INSERT OR IGNORE INTO vectors (digest, vector) VALUES (?, ?)", rows)

    def put_file(self, file: FileRecord, identity: Identity, chunks: Sequence[Chunk]) -> bool:
        """Replace a file whole, and say whether it changed. Its vectors must be stored already."""
        names, path = f"{_name_words(file)} {identity.title}", os.fsencode(file.path)
        digest = text_digest(repr((chunks, identity, names, file.metadata))).hex()
        with self.db:
            old = self.db.execute("SELECT id, digest, problem FROM files WHERE path = ?", [path]).fetchone()
            place = [old and old[0], path, os.fsencode(file.root), file.source, identity.title if chunks else ""]
            file_id = self.db.execute(
                "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'))",
                [*place, file.stamp, file.reader, digest, file.problem, identity.date, identity.version, file.metadata],
            ).lastrowid
            if old and old[1:] == (digest, file.problem):
                return False
            self._clear(path)
            for chunk in chunks:
                extras = [each and json.dumps(each) for each in (chunk.part, chunk.metadata)]
                passage_id = self.db.execute(
                    "INSERT INTO passages VALUES (NULL, ?, (SELECT id FROM vectors WHERE digest = ?), ?, ?, ?, ?, ?)",
                    [file_id, text_digest(chunk.embedded), chunk.page, chunk.section, chunk.text, *extras],
                ).lastrowid
                lexical.add(self.db, passage_id, f"{names} {chunk.section or ''}", chunk.text)
        return True

    def note_problem(self, file: FileRecord) -> None:
        """The file keeps its passages, and is read again next time."""
        with self.db:
            self.db.execute(
                "UPDATE files SET stamp = '', problem = ? WHERE path = ?", [file.problem, os.fsencode(file.path)]
            )

    def remove_files(self, paths: Iterable[str]) -> None:
        with self.db:
            for path in map(os.fsencode, paths):
                self._clear(path)
                self.db.execute("DELETE FROM files WHERE path = ?", [path])

    def remove_documents(self, keys: dict[str, str]) -> None:
        """The passages of each document id, unless they are under its key, which is about to be replaced."""
        query = f"SELECT passages.id, path, json_extract(passages.metadata, '$.{ID_KEY}') AS name FROM passages "
        query += "JOIN files ON files.id = file_id WHERE name IS NOT NULL"
        with self.db:
            for number, path, name in self.db.execute(query).fetchall():
                if name in keys and os.fsdecode(path) != keys[name]:
                    self.db.execute("DELETE FROM words WHERE rowid = ?", [number])
                    self.db.execute("DELETE FROM passages WHERE id = ?", [number])
                    self.db.execute("UPDATE files SET digest = '' WHERE path = ?", [path])
                    self.db.execute("INSERT OR IGNORE INTO meta VALUES ('to_erase', 'words')")
                    self._advance()

    def move_files(self, paths: dict[str, str], root: str) -> None:
        with self.db:
            for old, new in paths.items():
                self.db.execute(
                    "UPDATE OR IGNORE files SET path = ?, root = ?, source = ?, stamp = '' WHERE path = ?",
                    [os.fsencode(new), os.fsencode(root), encodable(new), os.fsencode(old)],
                )
                self._advance()

    def drop_unused_vectors(self) -> None:
        unused = "FROM vectors WHERE NOT EXISTS (SELECT 1 FROM passages WHERE vector_id = vectors.id)"
        with self.db:
            # The inner query reads only the small digest index.
            if self.db.execute(f"DELETE FROM vectors WHERE id IN (SELECT id {unused} ORDER BY digest)").rowcount:
                self._advance()

    def _clear(self, path: bytes) -> None:
        of_file = "FROM passages WHERE file_id = (SELECT id FROM files WHERE path = ?)"
        self.db.execute(f"DELETE FROM words WHERE rowid IN (SELECT id {of_file})", [path])
        if self.db.execute(f"DELETE {of_file}", [path]).rowcount:
            self.db.execute("INSERT OR IGNORE INTO meta VALUES ('to_erase', 'words')")
        self._advance()

    def _advance(self) -> None:
        self.db.execute("UPDATE meta SET value = value + 1 WHERE key = 'generation'")
