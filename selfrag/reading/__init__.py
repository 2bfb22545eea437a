"""Carry out a plan. Each kind of reading has a file of its own."""

from dataclasses import dataclass, field

from selfrag.reading.read import read
from selfrag.reading.search import in_turn, search_for
from selfrag.records import Passage
from selfrag.roles import Inquiry, Reading, ReadReading, RelevanceGrader
from selfrag.state.step import Search

MAX_READINGS = 4


@dataclass
class Harvest:
    """What a plan brought."""

    queries: list[str] = field(default_factory=list)  # that were searched for
    found: list[Passage] = field(default_factory=list)  # by them: the best documents that are new to the turn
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

    harvest.queries = list(dict.fromkeys(harvest.queries))[: inquiry.options.k]
    harvest.found = await search_for(harvest.queries, inquiry, search, grader, seen)
    harvest.read = in_turn(excerpts)
    return harvest
