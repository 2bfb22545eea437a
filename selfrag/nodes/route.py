"""Retrieve: decide whether to search and what to read, and make a follow-up stand alone."""

from dataclasses import replace
from functools import partial
from typing import Any

from selfrag.errors import UnreadableReply
from selfrag.plan import plan_of
from selfrag.reading.search import look_up
from selfrag.records import MAX_QUESTION_CHARACTERS
from selfrag.roles import Inquiry, Roles, Route
from selfrag.state import State
from selfrag.state.step import Search, Step
from selfrag.state.turn import last_evidence
from selfrag.waiting import call, off_the_loop


async def route(state: State, inquiry: Inquiry, roles: Roles, search: Search) -> Step:
    must_search = inquiry.options.retrieve == "always"
    if must_search and not inquiry.history:
        return Step("yes", "set to search always", {"routing": state["routing"]})
    with_a_search = replace(inquiry, look_up=partial(look_up, inquiry=inquiry, search=search))
    try:
        verdict: Route = await call(roles.router, "route", with_a_search)
    except UnreadableReply as error:
        detail: dict[str, Any] = {"reason": str(error)}
        return Step("yes", "the route was unreadable", {"routing": state["routing"]}, detail=detail)

    question = verdict.get("question", "").strip()[:MAX_QUESTION_CHARACTERS] or inquiry.question
    is_continuing = verdict["retrieve"] == "continue"
    routing = {**verdict, "question": question, "plan": plan_of(verdict), "continuing": is_continuing}
    searching = {"routing": routing | {"retrieve": "yes"}}
    detail = {"reason": verdict.get("reason", ""), "question": question, "plan": routing["plan"]}
    if must_search:
        return Step("yes", "set to search always", searching, detail=detail)
    if verdict["retrieve"] == "no" and _has_a_reply(verdict, inquiry):
        return Step("no", "it needs no search", {"routing": routing}, detail=detail)
    # Only an index can say that the evidence is unchanged, and may still be seen.
    if is_continuing and search.library and (keys := last_evidence(state)):
        passages = await off_the_loop(search.library.recall, keys)
        if passages:
            update = {"routing": routing, "round": 1, "passages": passages}
            return Step("continue", "it asks for more of the last answer", update, detail=detail)
    return Step("yes", "a look-up" if question == inquiry.question else "a look-up, reworded", searching, detail=detail)


def _has_a_reply(verdict: Route, inquiry: Inquiry) -> bool:
    """The router's own; or, to "What is there?", the collection's description."""
    if verdict.get("overview"):
        return bool(inquiry.subject)
    return bool(verdict.get("reply", "").strip())
