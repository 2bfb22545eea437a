"""Vectors in the index, keyed by the text that was embedded."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray


class StoredVectors:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def is_empty(self) -> bool:
        return self._db.execute("SELECT 1 FROM vectors LIMIT 1").fetchone() is None

    def has(self, digest: bytes) -> bool:
        return self._db.execute("SELECT 1 FROM vectors WHERE digest = ?", [digest]).fetchone() is not None

    def ids(self) -> list[int]:
        return sorted(number for (number,) in self._db.execute("SELECT id FROM vectors"))

    def read(self, ids: Iterable[int]) -> Iterator[NDArray[np.float32]]:
        for each in ids:
            (vector,) = self._db.execute("SELECT vector FROM vectors WHERE id = ?", [each]).fetchone()
            yield np.frombuffer(vector, np.float32)

    def of_digest(self, digest: bytes) -> NDArray[np.float32]:
        (vector,) = self._db.execute("SELECT vector FROM vectors WHERE digest = ?", [digest]).fetchone()
        return np.frombuffer(vector, np.float32)

    def add(self, rows: Iterable[tuple[bytes, bytes]]) -> None:
        """Digests with their vectors. They are committed ahead of their file, so an interrupted ingest keeps them."""
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO vectors (digest, vector) VALUES (?, ?)", rows)

    def by_passage(self) -> dict[int, int]:
        """The vector's id for every passage that is not set aside."""
        query = "SELECT passages.id, vector_id FROM passages JOIN files ON files.id = file_id WHERE set_aside IS NULL"
        return dict(self._db.execute(f"{query} ORDER BY 1"))

    def passages_of(self, ids: Iterable[int]) -> list[int]:
        """One passage for each vector in use: any others are copies of it."""
        # In one row, since each row fetched gives up the interpreter's lock, and a busy process is slow to return it.
        query = "SELECT json_group_array((SELECT id FROM passages WHERE vector_id = value)) FROM json_each(?)"
        (found,) = self._db.execute(query, [json.dumps(list(map(int, ids)))]).fetchone()
        return [each for each in json.loads(found) if each is not None]

    def drop_unused(self) -> int:
        """Returns how many. The caller commits."""
        unused = "FROM vectors WHERE NOT EXISTS (SELECT 1 FROM passages WHERE vector_id = vectors.id)"
        # The inner query reads only the small digest index.
        return self._db.execute(f"DELETE FROM vectors WHERE id IN (SELECT id {unused} ORDER BY digest)").rowcount
