"""The embedded Chroma folder.

Embedded Chroma is not safe across processes, and opening a damaged folder can fill the disk. So one process at a
time holds the folder, from open to close, and nobody opens one whose seal is missing or no longer matches its files.
"""

import json
import logging
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock, Timeout

from selfrag.errors import one_line
from selfrag.index.store import Store, index_id
from selfrag.private import close_to_others, private_file

if TYPE_CHECKING:
    from chromadb import Collection
    from chromadb.config import Settings

BATCH = 2000  # Chroma takes 5,461 at most
READER_PATIENCE_SECONDS = 10  # a reader lets go within a second of the index changing
HNSW: Any = {"hnsw": {"space": "ip", "ef_search": 128}}
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")  # the name of each folder that Chroma makes
MARK = "made-by-selfrag"
log = logging.getLogger("selfrag")


class ChromaFolder:
    def __init__(self, index_folder: Path) -> None:
        self.path = index_folder / "chroma"
        self._seal = index_folder / "chroma.seal"
        self._lock_path = index_folder / "chroma.lock"

    def claims(self, version: str) -> bool:
        """A quick look at the seal, without the lock."""
        return self._read_seal().get("version") == version and self.path.is_dir()

    @contextmanager
    def for_search(self, version: str) -> Iterator["Collection | None"]:
        """The collection, or None if it is behind or unsound. Raises filelock.Timeout if it is held."""
        with FileLock(self._lock_path, timeout=0, mode=0o600):
            if self._sound_version() != version:
                yield None
                return
            with self._opened(version) as collection:
                yield collection

    def catch_up(self, store: Store, changed: bool) -> None:
        """Mirror the store's vectors. A failure costs only speed, since search can scan them instead."""
        version = store.version()
        try:
            with FileLock(self._lock_path, timeout=READER_PATIENCE_SECONDS if changed else 0, mode=0o600):
                sound = self._sound_version()
                if sound == version:
                    return
                if sound is None and not self._is_ours():
                    log.warning(
                        "%s was not made by this index, so it is left alone; move it, for faster search.", self.path
                    )
                    return
                self.path.mkdir(mode=0o700, exist_ok=True)
                if sound is None or index_id(sound) != index_id(version):
                    self._empty()
                with self._opened(version) as collection:
                    _mirror(store, collection)
        except Timeout:
            log.debug("Another process holds the Chroma folder; the next ingest will update it.")
        except Exception as error:
            log.warning(
                "Could not update Chroma (%s). Search still works; the next ingest rebuilds it.", one_line(error)
            )

    def _is_ours(self) -> bool:
        return (self.path / MARK).exists() or not self.path.exists() or not any(self.path.iterdir())

    def _empty(self) -> None:
        """Only of what Chroma makes."""
        (self.path / MARK).touch()
        for path in self.path.iterdir():
            if path.name.startswith("chroma.sqlite3"):
                path.unlink()
            elif _UUID.fullmatch(path.name):
                shutil.rmtree(path)

    @contextmanager
    def _opened(self, version: str) -> Iterator["Collection"]:
        import chromadb

        (self.path / MARK).touch()
        self._seal.unlink(missing_ok=True)  # even a reader writes, so a kill from here on condemns the folder
        client: Any = chromadb.PersistentClient(self.path, chroma_settings())
        try:
            yield client.get_or_create_collection("vectors", configuration=HNSW, embedding_function=None)
        finally:
            client.close()
        for path in self.path.rglob("*"):
            close_to_others(path)
        private_file(self._seal)
        self._seal.write_text(json.dumps({"version": version, "files": self._checksums()}))

    def _sound_version(self) -> str | None:
        """The index's version that the folder mirrors, if its files are still as they were sealed."""
        seal = self._read_seal()
        return str(seal["version"]) if seal and seal["files"] == self._checksums() else None

    def _read_seal(self) -> dict[str, Any]:
        try:
            seal = json.loads(self._seal.read_bytes())
            return {"version": seal["version"], "files": seal["files"]}
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    def _checksums(self) -> dict[str, int]:
        sums = {}
        for path in filter(Path.is_file, self.path.rglob("*")):
            checksum = 0
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    checksum = zlib.crc32(block, checksum)
            sums[path.relative_to(self.path).as_posix()] = checksum
        return sums


def chroma_settings() -> "Settings":
    from chromadb.config import Settings

    return Settings(anonymized_telemetry=False, _env_file=None)  # type: ignore[call-arg]  # else it reads ./.env


def all_ids(collection: "Collection") -> set[str]:
    page_size = 10 * BATCH
    names: set[str] = set()
    for start in range(0, collection.count(), page_size):
        names.update(collection.get(include=[], limit=page_size, offset=start)["ids"])
    return names


def batches(names: set[str]) -> Iterator[list[str]]:
    ordered = sorted(names)
    return (ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH))


def _mirror(store: Store, collection: "Collection") -> None:
    wanted, held = set(map(str, store.vectors.ids())), all_ids(collection)
    for names in batches(held - wanted):
        collection.delete(names)
    for names in batches(wanted - held):
        collection.add(names, np.stack(list(store.vectors.read(map(int, names)))))
