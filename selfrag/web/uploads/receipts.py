"""Which files were added through the service. It is kept with the index, so that the user's folder holds no more."""

import os
from pathlib import Path

from selfrag.index.catalogue import document_id


class Receipts:
    """A small file for each, named by the document's id. Several servers can so share them with no lock."""

    def __init__(self, index_folder: Path) -> None:
        self._folder = index_folder / "added"

    def write(self, path: Path) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        (self._folder / id_of(path)).write_bytes(_stamp(path))

    def discard(self, path: Path) -> None:
        (self._folder / id_of(path)).unlink(missing_ok=True)

    def vouch_for(self, path: Path) -> bool:
        """Not for a file that has since been edited or replaced, and so holds someone's own work."""
        try:
            return (self._folder / id_of(path)).read_bytes() == _stamp(path) and not path.is_symlink()
        except OSError:  # there is no receipt, or no file
            return False


def id_of(path: Path) -> str:
    return document_id(os.fsencode(path))


def _stamp(path: Path) -> bytes:
    """Unlike the index's stamp it has no change time, which a backup or a change of permissions moves."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}".encode()
