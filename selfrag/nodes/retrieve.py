"""Carry out the latest plan, and add the passages that this turn has not seen."""

from dataclasses import replace

from selfrag.reading import Harvest, carry_out
from selfrag.reading.budget import room_beside
from selfrag.roles import Inquiry, Roles
from selfrag.state import Coverage, State
from selfrag.state.progress import next_plan
from selfrag.state.step import Search, Step
from selfrag.text.clean import count

_DONE = {"read": "read a file", "sql": "ran a query", "each": "read each document", "diff": "compared two editions"}


async def retrieve(state: State, inquiry: Inquiry, roles: Roles, search: Search) -> Step:
    if inquiry.room is not None and state["relevance"]:  # round 1's relevant passages are shown again
        kept = [state["passages"][number - 1] for number in state["relevance"]["relevant"]]
        inquiry = replace(inquiry, room=room_beside(kept, inquiry.room))
    inquiry = replace(inquiry, among=state["routing"].get("among", []))
    harvest = await carry_out(next_plan(state), inquiry, search, roles.relevance, state["passages"])

    passages = state["passages"] + harvest.found
    numbers = {(passage["source"], passage["id"]): number for number, passage in enumerate(passages, 1)}
    read_whole = []
    for passage in harvest.read:
        key = passage["source"], passage["id"]
        if key not in numbers:
            passages.append(passage)
            numbers[key] = len(passages)
        elif "later_than" in passage:
            passages[numbers[key] - 1] = passage
        read_whole.append(numbers[key])

    coverage: list[Coverage] = []
    for _, outcome in harvest.outcomes:
        ids = [passage["id"] for passage in outcome.passages]
        coverage.append(
            {"passages": ids, "extent": outcome.extent, "gaps": outcome.gaps, "documents": outcome.documents}
        )
    reads = [reading for reading, _ in harvest.outcomes]
    fresh = passages[len(state["passages"]) :]
    update = {
        "round": state["round"] + 1,
        "queries": state["queries"] + harvest.queries,
        "reads": [*inquiry.reads, *reads],
        "failures": [*inquiry.failures, *harvest.failures],
        "coverage": state.get("coverage", []) + coverage,
        "passages": passages,
        "read_whole": read_whole,
    }
    detail = {"queries": harvest.queries, "reads": reads, "failures": harvest.failures, "passages": fresh}
    return Step(count(len(fresh), "passage"), _what_was_done(harvest), update, detail=detail)


def _what_was_done(harvest: Harvest) -> str:
    """Such as "made 2 searches". The queries are a model's words, so they are not in it."""
    done = []
    if harvest.queries:
        done.append("made 1 search" if len(harvest.queries) == 1 else f"made {len(harvest.queries)} searches")
    for reading, _ in harvest.outcomes:
        done.append("read a section" if "section" in reading else _DONE[reading["kind"]])
    if harvest.failures:
        done.append(f"{count(len(harvest.failures), 'reading')} failed")
    return ", ".join(done)
