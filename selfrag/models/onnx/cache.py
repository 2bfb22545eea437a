"""Build each model once. A cached folder appears whole or not at all, and then needs no network."""

import hashlib
import logging
import os
import re
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock

from selfrag.errors import InputError, SelfRagError, StorageError, one_line
from selfrag.models.onnx.source import pin_of
from selfrag.settings import settings

if TYPE_CHECKING:
    from selfrag.models.onnx.encoder import Head

_LAYOUT = 1  # raise it when the built files change
_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")  # "owner/model", or "model"
_SIZES_FILE = "sizes"  # written last; it lists the other files, so that a missing or cut one is noticed
_REVISION_FILE = "revision"  # of a pinned model
log = logging.getLogger("selfrag")


def built_folder(name: str, head: "Head") -> Path:
    """The folder with the model's files, built now if need be. Of several processes one builds, and the rest wait."""
    folder = settings().cache.expanduser() / _folder_name(name, head)
    try:
        if not _is_ready(name, folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not _is_ready(name, folder):
                    _build(name, head, folder)
    except OSError as error:
        raise StorageError(
            f"Cannot write the model cache ({one_line(error)}); free space or set SELFRAG_CACHE."
        ) from None
    return folder


def _folder_name(name: str, head: str) -> str:
    """Such as "all-MiniLM-L6-v2-c67ee57d1c1d". A model from a folder gets a new one whenever a file there changes."""
    if Path(name).is_dir():
        source = Path(name).resolve()
        files = sorted(path for path in [*source.iterdir(), *source.glob("onnx/*")] if path.is_file())
        identity = str([(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    elif _HUB_NAME.fullmatch(name):
        identity = name
    else:
        raise InputError(f"There is no model folder at {name}; give a folder, or a hub name such as owner/model.")
    digest = hashlib.sha256(f"{identity} {head} {_LAYOUT}".encode()).hexdigest()
    return f"{Path(name).name}-{digest[:12]}"


def _list_sizes(folder: Path) -> str:
    return str(sorted((path.name, path.stat().st_size) for path in folder.iterdir() if path.name != _SIZES_FILE))


def _is_ready(name: str, folder: Path) -> bool:
    """Whether the folder is whole and, for a pinned model, was built from the pinned revision."""
    if not _is_whole(folder):
        return False
    pin = pin_of(name)
    if not pin:
        return True
    if (folder / _REVISION_FILE).exists():
        return (folder / _REVISION_FILE).read_text() == pin.revision
    return _fingerprint(folder) == pin.fingerprint


def _fingerprint(folder: Path) -> str:
    """A hash of the configuration and of a hundred words' vectors, which any further training would change."""
    if not (folder / "word.npy").exists():
        return ""
    vectors = np.load(folder / "word.npy", mmap_mode="r")[2000:2100]
    return hashlib.sha256((folder / "config.json").read_bytes() + vectors.tobytes()).hexdigest()[:16]


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _SIZES_FILE).read_text() == _list_sizes(folder)
    except (OSError, UnicodeError):
        return False


def _build(name: str, head: "Head", folder: Path) -> None:
    """Convert the model in a folder beside its own, and rename that once everything is on the disk."""
    from selfrag.models.onnx.convert import convert

    log.info("Fetching and preparing %s (first use only)", name)
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        convert(name, head, partial)
    except (SelfRagError, OSError):
        raise
    except Exception as error:
        raise InputError(f"Cannot convert {name} ({one_line(error)}); is it whole, and made for this role?") from error
    pin = pin_of(name)
    if pin:
        (partial / _REVISION_FILE).write_text(pin.revision)
    (partial / _SIZES_FILE).write_text(_list_sizes(partial))
    for path in partial.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    shutil.rmtree(folder, ignore_errors=True)  # a damaged or outdated one
    partial.rename(folder)
