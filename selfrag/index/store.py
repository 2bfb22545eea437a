"""The files of an index, through which its passages come and go. Each file changes in one transaction."""

import json
import os
import re
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from selfrag.index import stored_passages
from selfrag.index.stored_passages import text_digest
from selfrag.index.stored_vectors import StoredVectors
from selfrag.metadata import ID_KEY
from selfrag.records import Chunk, Identity, Passage
from selfrag.text.clean import encodable, spread
from selfrag.text.languages import language_of, language_of_prose

NO_TENANT = ""  # every file's, in an index with no tenant key
_IS_THE_FILE = "tenant = ? AND path = ?"
_PASSAGES_FOR_A_LANGUAGE = 8
_WORD_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])")  # within LeavePolicy, or Q3report

Change = Literal["added", "updated", "unchanged"]


@dataclass(frozen=True)
class FileRecord:
    path: str
    root: str
    source: str | None
    stamp: str = ""
    reader: str = ""
    problem: str | None = None
    metadata: str | None = None  # the user's, as JSON
    tenant: str = NO_TENANT

    @property
    def key(self) -> tuple[str, bytes]:
        """What identifies it, in the order of _IS_THE_FILE."""
        return self.tenant, os.fsencode(self.path)


class Held(NamedTuple):
    """A passage without its text, or a file that has none."""

    file: int
    passage: int | None
    tenant: str
    path: str
    source: str | None
    metadata: dict[str, Any]

    @property
    def document_id(self) -> str | None:
        return self.metadata.get(ID_KEY)


def index_id(version: str) -> str:
    """Which index a version is of."""
    return version.partition(":")[0]


def stamp_of(status: os.stat_result) -> str:
    """The change time catches an edit that restores the modification time, and another file put in its place."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _name_words(file: FileRecord) -> str:
    """Its name and its folders from the root down, with LeavePolicy as two words too."""
    path = Path(file.source or "")
    depth = len(path.parts) - len(Path(file.root).parts) if file.root else 1
    text = " ".join([*path.parent.parts[-max(depth, 1) :], path.stem])
    parted = _WORD_JOINT.sub(" ", text)
    return text if parted == text else f"{text} {parted}"


def _language(chunks: Sequence[Chunk]) -> str:
    """By the sentences of a few passages from all over the file. Cells are mostly names, so they count only alone."""
    sample = spread(chunks, _PASSAGES_FOR_A_LANGUAGE)
    sentences = []
    for chunk in sample:
        sentences += [chunk.text[unit["start"] : unit["end"]] for unit in chunk.units if unit["kind"] == "sentence"]
    if sentences:
        return language_of_prose(" ".join(sentences))
    return language_of(" ".join(chunk.text for chunk in sample))


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.vectors = StoredVectors(db)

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
        query = "SELECT count(*) FROM passages WHERE file_id NOT IN (SELECT id FROM files WHERE set_aside IS NOT NULL)"
        return int(self.db.execute(query).fetchone()[0])

    def has_set_aside(self) -> bool:
        return self.db.execute("SELECT 1 FROM files WHERE set_aside IS NOT NULL LIMIT 1").fetchone() is not None

    def is_empty(self) -> bool:
        return self.db.execute("SELECT 1 FROM passages LIMIT 1").fetchone() is None

    def tenants(self) -> list[str]:
        return [tenant for (tenant,) in self.db.execute("SELECT DISTINCT tenant FROM files")]

    def roots(self) -> list[str]:
        return [os.fsdecode(root) for (root,) in self.db.execute("SELECT DISTINCT root FROM files WHERE length(root)")]

    def files(self, tenant: str) -> dict[str, FileRecord]:
        rows = self.db.execute(
            "SELECT path, root, source, stamp, reader, problem, metadata, tenant FROM files "
            "WHERE tenant = ? ORDER BY path",
            [tenant],
        )
        return {
            os.fsdecode(path): FileRecord(os.fsdecode(path), os.fsdecode(root), *rest) for path, root, *rest in rows
        }

    def count_files(self) -> int:
        query = "SELECT count(*) FROM files WHERE set_aside IS NULL AND id IN (SELECT file_id FROM passages)"
        return int(self.db.execute(query).fetchone()[0])

    def has_passages(self, file: FileRecord) -> bool:
        query = f"SELECT 1 FROM passages JOIN files ON files.id = file_id WHERE {_IS_THE_FILE} LIMIT 1"
        return self.db.execute(query, file.key).fetchone() is not None

    def paths_with_passages(self, tenant: str) -> set[str]:
        query = "SELECT path FROM files WHERE tenant = ? AND id IN (SELECT file_id FROM passages)"
        return {os.fsdecode(path) for (path,) in self.db.execute(query, [tenant])}

    def holds_files_from(self, path: Path) -> bool:
        folder = os.fsencode(path / "_")[:-1]  # with its separator
        query = "SELECT 1 FROM files WHERE path = ? OR substr(path, 1, ?) = ? LIMIT 1"
        return self.db.execute(query, [os.fsencode(path), len(folder), folder]).fetchone() is not None

    def paths_of_other_tenants(self, tenant: str, within: Path) -> list[Path]:
        folder = os.fsencode(within / "_")[:-1]  # with its separator
        query = "SELECT path FROM files WHERE tenant != ? AND (path = ? OR substr(path, 1, ?) = ?)"
        rows = self.db.execute(query, [tenant, os.fsencode(within), len(folder), folder])
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def files_from(self, root: str) -> set[int]:
        return {number for (number,) in self.db.execute("SELECT id FROM files WHERE root = ?", [os.fsencode(root)])}

    def held_documents(self, tenants: Collection[str]) -> list[Held]:
        """What these tenants have handed over in Python."""
        return self._held("NOT length(root) AND tenant IN (SELECT value FROM json_each(?))", list(tenants))

    def held_files(self, file_ids: Sequence[int]) -> list[Held]:
        return self._held("files.id IN (SELECT value FROM json_each(?))", file_ids)

    def _held(self, condition: str, values: Sequence[object]) -> list[Held]:
        rows = self.db.execute(
            "SELECT files.id, passages.id, tenant, path, source, files.metadata, passages.metadata "
            f"FROM files LEFT JOIN passages ON files.id = file_id WHERE {condition}",
            [json.dumps(values)],
        )
        return [
            Held(file, passage, tenant, os.fsdecode(path), source, json.loads(shared or "{}") | json.loads(own or "{}"))
            for file, passage, tenant, path, source, shared, own in rows
        ]

    def passages(self, ids: Iterable[int]) -> dict[int, Passage]:
        return stored_passages.load(self.db, ids)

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

    def put_file(self, file: FileRecord, identity: Identity, chunks: Sequence[Chunk]) -> Change:
        """Replace a file whole. Its vectors must be stored already."""
        names = f"{_name_words(file)} {identity.title}"
        digest = text_digest(repr((stored_passages.fingerprint(chunks), identity, names, file.metadata))).hex()
        with self.db:
            self._bring_back(file)
            old = self.db.execute(f"SELECT id, digest, problem FROM files WHERE {_IS_THE_FILE}", file.key).fetchone()
            row = vars(file) | identity._asdict() | {"id": old[0] if old else None, "digest": digest}
            row |= {"path": os.fsencode(file.path), "root": os.fsencode(file.root)}
            row["title"] = identity.title if chunks else ""
            row["language"] = _language(chunks)
            file_id = self.db.execute(
                "REPLACE INTO files VALUES (:id, :path, :root, :source, :title, :stamp, :reader, :digest, :problem, "
                ":date, :version, :metadata, strftime('%Y-%m-%dT%H:%M:%SZ'), :tenant, NULL, :language)",
                row,
            ).lastrowid
            if old and old[1:] == (digest, file.problem):
                return "unchanged"
            self._delete_passages(self._passage_ids(file))
            stored_passages.add(self.db, file_id, chunks, names)
        return "updated" if old else "added"

    def note_problem(self, file: FileRecord) -> None:
        """The file keeps its passages, under its latest metadata, and is read again next time."""
        with self.db:
            changed = self.db.execute(
                f"UPDATE files SET stamp = '', digest = '', problem = ?, metadata = ? WHERE {_IS_THE_FILE} "
                "AND (problem, metadata) IS NOT (?, ?)",
                [file.problem, file.metadata, *file.key, file.problem, file.metadata],
            )
            if changed.rowcount:
                self.advance()

    def restamp(self, file: FileRecord) -> None:
        """Its text is as it was, under a new stamp."""
        query = f"UPDATE files SET stamp = ? WHERE {_IS_THE_FILE} AND stamp != ?"
        with self.db:
            self.db.execute(query, [file.stamp, *file.key, file.stamp])

    def set_aside(self, folders: Mapping[FileRecord, str]) -> None:
        """Keep these files out of every search, each with the folder that looks unmounted."""
        query = f"UPDATE files SET set_aside = ? WHERE {_IS_THE_FILE} AND set_aside IS NOT ?"
        with self.db:
            for file, folder in folders.items():
                if self.db.execute(query, [folder, *file.key, folder]).rowcount:
                    self.advance()

    def bring_back(self, files: Iterable[FileRecord]) -> None:
        with self.db:
            if self.has_set_aside():
                for file in files:
                    self._bring_back(file)

    def remove_files(self, files: Iterable[FileRecord]) -> None:
        with self.db:
            for file in files:
                self._delete_passages(self._passage_ids(file))
                self.db.execute(f"DELETE FROM files WHERE {_IS_THE_FILE}", file.key)
                self.note_text_to_erase()

    def remove_passages(self, doomed: Collection[Held]) -> int:
        """A file goes with its last passage. Returns how many files went."""
        if not doomed:
            return 0
        files = [[file] for file in {each.file for each in doomed}]
        with self.db:
            self._delete_passages([each.passage for each in doomed if each.passage is not None])
            self.note_text_to_erase()
            self.db.executemany("UPDATE files SET digest = '' WHERE id = ?", files)
            emptied = "DELETE FROM files WHERE id = ? AND NOT EXISTS (SELECT 1 FROM passages WHERE file_id = files.id)"
            return self.db.executemany(emptied, files).rowcount

    def move_files(self, moves: Mapping[FileRecord, Path], root: Path) -> None:
        """Each is read again by the next sync, as if an old reader had read it: its names are among its words."""
        with self.db:
            for file, new in moves.items():
                self.db.execute(
                    f"UPDATE OR IGNORE files SET path = ?, root = ?, source = ?, reader = '0' WHERE {_IS_THE_FILE}",
                    [os.fsencode(new), os.fsencode(root), encodable(str(new)), *file.key],
                )
                self.advance()

    def share_out(self, file_id: int, passages: Mapping[str, Sequence[int]]) -> None:
        """Turn a file of no tenant into one for each of these tenants, with its passages. The caller commits."""
        for tenant, ids in passages.items():
            copy = self.db.execute(
                "INSERT INTO files SELECT NULL, path, root, source, title, stamp, reader, digest, problem, date, "
                "version, metadata, read_at, ?, set_aside, language FROM files WHERE id = ?",
                [tenant, file_id],
            ).lastrowid
            self.db.executemany("UPDATE passages SET file_id = ? WHERE id = ?", [[copy, each] for each in ids])
        self.db.execute("DELETE FROM files WHERE id = ?", [file_id])

    def drop_unused_vectors(self) -> None:
        with self.db:
            if self.vectors.drop_unused():
                self.advance()

    def advance(self) -> None:
        """Give the index a new version, so that nothing remembered of the old one is used. The caller commits."""
        self.db.execute("UPDATE meta SET value = value + 1 WHERE key = 'generation'")

    def note_text_to_erase(self) -> None:
        """For `database.erase_removed_text`. The caller commits."""
        self.db.execute("INSERT OR IGNORE INTO meta VALUES ('to_erase', 'words')")

    def _bring_back(self, file: FileRecord) -> None:
        query = f"UPDATE files SET set_aside = NULL WHERE {_IS_THE_FILE} AND set_aside IS NOT NULL"
        if self.db.execute(query, file.key).rowcount:
            self.advance()

    def _passage_ids(self, file: FileRecord) -> list[int]:
        query = f"SELECT passages.id FROM files JOIN passages ON files.id = file_id WHERE {_IS_THE_FILE}"
        return [number for (number,) in self.db.execute(query, file.key)]

    def _delete_passages(self, ids: Sequence[int]) -> None:
        if ids:
            stored_passages.delete(self.db, ids)
            self.note_text_to_erase()
        self.advance()
