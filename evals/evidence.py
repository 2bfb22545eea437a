"""How often the labelled evidence is among the passages that a chat model is shown in round 1. No model is called.

    python -m evals.evidence FOLDER [K]

FOLDER has docs/ and questions.jsonl.
A question has its `source`, and either `pages` or `answers`; `in` narrows the search.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from selfrag import Index, build_graph
from selfrag.records import Passage
from selfrag.roles import Inquiry, Relevance, Route


class Onlooker:
    """A router that always searches, and a relevance judge that only keeps what it is shown."""

    def __init__(self) -> None:
        self.shown: Sequence[Passage] = ()

    def route(self, inquiry: Inquiry) -> Route:
        self.shown = ()
        return {"retrieve": "yes"}

    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance:
        if inquiry.round == 1:
            self.shown = passages
        return {"relevant": [], "verdict": "insufficient"}


def has_arrived(case: dict[str, Any], shown: Sequence[Passage]) -> bool:
    """Every labelled page has a passage; or, where there are no pages, a passage of the right file holds an answer."""
    own = [passage for passage in shown if Path(passage["source"] or "").match(case["source"])]
    if "pages" in case:
        return set(case["pages"]) <= {passage["page"] for passage in own}
    text = "\n".join("".join(passage["text"].split()) for passage in own)
    return any("".join(answer.split()) in text for answer in case["answers"])


def measure(folder: Path, index: Index, k: int | None) -> None:
    index.sync(folder / "docs")
    onlooker = Onlooker()
    roles = {"router": onlooker, "relevance": onlooker}
    never_called = {"model": "openai:unused", "base_url": "http://model.invalid/v1", "context_window": 128_000}
    graph = build_graph(index.as_retriever(), roles=roles, k=k, **never_called)
    marks, sizes = defaultdict(list), []
    for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        group, search_kwargs = "over all files", {}
        if "in" in case:
            place = (folder / "docs" / case["in"]).resolve()
            group, search_kwargs = "in one file" if place.is_file() else case["in"], {"in": [str(place)]}
        graph.invoke({"question": case["question"]}, context={"search_kwargs": search_kwargs})
        marks[group].append(has_arrived(case, onlooker.shown))
        sizes.append(sum(len(passage["text"]) for passage in onlooker.shown))
    for group, arrived in marks.items():
        print(f"{group}: {sum(arrived)} of {len(arrived)}")
    print(f"{mean(sizes):,.0f} characters on average")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]), Index(scratch), int(sys.argv[2]) if sys.argv[2:] else None)
