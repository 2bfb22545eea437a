"""What has become of the paths that were ingested: moved, renamed or re-pointed."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from selfrag.index.choices import Remembered
from selfrag.index.store import FileRecord, Store, stamp_of
from selfrag.outbound import is_url
from selfrag.readers.archives import on_disk


def follow_move(store: Store, home: Path) -> None:
    """When the index and its documents have moved together, the files at the old place are these files."""
    old_home = Path(os.fsdecode(store.meta("home") or home))
    for tenant in store.tenants() if old_home != home else []:
        for old_root, files in _by_root(store.files(tenant).values()).items():
            if old_root.anchor != old_home.anchor:  # another drive did not move with the index
                continue
            root = Path(os.path.normpath(home / os.path.relpath(old_root, old_home)))
            moves = {file: _under(root, file) for file in files}
            if root != old_root and _most([on_disk(path).exists() for path in moves.values()]):
                store.move_files(moves, root)
                Remembered(store, tenant).carry_over(old_root, root)
    store.set_meta("home", os.fsencode(home))


def follow_rename(remembered: Remembered, root: Path, known: Iterable[FileRecord]) -> None:
    """A folder under a new name keeps its patterns and metadata, or what it left out would come in."""
    if root in remembered.paths("globs"):
        return
    for old_root, files in _by_root(known).items():
        if not os.path.lexists(old_root) and _most([_is_same(file, _under(root, file)) for file in files]):
            remembered.carry_over(old_root, root)


def left_by_rename(known: Mapping[str, FileRecord], stamps: Mapping[str, str]) -> set[str]:
    """The files of each root that is no more, if most of them have turned up among the `stamps` of this sync."""
    arrived = {_size_and_time(stamp) for path, stamp in stamps.items() if stamp and path not in known}
    left: set[str] = set()
    for root, files in _by_root(known.values() if arrived else []).items():
        if not os.path.lexists(root) and _most([_size_and_time(file.stamp) in arrived for file in files]):
            left.update(file.path for file in files)
    return left


def left_by_link(remembered: Remembered, spelled: Path, root: Path, known: Mapping[str, FileRecord]) -> set[str]:
    """The files that came in through a link, such as `current`, which now leads to another `root`."""
    before = remembered.link(spelled)
    is_a_link = spelled != root
    if before == str(root) or not (before or is_a_link):
        return set()
    was_named_too = any(file.root == str(root) for file in known.values())  # then its files are not the link's alone
    remembered.remember_link(spelled, str(root) if is_a_link and not was_named_too else "")
    return {path for path, file in known.items() if before and file.root == before}


def _by_root(files: Iterable[FileRecord]) -> dict[Path, list[FileRecord]]:
    by_root = defaultdict(list)
    for file in files:
        if file.root and not is_url(file.root):
            by_root[file.root].append(file)
    return {Path(root): its_files for root, its_files in by_root.items()}


def _under(new_root: Path, file: FileRecord) -> Path:
    return new_root / Path(file.path).relative_to(file.root)


def _most(answers: list[bool]) -> bool:
    return answers.count(True) >= len(answers) / 2


def _is_same(file: FileRecord, path: Path) -> bool:
    path = on_disk(path)
    return path.is_file() and _size_and_time(file.stamp) == _size_and_time(stamp_of(path.stat()))


def _size_and_time(stamp: str) -> str:
    """The part of a stamp that a rename keeps."""
    return stamp.rpartition(" ")[0]
