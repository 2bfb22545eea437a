"""Measure the local groundedness check, cross-validating its one fitted threshold by source passage."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from unittest.mock import patch

from evals.groundedness_sets import minimal_edits, ragtruth
from evals.public_sets import Row, rows
from selfrag.evaluation.summary import rate, spell
from selfrag.models.local import groundedness
from selfrag.models.local.specialists import Specialists
from selfrag.options import Options
from selfrag.verify.answer import check_answer

SHARES = (0.2, 0.25, 0.3, 0.35, 0.4)  # the values tried for TOO_NEW
FOLDS = 5
RESAMPLES = 1000


@dataclass
class Response:
    """One of RAGTruth's, with the check's verdict at each share."""

    is_hallucinated: bool
    is_flagged_at: dict[float, bool]
    share: float = 0.0  # the best one on the folds that it is not in


def report(data: Path) -> None:
    specialists = Specialists()
    specialists.infer = cache(specialists.infer)
    grader = groundedness.LocalGroundedness(specialists)

    by_source: dict[str, list[Response]] = defaultdict(list)
    flagged: dict[str, list[bool]] = defaultdict(list)  # by kind of answer, at the share in use
    for row in ragtruth(data):
        verdicts = {share: is_flagged(grader, row, share) for share in SHARES}
        by_source[row["group"]].append(Response(row["kind"] == "hallucinated", verdicts))
        flagged[row["kind"]].append(verdicts[groundedness.TOO_NEW])
    report_f1(list(by_source.values()))

    for row in minimal_edits(data):
        flagged[row["kind"]].append(is_flagged(grader, row))
    for row in rows(Path(__file__).with_name("claims.jsonl")):
        kind = "true claims" if row["grounded"] else "false claims"
        flagged[kind].append(is_flagged(grader, row | {"passages": [row["passage"]]}))
    print("flagged", {f"{kind} ({len(hits)})": spell(rate(hits)) for kind, hits in flagged.items()}, flush=True)


def is_flagged(grader: groundedness.LocalGroundedness, row: Row, share: float = groundedness.TOO_NEW) -> bool:
    with patch.object(groundedness, "TOO_NEW", share):
        return not check_answer(grader, Options(), row["answer"], row["passages"], row.get("question"))["grounded"]


def report_f1(sources: Sequence[list[Response]]) -> None:
    """The responses to one source passage stay together, in a fold and in a resample."""
    folds = [list(chain(*sources[start::FOLDS])) for start in range(FOLDS)]
    for fold in folds:
        others = list(chain(*(other for other in folds if other is not fold)))
        scores = {share: f1(others, share) for share in SHARES}
        for response in fold:
            response.share = max(scores, key=scores.__getitem__)

    chance = random.Random(0)
    resampled = sorted(f1(list(chain(*chance.choices(sources, k=len(sources))))) for _ in range(RESAMPLES))
    tail = RESAMPLES // 40  # 2.5% at each end
    low, high = resampled[tail], resampled[-tail - 1]
    everything = list(chain(*folds))
    print(f"\n## groundedness: {len(everything)} RAGTruth QA responses to {len(sources)} sources")
    print(f"F1 {f1(everything):.2f} ({low:.2f}–{high:.2f}); folds", [f"{f1(fold):.2f}" for fold in folds])
    print("at each share", {share: f"{f1(everything, share):.2f}" for share in SHARES})


def f1(responses: Sequence[Response], share: float | None = None) -> float:
    """With no `share`, each response is judged at the one that was chosen without its fold."""
    hallucinated = [each for each in responses if each.is_hallucinated]
    flagged = [each for each in responses if each.is_flagged_at[share or each.share]]
    caught = [each for each in flagged if each.is_hallucinated]
    return 2 * len(caught) / (len(hallucinated) + len(flagged))
