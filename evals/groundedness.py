"""Measure the local groundedness check, cross-validating its one fitted threshold by source passage."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from unittest.mock import patch

from evals.groundedness_sets import minimal_edits, ragtruth
from evals.public_sets import Row, rows
from selfrag.evaluation.summary import rate, spell
from selfrag.models.local import groundedness
from selfrag.models.local.specialists import Specialists
from selfrag.options import Options
from selfrag.verify.answer import check_answer

SHARES = (0.3, 0.4, 0.5, 0.6, 0.7)
FOLDS = 5


def f1(judged: Sequence[Row], share: float | None = None) -> float:
    """With no `share`, each row is judged at the one chosen without its fold."""
    flags = [(row["kind"] == "hallucinated", row["flagged"][share or row["chosen"]]) for row in judged]
    return 2 * sum(true and hit for true, hit in flags) / sum(true + hit for true, hit in flags)


def report(data: Path) -> None:
    specialists = Specialists()
    specialists.infer = cache(specialists.infer)
    grader = groundedness.LocalGroundedness(specialists)

    def is_flagged(row: Row, share: float = groundedness.MOSTLY_NEW) -> bool:
        with patch.object(groundedness, "MOSTLY_NEW", share):
            return not check_answer(grader, Options(), row["answer"], row["passages"], row.get("question"))["grounded"]

    by_source = defaultdict(list)
    for row in ragtruth(data):
        by_source[row["group"]].append(row | {"flagged": {share: is_flagged(row, share) for share in SHARES}})
    sources = list(by_source.values())
    folds = [[row for source in sources[start::FOLDS] for row in source] for start in range(FOLDS)]
    for fold in folds:
        others = [row for other in folds if other is not fold for row in other]
        chosen = max(SHARES, key=lambda share: f1(others, share))
        for row in fold:
            row["chosen"] = chosen
    chance, everything = random.Random(0), [row for fold in folds for row in fold]
    drawn = sorted(f1([row for each in chance.choices(sources, k=len(sources)) for row in each]) for _ in range(1000))
    print(f"\n## groundedness: {len(everything)} RAGTruth QA responses to {len(sources)} sources")
    print(f"F1 {f1(everything):.2f} ({drawn[25]:.2f}–{drawn[974]:.2f}); folds", [f"{f1(fold):.2f}" for fold in folds])
    print("at each share", {share: f"{f1(everything, share):.2f}" for share in SHARES})

    flagged = defaultdict(list)
    for row in everything:
        flagged[row["kind"]].append(row["flagged"][groundedness.MOSTLY_NEW])
    for row in minimal_edits(data):
        flagged[row["kind"]].append(is_flagged(row))
    for row in rows(Path(__file__).with_name("claims.jsonl")):
        kind = "true claims" if row["grounded"] else "false claims"
        flagged[kind].append(is_flagged(row | {"passages": [row["passage"]]}))
    print("flagged", {f"{kind} ({len(hits)})": spell(rate(hits)) for kind, hits in flagged.items()}, flush=True)
