"""The figures of a run, each rate with its interval."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import TypedDict

from selfrag.evaluation.run import Trial
from selfrag.evaluation.trial import Attempt

_Z = 1.96  # standard deviations that hold 95% of a normal distribution
_USEFULNESS_SCORES = range(1, 6)


class Rate(TypedDict):
    """A share, the ends of its interval, and how many outcomes it is a share of."""

    value: float
    low: float
    high: float
    of: int


class Point(TypedDict):
    """The shares of right and wrong answers at one setting of strictness."""

    least_usefulness: int
    right: float
    wrong: float


Figures = dict[str, Rate | float | None]


class Counts(TypedDict):
    """How the loop did. Each question is in just one of these."""

    right: int
    rightly_refused: int
    wrong: int
    wrongly_refused: int


class Judged(TypedDict):
    """What a chat model made of those answers of the loop that code could not match."""

    model: str
    same: int
    different: int
    unreadable: int


class Summary(TypedDict):
    questions: int
    counts: Counts
    model_labelled: int  # questions
    judged: Judged | None
    selfrag: Figures
    plain_rag: Figures
    curve: list[Point]
    lost_in: dict[str, int]  # how many misses each step caused, the most first


def rate(outcomes: Iterable[bool]) -> Rate | None:
    """The share of the outcomes that are true, with its 95% Wilson interval. None if there are none."""
    hits = list(outcomes)
    if not hits:
        return None
    n = len(hits)
    share = hits.count(True) / n
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    low, high = max(0.0, centre - reach), centre + reach
    return {"value": round(share, 4), "low": round(low, 4), "high": round(high, 4), "of": n}


def summarise(trials: Sequence[Trial], judge: str | None = None) -> Summary:
    """The figures of the loop and of plain RAG, the outcome at each strictness, and where answers were lost."""
    lost_in: Counter[str] = Counter()
    for trial in trials:
        stage = trial["loop"]["lost_in"]
        if stage:
            lost_in[stage] += 1
    return {
        "questions": len(trials),
        "counts": _counts(trials),
        "model_labelled": len([trial for trial in trials if trial["is_model_labelled"]]),
        "judged": _judged(trials, judge) if judge else None,
        "selfrag": figures([(trial["kind"], trial["loop"]) for trial in trials]),
        "plain_rag": figures([(trial["kind"], trial["plain"]) for trial in trials]),
        "curve": [_point(trials, least) for least in _USEFULNESS_SCORES],
        "lost_in": dict(lost_in.most_common()),
    }


def _counts(trials: Sequence[Trial]) -> Counts:
    passes = Counter(trial["loop"]["verdict"] for trial in trials if not trial["loop"]["lost_in"])
    misses = Counter(trial["loop"]["verdict"] for trial in trials if trial["loop"]["lost_in"])
    return {
        "right": passes["right"],
        "rightly_refused": passes["refused"],
        "wrong": misses["wrong"],
        "wrongly_refused": misses["refused"],
    }


def _judged(trials: Sequence[Trial], model: str) -> Judged:
    judgements = [trial["loop"]["judgement"] for trial in trials]
    outcomes = Counter(judgement["outcome"] for judgement in judgements if judgement)
    return {
        "model": model,
        "same": outcomes["same"],
        "different": outcomes["different"],
        "unreadable": outcomes["unreadable"],
    }


def figures(kinds_and_attempts: Sequence[tuple[str, Attempt]]) -> Figures:
    """The rates and costs of one system. Right, found and good citations are counted on answerable questions only."""
    attempts: list[Attempt] = []
    are_right: list[bool] = []
    are_found: list[bool] = []
    good_citations: list[bool] = []
    grounded: list[bool] = []
    lengths: list[int] = []
    for kind, attempt in kinds_and_attempts:
        attempts.append(attempt)
        grounded += attempt["grounded"]
        if kind == "answerable":
            are_right.append(attempt["verdict"] == "right")
            are_found.append(attempt["found"])
            good_citations += attempt["good_citations"]
        if attempt["verdict"] != "refused":
            lengths.append(len(attempt["answer"].split()))
    return {
        "right": rate(are_right),
        "wrong": rate(each["verdict"] == "wrong" for each in attempts),
        "found": rate(are_found),
        "refused": rate(each["verdict"] == "refused" for each in attempts),
        "groundedness": rate(grounded),
        "citation_precision": rate(good_citations),
        "retrieval_rate": rate(each["searched"] for each in attempts),
        "second_round_rate": rate(each["rounds"] == 2 for each in attempts),
        "mean_calls": round(fmean(each["calls"] for each in attempts), 1),
        "mean_tokens": round(fmean(each["tokens"] for each in attempts)),
        "median_ms": round(median(each["ms"] for each in attempts)),
        "median_words": median(lengths) if lengths else None,
    }


def spell(figure: Rate | float | None) -> str:
    """A figure as it is printed: "0.80 (0.49 to 0.94)", "5.2" or "n/a"."""
    if figure is None:
        return "n/a"
    if isinstance(figure, dict):
        return f"{figure['value']:.2f} ({figure['low']:.2f} to {figure['high']:.2f})"
    return f"{figure:g}"


def _point(trials: Sequence[Trial], least: int) -> Point:
    """The outcome had only drafts of at least this usefulness been released. Direct replies stay as they are."""
    answerable = right = wrong = 0
    for trial in trials:
        attempt = trial["loop"]
        if trial["kind"] == "answerable":
            answerable += 1
        if attempt["usefulness"] >= least:
            if attempt["draft_is_right"]:
                right += 1
            else:
                wrong += 1
        if not attempt["searched"] and attempt["verdict"] == "wrong":
            wrong += 1
    return {
        "least_usefulness": least,
        "right": round(right / max(answerable, 1), 4),
        "wrong": round(wrong / len(trials), 4),
    }
