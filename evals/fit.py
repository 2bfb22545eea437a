"""Fit the local usefulness grader's weights, on the half of each set that is not held out.

python -m evals.fit DATA
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evals.prepare import prepare
from selfrag import build_graph
from selfrag.evaluation.cases import Case
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.usefulness import WEIGHTS, LocalUsefulness
from selfrag.records import Passage

RIDGE = 0.002


class Recorder(LocalUsefulness):
    """Notes the signals of each draft, and whether it was right."""

    case: Case

    def __init__(self) -> None:
        super().__init__(Specialists())
        self.samples: list[tuple[list[float], bool]] = []

    def signals(self, question: str, answer: str, cited: Sequence[Passage]) -> dict[str, float]:
        signals = super().signals(question, answer, cited)
        is_right = self.case.is_right(answer, (passage["source"] for passage in cited))
        self.samples.append(([signals[name] for name in WEIGHTS], is_right))
        return signals


def fit(sets: list[list[tuple[list[float], bool]]]) -> dict[str, float]:
    """Logistic regression by Newton's method. A set weighs as the root of its size, so that none drowns the rest."""
    x = np.array([signals for samples in sets for signals, _ in samples], float)
    y = np.array([is_right for samples in sets for _, is_right in samples], float)
    share = np.array([len(samples) ** -0.5 for samples in sets for _ in samples])
    share /= share.sum()
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        chance = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (share * (chance - y)) + RIDGE * weights
        curvature = (x.T * (share * chance * (1 - chance))) @ x + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, slope)
    return dict(zip(WEIGHTS, weights.round(2).tolist(), strict=True))


def main(data: Path) -> None:
    sets = []
    for _, index, cases in prepare(data, held_out=False):
        recorder = Recorder()
        graph = build_graph(index.as_retriever(), roles={"usefulness": recorder})
        for recorder.case in cases:
            graph.invoke({"question": recorder.case.question, "history": recorder.case.history})
        sets.append(recorder.samples)
    print(fit(sets))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
