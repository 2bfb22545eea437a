"""What an ingest tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypedDict

Progress = Callable[[float, int], None]  # files done, files to do


class Skipped(TypedDict):
    path: str
    reason: str


class SetAside(TypedDict):
    path: str  # a folder that looks unmounted
    files: int  # that are kept from it, but not searched


@dataclass
class SyncReport:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    embedded: int = 0  # passages
    skipped: list[Skipped] = field(default_factory=list)  # files that were not read, or only in part
    set_aside: list[SetAside] = field(default_factory=list)
    files: int = 0  # this and `passages` count the whole index, afterwards
    passages: int = 0
