"""Build each model once. A cached folder appears whole or not at all, and then needs no network."""

import hashlib
import logging
import os
import re
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from selfrag.errors import InputError, SelfRagError, StorageError, one_line
from selfrag.settings import settings

if TYPE_CHECKING:
    from selfrag.models.onnx.encoder import Head

_LAYOUT = 1  # raise it when the built files change
log = logging.getLogger("selfrag")


def built_folder(name: str, head: "Head") -> Path:
    folder = settings().cache.expanduser() / _key(name, head)
    try:
        if not _is_whole(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not _is_whole(folder):
                    _build(name, head, folder)
    except OSError as error:
        raise StorageError(
            f"Cannot write the model cache ({one_line(error)}); free space or set SELFRAG_CACHE."
        ) from None
    return folder


def _key(name: str, head: str) -> str:
    identity = name
    if Path(name).is_dir():
        files = sorted(path for path in Path(name).resolve().iterdir() if path.is_file())
        identity = str([(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    elif not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name):
        raise InputError(f"There is no model folder at {name}; give a folder, or a hub name such as owner/model.")
    return f"{Path(name).name}-{hashlib.sha256(f'{identity} {head} {_LAYOUT}'.encode()).hexdigest()[:12]}"


def _sizes(folder: Path) -> str:
    return str(sorted((path.name, path.stat().st_size) for path in folder.iterdir() if path.name != "sizes"))


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / "sizes").read_text() == _sizes(folder)
    except (OSError, UnicodeError):
        return False


def _build(name: str, head: "Head", folder: Path) -> None:
    from selfrag.models.onnx.convert import convert

    log.info("Fetching and preparing %s (first use only)", name)
    partial = Path(f"{folder}.partial")
    for leftover in (partial, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    partial.mkdir()
    try:
        convert(name, head, partial)
    except (SelfRagError, OSError):
        raise
    except Exception as error:
        raise InputError(f"Cannot convert {name} ({one_line(error)}); is it whole, and made for this role?") from error
    (partial / "sizes").write_text(_sizes(partial))
    for path in partial.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    partial.rename(folder)
