"""Files that hold the text of documents are for their owner alone, and stay out of git."""

import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path


def private_folder(folder: Path, own_names: Collection[str]) -> None:
    """Make a folder for the files in `own_names`. One that also holds the user's files stays as open as it was."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    others = {entry.name for entry in folder.iterdir()} - {*own_names, ".gitignore", ".DS_Store"}
    if others:
        _ignore(folder, [f"/{name}" for name in own_names])
    else:
        close_to_others(folder)
        _ignore(folder, ["*"])
    for name in own_names:
        close_to_others(folder / name)


def private_file(path: Path) -> None:
    """Make the file if it is not there."""
    with suppress(FileExistsError):  # to open and close it would drop this process's SQLite locks on it
        path.touch(0o600, exist_ok=False)
    close_to_others(path)


def close_to_others(path: Path) -> None:
    """If everyone may read it, only its owner may from now on. To share with a group alone is a choice, and stands."""
    with suppress(OSError):  # it is not there, or is someone else's, or its disk has no permissions
        mode = path.stat().st_mode
        if mode & stat.S_IRWXO and (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            path.chmod(mode & stat.S_IRWXU)


def _ignore(folder: Path, patterns: list[str]) -> None:
    path = folder / ".gitignore"
    held = path.read_bytes().splitlines() if path.exists() else []
    lacking = [each.encode() for each in patterns if each.encode() not in held]
    if lacking and b"*" not in held:
        with path.open("ab") as file:
            file.write(b"\n".join([b"", *lacking, b""]))
        if not held:
            close_to_others(path)
