"""Search, and turn any retriever's documents into passages that this turn has not seen."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest

from langchain_core.documents import Document
from langgraph.errors import GraphBubbleUp

from selfrag.errors import OutageError, SelfRagError, one_line
from selfrag.records import MOST_AROUND, Passage, describe_place, document_passage, document_place, short_source
from selfrag.roles import DescribedRetriever, Inquiry, Library
from selfrag.scope import Scope
from selfrag.state import State
from selfrag.state.progress import next_query
from selfrag.state.step import Search, Step
from selfrag.text.asks import asks_for_a_summary, needs_whole_table
from selfrag.text.clean import count, encodable, squeeze
from selfrag.text.pieces import split_to_fit
from selfrag.text.words import overlap, stems
from selfrag.waiting import call, off_the_loop, side_by_side

MAX_QUERIES = 4
MAX_PASSAGE_CHARACTERS = 1600
PIECES_OF_A_LONG_DOCUMENT = 2


async def retrieve(state: State, inquiry: Inquiry, search: Search) -> Step:
    question, k = inquiry.question, inquiry.options.k
    parts = (
        [] if state["round"] else [each for each in dict.fromkeys(state["routing"].get("queries", [])) if each.strip()]
    )
    queries = parts[: min(MAX_QUERIES, k)] if len(parts) > 1 else [next_query(state) or question]
    # More than are needed, since duplicates, passages already seen and those out of scope give way.
    depth = {"k": 2 * k + 20 + len(state["passages"])} if isinstance(search.retriever, DescribedRetriever) else {}

    async def ranked(query: str) -> list[Passage]:
        with _outages():
            documents = await call(search.retriever, "invoke", query, **search.arguments | depth)
        found = [each for document in filter(search.admits, documents) for each in passages_of(document, query)]
        if search.is_fallback:
            return [{**each, "fallback": True} for each in found]
        # A second search may be for a second hop, which the question does not name.
        return found if state["round"] else await off_the_loop(_in_scope_first, query, found)

    rankings = await side_by_side(ranked, queries)
    fresh = _unseen(_in_turn(rankings), state["passages"], question)[:k]
    if search.library and not state["round"]:
        firsts = [each[0] for each in rankings if each]
        fresh = _unseen(await off_the_loop(_with_the_rest, fresh, firsts, inquiry, search.library), [], question)
    update = {"round": state["round"] + 1, "queries": state["queries"] + queries, "passages": state["passages"] + fresh}
    return Step(count(len(fresh), "passage"), f"searched for: {'; '.join(queries)}", update, detail={"passages": fresh})


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except (SelfRagError, GraphBubbleUp):  # the second is an interrupt
        raise
    except NotImplementedError as error:
        raise OutageError("The retriever has no synchronous search; call the graph with ainvoke.") from error
    except Exception as error:
        raise OutageError(f"The retriever failed ({one_line(error)}); check that its store is up.") from error


def _in_scope_first(query: str, found: list[Passage]) -> list[Passage]:
    scope = Scope(query, found)
    return sorted(found, key=lambda passage: not scope.holds(passage))


def _in_turn(rankings: Iterable[list[Passage]]) -> list[Passage]:
    return [each for rank in zip_longest(*rankings) for each in rank if each]


def _with_the_rest(best: list[Passage], firsts: list[Passage], inquiry: Inquiry, library: Library) -> list[Passage]:
    """Each query's file, for a summary; or the table or list that is asked about as a whole."""
    if asks_for_a_summary(inquiry.question):
        files = [library.around(each, is_whole_file=True) for each in firsts]
        for first in (each[0] for each in files if len(each) == MOST_AROUND):
            inquiry.notes.append(f"Only the first {MOST_AROUND} passages of {short_source(first)} were read.")
        return _in_turn(files) or best
    parts = [each for each in best[:3] if "part" in each and needs_whole_table(inquiry.question)]
    rest = library.around(parts[0], is_whole_file=False) if parts else []
    return best + [each for each in rest if each not in best]


def _unseen(found: list[Passage], seen: list[Passage], question: str) -> list[Passage]:
    asked = stems(question)
    first: dict[object, Passage] = {}
    for passage in [*seen, *found]:
        first.setdefault(_identity(passage, asked), passage)
    return [passage for passage in first.values() if passage not in seen]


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
        passage = document_passage(name, piece, document.metadata)
        yield passage if whole else {**passage, "id": name}
