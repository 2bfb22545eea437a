"""The figures of a run, each rate with its interval."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import TypedDict

from selfrag.evaluation.run import Trial
from selfrag.evaluation.trial import Attempt

_Z = 1.96


class Rate(TypedDict):
    value: float
    low: float
    high: float
    of: int


class Point(TypedDict):
    least_usefulness: int
    right: float
    wrong: float


Figures = dict[str, Rate | float | None]


class Summary(TypedDict):
    questions: int
    selfrag: Figures
    plain_rag: Figures
    curve: list[Point]
    lost_in: dict[str, int]


def rate(outcomes: Iterable[bool]) -> Rate | None:
    """With its 95% Wilson interval."""
    hits = list(outcomes)
    if not hits:
        return None
    n, share = len(hits), fmean(hits)
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return {"value": round(share, 4), "low": round(abs(centre - reach), 4), "high": round(centre + reach, 4), "of": n}


def summarise(trials: Sequence[Trial]) -> Summary:
    return {
        "questions": len(trials),
        "selfrag": figures([(trial["kind"], trial["loop"]) for trial in trials]),
        "plain_rag": figures([(trial["kind"], trial["plain"]) for trial in trials]),
        "curve": [_point(trials, least) for least in range(1, 6)],
        "lost_in": dict(Counter(stage for trial in trials if (stage := trial["loop"]["lost_in"])).most_common()),
    }


def figures(kinds_and_attempts: Sequence[tuple[str, Attempt]]) -> Figures:
    attempts = [attempt for _, attempt in kinds_and_attempts]
    answerable = [attempt for kind, attempt in kinds_and_attempts if kind == "answerable"]
    lengths = [len(each["answer"].split()) for each in attempts if each["verdict"] != "refused"]
    return {
        "right": rate(each["verdict"] == "right" for each in answerable),
        "wrong": rate(each["verdict"] == "wrong" for each in attempts),
        "refused": rate(each["verdict"] == "refused" for each in attempts),
        "groundedness": rate(sentence for each in attempts for sentence in each["grounded"]),
        "citation_precision": rate(citation for each in answerable for citation in each["good_citations"]),
        "retrieval_rate": rate(each["searched"] for each in attempts),
        "second_round_rate": rate(each["rounds"] == 2 for each in attempts),
        "mean_calls": round(fmean(each["calls"] for each in attempts), 1),
        "mean_tokens": round(fmean(each["tokens"] for each in attempts)),
        "median_ms": round(median(each["ms"] for each in attempts)),
        "median_words": median(lengths) if lengths else None,
    }


def spell(figure: Rate | float | None) -> str:
    if isinstance(figure, dict):
        return f"{figure['value']:.2f} ({figure['low']:.2f} to {figure['high']:.2f})"
    return "n/a" if figure is None else f"{figure:g}"


def _point(trials: Sequence[Trial], least: int) -> Point:
    """The outcome had only drafts of this usefulness been released. Direct replies stay as they are."""
    attempts = [trial["loop"] for trial in trials]
    released = [each["draft_is_right"] for each in attempts if each["usefulness"] >= least]
    direct_and_wrong = sum(not each["searched"] and each["verdict"] == "wrong" for each in attempts)
    answerable = sum(trial["kind"] == "answerable" for trial in trials)
    return {
        "least_usefulness": least,
        "right": round(sum(released) / max(answerable, 1), 4),
        "wrong": round((released.count(False) + direct_and_wrong) / len(trials), 4),
    }
