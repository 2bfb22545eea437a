"""A passage as a Chroma record. Its metadata is flat, and is kept to Chroma Cloud's limits on any server."""

import base64
import json
import zlib
from itertools import count
from typing import Any, NamedTuple

from selfrag.errors import InputError
from selfrag.filters import tags
from selfrag.index.stored_passages import text_digest
from selfrag.records import Passage
from selfrag.units import with_units

_MAX_KEYS = 32
_EDITION_KEYS = 2  # "first" and "last", which the server adds
_MAX_VALUE_BYTES = 4096
_MAX_TEXT_BYTES = 16_384
_MAX_SECTION_CHARACTERS = 1000
_MORE = ("page", "title", "date", "version", "metadata", "part", "document_id")  # as JSON, under one key


class Record(NamedTuple):
    passage: Passage
    root: str  # the path that was ingested, from which a filter's relative paths count


def tag_key(key: str, value: str) -> str:
    """A key of its own for each value, since Chroma's keys are short and its values are not lists."""
    return f"tag {text_digest(json.dumps([key, value])).hex()[:24]}"


def tags_of(passage: Passage) -> dict[str, Any]:
    """All that a filter can name."""
    identity = {"source": passage["source"], "title": passage.get("title"), "date": passage.get("date")}
    return passage.get("metadata", {}) | identity


def metadata_of(record: Record) -> dict[str, Any]:
    passage = record.passage
    more = {key: value for key, value in passage.items() if key in _MORE} | {"root": record.root}
    flat: dict[str, Any] = {
        "source": passage["source"] or "",
        "section": (passage["section"] or "")[:_MAX_SECTION_CHARACTERS],
        "more": json.dumps(more, ensure_ascii=False),
    }
    flat |= {tag_key(key, value): True for key, value in tags(tags_of(passage))}
    spare_keys = _MAX_KEYS - _EDITION_KEYS - len(flat)
    has_a_long_value = any(len(str(value).encode()) > _MAX_VALUE_BYTES for value in flat.values())
    if spare_keys < 1 or has_a_long_value or len(passage["text"].encode()) > _MAX_TEXT_BYTES:
        raise InputError(
            f"A passage of {passage['source']} is too large to publish; keep its metadata to 23 values and 4,000 bytes."
        )
    structure = _packed_structure(passage)
    # Only a table of thousands of columns does not fit. A replica then reads that passage as text from outside.
    return flat | structure if len(structure) <= spare_keys else flat


def place_of(name: str, metadata: dict[str, Any]) -> Record:
    """Without its text and units."""
    more = json.loads(metadata.get("more", "{}"))
    root = more.pop("root", "")
    place = {key: metadata.get(key) or None for key in ("source", "page", "section")}  # formats 1 and 2 have a page
    return Record(place | more | {"id": name, "text": ""}, root)


def passage_of(name: str, text: str, metadata: dict[str, Any]) -> Passage:
    passage = place_of(name, metadata).passage
    passage["text"] = text
    packed = ""
    for number in count(1):
        if f"units {number}" not in metadata:
            break
        packed += metadata[f"units {number}"]
    if not packed:  # as formats 1 and 2 published it
        return with_units(passage)
    structure = json.loads(zlib.decompress(base64.b64decode(packed)))
    return {**passage, "units": structure["units"], "tables": structure["tables"]}


def _packed_structure(passage: Passage) -> dict[str, str]:
    """Its units and tables, compressed, under as many keys as that takes: "units 1", "units 2" and so on."""
    structure = json.dumps({"units": passage["units"], "tables": passage["tables"]}, separators=(",", ":"))
    packed = base64.b64encode(zlib.compress(structure.encode())).decode()
    starts = range(0, len(packed), _MAX_VALUE_BYTES)
    return {f"units {number}": packed[start : start + _MAX_VALUE_BYTES] for number, start in enumerate(starts, 1)}
