"""Retrieve: decide whether to search, and make a follow-up stand alone."""

from selfrag.errors import UnreadableReply
from selfrag.records import MAX_QUESTION_CHARACTERS
from selfrag.roles import Inquiry, Roles, Route
from selfrag.state import State
from selfrag.state.step import Step
from selfrag.state.turn import last_evidence


def route(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    verdict = _verdict(inquiry, roles)
    question = verdict.get("question", "").strip()[:MAX_QUESTION_CHARACTERS] or inquiry.question
    routing = {**verdict, "question": question, "continuing": verdict["retrieve"] == "continue"}
    if inquiry.options.retrieve == "auto":
        if verdict["retrieve"] == "no" and verdict.get("reply", "").strip():
            return Step("no", verdict["reason"], {"routing": routing})
        if verdict["retrieve"] == "continue" and (passages := last_evidence(state)):
            return Step("continue", verdict["reason"], {"routing": routing, "round": 1, "passages": passages})
    return Step("yes", verdict["reason"], {"routing": routing | {"retrieve": "yes"}})


def _verdict(inquiry: Inquiry, roles: Roles) -> Route:
    if inquiry.options.retrieve == "always" and not inquiry.history:
        return {"retrieve": "yes", "reason": "set to search always"}
    try:
        return roles.router.route(inquiry)
    except UnreadableReply as error:
        return {"retrieve": "yes", "reason": f"unreadable route: {error}"}
