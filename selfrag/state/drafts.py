"""The drafts as a checkpoint may keep them: without a word that has not passed the check."""

from selfrag.roles import Line, Usefulness
from selfrag.state import Candidate, State
from selfrag.state.progress import has_new_evidence, written
from selfrag.verify import CheckedSentence, failed
from selfrag.verify.remarks import checked_missing

WITHHELD = "(withheld)"


def without_unchecked_text(candidate: Candidate, question: str) -> Candidate:
    """Each sentence keeps its place and its verdict, so the edges decide as they would have."""
    passed = {position for position, each in enumerate(candidate["checked"]) if each["support"] == "full"}
    kept = candidate.copy()
    kept["draft"] = [
        sentence if position in passed else {"text": WITHHELD, "cites": []}
        for position, sentence in enumerate(candidate["draft"])
    ]
    kept["checked"] = [each if each["support"] == "full" else _verdict_alone(each) for each in candidate["checked"]]
    if not passed:
        kept.pop("layout", None)
    elif "layout" in candidate:
        kept["layout"] = [_line_if_passed(line, passed) for line in candidate["layout"]]
    if candidate["usefulness"]:
        kept["usefulness"] = _without_claims(candidate["usefulness"], question)
    kept.pop("rated_early", None)  # it can be asked for again
    return kept


def before_a_lost_draft(state: State) -> State | None:
    """If the run stopped between writing a draft and checking it, the state from which to write it again."""
    unchecked = written(state, state["round"])
    if not any(candidate["draft"][0]["text"] == WITHHELD for candidate in unchecked):
        return None
    before = state.copy()
    before["drafts"] = [candidate for candidate in state["drafts"] if candidate["round"] < state["round"]]
    if not has_new_evidence(before):  # it was a redraft, which began this round
        before["round"] -= 1
    return before


def _verdict_alone(sentence: CheckedSentence) -> CheckedSentence:
    return failed({"text": WITHHELD, "cites": []}, "the passages do not support it", sentence["support"])


def _line_if_passed(line: Line, passed: set[int]) -> Line:
    is_dropped = "sentence" in line and line["sentence"] not in passed
    return {**line, "text": WITHHELD} if is_dropped else line


def _without_claims(rating: Usefulness, question: str) -> Usefulness:
    """A judge's remarks may repeat a sentence that was dropped."""
    kept: Usefulness = {**rating, "reason": ""}
    if rating.get("missing") and not checked_missing(rating["missing"], question):
        kept["missing"] = WITHHELD
    return kept
