"""Where a setting comes from: the argument, then the SELFRAG_* variable, then .env, then the default."""

import io
import math
import os
from pathlib import Path
from typing import TypeVar

from dotenv import dotenv_values

from selfrag.errors import InputError

LOCAL = "local"
DEFAULT_INDEX = ".selfrag"
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Number = TypeVar("Number", int, float)


def variable(name: str) -> str | None:
    """The environment's value, else that of ./.env, which is never copied into the environment."""
    if value := os.environ.get(name):
        return value
    try:
        data = Path(".env").read_bytes()
    except OSError:
        return None
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    return dotenv_values(stream=io.StringIO(text)).get(name) or None


def setting(name: str, given: str | os.PathLike[str] | None = None) -> str | None:
    return os.fspath(given) if given else variable(f"SELFRAG_{name.upper()}")


def positive_setting(name: str, kind: type[Number], given: Number | None = None) -> Number | None:
    text = setting(name) if given is None else str(given)
    if text is None:
        return None
    try:
        if 0 < (value := kind(text)) < math.inf:
            return value
    except ValueError:
        pass
    raise InputError(f"{name} (SELFRAG_{name.upper()}) is {text!r}; set it to a number above 0.")


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "selfrag"
    return Path(setting("cache") or default).expanduser()
