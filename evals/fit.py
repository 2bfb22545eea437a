"""Fit the weights in `selfrag/models/local/fitted.py`.

python -m evals.fit DATA
"""

import sys
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from evals.prepare import prepare
from evals.public_sets import SETS
from selfrag import Index
from selfrag.api import make_runner
from selfrag.errors import InputError
from selfrag.evaluation.cases import Case
from selfrag.graph import Graph, wire
from selfrag.graph.runner import Runner
from selfrag.models.local import fitted, writer
from selfrag.models.local.signals import KINDS, Signals, signals

RIDGE = 0.002
RIDGE_OF_A_KIND = 3  # times that, so that a kind's own weights stay closer to nought than the shared ones
SET_WEIGHTS = {"squad": 0.5}  # the reader was trained on it, and deserves less trust elsewhere
NEVER_FITTED = {"reference"}

Weights = dict[str, tuple[float, ...]]


class Sample(NamedTuple):
    """One draft."""

    signals: Signals
    is_right: bool
    weight: float


class Sampled(NamedTuple):
    """One set."""

    index: Index
    cases: list[Case]
    runner: Runner  # its models score each text once, so a second pass is quick
    samples: list[Sample]


def sample_sets(data: Path) -> dict[str, Sampled]:
    """Each set that is to be fitted, and whose files are there."""
    sets = {}
    for name in SETS:
        if name in NEVER_FITTED:
            continue
        try:
            _, index, cases = next(prepare(data, [name]))
        except (FileNotFoundError, InputError) as error:
            print(f"{name}: skipped ({error})")
            continue
        runner = make_runner(index.as_retriever())
        specialists = runner.roles.writer._specialists
        for model in ("relevance", "read", "similarity"):
            setattr(specialists, model, cache(getattr(specialists, model)))
        sets[name] = Sampled(index, cases, runner, samples(wire(runner), cases, SET_WEIGHTS.get(name, 1)))
    return sets


def samples(graph: Graph, cases: list[Case], weight: float) -> list[Sample]:
    """Every draft that the writer weighs. A large set, or a question with many drafts, does not drown the rest."""
    found: list[Sample] = []
    for case in cases:
        with patch.object(writer, "signals", wraps=signals) as spy, patch.object(fitted, "SURE_CHANCE", 1):
            graph.invoke({"question": case.question, "history": case.history})
        for call in spy.call_args_list:
            specialists, question, answer = call.args
            cited = [answer.passages[each["cites"][0] - 1]["source"] for each in answer.sentences]
            is_right = case.is_right(answer.text, cited)
            share = weight * len(cases) ** -0.7 / spy.call_count**0.5
            rated = signals(specialists, question, answer)
            if not rated.is_computed:
                found.append(Sample(rated, is_right, share))
    return found


def fit(sets: Iterable[Sampled]) -> Weights:
    """Logistic regression by Newton's method."""
    found = list(chain.from_iterable(each.samples for each in sets))
    kinds = np.array([sample.signals.kind for sample in found])
    plain = np.array([list(sample.signals.values.values()) for sample in found], float)
    x = np.hstack([plain, *(np.where((kinds == kind)[:, None], plain, 0) for kind in KINDS)])
    y = np.array([sample.is_right for sample in found], float)
    share = [sample.weight for sample in found]
    share, ridge = np.array(share) / sum(share), RIDGE * np.repeat([1] + [RIDGE_OF_A_KIND] * len(KINDS), plain.shape[1])
    weights = np.zeros(x.shape[1])
    for _ in range(15):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (share * chance * (1 - chance))) @ x + np.diag(ridge)
        weights -= np.linalg.solve(curvature, x.T @ (share * (chance - y)) + ridge * weights)
    by_signal = weights.reshape(1 + len(KINDS), -1).T.round(2).tolist()
    return dict(zip(found[0].signals.values, map(tuple, by_signal), strict=True))


if __name__ == "__main__":
    print("WEIGHTS =", fit(sample_sets(Path(sys.argv[1])).values()))
