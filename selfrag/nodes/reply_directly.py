"""Pass on the router's reply to a message that needs no search."""

from selfrag.roles import Inquiry, Roles
from selfrag.state import State
from selfrag.state.ending import ending
from selfrag.state.step import Step
from selfrag.verify.quotes import split_marks


def reply_directly(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    routing = state["routing"]
    reply, _ = split_marks(routing["reply"])
    if routing.get("small_talk"):
        return Step("direct", "small talk", ending(state, "direct", reply))
    return Step("direct", "common knowledge", ending(state, "direct", f"Not from your documents: {reply}"))
