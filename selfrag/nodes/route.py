"""Retrieve: decide whether to search, and make a follow-up stand alone."""

from selfrag.errors import UnreadableReply
from selfrag.records import MAX_QUESTION_CHARACTERS
from selfrag.roles import Inquiry, Roles, Route
from selfrag.state import State
from selfrag.state.step import Search, Step
from selfrag.state.turn import last_evidence
from selfrag.text.asks import asks_what_there_is
from selfrag.waiting import call, off_the_loop


async def route(state: State, inquiry: Inquiry, roles: Roles, search: Search) -> Step:
    if inquiry.subject and asks_what_there_is(inquiry.question):
        reason = "it asks what there is"
        return Step("no", reason, {"routing": state["routing"] | {"retrieve": "no", "reason": reason}})
    verdict = await _verdict(inquiry, roles)
    question = verdict.get("question", "").strip()[:MAX_QUESTION_CHARACTERS] or inquiry.question
    routing = {**verdict, "question": question, "continuing": verdict["retrieve"] == "continue"}
    if inquiry.options.retrieve == "auto":
        if verdict["retrieve"] == "no" and verdict.get("reply", "").strip():
            return Step("no", verdict["reason"], {"routing": routing})
        # Only an index can say that the evidence is unchanged, and may still be seen.
        keys = last_evidence(state) if verdict["retrieve"] == "continue" else []
        if keys and search.library and (passages := await off_the_loop(search.library.recall, keys)):
            return Step("continue", verdict["reason"], {"routing": routing, "round": 1, "passages": passages})
    return Step("yes", verdict["reason"], {"routing": routing | {"retrieve": "yes"}})


async def _verdict(inquiry: Inquiry, roles: Roles) -> Route:
    if inquiry.options.retrieve == "always" and not inquiry.history:
        return {"retrieve": "yes", "reason": "set to search always"}
    try:
        verdict: Route = await call(roles.router, "route", inquiry)
    except UnreadableReply as error:
        return {"retrieve": "yes", "reason": f"unreadable route: {error}"}
    return verdict
