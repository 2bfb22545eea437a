"""Where the loop goes next. Each edge is a pure function of the verdicts."""

from typing import Literal

from selfrag.state import State, progress
from selfrag.state.progress import MAX_ROUNDS, best_candidate, held_back, usefulness_of, written

Settle = Literal["a draft passed", "none passed"]


def after_route(state: State) -> Literal["search", "continue", "no search"]:
    if state["routing"]["retrieve"] == "yes":
        return "search"
    return "no search" if state["routing"]["retrieve"] == "no" else "continue"


def after_grading(state: State) -> Literal["search again", "relevant"] | Settle:
    verdict = state["relevance"]["verdict"] if state["relevance"] else "insufficient"
    if verdict in ("insufficient", "unreadable") and _can_search_again(state):
        return "search again"
    return "relevant" if verdict != "ambiguous" and progress.has_new_evidence(state) else _settle(state)


def after_generating(state: State) -> Literal["drafted", "search again", "keep the first"] | Settle:
    if written(state, state["round"]):
        return "drafted"
    if _can_search_again(state):
        return "search again"
    return "keep the first" if held_back(state) else _settle(state)


def after_groundedness(state: State) -> Literal["supported", "redraft"] | Settle:
    drafts = written(state, state["round"])
    if state["round"] < MAX_ROUNDS and all(map(progress.dropped, drafts)):
        return "redraft"
    return "supported" if any(map(progress.supported, drafts)) or held_back(state) else _settle(state)


def after_usefulness(state: State) -> Literal["search again"] | Settle:
    falls_short = usefulness_of(best_candidate(state)) < progress.goal(state)
    return "search again" if falls_short and _can_search_again(state) else _settle(state)


def after_refusing(state: State) -> Literal["the user replied", "refused"]:
    return "refused" if state["result"] else "the user replied"


def _can_search_again(state: State) -> bool:
    return state["round"] < MAX_ROUNDS and bool(progress.next_plan(state))


def _settle(state: State) -> Settle:
    passed = usefulness_of(best_candidate(state)) >= state["turn"]["least_usefulness"]
    return "a draft passed" if passed else "none passed"
