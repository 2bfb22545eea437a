"""Work out which files under some roots are new, changed or gone."""

import os
from collections.abc import Sequence
from pathlib import Path

from selfrag.collection.writer import IndexWriter
from selfrag.errors import InputError, UnreadableFile
from selfrag.index.store import FileRecord
from selfrag.ingest import readers
from selfrag.ingest.loaders import community_reader
from selfrag.ingest.outline import Outline
from selfrag.ingest.walk import Listing, walk
from selfrag.text.clean import encodable

BUILT_IN_READERS = "1"  # raise it when readers or chunking change, and the next ingest reads every file again
_WEB_ASSETS = {".css", ".ico", ".js", ".map", ".svg", ".ttf", ".woff", ".woff2"}  # nobody misses these


class Sync:
    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        include: Sequence[str],
        exclude: Sequence[str],
        loader: str | None,
        index_folder: Path,
    ) -> None:
        if not paths:
            raise InputError("There is nothing to ingest; name a file or a folder.")
        self._roots = list(dict.fromkeys(map(_existing, paths)))
        self._include, self._exclude = ([globs] if isinstance(globs, str) else globs for globs in (include, exclude))
        self._loader = loader
        self._read = community_reader(loader) if loader else readers.read
        self._index_folder = index_folder

    def run(self, writer: IndexWriter) -> None:
        self._follow_move(writer)
        found: dict[str, Path] = {}
        gone: set[str] = set()
        for root in self._roots:
            listing = walk(root, include=self._include, exclude=self._exclude, skip=self._index_folder)
            wanted = [path for path in listing.files if self._loader or path == root or path.suffix not in _WEB_ASSETS]
            found |= dict.fromkeys(map(str, wanted), root)
            gone |= _gone(root, listing, writer.known)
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
            writer.put(file, self._outline(Path(file.path)))

    def _is_current(self, reader: str) -> bool:
        """What a loader read stands until the file changes or another loader is named."""
        return reader == self._loader if self._loader else reader == BUILT_IN_READERS or not reader.isdecimal()

    def _outline(self, path: Path) -> Outline:
        try:
            return self._read(path)
        except UnreadableFile as error:
            nothing = Outline()
            nothing.warnings.append(encodable(str(error)))
            return nothing

    def _follow_move(self, writer: IndexWriter) -> None:
        """When the index and its documents have moved together, the files at the old place are these files."""
        old_home = os.fsdecode(writer.store.meta("home") or self._index_folder)
        if old_home != str(self._index_folder):
            for old_root in {file.root for file in writer.known.values() if file.root}:
                root = Path(os.path.normpath(self._index_folder / os.path.relpath(old_root, old_home)))
                if root != Path(old_root) and root.exists():
                    files = [path for path, file in writer.known.items() if file.root == old_root]
                    writer.store.move_files(
                        {path: str(root / Path(path).relative_to(old_root)) for path in files}, str(root)
                    )
            writer.known = writer.store.files()
        writer.store.set_meta("home", os.fsencode(self._index_folder))


def _existing(path: str | os.PathLike[str]) -> Path:
    root = Path(os.path.realpath(Path(path).expanduser()))
    if not os.fspath(path) or not os.path.exists(root):  # noqa: PTH110 - Path.exists raises for a name that is too long
        raise InputError(f"There is no file or folder at {os.fspath(path)!r}; check the path, and that it is mounted.")
    return root


def _stamp(path: str) -> str:
    """The change time catches an edit that restores the modification time."""
    try:
        status = Path(path).stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _gone(root: Path, listing: Listing, known: dict[str, FileRecord]) -> set[str]:
    """The indexed files under `root` that this listing no longer has."""
    prefix = os.path.join(root, "")  # noqa: PTH118
    held = {path for path in known if path.startswith(prefix) or path == str(root)}
    if held and root.is_dir() and (root in listing.unreadable or not any(root.iterdir())):
        raise InputError(
            f"{root} is empty or unreadable, but the index holds {len(held)} files from it; "
            f"mount it, or run `selfrag remove {root}` if they are gone."
        )

    def is_gone(path: Path, its_root: Path) -> bool:
        if any(path != folder and path.is_relative_to(folder) for folder in listing.unreadable):
            return False
        was_named_itself = its_root != root and its_root.is_relative_to(root)
        return not (was_named_itself and path.exists())

    return {path for path in held - set(map(str, listing.files)) if is_gone(Path(path), Path(known[path].root))}
