"""What formats 1 and 2 published: a record for each passage, and nothing of its file but a source and a title."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from selfrag.index.chroma_records import Record
from selfrag.index.file_copy import CopiedPassage, FileCopy
from selfrag.index.store import NO_TENANT
from selfrag.index.stored_passages import text_digest
from selfrag.index.terms import searchable
from selfrag.metadata import ID_KEY


def files_of(records: Iterable[Record]) -> list[FileCopy]:
    """Passages with the same source, title, date and version make one file. Each keeps its own metadata."""
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(json.dumps(_identity(record)), []).append(record)
    copies: list[FileCopy] = []
    next_passage = 1
    for number, (path, group) in enumerate(groups.items(), 1):
        group.sort(key=lambda record: record.metadata.get("page") or 0)
        passages = [_passage(passage_id, record) for passage_id, record in enumerate(group, next_passage)]
        next_passage += len(passages)
        copies.append({"file": _file(number, path, group[0]), "passages": passages, "tables": [], "rows": []})
    return copies


def vector_key(record: Record) -> str:
    return text_digest(record.id).hex()


def _more(record: Record) -> dict[str, Any]:
    """Format 2 has a title, a date, a version, metadata, a part and a document id here. Format 1 has none of them."""
    return dict(json.loads(record.metadata.get("more", "{}")))


def _identity(record: Record) -> dict[str, Any]:
    more = _more(record)
    source, title = record.metadata.get("source") or None, more.get("title") or ""
    return {"source": source, "title": title, "date": more.get("date"), "version": more.get("version")}


def _file(number: int, path: str, first: Record) -> dict[str, Any]:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    unknown = {"root": "", "stamp": "", "problem": None, "metadata": None, "language": None}
    return _identity(first) | unknown | {"id": number, "path": path, "read_at": now, "tenant": NO_TENANT}


def _passage(passage_id: int, record: Record) -> CopiedPassage:
    more, section = _more(record), record.metadata.get("section")
    metadata = more.get("metadata", {})
    if "document_id" in more:
        metadata[ID_KEY] = more["document_id"]
    return {
        "id": passage_id,
        "page": record.metadata.get("page") or None,
        "section": section or None,
        "text": record.text,
        "part": json.dumps(more["part"]) if "part" in more else None,
        "metadata": json.dumps(metadata) if metadata else None,
        "units": None,  # so they are found when it is read
        "heading": searchable(f"{more.get('title') or ''} {section or ''}"),
        "body": searchable(record.text),
        "vector": vector_key(record),
    }
