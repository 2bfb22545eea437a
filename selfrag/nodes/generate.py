"""Draft an answer from the relevant passages, or redraft one that was not fully supported."""

from selfrag.errors import UnreadableReply
from selfrag.records import Passage
from selfrag.roles import Draft, Inquiry, Rejection, Roles
from selfrag.state import Candidate, State, dropped
from selfrag.state.step import Step, side_by_side, untried
from selfrag.text.clean import count


def generate(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    rejected: list[Rejection] = [
        {"text": sentence["text"], "reason": sentence["reason"]}
        for candidate in state["drafts"]
        for sentence in dropped(candidate)
    ]

    def write(passages: list[Passage]) -> Draft | UnreadableReply:
        try:
            return roles.writer.write(inquiry, passages, rejected)
        except UnreadableReply as error:
            return error

    groups = _groups(state["evidence"], 1 if inquiry.conflicting else inquiry.options.candidates)
    replies = side_by_side(write, groups)
    drafts: list[Candidate] = [
        {"passages": passages, "draft": sentences, "checked": [], "usefulness": None, "critique": 0.0}
        for passages, reply in zip(groups, replies, strict=True)
        if isinstance(reply, dict) and (sentences := [each for each in reply["sentences"] if each["text"].strip()])
    ]
    is_redraft = not state["evidence_is_new"]
    update = {
        "round": state["round"] + is_redraft,
        "drafts": drafts,
        "earlier_drafts": state["earlier_drafts"] + state["drafts"],
        "evidence_is_new": False,
    }
    if drafts:
        reason = ", ".join(count(len(candidate["draft"]), "sentence") for candidate in drafts)
        detail = {"drafts": [candidate["draft"] for candidate in drafts]}
        return Step("redrafted" if is_redraft else "drafted", reason, update, detail=detail)
    if isinstance(replies[0], UnreadableReply):
        return Step("unreadable", str(replies[0]), update | {"failure": "unverifiable"})
    update["next_query"] = untried(state, replies[0].get("next_query"), state["next_query"])
    return Step("abstained", "the passages do not hold the answer", update)


def _groups(evidence: list[Passage], candidates: int) -> list[list[Passage]]:
    """All passages together, since an answer may need several; then the best ones singly."""
    singles = [[passage] for passage in evidence] if len(evidence) > 1 else []
    return [evidence, *singles][:candidates]
