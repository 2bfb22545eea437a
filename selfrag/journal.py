"""A file of finished work, one JSON object with a `key` a line, from which a long run resumes."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO


def read_journal(journal: Path) -> dict[str, Any]:
    """Its entries, by key. There are none if it does not exist yet."""
    if not journal.exists():
        return {}
    entries = {}
    for line in journal.read_bytes().splitlines():
        with suppress(ValueError, KeyError, TypeError):  # a kill can leave half a line
            entry = json.loads(line)
            entries[entry["key"]] = entry
    return entries


def add_entry(file: TextIO, entry: Mapping[str, Any]) -> None:
    file.write("\n" + json.dumps(entry))  # the break comes first, to end any half-written line
    file.flush()
