"""Which documents make a grid's rows, and how to tell whether one has changed."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from selfrag.errors import InputError
from selfrag.index.retriever import IndexRetriever
from selfrag.text.clean import count


@dataclass(frozen=True)
class RowDocument:
    source: str
    title: str
    amendments: list[str]
    problems: list[str]  # why any of these files could not be read in full
    has_text: bool = True

    @property
    def sources(self) -> list[str]:
        return [self.source, *self.amendments]


def row_documents(retriever: IndexRetriever, out: Path | None) -> list[RowDocument]:
    """All that the retriever's filter allows. A file that could not be read has a row too, so that it is not missed."""
    listing = retriever.shelf.listing(retriever.filter)
    nameless = [each for each in listing["documents"] if not each["source"]]
    if nameless:
        raise InputError(
            f"A grid has a row for each source, but the index has {count(len(nameless), 'document')} without one; "
            "give each a `source` in its metadata, or leave them out with a filter."
        )
    problems = {str(each["source"]): each["reason"] for each in listing["unread"]}
    own_file = str(out.resolve()) if out else None  # an earlier grid may have been ingested with its folder

    documents = []
    for family in retriever.families():
        amendments = [source for source in family.amendments if source != own_file]
        unread = [source for source in [family.source, *amendments] if source in problems]
        reasons = [f"{Path(source).name} was not read in full: {problems[source]}" for source in unread]
        documents.append(RowDocument(family.source, family.title, amendments, reasons))
    for source in problems.keys() - {each["source"] for each in listing["documents"]}:
        documents.append(RowDocument(source, "", [], [problems[source]], has_text=False))

    documents = [each for each in documents if each.source != own_file]
    if not documents:
        raise InputError("No document matches the filter; `selfrag status` shows what there is.")
    return sorted(documents, key=lambda each: each.source)


def fingerprint(retriever: IndexRetriever, document: RowDocument) -> str:
    """It changes with the document's or an amendment's text, and stays when other files come and go.

    Where the whole text cannot be had (a very long file), it changes with any change to the index.
    """
    held: list[object] = []
    for source in document.sources:
        excerpt = retriever.read(source, None)
        if excerpt and len(excerpt.passages) == excerpt.total:
            held.append(excerpt.passages)
        else:
            held.append([source, retriever.describe()["version"]])
    return hashlib.sha256(json.dumps(held, sort_keys=True).encode()).hexdigest()
