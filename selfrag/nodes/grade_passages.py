"""IsRel: grade all passages in one call, and keep the relevant ones."""

from selfrag.errors import UnreadableReply
from selfrag.plan import plan_of
from selfrag.records import is_piece, parts_of
from selfrag.roles import Inquiry, Relevance, Roles
from selfrag.state import Grading, State
from selfrag.state.step import Step
from selfrag.waiting import call


async def grade_passages(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    before = state["relevance"]
    kept = before["relevant"] if before else []
    old_scores = before["scores"] if before else []
    fresh = range(len(old_scores) + 1, len(state["passages"]) + 1)
    read_whole = state.get("read_whole", [])
    if not fresh and not read_whole:
        return Step("insufficient", "the search found nothing new", {})

    # What was read whole is shown whole and in order, even if some of it was judged before.
    searched = [number for number in fresh if number not in read_whole]
    numbers = list(dict.fromkeys(kept + searched + read_whole))
    shown = [state["passages"][number - 1] for number in numbers]
    try:
        verdict: Relevance = await call(roles.relevance, "grade_passages", inquiry, shown)
        _check(verdict, len(shown))
    except UnreadableReply as error:
        unread: Grading = {"verdict": "unreadable", "relevant": kept, "scores": old_scores, "missing": "", "plan": []}
        return Step("unreadable", "the verdict was unreadable", {"relevance": unread}, detail={"reason": str(error)})

    chosen = [numbers[position - 1] for position in verdict["relevant"]]
    relevant = list(dict.fromkeys(chosen + kept))
    relevant += _other_parts(state, relevant, read_whole)
    if inquiry.room is not None:  # the local writer only quotes, and has no use for the rest
        relevant += _rest_of_their_readings(state, relevant, read_whole)
    scores = dict(enumerate(old_scores, 1))
    scores.update({number: 1.0 if number in relevant else 0.0 for number in numbers})
    scores.update(zip(numbers, map(float, verdict.get("scores") or []), strict=False))
    grading: Grading = {
        "verdict": verdict["verdict"] if relevant or verdict["verdict"] == "ambiguous" else "insufficient",
        "relevant": relevant,
        "scores": [scores[number] for number in sorted(scores)],
        "missing": verdict.get("missing", ""),
        "plan": plan_of(verdict),
        "lack": verdict.get("lack", ""),
    }
    if "closest" in verdict:
        grading["closest"] = [{**each, "passage": numbers[each["passage"] - 1]} for each in verdict["closest"]]
    routing = {**state["routing"], "question": verdict.get("question", inquiry.question)}
    detail = {
        "reason": verdict.get("reason", ""),
        "relevant": [state["passages"][number - 1]["id"] for number in relevant],
        "plan": grading["plan"],
    }
    reason = f"{len(relevant)} of {len(shown)} relevant"
    update = {"relevance": grading, "routing": routing}
    return Step(grading["verdict"], reason, update, verdict.get("scores", []), detail)


def _check(verdict: Relevance, total: int) -> None:
    numbers = verdict["relevant"]
    if len(set(numbers)) < len(numbers) or not all(1 <= number <= total for number in numbers):
        raise UnreadableReply(f"passage ids must be distinct, from 1 to {total}")
    if verdict["verdict"] not in ("sufficient", "insufficient", "conflicting", "ambiguous"):
        raise UnreadableReply(f"{verdict['verdict']!r} is no verdict")


def _other_parts(state: State, relevant: list[int], read_whole: list[int]) -> list[int]:
    """The rest of each relevant long document, and of each table or list that was read whole, as for a total."""
    passages = state["passages"]
    read = [passages[number - 1] for number in read_whole]
    found: list[int] = []
    for number in relevant:
        passage = passages[number - 1]
        if "part" in passage and number not in found:
            found += [passages.index(part) + 1 for part in parts_of(passage, passages if is_piece(passage) else read)]
    return [number for number in dict.fromkeys(found) if number not in relevant]


def _rest_of_their_readings(state: State, relevant: list[int], read_whole: list[int]) -> list[int]:
    """If any passage of a reading is relevant, the writer gets all: a document that does not match counts too."""
    ids = {number: state["passages"][number - 1]["id"] for number in relevant + read_whole}
    relevant_ids = {ids[number] for number in relevant}
    wanted: set[str] = set()
    for coverage in state.get("coverage", []):
        if not relevant_ids.isdisjoint(coverage["passages"]):
            wanted.update(coverage["passages"])
    return [number for number in dict.fromkeys(read_whole) if ids[number] in wanted - relevant_ids]
