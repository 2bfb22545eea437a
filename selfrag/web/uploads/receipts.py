"""Which files were added through the service. It is kept with the index, so that the user's folder holds no more."""

import json
import os
from contextlib import suppress
from pathlib import Path

from selfrag.index.catalogue import document_id


class Receipts:
    """A small file for each, named by the document's id. Several servers can so share them with no lock."""

    def __init__(self, index_folder: Path) -> None:
        self._folder = index_folder / "added"

    def write(self, path: Path) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        receipt = {"path": str(path), "stamp": _stamp(path)}
        (self._folder / id_of(path)).write_text(json.dumps(receipt), encoding="utf-8")

    def discard(self, path: Path) -> None:
        (self._folder / id_of(path)).unlink(missing_ok=True)

    def untouched_files(self) -> list[Path]:
        """A file that has since been edited or replaced holds someone's own work, and is not among them."""
        files = []
        for entry in sorted(self._folder.glob("*")):
            with suppress(OSError, ValueError):  # the file is gone, or a kill left half a receipt
                receipt = json.loads(entry.read_bytes())
                path = Path(receipt["path"])
                if not path.is_symlink() and _stamp(path) == receipt["stamp"]:
                    files.append(path)
        return files


def id_of(path: Path) -> str:
    return document_id(os.fsencode(path))


def _stamp(path: Path) -> str:
    """Unlike the index's stamp it has no change time, which a backup or a change of permissions moves."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"
