"""Ask the usefulness judge, as two nodes do."""

from itertools import chain

from selfrag.errors import UnreadableReply
from selfrag.roles import ChatRole, Inquiry, Roles, Sentence, Usefulness
from selfrag.state import Candidate
from selfrag.state.layout import rendered
from selfrag.waiting import call


async def rating_of(roles: Roles, inquiry: Inquiry, candidate: Candidate) -> Usefulness | str:
    """The verdict on what is left of a draft, or on all of one that is not yet checked. Else why it was unreadable."""
    failed = {position for position, each in enumerate(candidate["checked"]) if each["support"] != "full"}
    dropped = [candidate["checked"][position]["text"] for position in sorted(failed)]
    passed = {position: each for position, each in enumerate(candidate["draft"]) if position not in failed}
    kept: list[Sentence] = [{"text": each["text"], "cites": each["cites"]} for each in passed.values()]
    if "layout" in candidate and isinstance(roles.usefulness, ChatRole):  # the question may ask for that form
        cites = sorted(set(chain.from_iterable(each["cites"] for each in kept)))
        kept = [{"text": rendered(candidate["layout"], dict.fromkeys(passed, "")), "cites": cites}]
    passages = candidate["passages"]
    try:
        verdict: Usefulness = await call(roles.usefulness, "grade_usefulness", inquiry, kept, dropped, passages)
    except UnreadableReply as error:
        return str(error)
    return verdict if verdict["score"] in range(1, 6) else "the score must be from 1 to 5"
