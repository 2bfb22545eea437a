"""IsRel: grade all passages in one call, and keep the relevant ones."""

from selfrag.errors import UnreadableReply
from selfrag.roles import Inquiry, Relevance, Roles
from selfrag.state import State
from selfrag.state.step import Step, untried


def grade_passages(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    kept = state["evidence"]
    if not state["ungraded"]:
        return Step("insufficient", "the search found nothing new", {})
    passages = kept + state["ungraded"]
    try:
        verdict = _in_range(roles.relevance.grade_passages(inquiry, passages), len(passages))
    except UnreadableReply as error:
        return Step("unreadable", str(error), {"ungraded": [], "relevance": None, "failure": "unverifiable"})

    evidence = [passages[number - 1] for number in verdict["relevant"]]
    evidence += [passage for passage in kept if passage not in evidence]
    if not evidence and verdict["verdict"] != "ambiguous":
        verdict = {**verdict, "verdict": "insufficient"}
    scores = verdict.get("scores") or [float(passage in evidence) for passage in passages]
    update = {
        "ungraded": [],
        "relevance": verdict,
        "relevance_scores": state["relevance_scores"]
        | {passage["id"]: float(score) for passage, score in zip(passages, scores, strict=False)},
        "evidence": evidence,
        "evidence_is_new": state["evidence_is_new"] or len(evidence) > len(kept),
        # Evidence reused from the last turn came without a search, so the question itself is untried.
        "next_query": untried(state, verdict.get("next_query"), inquiry.question),
    }
    if verdict["verdict"] == "ambiguous":
        update["failure"] = "ambiguous"
    reason = f"{len(evidence)} of {len(passages)} relevant: {verdict['reason']}"
    detail = {"relevant": [passage["id"] for passage in evidence]}
    return Step(verdict["verdict"], reason, update, verdict.get("scores", []), detail)


def _in_range(verdict: Relevance, total: int) -> Relevance:
    numbers = verdict["relevant"]
    if len(set(numbers)) < len(numbers) or not all(1 <= number <= total for number in numbers):
        raise UnreadableReply(f"passage ids must be distinct, from 1 to {total}")
    if verdict["verdict"] not in ("sufficient", "insufficient", "conflicting", "ambiguous"):
        raise UnreadableReply(f"{verdict['verdict']!r} is no verdict")
    return verdict
