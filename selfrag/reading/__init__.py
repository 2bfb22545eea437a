"""Carry out a plan. Each kind of reading has a file of its own."""

from dataclasses import dataclass, field, replace

from selfrag.errors import FailedReading
from selfrag.plan import Reading, WholeReading, describe_reading
from selfrag.reading.diff import compare
from selfrag.reading.each import read_each
from selfrag.reading.later import with_later_documents
from selfrag.reading.outcome import Outcome, size
from selfrag.reading.read import read
from selfrag.reading.search import in_turn, search_for
from selfrag.reading.sql import compute
from selfrag.records import Passage
from selfrag.roles import Inquiry, Library, RelevanceGrader
from selfrag.state.step import Search
from selfrag.waiting import off_the_loop

MAX_READINGS = 6
SHARE_FOR_SEARCHES = 0.25  # of the room, where a plan has other readings too


@dataclass
class Harvest:
    """What a plan brought."""

    queries: list[str] = field(default_factory=list)  # that were searched for
    found: list[Passage] = field(default_factory=list)  # by them: the best documents that are new to the turn
    outcomes: list[tuple[WholeReading, Outcome]] = field(default_factory=list)  # of the other readings
    failures: list[str] = field(default_factory=list)  # each a reading, with why it could not be carried out

    @property
    def read(self) -> list[Passage]:
        """By the other readings, whether the turn has seen them or not."""
        return in_turn([outcome.passages for _, outcome in self.outcomes])


async def carry_out(
    plan: list[Reading], inquiry: Inquiry, search: Search, grader: RelevanceGrader, seen: list[Passage]
) -> Harvest:
    """A reading that cannot be carried out, and an empty plan, become a search with the question."""
    harvest, others = Harvest(), []
    for reading in plan[:MAX_READINGS]:
        if reading["kind"] == "search":
            harvest.queries.append(reading["query"])
        elif search.library:
            others.append(reading)
        else:
            harvest.queries.append(inquiry.question)
    if search.library and others:
        await off_the_loop(_read_whole, others, search.library, inquiry.room, harvest)
    if harvest.failures or not plan:
        harvest.queries.append(inquiry.question)

    harvest.queries = list(dict.fromkeys(harvest.queries))[: inquiry.options.k]
    if inquiry.room is not None:
        inquiry = replace(inquiry, room=max(inquiry.room - size(harvest.read), 0))
    harvest.found = await search_for(harvest.queries, inquiry, search, grader, seen)
    if search.library and not search.is_fallback:
        files = [outcome.passages[0] for reading, outcome in harvest.outcomes if reading["kind"] == "read"]
        known = seen + harvest.read
        harvest.found = await off_the_loop(with_later_documents, harvest.found, files, known, inquiry, search.library)
    return harvest


def _read_whole(readings: list[WholeReading], library: Library, room: int | None, harvest: Harvest) -> None:
    """Each has an equal share of the room that those before it have left."""
    if room is not None and harvest.queries:
        room = int(room * (1 - SHARE_FOR_SEARCHES))
    for position, reading in enumerate(readings):
        share = None if room is None else max((room - size(harvest.read)) // (len(readings) - position), 1)
        try:
            harvest.outcomes.append((reading, _outcome_of(reading, library, share)))
        except FailedReading as failure:
            harvest.failures.append(f"{describe_reading(reading)}\nIt failed: {failure}.")


def _outcome_of(reading: WholeReading, library: Library, room: int | None) -> Outcome:
    if reading["kind"] == "read":
        return read(reading, library, room)
    if reading["kind"] == "sql":
        return compute(reading, library, room)
    if reading["kind"] == "each":
        return read_each(reading, library, room)
    return compare(reading, library, room)
