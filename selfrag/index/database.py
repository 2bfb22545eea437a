"""Open the index's SQLite file: its format, and its failures in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from selfrag.errors import EmptyIndex, StorageError, one_line

FORMAT = 3
FILE_NAME = "index.sqlite3"

_FORMAT_1 = """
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
INSERT INTO meta VALUES ('id', lower(hex(randomblob(16)))), ('generation', 0);
"""
# `part` and `metadata` are JSON. Format 1 did not zero what it deleted, so that is due.
_FORMAT_2 = """
ALTER TABLE files ADD date TEXT;
ALTER TABLE files ADD version TEXT;
ALTER TABLE files ADD metadata TEXT;
ALTER TABLE files ADD read_at TEXT;
ALTER TABLE passages ADD part TEXT;
ALTER TABLE passages ADD metadata TEXT;
REPLACE INTO meta SELECT 'to_erase', 'free pages' FROM meta WHERE key = 'generation' AND value > 0;
"""
_FORMAT_3 = """
CREATE TABLE files_by_tenant (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL,
    root BLOB NOT NULL,
    source TEXT,
    title TEXT NOT NULL,
    stamp TEXT NOT NULL,
    reader TEXT NOT NULL,
    digest TEXT NOT NULL,
    problem TEXT,
    date TEXT,
    version TEXT,
    metadata TEXT,
    read_at TEXT,
    tenant TEXT NOT NULL,  -- its value of the index's tenant key; empty if there is no such key
    set_aside TEXT,        -- the folder that looks unmounted, while the file is kept but not searched
    language TEXT,         -- an ISO code; NULL if an earlier format read it
    UNIQUE (tenant, path)
);
INSERT INTO files_by_tenant SELECT *, '', NULL, NULL FROM files;
DROP TABLE files;
ALTER TABLE files_by_tenant RENAME TO files;
CREATE INDEX files_set_aside ON files (set_aside) WHERE set_aside IS NOT NULL;
-- What was chosen for an ingested path. Earlier formats had it in `meta`, under keys such as: globs "/srv/docs"
CREATE TABLE choices (tenant TEXT, kind TEXT, path TEXT, value NOT NULL, PRIMARY KEY (tenant, kind, path));
INSERT INTO choices
    SELECT '', substr(key, 1, instr(key, ' ') - 1), substr(key, instr(key, ' ') + 1), value
    FROM meta WHERE instr(key, ' ');
DELETE FROM meta WHERE instr(key, ' ');
ALTER TABLE passages ADD units TEXT;  -- JSON; NULL for a passage of an earlier format, until a write has ended
CREATE INDEX passages_without_units ON passages (file_id) WHERE units IS NULL;
CREATE TABLE tables (
    id INTEGER PRIMARY KEY,
    passage_id INTEGER NOT NULL REFERENCES passages,  -- its first; a filter allows the table if it allows that
    description TEXT NOT NULL                         -- JSON: its caption, unit line and columns
);
CREATE INDEX tables_by_passage ON tables (passage_id);
CREATE TABLE table_rows (
    table_id INTEGER NOT NULL REFERENCES tables,
    number INTEGER NOT NULL,
    passage_id INTEGER NOT NULL REFERENCES passages,  -- the first that shows it
    role TEXT NOT NULL,   -- only 'data' is to be counted or summed
    cells TEXT NOT NULL,  -- a JSON list, as they were typed
    typed TEXT NOT NULL,  -- a JSON list: each cell's number or ISO date, or null; empty if none has one
    UNIQUE (table_id, number)
);
"""
_STEPS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)
# For each format, the columns that it added to a table, as a reader of an older index sees them.
_NEW_COLUMNS = {
    2: {
        "files": "NULL AS date, NULL AS version, NULL AS metadata, NULL AS read_at",
        "passages": "NULL AS part, NULL AS metadata",
    },
    3: {"files": "'' AS tenant, NULL AS set_aside, NULL AS language", "passages": "NULL AS units"},
}


def empty_index(folder: Path) -> EmptyIndex:
    return EmptyIndex(f"The index at {folder} is empty; run `selfrag ingest PATH` first, or pass --docs PATH.")


def exists(folder: Path) -> bool:
    """Whether an ingest has got as far as to make the tables."""
    with explained_failures(folder):
        if not (folder / FILE_NAME).is_file():
            return False
        with closing(_connect_to_read(folder)) as db:
            return _format(db, folder) > 0


def _connect_to_read(folder: Path) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if os.access(folder, os.W_OK):
        mode = "mode=rw"
    elif Path(f"{path}-wal").exists():
        mode = "mode=ro"
    else:  # nobody is writing, and SQLite could not make its log here
        mode = "immutable=1"
    return sqlite3.connect(f"{uri(path)}?{mode}", uri=True, timeout=30, isolation_level=None)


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
        if not (folder / FILE_NAME).is_file():
            raise empty_index(folder)
        with closing(_connect_to_read(folder)) as db:
            db.execute("PRAGMA mmap_size = 268435456")
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("BEGIN")
            found = _format(db, folder)
            if found == 0:
                raise empty_index(folder)
            _view_as_current(db, found)
            yield db


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """For the holder of the ingest lock. `with db:` is one transaction."""
    with explained_failures(folder), closing(sqlite3.connect(folder / FILE_NAME, timeout=30)) as db:
        db.execute("PRAGMA secure_delete = ON")
        found = _format(db, folder)
        if found == 0:
            db.execute("PRAGMA journal_mode = WAL")
        if found < FORMAT:  # in one transaction, so that a kill leaves either format whole
            db.executescript(f"BEGIN; {''.join(_STEPS[found:])} PRAGMA user_version = {FORMAT}; COMMIT;")
        db.execute("PRAGMA synchronous = NORMAL")
        yield db


def check(db: sqlite3.Connection, folder: Path) -> None:
    """Read every page. A search would meet damage only when it came to that page."""
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise _damaged(folder)


def erase_removed_text(db: sqlite3.Connection) -> None:
    """Deleted rows are zeroed, but their words stay in the word index until it merges, and their pages in the log."""
    due = db.execute("SELECT value FROM meta WHERE key = 'to_erase'").fetchone()
    if not due:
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


def _view_as_current(db: sqlite3.Connection, found: int) -> None:
    """An older format is read as it is, through views: a reader may have no right to write."""
    lacking: dict[str, list[str]] = {}
    for later in range(found + 1, FORMAT + 1):
        for table, columns in _NEW_COLUMNS[later].items():
            lacking.setdefault(table, []).append(columns)
    for table, blanks in lacking.items():
        db.execute(f"CREATE TEMP VIEW {table} AS SELECT *, {', '.join(blanks)} FROM main.{table}")


def _format(db: sqlite3.Connection, folder: Path) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise StorageError(
            f"The index at {folder} has format {found}, and this selfrag reads up to {FORMAT}; "
            "upgrade selfrag, or ingest into another --index."
        )
    return found
