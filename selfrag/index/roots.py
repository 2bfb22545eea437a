"""The paths that are ingested, and how they are followed when a link is repointed or the index moves."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from selfrag.errors import InputError
from selfrag.index.choices import Remembered
from selfrag.index.store import FileRecord, Store, stamp_of
from selfrag.outbound import is_url
from selfrag.readers.archives import on_disk


class Root(NamedTuple):
    given: str
    spelled: Path  # absolute, but through any link
    real: Path

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Root":
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"A {type(path).__name__} is not a path; pass each path as an argument of its own.")
        if not os.fspath(path):
            raise no_such_path("")
        spelled = Path(path).expanduser().absolute()
        if on_disk(spelled) != spelled:
            raise InputError(f"{os.fspath(path)!r} is inside an archive; name the archive, and use --include or --in.")
        return cls(os.fspath(path), spelled, Path(os.path.realpath(spelled)))

    @property
    def exists(self) -> bool:
        return os.path.exists(self.real)  # noqa: PTH110 - Path.exists raises for a name that is too long


def no_such_path(given: str) -> InputError:
    return InputError(f"There is no file or folder at {given!r}; check the path, and that it is mounted.")


def follow_move(store: Store, home: Path) -> None:
    """When the index and its documents have moved together, the files at the old place are these files."""
    old_home = Path(os.fsdecode(store.meta("home") or home))
    for tenant in store.tenants() if old_home != home else []:
        for old_root, files in by_root(store.files(tenant).values()).items():
            if old_root.anchor != old_home.anchor:  # another drive did not move with the index
                continue
            root = Path(os.path.normpath(home / os.path.relpath(old_root, old_home)))
            moves = {file: _under(root, file) for file in files}
            if root != old_root and _most([on_disk(path).exists() for path in moves.values()]):
                store.move_files(moves, root)
                Remembered(store).carry_over(old_root, root)
    store.set_meta("home", os.fsencode(home))


def follow_links(store: Store, named: Iterable[Root]) -> None:
    """What was chosen through a link, such as `current`, holds where it leads now, unless that is a root itself."""
    remembered = Remembered(store)
    for root in named:
        for link in (*reversed(root.spelled.parents), root.spelled):
            before, now = remembered.value("led to", link) or remembered.value("link", link), os.path.realpath(link)
            if before and before != now and link.exists():
                if now not in store.roots():
                    remembered.carry_over(Path(before), Path(now))
                remembered.note("led to", {link: now})
        if root.spelled != root.real and root.exists:
            remembered.note("led to", {root.spelled: str(root.real)})


def left_by_link(remembered: Remembered, spelled: Path, root: Path, known: Mapping[str, FileRecord]) -> set[str]:
    """The files that came in through a link, such as `current`, which now leads to another `root`."""
    before = remembered.value("link", spelled)
    is_a_link = spelled != root
    if before == str(root) or not (before or is_a_link):
        return set()
    was_named_too = any(file.root == str(root) for file in known.values())  # then its files are not the link's alone
    remembered.note("link", {spelled: str(root) if is_a_link and not was_named_too else None})
    return {path for path, file in known.items() if before and file.root == before}


def note_inodes(remembered: Remembered, synced: Collection[Path]) -> None:
    """Of the paths with choices that are at or under those just synced."""
    inodes = {}
    for path in remembered.paths("globs") + remembered.paths("kept out"):
        if any(place in synced for place in (path, *path.parents)) and inode_at(path):
            inodes[path] = inode_at(path)
    remembered.note("inode", inodes)


def inode_at(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def stamp_at(path: Path) -> str:
    try:
        return stamp_of(on_disk(path).stat())
    except OSError:
        return ""


def by_root(files: Iterable[FileRecord]) -> dict[Path, list[FileRecord]]:
    grouped = defaultdict(list)
    for file in files:
        if file.root and not is_url(file.root):
            grouped[file.root].append(file)
    return {Path(root): its_files for root, its_files in grouped.items()}


def _under(new_root: Path, file: FileRecord) -> Path:
    return new_root / Path(file.path).relative_to(file.root)


def _most(answers: list[bool]) -> bool:
    return answers.count(True) >= len(answers) / 2
