"""Open the index's SQLite file: its format, and its failures in plain words."""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from selfrag.errors import StorageError, one_line

FORMAT = 2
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
# What format 2 adds to that. `part` and `metadata` are JSON.
_ADDED = {"files": ("date", "version", "metadata", "read_at"), "passages": ("part", "metadata")}
_MIGRATION = "".join(f"ALTER TABLE {table} ADD {name} TEXT;" for table, names in _ADDED.items() for name in names)


def empty_index(folder: Path) -> StorageError:
    return StorageError(f"The index at {folder} is empty; run `selfrag ingest PATH` first, or pass --docs PATH.")


def _damaged(folder: Path) -> StorageError:
    return StorageError(f"The index at {folder} is damaged; delete that folder and ingest again.")


@contextmanager
def explained_failures(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise _damaged(folder) from error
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
        with closing(sqlite3.connect(f"{uri(path)}?{mode}", uri=True, timeout=30, isolation_level=None)) as db:
            db.execute("PRAGMA mmap_size = 268435456")
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("BEGIN")
            if (found := _format(db, folder)) == 0:
                raise empty_index(folder)
            if found == 1:  # read as it is, through views: a reader may have no right to write
                for table, names in _ADDED.items():
                    blanks = ", ".join(f"NULL AS {name}" for name in names)
                    db.execute(f"CREATE TEMP VIEW {table} AS SELECT *, {blanks} FROM main.{table}")
            yield db


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """For the holder of the ingest lock. `with db:` is one transaction."""
    with explained_failures(folder), closing(sqlite3.connect(folder / FILE_NAME, timeout=30)) as db:
        db.execute("PRAGMA secure_delete = ON")
        if (found := _format(db, folder)) == 0:
            db.execute("PRAGMA journal_mode = WAL")
            start = f"INSERT INTO meta VALUES ('id', '{uuid.uuid4()}'), ('generation', 0);"
            db.executescript(f"BEGIN; {_SCHEMA} {start} {_MIGRATION} PRAGMA user_version = {FORMAT}; COMMIT;")
        elif found == 1:  # one transaction, so a kill leaves either format whole
            leftovers = "REPLACE INTO meta VALUES ('to_erase', 'free pages');"
            db.executescript(f"BEGIN; {_MIGRATION} {leftovers} PRAGMA user_version = {FORMAT}; COMMIT;")
        db.execute("PRAGMA synchronous = NORMAL")
        yield db


def check(db: sqlite3.Connection, folder: Path) -> None:
    """Read every page. A search would meet damage only when it came to that page."""
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise _damaged(folder)


def erase_removed_text(db: sqlite3.Connection) -> None:
    """Deleted rows are zeroed, but their words stay in the word index until it merges, and their pages in the log."""
    if not (due := db.execute("SELECT value FROM meta WHERE key = 'to_erase'").fetchone()):
        return
    with db:
        db.execute("INSERT INTO words (words) VALUES ('optimize')")
    if due[0] == "free pages":  # format 1 did not zero them
        db.execute("VACUUM")
    is_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    if not is_busy:  # else the next ingest tries again
        with db:
            db.execute("DELETE FROM meta WHERE key = 'to_erase'")


def uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a UNC path's server goes into the path."""
    posix = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{posix if posix.startswith('/') else f'/{posix}'}"


def _format(db: sqlite3.Connection, folder: Path) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise StorageError(
            f"The index at {folder} has format {found}, and this selfrag reads up to {FORMAT}; "
            "upgrade selfrag, or ingest into another --index."
        )
    return found
