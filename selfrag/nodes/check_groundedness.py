"""IsSup: a judge grades each sentence and names its quotes; code confirms the quotes and the numbers."""

from selfrag.errors import UnreadableReply
from selfrag.roles import Inquiry, Roles
from selfrag.state import Candidate, State, supported
from selfrag.state.step import Step, side_by_side
from selfrag.text.clean import count
from selfrag.verify import check_sentences, failed


def check_groundedness(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    unreadable: list[str] = []

    def check(candidate: Candidate) -> Candidate:
        try:
            checked = check_sentences(roles.groundedness, inquiry, candidate["draft"], candidate["passages"])
        except UnreadableReply as error:
            unreadable.append(str(error))
            checked = [failed(sentence, "it could not be checked") for sentence in candidate["draft"]]
        return {**candidate, "checked": checked}

    drafts = side_by_side(check, state["drafts"])
    detail = {"checked": [candidate["checked"] for candidate in drafts]}
    if len(unreadable) == len(drafts):
        return Step("unreadable", unreadable[0], {"drafts": drafts, "failure": "unverifiable"}, detail=detail)
    passed = sum(len(supported(candidate)) for candidate in drafts)
    total = sum(len(candidate["checked"]) for candidate in drafts)
    reason = f"{passed} of {count(total, 'sentence')} supported"
    if passed == total:
        return Step("full", reason, {"drafts": drafts}, detail=detail)
    return Step("partial" if passed else "none", reason, {"drafts": drafts, "failure": "unsupported"}, detail=detail)
