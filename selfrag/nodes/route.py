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
    may_skip = inquiry.options.retrieve == "auto"
    evidence = last_evidence(state) if may_skip and verdict["retrieve"] == "continue" else []
    update = {"standalone": question, "routing": verdict}
    if may_skip and verdict["retrieve"] == "no" and verdict.get("reply", "").strip():
        return Step("no", verdict["reason"], update)
    if evidence:
        return Step("continue", verdict["reason"], update | {"round": 1, "ungraded": evidence, "seen": evidence})
    return Step("yes", verdict["reason"], update | {"next_query": question})


def _verdict(inquiry: Inquiry, roles: Roles) -> Route:
    if inquiry.options.retrieve == "always" and not inquiry.history:
        return {"retrieve": "yes", "reason": "set to search always"}
    try:
        return roles.router.route(inquiry)
    except UnreadableReply as error:
        return {"retrieve": "yes", "reason": f"unreadable route: {error}"}
