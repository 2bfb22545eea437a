"""Draft an answer from the relevant passages, or redraft one that was not fully supported."""

from selfrag.errors import UnreadableReply
from selfrag.records import Passage
from selfrag.roles import Draft, Inquiry, Rejection, Roles
from selfrag.state import Candidate, State
from selfrag.state.progress import dropped, evidence, has_new_evidence
from selfrag.state.step import Step
from selfrag.text.clean import count
from selfrag.waiting import call, side_by_side


async def generate(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    rejected: list[Rejection] = []
    for candidate in state["drafts"]:
        rejected += [{"text": sentence["text"], "reason": sentence["reason"]} for sentence in dropped(candidate)]

    async def write(passages: list[Passage]) -> Draft | UnreadableReply:
        try:
            draft: Draft = await call(roles.writer, "write", inquiry, passages, rejected)
        except UnreadableReply as error:
            return error
        return draft

    groups = _groups(evidence(state), 1 if inquiry.conflicting or inquiry.reads else inquiry.options.candidates)
    replies = await side_by_side(write, groups)
    is_redraft = not has_new_evidence(state)
    round = state["round"] + 1 if is_redraft else state["round"]
    drafts = [_candidate(round, passages, reply) for passages, reply in zip(groups, replies, strict=True)]
    update = {"round": round, "drafts": state["drafts"] + drafts}
    if texts := [candidate["draft"] for candidate in drafts if candidate["draft"]]:
        reason = ", ".join(count(len(sentences), "sentence") for sentences in texts)
        return Step("redrafted" if is_redraft else "drafted", reason, update, detail={"drafts": texts})
    if isinstance(replies[0], UnreadableReply):
        return Step("unreadable", "the draft was unreadable", update, detail={"reason": str(replies[0])})
    return Step("abstained", "the passages do not hold the answer", update)


def _candidate(round: int, passages: list[Passage], reply: Draft | UnreadableReply) -> Candidate:
    draft: Draft = {"sentences": []} if isinstance(reply, UnreadableReply) else reply
    sentences = [sentence for sentence in draft["sentences"] if sentence["text"].strip()]
    candidate: Candidate = {
        "round": round,
        "passages": passages,
        "draft": sentences,
        "next_query": "" if sentences else draft.get("next_query", ""),
        "checked": [],
        "usefulness": None,
        "critique": 0.0,
        "left_out": draft.get("left_out", 0),
    }
    if "layout" in draft:
        candidate["layout"] = draft["layout"]
    ids = {number: passage["id"] for number, passage in enumerate(passages, 1)}
    if "matching" in draft:
        candidate["matching"] = [ids[number] for number in draft["matching"] if number in ids]
    if "not_matching" in draft:
        candidate["not_matching"] = [ids[number] for number in draft["not_matching"] if number in ids]
    return candidate


def _groups(evidence: list[Passage], candidates: int) -> list[list[Passage]]:
    """All passages together, since an answer may need several; then the best ones singly."""
    singles = [[passage] for passage in evidence] if len(evidence) > 1 else []
    return [evidence, *singles][:candidates]
