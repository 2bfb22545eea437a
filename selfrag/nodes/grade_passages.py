"""IsRel: grade all passages in one call, and keep the relevant ones."""

from selfrag.errors import UnreadableReply
from selfrag.records import parts_of
from selfrag.roles import Inquiry, Relevance, Roles
from selfrag.state import State
from selfrag.state.step import Step
from selfrag.text.asks import needs_whole_table
from selfrag.waiting import call


async def grade_passages(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    before = state["relevance"]
    kept, graded = (before["relevant"], before["scores"]) if before else ([], [])
    fresh = range(len(graded) + 1, len(state["passages"]) + 1)
    if not fresh:
        return Step("insufficient", "the search found nothing new", {})
    numbers = [*kept, *fresh]
    grading = {"relevant": kept, "scores": graded, "missing": "", "next_query": ""}
    try:
        shown = [state["passages"][number - 1] for number in numbers]
        verdict = _in_range(await call(roles.relevance, "grade_passages", inquiry, shown), len(shown))
    except UnreadableReply as error:
        return Step("unreadable", str(error), {"relevance": grading | {"verdict": "unreadable", "reason": str(error)}})

    relevant = list(dict.fromkeys([*(numbers[n - 1] for n in verdict["relevant"]), *kept]))
    if needs_whole_table(inquiry.question):  # the rows that do not match are evidence too
        parts = [part for n in relevant for part in parts_of(state["passages"][n - 1], state["passages"])]
        relevant = list(dict.fromkeys(relevant + [state["passages"].index(part) + 1 for part in parts]))
    decision = verdict["verdict"] if relevant or verdict["verdict"] == "ambiguous" else "insufficient"
    scores = dict(enumerate(graded, 1)) | {number: float(number in relevant) for number in numbers}
    scores |= zip(numbers, map(float, verdict.get("scores") or []), strict=False)
    grading |= {**verdict, "verdict": decision, "relevant": relevant, "scores": list(scores.values())}
    reason = f"{len(relevant)} of {len(shown)} relevant: {verdict['reason']}"
    detail = {"relevant": [state["passages"][number - 1]["id"] for number in relevant]}
    routing = {**state["routing"], "question": grading.pop("question", inquiry.question)}
    return Step(decision, reason, {"relevance": grading, "routing": routing}, verdict.get("scores", []), detail)


def _in_range(verdict: Relevance, total: int) -> Relevance:
    numbers = verdict["relevant"]
    if len(set(numbers)) < len(numbers) or not all(1 <= number <= total for number in numbers):
        raise UnreadableReply(f"passage ids must be distinct, from 1 to {total}")
    if verdict["verdict"] not in ("sufficient", "insufficient", "conflicting", "ambiguous"):
        raise UnreadableReply(f"{verdict['verdict']!r} is no verdict")
    return verdict
