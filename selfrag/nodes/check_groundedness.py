"""IsSup: a judge grades each sentence and names its quotes; code confirms the quotes and the numbers."""

from selfrag.errors import UnreadableReply
from selfrag.roles import Inquiry, Roles
from selfrag.state import Candidate, State
from selfrag.state.progress import supported, written
from selfrag.state.step import Step, replaced
from selfrag.text.clean import count
from selfrag.verify import acheck_sentences, failed
from selfrag.waiting import side_by_side


async def check_groundedness(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    unreadable: list[str] = []

    async def check(candidate: Candidate) -> Candidate:
        try:
            checked = await acheck_sentences(roles.groundedness, inquiry, candidate["draft"], candidate["passages"])
        except UnreadableReply as error:
            unreadable.append(str(error))
            checked = [failed(sentence, "it could not be checked") for sentence in candidate["draft"]]
        return {**candidate, "checked": checked}

    unchecked = written(state, state["round"])
    drafts = await side_by_side(check, unchecked)
    update = {"drafts": replaced(state["drafts"], unchecked, drafts)}
    detail = {"checked": [candidate["checked"] for candidate in drafts]}
    if len(unreadable) == len(drafts):
        return Step("unreadable", "the verdict was unreadable", update, detail={**detail, "reason": unreadable[0]})
    passed = sum(len(supported(candidate)) for candidate in drafts)
    total = sum(len(candidate["checked"]) for candidate in drafts)
    reason = f"{passed} of {count(total, 'sentence')} supported"
    if passed == total:
        return Step("full", reason, update, detail=detail)
    return Step("partial" if passed else "none", reason, update, detail=detail)
