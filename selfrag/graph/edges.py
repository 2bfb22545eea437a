"""Where the loop goes next. Each edge is a pure function of the state."""

from typing import Literal

from selfrag.state import MAX_ROUNDS, State, best_candidate, dropped, goal, supported, usefulness_of

Settle = Literal["a draft passed", "none passed"]


def after_route(state: State) -> Literal["search", "continue", "no search"]:
    if state["ungraded"]:
        return "continue"
    return "search" if state["next_query"] else "no search"


def after_grading(state: State) -> Literal["search again", "relevant"] | Settle:
    verdict = state["relevance"]["verdict"] if state["relevance"] else "insufficient"
    if verdict == "insufficient" and _can_search_again(state):
        return "search again"
    return "relevant" if state["evidence_is_new"] and verdict != "ambiguous" else _settle(state)


def after_generating(state: State) -> Literal["drafted", "search again"] | Settle:
    if state["drafts"]:
        return "drafted"
    return "search again" if _can_search_again(state) else _settle(state)


def after_groundedness(state: State) -> Literal["supported", "redraft"] | Settle:
    if state["round"] < MAX_ROUNDS and all(dropped(draft) for draft in state["drafts"]):
        return "redraft"
    return "supported" if any(supported(draft) for draft in state["drafts"]) else _settle(state)


def after_usefulness(state: State) -> Literal["search again"] | Settle:
    falls_short = usefulness_of(best_candidate(state)) < goal(state)
    return "search again" if falls_short and _can_search_again(state) else _settle(state)


def _can_search_again(state: State) -> bool:
    return state["round"] < MAX_ROUNDS and bool(state["next_query"])


def _settle(state: State) -> Settle:
    return "a draft passed" if usefulness_of(best_candidate(state)) >= state["least_usefulness"] else "none passed"
