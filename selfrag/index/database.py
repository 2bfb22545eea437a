"""Open the index's SQLite file: its format, and its failures in plain words."""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from selfrag.errors import StorageError, one_line

FORMAT = 1
FILE_NAME = "index.sqlite3"

_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,  -- bytes, since a file name need not be valid text
    root BLOB NOT NULL,         -- the path that was ingested; empty for documents handed over in Python
    source TEXT,                -- what citations show
    title TEXT NOT NULL,
    stamp TEXT NOT NULL,        -- size and times when it was read
    reader TEXT NOT NULL,
    digest TEXT NOT NULL,       -- of its passages
    problem TEXT
);
-- Keyed by content, so that a text that moves is never embedded again. Ids are never reused: Chroma holds them.
CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    file_id INTEGER NOT NULL REFERENCES files,
    vector_id INTEGER NOT NULL REFERENCES vectors,
    page INTEGER,
    section TEXT,
    text TEXT NOT NULL
);
CREATE INDEX passages_by_file ON passages (file_id);
CREATE INDEX passages_by_vector ON passages (vector_id);
CREATE VIRTUAL TABLE words USING fts5 (heading, body, tokenize = 'porter unicode61 remove_diacritics 2');
"""


def empty_index(folder: Path) -> StorageError:
    return StorageError(f"The index at {folder} is empty; run `selfrag ingest PATH` first, or pass --docs PATH.")


@contextmanager
def explained_failures(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise StorageError(f"The index at {folder} is damaged; delete that folder and ingest again.") from error
        raise StorageError(
            f"Cannot use the index at {folder} ({one_line(error)}); check the disk's free space and the folder's "
            "permissions, then run this again. Finished files are kept."
        ) from error


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view, whatever an ingest does meanwhile."""
    with explained_failures(folder):
        path = folder / FILE_NAME
        if not path.is_file():
            raise empty_index(folder)
        mode = "mode=rw" if os.access(folder, os.W_OK) else "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, timeout=30, isolation_level=None)) as db:
            db.execute("PRAGMA mmap_size = 268435456")
            db.execute("BEGIN")
            if _format(db, folder) == 0:
                raise empty_index(folder)
            yield db


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """For the holder of the ingest lock. `with db:` is one transaction."""
    with explained_failures(folder), closing(sqlite3.connect(folder / FILE_NAME, timeout=30)) as db:
        if _format(db, folder) == 0:
            db.execute("PRAGMA journal_mode = WAL")
            start = f"INSERT INTO meta VALUES ('id', '{uuid.uuid4()}'), ('generation', 0);"
            db.executescript(f"BEGIN; {_SCHEMA} {start} PRAGMA user_version = {FORMAT}; COMMIT;")
        db.execute("PRAGMA synchronous = NORMAL")
        yield db


def _format(db: sqlite3.Connection, folder: Path) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise StorageError(
            f"The index at {folder} has format {found}, and this selfrag reads up to {FORMAT}; "
            "upgrade selfrag, or ingest into another --index."
        )
    return found
