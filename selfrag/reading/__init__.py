"""Carry out a plan. Each kind of reading has a file of its own."""

from dataclasses import dataclass, field
from itertools import zip_longest

from selfrag.reading.read import read
from selfrag.reading.search import find, one_a_document, unseen
from selfrag.records import MOST_READ, Passage, describe_place, is_piece
from selfrag.roles import Inquiry, Reading, ReadReading, RelevanceGrader
from selfrag.state.step import Search
from selfrag.waiting import side_by_side

MAX_READINGS = 4


@dataclass
class Harvest:
    """What a plan brought."""

    queries: list[str] = field(default_factory=list)  # that were searched for
    found: list[Passage] = field(default_factory=list)  # by them: the best `k` documents that are new to the turn
    reads: list[ReadReading] = field(default_factory=list)  # that could be carried out
    read: list[Passage] = field(default_factory=list)  # by them, seen before or not


async def carry_out(
    plan: list[Reading], inquiry: Inquiry, search: Search, grader: RelevanceGrader, seen: list[Passage]
) -> Harvest:
    """A reading that cannot be carried out, and an empty plan, become a search with the question."""
    harvest = Harvest()
    excerpts = []
    for reading in plan[:MAX_READINGS]:
        if reading["kind"] == "search":
            harvest.queries.append(reading["query"])
        elif passages := await read(reading, inquiry, search.library):
            harvest.reads.append(reading)
            excerpts.append(passages)
        else:
            harvest.queries.append(inquiry.question)
    if not plan:
        harvest.queries.append(inquiry.question)

    k = inquiry.options.k
    harvest.queries = list(dict.fromkeys(harvest.queries))[:k]
    rankings = await side_by_side(lambda query: find(query, inquiry, search, grader, len(seen)), harvest.queries)
    best = unseen(_in_turn([one_a_document(ranking) for ranking in rankings]), seen, inquiry.question)[:k]
    harvest.found = best + _other_pieces(best, _in_turn(rankings), inquiry.notes)
    harvest.read = _in_turn(excerpts)
    return harvest


def _other_pieces(best: list[Passage], found: list[Passage], notes: list[str]) -> list[Passage]:
    """The rest of each long document among the `best`, in the order `found`. A cut is noted for the user."""
    firsts = {passage["part"]["whole"]: passage for passage in best if is_piece(passage)}
    others: dict[int, dict[str, Passage]] = {document: {} for document in firsts}
    for passage in filter(is_piece, found):
        document = passage["part"]["whole"]
        if document in firsts and passage["id"] != firsts[document]["id"]:
            others[document][passage["id"]] = passage  # by id, since two queries may find one document
    taken = _in_turn([list(pieces.values()) for pieces in others.values()])[: MOST_READ - len(firsts)]

    for document, first in firsts.items():
        read = 1 + len([piece for piece in taken if piece["part"]["whole"] == document])
        if read < first["part"]["total"]:
            notes.append(
                f"Only {read} of {first['part']['total']} pieces of {describe_place(first)} were read, "
                "those with most of the question's words."
            )
    return taken


def _in_turn(lists: list[list[Passage]]) -> list[Passage]:
    """The first of each list, then the second of each, so that a cut at the end falls on all alike."""
    merged: list[Passage] = []
    for same_rank in zip_longest(*lists):
        merged += [passage for passage in same_rank if passage is not None]
    return merged
