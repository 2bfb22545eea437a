"""Convert a passage to the metadata of a LangChain document, and back."""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

from selfrag.records import Passage, Place
from selfrag.text.dates import dates_in

ID_KEY = "selfrag_id"  # under which a LangChain document's id is stored with its metadata
_OUR_KEYS = {"source", "page", "page_number", "section", "title", "date", "selfrag", ID_KEY}
_CARRIED_KEYS = {"id", "document_id", "version", "part", "units", "tables"}  # of a passage, under "selfrag"


def document_place(metadata: Mapping[str, Any]) -> Place:
    """The place of a LangChain document. With no section, its title serves as one, unless it came from an index."""
    title, section = _text_or_none(metadata.get("title")), _text_or_none(metadata.get("section"))
    if not section and "selfrag" not in metadata:
        section = title
    dates = dates_in(str(metadata.get("date") or "")[:100])
    return {
        "source": _text_or_none(metadata.get("source")),
        "page": _page_in(metadata),
        "section": section,
        "title": title,
        "date": dates[0] if dates else None,
        "metadata": own_keys(metadata),
    }


def _text_or_none(value: object) -> str | None:
    return str(value) if value else None


def _page_in(metadata: Mapping[str, Any]) -> int | None:
    """LangChain's loaders count `page_number` from 1, and `page` from 0."""
    if str(metadata.get("page_number")).isdecimal():
        return int(metadata["page_number"])
    if str(metadata.get("page")).isdecimal():
        return int(metadata["page"]) + 1
    return None


def document_metadata(passage: Passage) -> dict[str, Any]:
    """A passage's place as LangChain metadata. What only selfrag reads stands under its name, as text for any store."""
    named = {"source": passage["source"], "page_number": passage["page"], "section": passage["section"]}
    ours = {key: value for key, value in passage.items() if key in _CARRIED_KEYS}
    if "units" in ours:
        ours["text_digest"] = _digest(passage["text"])
    known = {
        "title": passage.get("title"),
        "date": passage.get("date"),
        "selfrag": json.dumps(ours, separators=(",", ":")),
    }
    return passage.get("metadata", {}) | named | {key: value for key, value in known.items() if value}


def document_passage(name: str, text: str, metadata: Mapping[str, Any]) -> Passage:
    """It has units only if it came from an index and its text is unchanged, which a splitter or compressor ends."""
    ours = {}
    with suppress(ValueError, TypeError):
        ours = dict(json.loads(metadata.get("selfrag", "{}")))
    if ours.pop("text_digest", None) != _digest(text):
        ours.pop("units", None)
        ours.pop("tables", None)
    return cast("Passage", {"id": name} | ours | {"text": text, **document_place(metadata)})


def _digest(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def own_keys(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The user's own, without those that make up a place."""
    own = {key: value for key, value in metadata.items() if key not in _OUR_KEYS}
    return as_json(own) if own else {}


def as_json(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that JSON can hold: a date or a path becomes text, and NaN becomes None."""
    return dict(json.loads(json.dumps(dict(metadata), default=str, skipkeys=True), parse_constant=lambda _: None))
