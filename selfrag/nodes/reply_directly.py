"""Pass on the router's reply to a message that needs no search."""

from selfrag.roles import Inquiry, Roles
from selfrag.state import State
from selfrag.state.ending import ending
from selfrag.state.step import Step
from selfrag.verify.marks import split_marks
from selfrag.verify.remarks import checked_small_talk

STOCK_REPLY = "Ask me a question about your documents."


def reply_directly(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    routing = state["routing"]
    if "reply" not in routing:
        said = (
            f"I answer from {inquiry.subject}"
            if inquiry.subject[:1].isdigit()
            else f"My documents are about {inquiry.subject}"
        )
        return Step("direct", "what there is", ending(state, "direct", said.rstrip(".") + "."))
    reply, _ = split_marks(routing["reply"])
    if routing.get("small_talk"):
        return Step("direct", "small talk", ending(state, "direct", checked_small_talk(reply) or STOCK_REPLY))
    return Step("direct", "common knowledge", ending(state, "direct", f"Not from your documents: {reply}"))
