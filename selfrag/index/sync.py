"""Work out which files under some roots are new, changed or gone."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from selfrag import readers
from selfrag.errors import InputError, UnreadableFile
from selfrag.index import roots
from selfrag.index.store import FileRecord
from selfrag.index.writer import IndexWriter
from selfrag.readers.loaders import community_reader
from selfrag.readers.outline import Outline
from selfrag.readers.walk import walk
from selfrag.text.clean import encodable

BUILT_IN_READERS = "2"  # raise it when readers or chunking change, and the next ingest reads every file again
_WEB_ASSETS = {".css", ".ico", ".js", ".map", ".svg", ".ttf", ".woff", ".woff2"}  # nobody misses these


class Sync:
    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        include: roots.Globs,
        exclude: roots.Globs,
        loader: str | None,
        index_folder: Path,
    ) -> None:
        if not paths:
            raise InputError("There is nothing to ingest; name a file or a folder.")
        self._roots = {roots.existing(path): Path(path).expanduser().absolute() for path in paths}
        self._globs = include, exclude
        self._loader = loader
        self._read = community_reader(loader) if loader else readers.read
        self._index_folder = index_folder

    def run(self, writer: IndexWriter) -> None:
        roots.follow_move(writer.store, self._index_folder)
        writer.known = writer.store.files()
        found: dict[str, Path] = {}
        gone: set[str] = set()
        for root, spelled in self._roots.items():
            include, exclude = roots.globs_for(writer.store, root, *self._globs)
            listing = walk(root, include=include, exclude=exclude, skip=self._index_folder)
            wanted = [path for path in listing.files if self._loader or path == root or path.suffix not in _WEB_ASSETS]
            found |= dict.fromkeys(map(str, wanted), root)
            gone |= roots.gone(root, listing, writer.known) | roots.left_by_link(
                writer.store, spelled, root, writer.known
            )
            writer.report.skipped += [
                {"path": encodable(str(path)), "reason": reason} for path, reason in listing.unreadable.items()
            ]
        writer.remove(gone - found.keys())
        changed = []
        for path, root in found.items():
            known, stamp = writer.known.get(path), _stamp(path)
            if known and known.stamp == stamp and self._is_current(known.reader):
                writer.keep(known)
            else:
                reader = self._loader or BUILT_IN_READERS
                changed.append(FileRecord(path, known.root if known else str(root), encodable(path), stamp, reader))
        writer.files_to_do = len(changed)
        for file in changed:
            writer.put(*self._reading(file))

    def _is_current(self, reader: str) -> bool:
        """What a loader read stands until the file changes or another loader is named."""
        return reader == self._loader if self._loader else reader == BUILT_IN_READERS or not reader.isdecimal()

    def _reading(self, file: FileRecord) -> tuple[FileRecord, Outline]:
        try:
            return file, self._read(Path(file.path))
        except UnreadableFile as error:
            nothing = Outline()
            nothing.warnings.append(encodable(str(error)))
            may_pass = isinstance(error.__cause__, OSError | MemoryError | ImportError)
            return replace(file, stamp="try again") if may_pass else file, nothing


def _stamp(path: str) -> str:
    """The change time catches an edit that restores the modification time."""
    try:
        status = Path(path).stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
