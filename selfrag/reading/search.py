"""`search`: ask the retriever, whichever it is, for the passages nearest to a query."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, zip_longest
from typing import Any

from langchain_core.documents import Document
from langgraph.errors import GraphBubbleUp

from selfrag.errors import OutageError, SelfRagError, one_line
from selfrag.options import PLAIN_K
from selfrag.reading.budget import CANDIDATES, spread_over_pages, within_budget
from selfrag.reading.documents import passages_of
from selfrag.records import MOST_READ, Passage, describe_place, is_piece, short_source
from selfrag.roles import DescribedRetriever, Inquiry, RelevanceGrader, SortingGrader
from selfrag.state.step import Search
from selfrag.text.clean import squeeze
from selfrag.text.words import stems
from selfrag.waiting import off_the_loop, side_by_side


async def search_for(
    queries: list[str], inquiry: Inquiry, search: Search, grader: RelevanceGrader, seen: list[Passage]
) -> list[Passage]:
    """The best that these queries find between them, and that is not among the passages `seen` in this turn."""

    async def rank(**arguments: Any) -> list[list[Passage]]:
        return await side_by_side(lambda query: _find(query, arguments, inquiry, search, grader), queries)

    if inquiry.options.k is None and inquiry.room is not None and search.library:
        rankings = await rank(k=CANDIDATES + len(seen), widely=True)
        merged = in_turn([spread_over_pages(ranking) for ranking in rankings])
        return within_budget(unseen(merged, seen, inquiry.question), inquiry.room)

    k = inquiry.options.k or PLAIN_K
    rankings = await rank(**_depth(inquiry, search, len(seen)))
    merged = in_turn([one_a_document(ranking) for ranking in rankings])
    best = list(islice(unseen(merged, seen, inquiry.question), k))
    return best + _other_pieces(best, in_turn(rankings), inquiry.notes)


async def look_up(query: str, inquiry: Inquiry, search: Search) -> list[Passage]:
    """A search for the router, which needs to know what the documents have before it decides."""
    return await _retrieved(query, _depth(inquiry, search), search)


def _depth(inquiry: Inquiry, search: Search, seen: int = 0) -> dict[str, Any]:
    """More than are needed, since copies, passages already seen and those that the grader puts last give way."""
    if not isinstance(search.retriever, DescribedRetriever):
        return {}
    return {"k": 2 * (inquiry.options.k or PLAIN_K) + 20 + seen}


async def _find(
    query: str, arguments: dict[str, Any], inquiry: Inquiry, search: Search, grader: RelevanceGrader
) -> list[Passage]:
    """Best first. The `arguments` are for the retriever."""
    found = await _retrieved(query, arguments, search)
    if search.is_fallback:
        return [{**passage, "fallback": True} for passage in found]
    found = _on_the_subject(found, inquiry)
    # A second search keeps its order: it may be for a second hop, which the question does not name.
    if inquiry.round == 0 and isinstance(grader, SortingGrader):
        return await off_the_loop(grader.sort_passages, query, found)
    return found


async def _retrieved(query: str, arguments: dict[str, Any], search: Search) -> list[Passage]:
    with _outages():
        documents = await search.documents(query, **arguments)
    return await off_the_loop(_as_passages, documents, query)


def _on_the_subject(found: list[Passage], inquiry: Inquiry) -> list[Passage]:
    """For a follow-up, only those that the router chose, in its order."""
    ids = inquiry.among
    kept = [passage for passage in found if passage["id"] in ids]
    # The first search is the router's own again, so if it has none of them, this retriever's ids do not last.
    if not ids or (not kept and inquiry.round == 0):
        return found
    return sorted(kept, key=lambda passage: ids.index(passage["id"]))


def _as_passages(documents: Iterable[Document], query: str) -> list[Passage]:
    passages = []
    for document in documents:
        passages += passages_of(document, query)
    return passages


def one_a_document(found: list[Passage]) -> list[Passage]:
    """Of a long document only its first piece, so that it counts once among the `k`."""
    kept, documents = [], set()
    for passage in found:
        if not is_piece(passage):
            kept.append(passage)
        elif passage["part"]["whole"] not in documents:
            documents.add(passage["part"]["whole"])
            kept.append(passage)
    return kept


def _other_pieces(best: list[Passage], found: list[Passage], notes: list[str]) -> list[Passage]:
    """The rest of each long document among the `best`, in the order `found`. A cut is noted for the user."""
    firsts = {passage["part"]["whole"]: passage for passage in best if is_piece(passage)}
    others: dict[int, dict[str, Passage]] = {document: {} for document in firsts}
    for passage in filter(is_piece, found):
        document = passage["part"]["whole"]
        if document in firsts and passage["id"] != firsts[document]["id"]:
            others[document][passage["id"]] = passage  # by id, since two queries may find one document
    taken = in_turn([list(pieces.values()) for pieces in others.values()])[: MOST_READ - len(firsts)]

    for document, first in firsts.items():
        read = 1 + len([piece for piece in taken if piece["part"]["whole"] == document])
        if read < first["part"]["total"]:
            notes.append(
                f"Only {read} of {first['part']['total']} pieces of {describe_place(first)} were read, "
                "those with most of the question's words."
            )
    return taken


def in_turn(lists: list[list[Passage]]) -> list[Passage]:
    """The first of each list, then the second of each, so that a cut at the end falls on all alike."""
    merged: list[Passage] = []
    for same_rank in zip_longest(*lists):
        merged += [passage for passage in same_rank if passage is not None]
    return merged


def unseen(found: list[Passage], seen: list[Passage], question: str) -> Iterator[Passage]:
    """Without those that are among `seen`, and with one copy of each text. Lazily, since few of them are taken."""
    asked = stems(question)
    known = {_identity(passage, asked) for passage in seen}
    for passage in found:
        identity = _identity(passage, asked)
        if identity not in known:
            known.add(identity)
            yield passage


def _identity(passage: Passage, asked: set[str]) -> Hashable:
    """Copies of a text count as one, unless the question names the file of one: "the notice period for Globex"."""
    if is_piece(passage):  # like any other piece of its document
        return passage["part"]["whole"]
    named_in_question = asked & stems(short_source(passage).replace("_", " "))
    return passage["section"], squeeze(passage["text"]), frozenset(named_in_question)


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
