"""What an index holds, for its owner."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import TypedDict

from selfrag.filters import Filter
from selfrag.index.report import SetAside, Skipped
from selfrag.index.selection import Selector
from selfrag.index.store import Store
from selfrag.text.clean import encodable


class Status(TypedDict):
    index: str
    format: int
    embeddings: str | None
    tenant_key: str | None
    roots: list[str]
    files: int
    passages: int
    skipped: list[Skipped]
    set_aside: list[SetAside]
    set_aside_files: int


def status_of(store: Store, folder: Path, wanted: Filter) -> Status:
    """With a tenant key that the filter does not pin, there are only counts: a path may be a tenant's secret."""
    key = store.meta("tenant_key")
    files = Selector(with_set_aside=True).select(store, wanted).files if wanted else None
    rows = store.db.execute(
        "SELECT root, source, problem, set_aside, (SELECT count(*) FROM passages WHERE file_id = files.id) FROM files "
        "WHERE :files = 'null' OR id IN (SELECT value FROM json_each(:files)) ORDER BY path",
        {"files": json.dumps(files)},
    )
    roots: set[str] = set()
    skipped: list[Skipped] = []
    set_aside: Counter[str] = Counter()
    sizes: list[int] = []
    for root, source, problem, unmounted, passages in rows:
        roots.add(encodable(os.fsdecode(root)) or source or "(documents)")
        if unmounted is not None:
            set_aside[unmounted] += 1
            continue
        if problem:
            skipped.append({"path": source or "(a document)", "reason": problem})
        if passages:
            sizes.append(passages)
    shows_paths = not key or bool(wanted.on_key(key))
    folders: list[SetAside] = [{"path": path, "files": number} for path, number in set_aside.items()]
    return {
        "index": str(folder),
        "format": store.db.execute("PRAGMA user_version").fetchone()[0],
        "embeddings": store.meta("embedder"),
        "tenant_key": key,
        "roots": sorted(roots) if shows_paths else [],
        "files": len(sizes),
        "passages": sum(sizes),
        "skipped": skipped if shows_paths else [],
        "set_aside": folders if shows_paths else [],
        "set_aside_files": set_aside.total(),
    }
