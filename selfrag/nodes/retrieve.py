"""Search, and turn any retriever's documents into passages that this turn has not seen."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import RetrieverLike

from selfrag.errors import OutageError, SelfRagError, one_line
from selfrag.records import Passage, describe_place, document_passage, document_place, short_source
from selfrag.roles import DescribedRetriever
from selfrag.state import State
from selfrag.state.progress import next_query
from selfrag.state.step import Step
from selfrag.text.clean import count, encodable, squeeze
from selfrag.text.pieces import split_to_fit
from selfrag.text.words import overlap, stems

MAX_PASSAGE_CHARACTERS = 1600
PIECES_OF_A_LONG_DOCUMENT = 2


def retrieve(state: State, retriever: RetrieverLike, k: int) -> Step:
    with _outages():
        documents = retriever.invoke(_query(state), **_arguments(state, retriever, k))
    return _step(state, documents, k)


async def aretrieve(state: State, retriever: RetrieverLike, k: int) -> Step:
    with _outages():
        documents = await retriever.ainvoke(_query(state), **_arguments(state, retriever, k))
    return _step(state, documents, k)


def _query(state: State) -> str:
    return next_query(state) or state["routing"]["question"]


def _arguments(state: State, retriever: RetrieverLike, k: int) -> dict[str, Any]:
    # Twice as many as needed, since duplicates and passages already seen are left out.
    return {"k": 2 * k + len(state["passages"])} if isinstance(retriever, DescribedRetriever) else {}


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except SelfRagError:
        raise
    except NotImplementedError as error:
        raise OutageError("The retriever has no synchronous search; call the graph with ainvoke.") from error
    except Exception as error:
        raise OutageError(f"The retriever failed ({one_line(error)}); check that its store is up.") from error


def _step(state: State, documents: Sequence[Document], k: int) -> Step:
    query, asked = _query(state), stems(state["routing"]["question"])
    seen = {_identity(passage, asked) for passage in state["passages"]}
    fresh: list[Passage] = []
    for passage in (passage for document in documents for passage in passages_of(document, query)):
        if _identity(passage, asked) not in seen:
            seen.add(_identity(passage, asked))
            fresh.append(passage)
        if len(fresh) == k:
            break
    update = {"round": state["round"] + 1, "queries": [*state["queries"], query], "passages": state["passages"] + fresh}
    return Step(count(len(fresh), "passage"), f"searched for: {query}", update, detail={"passages": fresh})


def _identity(passage: Passage, asked: set[str]) -> tuple[object, ...]:
    """A copy of a text counts apart only when the question names its file."""
    return (
        passage["section"],
        squeeze(passage["text"]),
        frozenset(asked & stems(short_source(passage).replace("_", " "))),
    )


def passages_of(document: Document, query: str) -> Iterator[Passage]:
    pieces = split_to_fit(encodable(document.page_content), len, MAX_PASSAGE_CHARACTERS)
    where = describe_place(document_place(document.metadata), str(document.metadata.get("source")))
    whole = len(pieces) == 1
    if not whole:
        pieces = sorted(pieces, key=lambda piece: -overlap(query, piece))[:PIECES_OF_A_LONG_DOCUMENT]
    for piece in pieces:
        digest = hashlib.sha256(f"{where}{piece}".encode()).hexdigest()[:16]
        name = digest if not document.id else document.id if whole else f"{document.id}#{digest}"
        yield document_passage(name, piece, document.metadata)
