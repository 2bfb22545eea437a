"""Measure the local models on questions about one sheet each, most of which need a count, a comparison or an order.

python -m evals.sheets DATA
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from evals.prepare import WORK
from evals.public_sets import is_held_out, rows
from selfrag import Index, build_graph
from selfrag.evaluation.cases import Case
from selfrag.evaluation.summary import rate, spell
from selfrag.records import Result


class SheetCase(Case):
    """Right if it holds every one of `answers`, as whole words."""

    def is_right(self, answer: str, cited: Iterable[str | None]) -> bool:
        return all(Case(question=self.question, answers=[each]).is_right(answer, cited) for each in self.answers)


class Trial(NamedTuple):
    file: str
    case: SheetCase
    result: Result

    @property
    def is_answered(self) -> bool:
        return self.result["outcome"] != "refused"

    @property
    def is_right(self) -> bool:
        return self.is_answered and self.case.is_right(self.result["answer"], [])


def trials(data: Path) -> Iterator[Trial]:
    questions = list(rows(data / "sheets" / "questions.jsonl"))
    index = Index(WORK / "sheets" / "index")
    index.sync(data / "sheets" / "docs")
    graph = build_graph(index.as_retriever())
    for row in questions:
        case = SheetCase.model_validate(row)
        result = graph.invoke({"question": case.question}, context={"search_kwargs": {"in": [row["in"]]}})["result"]
        yield Trial(row["in"], case, result)


def report(data: Path) -> None:
    """The tables are split in two, and only the failures on the first half were read."""
    every = list(trials(data))
    print(f"\n## sheets: {len(every)} questions")
    halves = {
        "tuned on": [trial for trial in every if not is_held_out(trial.file)],
        "held out": [trial for trial in every if is_held_out(trial.file)],
        "all": every,
    }
    for name, half in halves.items():
        right = rate([trial.is_right for trial in half])
        wrong = rate([trial.is_answered and not trial.is_right for trial in half])
        print(f"{name}, {len(half)} questions: right {spell(right)}, wrong {spell(wrong)}", flush=True)


if __name__ == "__main__":
    report(Path(sys.argv[1]))
