"""LangChain documents on their way in: which belong together, and which earlier ones they replace."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from selfrag.errors import InputError
from selfrag.index.store import FileRecord, Held
from selfrag.index.stored_passages import text_digest
from selfrag.index.tenants import tenant_of
from selfrag.index.writer import IndexWriter
from selfrag.metadata import own_keys
from selfrag.readers.loaders import outline_of
from selfrag.records import Identity
from selfrag.text.clean import encodable

if TYPE_CHECKING:
    from langchain_core.documents import Document

Replace = Literal["source", "id"] | None

# LangChain's loaders and splitters number the pieces of one document by these. They say nothing of whose it is.
_POSITION_KEYS = {"start_index", "page_label", "total_pages", "row", "seq_num"}


class _Match(NamedTuple):
    """A new document replaces the earlier ones that have the same of this."""

    tenant: str
    by: Literal["id", "source", "text"]
    name: str


def checked_documents(documents: Iterable["Document"], replace: Replace) -> list["Document"]:
    if replace not in ("source", "id", None):
        raise InputError(f'replace is {replace!r}; choose "source" or "id".')
    batch = list(documents)
    for document in batch:
        if not hasattr(document, "page_content"):
            raise InputError(f"A {type(document).__name__} is not a Document; wrap text as Document(text).")
        if replace == "id" and not document.id:
            raise InputError('A document has no id; give each one, or use replace="source".')
    return batch


def add(writer: IndexWriter, documents: Iterable["Document"], replace: Replace) -> None:
    key = writer.store.meta("tenant_key")
    arriving: dict[_Match, list[Document]] = defaultdict(list)
    for document in documents:
        arriving[_match_of(document, tenant_of(key, document.metadata), replace)].append(document)
    files = _grouped(arriving, key)
    replaced = _replaced(writer.store.held_documents({match.tenant for match in arriving}), arriving, replace)
    if replace is None:
        for match, new in arriving.items():
            _refuse_a_conflict(match, new, replaced[match])
    # A file that is written again is replaced whole, or found to be unchanged.
    rewritten = {(file.tenant, file.path) for file in files}
    stale: list[Held] = []
    for old in replaced.values():
        stale += [each for each in old if (each.tenant, each.path) not in rewritten]
    for file, group in files.items():
        writer.put(file, outline_of(group))
    writer.finish()  # first, so that an embedder's outage leaves the earlier documents
    writer.report.removed += writer.store.remove_passages(stale)


def labels(metadata: Mapping[str, Any]) -> str:
    """The user's metadata that could say whose a document is, in a form that can be compared."""
    own = {key: value for key, value in own_keys(metadata).items() if key not in _POSITION_KEYS}
    return json.dumps(own, sort_keys=True)


def _source_of(document: "Document") -> str | None:
    return encodable(str(document.metadata.get("source") or "")) or None


def _match_of(document: "Document", tenant: str, replace: Replace) -> _Match:
    source = _source_of(document)
    if source and (replace == "source" or not document.id):
        return _Match(tenant, "source", source)
    if document.id:
        return _Match(tenant, "id", encodable(document.id))
    # With its metadata, since two customers may each have the same words.
    return _Match(tenant, "text", text_digest(encodable(document.page_content) + labels(document.metadata)).hex())


def _grouped(arriving: Mapping[_Match, list["Document"]], key: str | None) -> dict[FileRecord, list["Document"]]:
    """The pieces of one document make one file. Those that state another title, date or version make another."""
    files: dict[FileRecord, list[Document]] = defaultdict(list)
    for match, documents in arriving.items():
        for document in documents:
            source = _source_of(document)
            identity = repr([source, bool(document.id), *(document.metadata.get(name) for name in Identity._fields)])
            path = f"{match.by}:{match.name}#{text_digest(encodable(identity)).hex()}"
            tags = json.dumps({key: document.metadata[key]}, default=str) if key else None
            files[FileRecord(path, root="", source=source, metadata=tags, tenant=match.tenant)].append(document)
    return files


def _replaced(
    held: Iterable[Held], arriving: Mapping[_Match, list["Document"]], replace: Replace
) -> dict[_Match, list[Held]]:
    replaced: dict[_Match, list[Held]] = {match: [] for match in arriving}
    for each in held:
        matches = [_Match(each.tenant, "id", each.document_id or "")]
        if replace == "source" or not each.document_id:  # by default, only its own id replaces a document that has one
            matches.append(_Match(each.tenant, "source", each.source or ""))
        for match in matches:
            if match in replaced:
                replaced[match].append(each)
    return replaced


def _refuse_a_conflict(match: _Match, new: list["Document"], old: list[Held]) -> None:
    """The error names no earlier value: that may be another customer's."""
    coming = {(_source_of(each), labels(each.metadata)) for each in new}
    going = {(each.source, labels(each.metadata)) for each in old if each.passage is not None}
    if going - coming or (match.by == "id" and len(coming) > 1):
        raise InputError(
            f"Another document has the {match.by} {match.name!r}, with other metadata; nothing was changed. "
            f'To replace it, pass replace="{match.by}". To keep both, give each an id of its own, '
            "or give the index a tenant_key."
        )
