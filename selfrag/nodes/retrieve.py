"""Search, and turn any retriever's documents into passages that this turn has not seen."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import RetrieverLike

from selfrag.errors import OutageError, SelfRagError, one_line
from selfrag.records import Passage, describe_place, document_passage, document_place, short_source
from selfrag.roles import DescribedRetriever, WholeRetriever
from selfrag.scope import Scope
from selfrag.state import State
from selfrag.state.progress import next_query
from selfrag.state.step import Step
from selfrag.text.asks import asks_for_a_summary, needs_whole_table
from selfrag.text.clean import count, encodable, squeeze
from selfrag.text.pieces import split_to_fit
from selfrag.text.words import overlap, stems

MAX_PASSAGE_CHARACTERS = 1600
PIECES_OF_A_LONG_DOCUMENT = 2


def retrieve(state: State, retriever: RetrieverLike, k: int) -> Step:
    with _outages():
        documents = retriever.invoke(_query(state), **_arguments(state, retriever, k))
    return _step(state, documents, retriever, k)


async def aretrieve(state: State, retriever: RetrieverLike, k: int) -> Step:
    with _outages():
        documents = await retriever.ainvoke(_query(state), **_arguments(state, retriever, k))
    return _step(state, documents, retriever, k)


def _query(state: State) -> str:
    return next_query(state) or state["routing"]["question"]


def _arguments(state: State, retriever: RetrieverLike, k: int) -> dict[str, Any]:
    # More than are needed, since duplicates, passages already seen and those out of scope give way.
    return {"k": 2 * k + 20 + len(state["passages"])} if isinstance(retriever, DescribedRetriever) else {}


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


def _step(state: State, documents: Sequence[Document], retriever: RetrieverLike, k: int) -> Step:
    query, question = _query(state), state["routing"]["question"]
    found = [passage for document in documents for passage in passages_of(document, query)]
    if not state["round"]:  # a second search may be for a second hop, which the question does not name
        scope = Scope(question, found)
        found.sort(key=lambda passage: not scope.holds(passage))
    fresh = _unseen(found, state["passages"], question)[:k]
    if isinstance(retriever, WholeRetriever):
        fresh += _unseen(_rest_of(fresh, question, retriever), state["passages"] + fresh, question)
    update = {"round": state["round"] + 1, "queries": [*state["queries"], query], "passages": state["passages"] + fresh}
    return Step(count(len(fresh), "passage"), f"searched for: {query}", update, detail={"passages": fresh})


def _rest_of(best: list[Passage], question: str, retriever: WholeRetriever) -> list[Passage]:
    """The file to be summarised, or the table or list that is asked about as a whole."""
    if best and asks_for_a_summary(question):
        return retriever.around(best[0], is_whole_file=True)
    parts = [each for each in best[:3] if "part" in each and needs_whole_table(question)]
    return retriever.around(parts[0], is_whole_file=False) if parts else []


def _unseen(found: list[Passage], seen: list[Passage], question: str) -> list[Passage]:
    asked = stems(question)
    first = {_identity(passage, asked): passage for passage in reversed([*seen, *found])}
    return [passage for passage in found if first[_identity(passage, asked)] is passage]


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
