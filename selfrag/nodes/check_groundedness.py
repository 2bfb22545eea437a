"""IsSup: a judge grades each sentence and names its quotes; code confirms the quotes and the numbers."""

from selfrag.errors import UnreadableReply
from selfrag.roles import ChatRole, Inquiry, Roles
from selfrag.state import Candidate, State
from selfrag.state.progress import dropped, supported, written
from selfrag.state.rating import rating_of
from selfrag.state.step import Step, replaced
from selfrag.text.clean import count
from selfrag.verify import acheck_sentences, failed
from selfrag.waiting import both, side_by_side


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
    if _can_rate_meanwhile(state, roles, unchecked):
        draft = unchecked[0]
        checked, rating = await both(check(draft), rating_of(roles, inquiry, draft))
        drafts: list[Candidate] = [checked if dropped(checked) else {**checked, "rated_early": rating}]
    else:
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


def _can_rate_meanwhile(state: State, roles: Roles, drafts: list[Candidate]) -> bool:
    """A first draft mostly passes whole, so its two chat calls overlap. If it does not, that rating is thrown away.

    In round 2 a wasted call could be a tenth, and local judges would only take turns at the processor.
    """
    are_chat_models = isinstance(roles.groundedness, ChatRole) and isinstance(roles.usefulness, ChatRole)
    return are_chat_models and state["round"] == 1 and len(drafts) == 1
