"""Write each set's documents to a work folder, and index them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from evals.public_sets import SETS
from selfrag import Index
from selfrag.evaluation.cases import Case

WORK = Path(os.environ.get("SELFRAG_EVALS_WORK", ".evals"))


def prepare(data: Path, names: Iterable[str] = SETS) -> Iterator[tuple[str, Index, list[Case]]]:
    for name in names:
        questions, docs = SETS[name](data), WORK / name / "docs"
        docs.mkdir(parents=True, exist_ok=True)
        for file, text in questions.documents.items():
            (docs / file).write_text(text, encoding="utf-8")
        index = Index(WORK / name / "index")
        index.sync(questions.manual or docs, include=questions.include)
        yield name, index, list(map(questions.judged_as.model_validate, questions.cases))
