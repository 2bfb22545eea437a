"""Fit the weights in `selfrag/models/local/fitted.py`, and test each set with weights fitted to the others.

python -m evals.fit DATA
"""

import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from evals.prepare import prepare
from evals.public_sets import SETS
from selfrag import Index
from selfrag.api import make_runner
from selfrag.evaluation.cases import Case
from selfrag.evaluation.summary import figures, spell
from selfrag.evaluation.trial import ask_the_loop
from selfrag.graph import Graph, wire
from selfrag.models.local import fitted, writer
from selfrag.models.local.signals import KINDS, Signals, signals

RIDGE = 0.005
SET_WEIGHTS = {"squad": 0.5}  # the reader was trained on it, and deserves less trust elsewhere


class Sample(NamedTuple):
    """One draft."""

    signals: Signals
    is_right: bool
    weight: float


def remembering_graph(index: Index) -> Graph:
    """Its models score each text once, so a second pass is quick."""
    runner = make_runner(index.as_retriever())
    specialists = runner.roles.writer._specialists
    for name in ("relevance", "read", "similarity"):
        setattr(specialists, name, cache(getattr(specialists, name)))
    return wire(runner)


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
            share = weight * len(cases) ** -0.85 / spy.call_count**0.5
            rated = signals(specialists, question, answer)
            if not rated.is_computed:
                found.append(Sample(rated, is_right, share))
    return found


def fit(found: list[Sample]) -> dict[str, tuple[float, ...]]:
    """Logistic regression by Newton's method. A kind's own weights are held closer to nought than the shared ones."""
    kinds = np.array([sample.signals.kind for sample in found])
    plain = np.array([list(sample.signals.values.values()) for sample in found], float)
    x = np.hstack([plain, *(np.where((kinds == kind)[:, None], plain, 0) for kind in KINDS)])
    y = np.array([sample.is_right for sample in found], float)
    share = [sample.weight for sample in found]
    share, ridge = np.array(share) / sum(share), RIDGE * np.repeat([1, 3, 3, 3], plain.shape[1])
    weights = np.zeros(x.shape[1])
    for _ in range(15):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (share * chance * (1 - chance))) @ x + np.diag(ridge)
        weights -= np.linalg.solve(curvature, x.T @ (share * (chance - y)) + ridge * weights)
    return dict(zip(found[0].signals.values, map(tuple, weights.reshape(4, -1).T.round(2).tolist()), strict=True))


def main(data: Path) -> None:
    sets = {
        name: (remembering_graph(index), cases)
        for name, index, cases in prepare(data, [name for name in SETS if name != "npm"])
    }
    found = {name: samples(*each, SET_WEIGHTS.get(name, 1)) for name, each in sets.items()}
    print("WEIGHTS =", fit([each for drafts in found.values() for each in drafts]), flush=True)
    for name, (graph, cases) in sets.items():
        with patch.object(fitted, "WEIGHTS", fit([each for other in found if other != name for each in found[other]])):
            summary = figures([(case.kind, ask_the_loop(graph, case)) for case in cases])
        print(f"{name}, left out: right {spell(summary['right'])}, wrong {spell(summary['wrong'])}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
