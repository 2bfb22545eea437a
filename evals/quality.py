"""Measure the local models for docs/quality.md.

python -m evals.quality DATA [NAME...] [--half held-out|tuning|both]
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from evals import groundedness
from evals.prepare import prepare
from evals.public_sets import SETS, is_held_out
from selfrag import Index
from selfrag.api import make_runner
from selfrag.evaluation.cases import Case
from selfrag.evaluation.run import run_cases
from selfrag.evaluation.summary import figures, rate, spell, summarise
from selfrag.evaluation.trial import ask_the_loop
from selfrag.graph import wire
from selfrag.graph.runner import Runner
from selfrag.roles import Inquiry

SMALL_TALK = {"greeting", "goodbye", "thank_you", "are_you_a_bot", "what_is_your_name", "what_can_i_ask_you"}
GREETINGS = ("", "hi ", "Hello! ", "thanks, ", "good morning ")


class Off:
    """Any role, switched off: it lets everything through."""

    def route(self, inquiry: Any) -> Any:
        return {"retrieve": "yes", "reason": ""}

    def grade_passages(self, inquiry: Any, passages: Sequence[Any]) -> Any:
        return {"relevant": list(range(1, len(passages) + 1)), "verdict": "sufficient", "reason": ""}

    def grade_support(self, inquiry: Any, sentences: Sequence[Any], passages: Sequence[Any]) -> Any:
        return [{"support": "full", "quotes": [passages[each["cites"][0] - 1]["text"]]} for each in sentences]

    def grade_usefulness(self, *_: Any) -> Any:
        return {"score": 5, "reason": ""}


class NoNextQuery:
    def __init__(self, role: object) -> None:
        self._role = role

    def __getattr__(self, method: str) -> Any:
        return lambda *arguments: getattr(self._role, method)(*arguments) | {"next_query": ""}


def switched_off(runner: Runner, index: Index) -> dict[str, Runner]:
    def by_vector(query: str) -> list[Document]:
        """What a replica on a Chroma server finds."""
        with index._reading() as store:
            vector = index._embedders.query_vector(query, store.meta("embedder"), store.meta("dimensions"), "")
            ids = store.passages_of_vectors(index._vectors.nearest(store, vector, 50))
            return [Document(each["text"], metadata=dict(each)) for each in map(store.passages(ids).__getitem__, ids)]

    roles = runner.roles
    variants = {name: replace(roles, **{name: Off()}) for name in ("router", "relevance", "groundedness", "usefulness")}
    variants["second round"] = replace(
        roles, relevance=NoNextQuery(roles.relevance), usefulness=NoNextQuery(roles.usefulness)
    )
    runners = {name: replace(runner, roles=variant) for name, variant in variants.items()}
    return runners | {"word search": replace(runner, retriever=RunnableLambda(by_vector))}


def answers(name: str, index: Index, cases: list[Case]) -> None:
    loop, journal = make_runner(index.as_retriever()), index.path.with_name("journal.jsonl")
    journal.unlink(missing_ok=True)
    graphs = {part: wire(runner) for part, runner in switched_off(loop, index).items()}
    trials, without = [], {part: [] for part in graphs}
    for case, trial in zip(cases, run_cases(cases, loop, make_runner(index.as_retriever()), {}, journal), strict=True):
        trials.append(trial)
        for part, graph in graphs.items():  # now, while the models remember this question's scores
            without[part].append((case.kind, ask_the_loop(graph, case)))
    summary = summarise(trials)
    print(f"\n## {name}: {len(cases)} questions; lost in {summary['lost_in']}")
    for system in ("selfrag", "plain_rag"):
        print(system, {figure: spell(value) for figure, value in summary[system].items()})
    print(
        "least usefulness",
        {point["least_usefulness"]: f"{point['right']:.2f} / {point['wrong']:.2f}" for point in summary["curve"]},
    )
    found = {part: figures(attempts) for part, attempts in without.items()}
    print(
        "without",
        {part: f"{each['right']['value']:.2f} / {each['wrong']['value']:.2f}" for part, each in found.items()},
        flush=True,
    )


def routing(data: Path, held_out: bool | None) -> None:
    router = make_runner().roles.router
    rows = [
        row
        for row in json.loads((data / "clinc150.json").read_bytes())["val"]
        if held_out in (None, is_held_out(row[0]))
    ]

    def searches(text: str) -> bool:
        return router.route(Inquiry(text, text))["retrieve"] == "yes"

    skipped = [not searches(text) for text, intent in rows if intent in SMALL_TALK]
    searched = [searches(opening + text) for text, intent in rows if intent not in SMALL_TALK for opening in GREETINGS]
    print(f"\n## routing: {len(skipped)} small talk, skipped {spell(rate(skipped))}")
    print(f"{len(searched)} questions with and without greetings, searched {spell(rate(searched))}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "names", nargs="*", default=[*(name for name in SETS if name != "example"), "groundedness", "routing"]
    )
    parser.add_argument("--half", choices=["held-out", "tuning", "both"], default="held-out")
    given = parser.parse_args()
    held_out = {"held-out": True, "tuning": False, "both": None}[given.half]
    for name in given.names:
        try:
            if name in SETS:
                answers(*next(prepare(given.data, held_out, [name])))
            elif name == "groundedness":
                groundedness.report(given.data)
            else:
                routing(given.data, held_out)
        except FileNotFoundError as error:
            print(f"\n## {name}: skipped, since {error.filename} is missing")


if __name__ == "__main__":
    main()
