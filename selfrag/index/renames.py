"""Find the ingested paths that have a new name. In doubt, nothing is erased and no tag is given."""

import os
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from selfrag.index.choices import Given, Remembered, differ
from selfrag.index.roots import Root, by_root, inode_at, stamp_at
from selfrag.index.store import FileRecord
from selfrag.index.writer import IndexWriter
from selfrag.readers.walk import walk
from selfrag.text.clean import encodable

_IN_DOUBT = "it may be one that was ingested under other tags; to read it, ingest it by name"


def follow(writer: IndexWriter, named: Sequence[Root], given: Given, index_folder: Path) -> None:
    """Look in and above the named paths for each ingested path that has left its place."""
    search = _Search(writer, {root.real for root in named if root.exists}, given)
    if search.left():
        search.look_around(index_folder)
        while any(search.follow_rename(old) for old in search.left()):
            pass  # a folder inside a renamed one may have a new name too
        for old in search.left():
            search.follow_doubt(old)


class _Search:
    def __init__(self, writer: IndexWriter, roots: set[Path], given: Given) -> None:
        self._store, self._report, self._roots, self._given = writer.store, writer.report, roots, given
        self._remembered = Remembered(self._store)
        self._known: list[FileRecord] = []  # of every tenant, in the order of _as_folder
        self._arrived: dict[str, list[Path]] = defaultdict(list)  # files that are not indexed, by size and time
        self._by_inode: dict[int | None, Path] = {}

    def left(self) -> list[Path]:
        """The paths that are missing, or whose name another has taken. Each comes before those inside it."""
        found = []
        for path in self._chosen_paths():
            inode = self._remembered.value("inode", path)
            if not os.path.lexists(path) or (inode and inode != inode_at(path)):
                found.append(path)
        return found

    def look_around(self, index_folder: Path) -> None:
        self._read_known()
        files: set[Path] = set()
        for root in self._roots:
            files.update(walk(root, skip=index_folder).files)
        places = self._roots | files
        for path in files:
            places.update(path.parents)
            if not self._files_at(path):
                self._arrived[_size_and_time(stamp_at(path))].append(path)
        self._by_inode = {inode_at(place): place for place in places if os.path.realpath(place) == str(place)}

    def follow_rename(self, old: Path) -> bool:
        """It is certain when the inode is the same and a file is untouched. Returns whether it was."""
        new = self._renamed_to(old)
        # What is put in the place of another root takes on that root's choices.
        if new is None or (self._remembered.value("globs", new) and self._files_at(new)):
            return False
        self._remembered.carry_over(old, new, kinds=["globs", "metadata", "kept out", "inode"])
        self._remembered.note("inode", {new: inode_at(new), old: None})
        if os.path.lexists(old):  # its files are for the next sync of that name to settle
            return True
        if self._is_given_other_tags(old, new):
            self._set_aside(old)
        else:
            self._move(old, new)
        return True

    def follow_doubt(self, old: Path) -> None:
        """A folder like it may be itself, edited or on another disk, or another's with the same templates."""
        same_inode = self._with_the_inode_of(old)
        if same_inode and self._may_be(old, same_inode):
            self._keep_out(old, same_inode)
        for new in self._lookalikes(old):
            for path in self._chosen_paths():
                if path.is_relative_to(old):
                    self._keep_out(path, _under(new, old, path))
            if not self._is_given_other_tags(old, new) and not os.path.lexists(old):
                self._remembered.carry_over(old, new, kinds=["globs"])
                self._set_aside(old)

    def _renamed_to(self, old: Path) -> Path | None:
        files = self._files_at(old)
        if self._remembered.value("inode", old):
            new = self._with_the_inode_of(old)
            return new if new and any(_is_untouched(file, old, new) for file in files) else None
        for new in self._lookalikes(old):  # an older index has no inodes, so there every file must bear witness
            if all(_is_untouched(file, old, new) for file in files):
                return new
        return None

    def _with_the_inode_of(self, old: Path) -> Path | None:
        inode = self._remembered.value("inode", old)
        return self._by_inode.get(inode) if inode else None

    def _may_be(self, old: Path, same_inode: Path) -> bool:
        """A deleted folder's inode is soon given to another, so the name of one of its files must be there too."""
        files = self._files_at(old)
        if not files:
            return self._remembered.value("kept out", old) is not None
        return same_inode.is_dir() and any(stamp_at(_under(same_inode, old, file.path)) for file in files)

    def _lookalikes(self, old: Path) -> list[Path]:
        """New folders that have half of its files or more, by name, size and time."""
        files = self._files_at(old)
        matches: Counter[Path] = Counter()
        for file in files:
            for path in self._arrived.get(_size_and_time(file.stamp), []):
                inner = Path(file.path).relative_to(old).parts
                depth = len(path.parts) - len(inner)
                if path.parts[depth:] == inner:
                    matches[Path(*path.parts[:depth])] += 1
        return [new for new, number in matches.items() if number >= len(files) / 2 and self._is_new(new)]

    def _is_new(self, path: Path) -> bool:
        has_choices = self._remembered.value("globs", path) or self._remembered.value("kept out", path)
        return not has_choices and not self._files_at(path)

    def _is_given_other_tags(self, old: Path, new: Path) -> bool:
        given = self._given.metadata or {}
        return new in self._roots and differ(self._remembered.metadata(old), given, keys=given)

    def _move(self, old: Path, new: Path) -> None:
        self._remembered.drop(old)
        links = [link for link in self._remembered.paths("link") if self._remembered.value("link", link) == str(old)]
        self._remembered.note("link", dict.fromkeys(links, str(new)))
        for root, files in by_root(self._files_at(old)).items():
            moves = {file: _under(new, old, file.path) for file in files}
            self._store.move_files(moves, _under(new, old, root) if root.is_relative_to(old) else new)
        self._read_known()

    def _keep_out(self, old: Path, new: Path) -> None:
        """If `new` would otherwise come in under the tags of the folder above it."""
        above = self._remembered.metadata(new.parent) | (self._given.metadata or {})
        would_lose_a_tag = any(above.get(key) != value for key, value in self._remembered.own_metadata(old).items())
        is_protected = would_lose_a_tag or self._remembered.value("kept out", old)
        if is_protected and new not in self._roots and not self._roots.isdisjoint(new.parents) and self._is_new(new):
            self._remembered.note("kept out", {new: _IN_DOUBT})

    def _set_aside(self, old: Path) -> None:
        if not self._roots.isdisjoint(old.parents):  # the sync of that root will
            return
        folder, files = encodable(str(old)), self._files_at(old)
        self._store.set_aside(dict.fromkeys(files, folder))
        self._report.set_aside.append({"path": folder, "files": len(files)})

    def _chosen_paths(self) -> list[Path]:
        paths = self._remembered.paths("globs") + self._remembered.paths("metadata")
        return sorted({path for path in paths + self._remembered.paths("kept out") if path.is_absolute()})

    def _read_known(self) -> None:
        self._known = []
        for tenant in self._store.tenants():
            self._known += self._store.files(tenant).values()
        self._known.sort(key=lambda file: _as_folder(file.path))

    def _files_at(self, path: Path) -> list[FileRecord]:
        """The indexed files at or under it."""
        prefix = _as_folder(str(path))
        start = end = bisect_left(self._known, prefix, key=lambda file: _as_folder(file.path))
        while end < len(self._known) and _as_folder(self._known[end].path).startswith(prefix):
            end += 1
        return self._known[start:end]


def _as_folder(path: str) -> str:
    """With a last separator, /a/b is a prefix of itself and of /a/b/c, but not of /a/bc."""
    return path.rstrip(os.sep) + os.sep


def _under(new: Path, old: Path, path: str | Path) -> Path:
    return new / Path(path).relative_to(old)


def _is_untouched(file: FileRecord, old: Path, new: Path) -> bool:
    """A copy has another change time. So has a renamed file, but not the files in a renamed folder."""
    stamp = stamp_at(_under(new, old, file.path))
    if new.is_dir():
        return bool(stamp) and stamp == file.stamp
    return bool(stamp) and _size_and_time(stamp) == _size_and_time(file.stamp)


def _size_and_time(stamp: str) -> str:
    """The part of a stamp that a copy can keep."""
    return stamp.rpartition(" ")[0]
