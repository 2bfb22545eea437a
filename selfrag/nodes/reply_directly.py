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
    if routing.get("overview"):
        return Step("direct", "what there is", ending(state, "direct", _overview(inquiry.subject)))
    reply, _ = split_marks(routing.get("reply", ""))
    if routing.get("small_talk") or not reply:
        return Step("direct", "small talk", ending(state, "direct", checked_small_talk(reply) or STOCK_REPLY))
    return Step("direct", "common knowledge", ending(state, "direct", f"Not from your documents: {reply}"))


def _overview(subject: str) -> str:
    """An index's subject is a count with titles, "4 documents: Leave; Pay". A user's is a topic, "staff rules"."""
    opening = "I answer from" if subject[:1].isdigit() else "My documents are about"
    return f"{opening} {subject.rstrip('.')}."
