"""What the command and the page say about a run, in the same words."""

from collections.abc import Sequence

from selfrag.evaluation.run import Trial
from selfrag.evaluation.summary import Counts, Summary

PLAIN_RAG = "one search and the same writer, with nothing graded or checked. It shows what the checks add."
MEANINGS = {
    "right": "right answers, as a share of the answerable questions.",
    "wrong": "wrong answers, as a share of all questions.",
    "found": "right answers, and refusals that show the answer among their closest passages.",
    "refused": "refusals, rightly or not, as a share of all questions.",
    "groundedness": "the share of sentences that their cited text supports, by your grader; selfrag shows no others.",
    "citation_precision": "the share of cited passages that hold the expected answer.",
    "retrieval_rate": "the share of questions that led to a search.",
    "second_round_rate": "the share of questions that needed a second try.",
    "mean_calls": "calls to a chat model, for each question.",
    "mean_tokens": "a chat model's tokens, in and out, for each question.",
    "median_ms": "milliseconds for a question.",
    "median_words": "the length of an answer.",
}

TRY_A_JUDGE = "For an answer that is right in other words, a chat model can compare: `--judge PROVIDER:NAME`."
_IF_MISLABELLED = "If the given answer is right, correct `answers` or add to it."
_ADVICE = {
    "the expected answer": "No passage has the expected words. Check them, and `selfrag status` for unread files.",
    "routing": "The message was taken for the wrong kind. If it needed a search, try `--retrieve always`.",
    "retrieval": "A passage has the expected words, but was not found. Try a larger `-k` or other `--embeddings`.",
    "grading": "A passage has the expected words, but was judged not relevant. Try a chat model as `--grader`.",
    "writing": "A relevant passage has the expected words, but the answer lacks them. Try a chat `--model`.",
    "groundedness check": "A right sentence was dropped. `selfrag ask --trace` shows why.",
    "usefulness check": "A right answer was held back. Try `--strictness lenient`.",
}
_NEAR_MISS = "A near miss was passed as an answer. Try `--strictness strict`, or a chat model as `--grader`."
_IF_NOT_ABSENT = "A model wrote this question. If the documents do answer it, correct its `kind` and `answers`."


def headline(counts: Counts) -> str:
    """The passes: "8 of 10 as expected: 6 right, 2 rightly refused"."""
    passes = counts["right"] + counts["rightly_refused"]
    total = passes + counts["wrong"] + counts["wrongly_refused"]
    parts = _counted({"right": counts["right"], "rightly refused": counts["rightly_refused"]})
    opening = f"{passes} of {total} as expected"
    return f"{opening}: {parts}" if parts else opening


def misses_in_words(counts: Counts) -> str:
    """The misses: "2 missed: 1 wrong, 1 wrongly refused". Empty if there are none."""
    parts = _counted({"wrong": counts["wrong"], "wrongly refused": counts["wrongly_refused"]})
    return f"{counts['wrong'] + counts['wrongly_refused']} missed: {parts}" if parts else ""


def _counted(numbers: dict[str, int]) -> str:
    return ", ".join(f"{number} {name}" for name, number in numbers.items() if number)


def caveats(summary: Summary) -> list[str]:
    """Where the figures rest on a model's word."""
    lines = []
    if summary["model_labelled"]:
        lines.append(
            f"Model-labelled: {summary['model_labelled']} of {summary['questions']} questions. "
            "A model wrote them and their expected answers, so a miss may be its mistake."
        )
    judged = summary["judged"]
    if judged:
        lines.append(
            f"Judged by {judged['model']}, where an answer is not in the expected words: it accepted "
            f"{judged['same']} of selfrag's and rejected {judged['different']}. The figures include its opinion."
        )
        if judged["unreadable"]:
            lines.append(f"The judge's reply was unreadable for {judged['unreadable']}, which count as wrong.")
    return lines


def outcome_of(trial: Trial) -> str:
    """One of "right", "wrong", "rightly refused" and "wrongly refused"; or "judged right" or "judged wrong"."""
    attempt = trial["loop"]
    if attempt["verdict"] == "refused":
        return "wrongly refused" if attempt["lost_in"] else "rightly refused"
    judgement = attempt["judgement"]
    if judgement and judgement["outcome"] != "unreadable":
        return f"judged {attempt['verdict']}"
    return attempt["verdict"]


def expectation_of(trial: Trial) -> str:
    if trial["kind"] == "answerable":
        return " or ".join(trial["expected"])
    if trial["kind"] == "small_talk":
        return "A reply with no search"
    return "A refusal: the documents do not answer this"


def advice_on(trial: Trial) -> list[str]:
    """What to try about a miss, the cheapest first: the fault may be in the question's label."""
    stage = trial["loop"]["lost_in"]
    if stage is None:
        return []
    if stage == "routing":
        return [_ADVICE[stage]]
    if trial["kind"] != "answerable":
        return [_IF_NOT_ABSENT, _NEAR_MISS] if trial["is_model_labelled"] else [_NEAR_MISS]
    if trial["loop"]["verdict"] == "wrong":
        return [_IF_MISLABELLED, _ADVICE[stage]]
    return [_ADVICE[stage]]


def could_use_a_judge(summary: Summary, trials: Sequence[Trial]) -> bool:
    """Whether the run had none, and marked an answer to an answerable question as wrong."""
    if summary["judged"]:
        return False
    return any(trial["kind"] == "answerable" and trial["loop"]["verdict"] == "wrong" for trial in trials)
