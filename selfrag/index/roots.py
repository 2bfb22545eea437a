"""What has become of the paths that were ingested: moved, re-pointed, unmounted or emptied."""

import json
import os
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from selfrag.errors import InputError
from selfrag.index.store import FileRecord, Store, stamp_of
from selfrag.readers.walk import Listing


class Choices(NamedTuple):
    include: list[str] | None
    exclude: list[str] | None
    metadata: dict[str, Any] | None


def existing(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A {type(path).__name__} is not a path; pass each path as an argument of its own.")
    root = Path(os.path.realpath(Path(path).expanduser()))
    if not os.fspath(path) or not os.path.exists(root):  # noqa: PTH110 - Path.exists raises for a name that is too long
        raise InputError(f"There is no file or folder at {os.fspath(path)!r}; check the path, and that it is mounted.")
    return root


def follow_move(store: Store, home: Path) -> None:
    """When the index and its documents have moved together, the files at the old place are these files."""
    old_home = os.fsdecode(store.meta("home") or home)
    known = store.files().values() if old_home != str(home) else []
    for old_root in {file.root for file in known if file.root}:
        if Path(old_root).anchor != Path(old_home).anchor:  # another drive did not move with the index
            continue
        root = Path(os.path.normpath(home / os.path.relpath(old_root, old_home)))
        moves = {file.path: root / Path(file.path).relative_to(old_root) for file in known if file.root == old_root}
        if root != Path(old_root) and 2 * sum(map(Path.exists, moves.values())) >= len(moves):
            store.move_files({old: str(new) for old, new in moves.items()}, str(root))
            _carry_over(store, Path(old_root), root)
    store.set_meta("home", os.fsencode(home))


def left_by_link(store: Store, spelled: Path, root: Path, known: dict[str, FileRecord]) -> set[str]:
    """The files that came in through a link, such as `current`, which now points elsewhere."""
    before = os.fsdecode(store.meta(key := _key("link", spelled)) or "")
    if before == str(root) or (not before and spelled == root):
        return set()
    was_known = any(file.root == str(root) for file in known.values())  # then it is not the link's alone
    store.set_meta(key, b"" if was_known or spelled == root else os.fsencode(root))
    return {path for path, file in known.items() if before and file.root == before}


def choices_for(store: Store, root: Path, given: Choices) -> Choices:
    """What is given; or with no globs, or no metadata, those of the last time."""
    globs = [given.include or [], given.exclude or []]
    if given.include is None and given.exclude is None:
        globs = json.loads(store.meta(_key("globs", root)) or "[[], []]")
    metadata = json.loads(store.meta(_key("metadata", root)) or "{}") if given.metadata is None else given.metadata
    return Choices(globs[0], globs[1], metadata)


def tagger(store: Store) -> Callable[[str], str | None]:
    """A file's metadata as JSON: that given for it and for each folder above it, of which the nearest wins."""

    @cache
    def tags(path: Path) -> dict[str, Any]:
        above = tags(path.parent) if path != path.parent else {}
        return above | dict(json.loads(store.meta(_key("metadata", path)) or "{}"))

    return lambda path: json.dumps(found) if (found := tags(Path(path))) else None


def follow_rename(store: Store, root: Path, known: dict[str, FileRecord]) -> None:
    """A folder under a new name keeps its patterns and metadata, or what it left out would come in."""
    is_new = store.meta(_key("globs", root)) is None
    for old in {file.root for file in known.values() if is_new and file.root and not os.path.lexists(file.root)}:
        files = [file for file in known.values() if file.root == old]
        moved = [(file, root / Path(file.path).relative_to(old)) for file in files]
        if 2 * sum(path.is_file() and _is_same(file, path) for file, path in moved) >= len(files):
            _carry_over(store, Path(old), root)


def _is_same(file: FileRecord, path: Path) -> bool:
    return _size_and_time(file.stamp) == _size_and_time(stamp_of(path.stat()))


def _size_and_time(stamp: str) -> str:
    """The part of a stamp that a rename keeps."""
    return stamp.rpartition(" ")[0]


def _carry_over(store: Store, old: Path, new: Path) -> None:
    """With what was chosen for the folders inside it."""
    for (key,) in store.db.execute("SELECT key FROM meta WHERE key LIKE 'globs %'").fetchall():
        if (path := Path(json.loads(key.removeprefix("globs ")))).is_relative_to(old):
            remember(store, new / path.relative_to(old), choices_for(store, path, Choices(None, None, None)))


def has_new_globs(store: Store, root: Path, choices: Choices) -> bool:
    return json.dumps(choices[:2]) != (store.meta(_key("globs", root)) or "[[], []]")


def remember(store: Store, root: Path, choices: Choices) -> None:
    store.set_meta(_key("globs", root), json.dumps(choices[:2]))
    store.set_meta(_key("metadata", root), json.dumps(choices.metadata))


def renamed(known: dict[str, FileRecord], stamps: dict[str, str]) -> set[str]:
    """The files of each root that is no more, if most of them have turned up."""
    arrived = {_size_and_time(stamp) for path, stamp in stamps.items() if stamp and path not in known}
    by_root = defaultdict(list)
    for file in known.values() if arrived else []:
        by_root[file.root].append(file)
    return {
        file.path
        for root, files in by_root.items()
        if root and not os.path.lexists(root)
        if 2 * sum(_size_and_time(each.stamp) in arrived for each in files) >= len(files)
        for file in files
    }


def gone(root: Path, listing: Listing, known: dict[str, FileRecord]) -> set[str]:
    """The indexed files under `root` that this listing no longer has."""
    prefix = os.path.join(root, "")  # noqa: PTH118
    held = {path: Path(file.root) for path, file in known.items() if path.startswith(prefix) or path == str(root)}
    for folder in {root, *held.values()} if held else []:
        if folder.is_relative_to(root) and _looks_unmounted(folder):
            raise InputError(
                f"{folder} is empty or unreadable, but the index holds files from it; "
                f"mount it, or run `selfrag remove {folder}` if they are gone."
            )

    def is_gone(path: Path, its_root: Path) -> bool:
        if any(path != folder and path.is_relative_to(folder) for folder in listing.unreadable):
            return False
        was_named_itself = its_root != root and its_root.is_relative_to(root)
        return not (was_named_itself and path.exists() and listing.excluded.isdisjoint([path, *path.parents]))

    return {path for path in held.keys() - set(map(str, listing.files)) if is_gone(Path(path), held[path])}


def _looks_unmounted(folder: Path) -> bool:
    try:
        return folder.is_dir() and all(entry.name.startswith(".") for entry in folder.iterdir())
    except OSError:
        return True


def _key(kind: str, path: Path) -> str:
    return f"{kind} {json.dumps(str(path))}"
