"""Turn any retriever's documents into passages."""

import hashlib
from collections.abc import Iterator

from langchain_core.documents import Document

from selfrag.records import Passage, describe_place, document_passage, document_place
from selfrag.text.clean import encodable
from selfrag.text.pieces import split_to_fit
from selfrag.text.words import overlap

MAX_PASSAGE_CHARACTERS = 1600
PIECES_OF_A_LONG_DOCUMENT = 2


def passages_of(document: Document, query: str) -> Iterator[Passage]:
    pieces = split_to_fit(encodable(document.page_content), len, MAX_PASSAGE_CHARACTERS)
    where = describe_place(document_place(document.metadata), str(document.metadata.get("source")))
    whole = len(pieces) == 1
    if not whole:
        pieces = sorted(pieces, key=lambda piece: -overlap(query, piece))[:PIECES_OF_A_LONG_DOCUMENT]
    for piece in pieces:
        digest = hashlib.sha256(f"{where}{piece}".encode()).hexdigest()[:16]
        name = digest if not document.id else document.id if whole else f"{document.id}#{digest}"
        passage = document_passage(name, piece, document.metadata)
        yield passage if whole else {**passage, "id": name}
