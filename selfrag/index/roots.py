"""What has become of the paths that were ingested: moved, re-pointed, unmounted or emptied."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from selfrag.errors import InputError
from selfrag.index.store import FileRecord, Store
from selfrag.readers.walk import Listing

Globs = Sequence[str] | None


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
        root = Path(os.path.normpath(home / os.path.relpath(old_root, old_home)))
        moves = {file.path: root / Path(file.path).relative_to(old_root) for file in known if file.root == old_root}
        if root != Path(old_root) and 2 * sum(map(Path.exists, moves.values())) >= len(moves):
            store.move_files({old: str(new) for old, new in moves.items()}, str(root))
            if globs := store.meta(_key("globs", Path(old_root))):
                store.set_meta(_key("globs", root), globs)
    store.set_meta("home", os.fsencode(home))


def left_by_link(store: Store, spelled: Path, root: Path, known: dict[str, FileRecord]) -> set[str]:
    """The files that came in through a link, such as `current`, which now points elsewhere."""
    before = os.fsdecode(store.meta(key := _key("link", spelled)) or "")
    if before == str(root) or (not before and spelled == root):
        return set()
    was_known = any(file.root == str(root) for file in known.values())  # then it is not the link's alone
    store.set_meta(key, b"" if was_known or spelled == root else os.fsencode(root))
    return {path for path, file in known.items() if before and file.root == before}


def globs_for(store: Store, root: Path, include: Globs, exclude: Globs) -> list[list[str]]:
    """The globs given, which are remembered; or with none given, those of the last time."""
    if include is not None or exclude is not None:
        given = [[globs] if isinstance(globs, str) else list(globs or []) for globs in (include, exclude)]
        store.set_meta(_key("globs", root), json.dumps(given))
    return list(json.loads(store.meta(_key("globs", root)) or "[[], []]"))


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
        return not (was_named_itself and path.exists())

    return {path for path in held.keys() - set(map(str, listing.files)) if is_gone(Path(path), held[path])}


def _looks_unmounted(folder: Path) -> bool:
    try:
        return folder.is_dir() and all(entry.name.startswith(".") for entry in folder.iterdir())
    except OSError:
        return True


def _key(kind: str, path: Path) -> str:
    return f"{kind} {json.dumps(str(path))}"
