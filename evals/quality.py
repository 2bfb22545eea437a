"""Measure the local models for docs/quality.md.

python -m evals.quality DATA [NAME...]
"""

import argparse
import json
from pathlib import Path
from unittest.mock import patch

from evals import conversations, fit, groundedness, sheets
from evals.prepare import prepare
from evals.public_sets import SETS
from selfrag import Index, build_graph
from selfrag.api import make_runner
from selfrag.evaluation.cases import Case
from selfrag.evaluation.run import run_cases
from selfrag.evaluation.summary import rate, spell, summarise
from selfrag.graph.runner import Runner
from selfrag.models.local import fitted
from selfrag.models.local.small_talk import small_talk_examples
from selfrag.text.words import words

SMALL_TALK = {"greeting", "goodbye", "thank_you", "are_you_a_bot", "what_is_your_name", "what_can_i_ask_you"}
FIGURES = ("right", "wrong", "found", "median_words", "second_round_rate")
GREETINGS = ("", "hi ", "Hello! ", "thanks, ", "good morning ")


def answers(name: str, index: Index, cases: list[Case], loop: Runner) -> None:
    journal = index.path.with_name("journal.jsonl")
    journal.unlink(missing_ok=True)
    summary = summarise(list(run_cases(cases, loop, make_runner(index.as_retriever()), {}, journal)))
    print(f"\n## {name}: {len(cases)} questions; lost in {summary['lost_in']}")
    for system in ("selfrag", "plain_rag"):
        print(f"{system}:", ", ".join(f"{figure} {spell(summary[system][figure])}" for figure in FIGURES))
    curve = {point["least_usefulness"]: f"{point['right']:.2f} / {point['wrong']:.2f}" for point in summary["curve"]}
    print("by least usefulness", curve, flush=True)


def left_out(data: Path) -> None:
    """Each set in turn, with weights fitted to the others."""
    sets = fit.sample_sets(data)
    print("WEIGHTS =", fit.fit(sets.values()), flush=True)
    for name, (index, cases, runner, _) in sets.items():
        with patch.object(fitted, "WEIGHTS", fit.fit(sets[other] for other in sets if other != name)):
            answers(f"{name}, left out", index, cases, runner)


def routing(data: Path, index: Index) -> None:
    """Small talk is searched for if the documents have something close to it, so it is measured on an index."""
    graph = build_graph(index.as_retriever())
    examples = set(map(tuple, map(words, small_talk_examples())))  # the router would know these by heart
    rows = [
        row for row in json.loads((data / "clinc150.json").read_bytes())["val"] if tuple(words(row[0])) not in examples
    ]

    def searches(text: str) -> bool:
        first_step = next(graph.stream({"question": text}, stream_mode="custom"))
        return first_step["decision"] == "yes"

    skipped = [not searches(text) for text, intent in rows if intent in SMALL_TALK]
    searched = [searches(opening + text) for text, intent in rows if intent not in SMALL_TALK for opening in GREETINGS]
    print(f"\n## routing: {len(skipped)} small talk, skipped {spell(rate(skipped))}")
    print(f"{len(searched)} questions with and without greetings, searched {spell(rate(searched))}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "names",
        nargs="*",
        default=["left-out", *fit.NEVER_FITTED, "sheets", "groundedness", "routing", "conversations"],
        help="a set's own name measures it with the weights that are shipped",
    )
    given = parser.parse_args()
    for name in given.names:
        try:
            if name in SETS:
                _, index, cases = next(prepare(given.data, [name]))
                answers(name, index, cases, make_runner(index.as_retriever()))
            elif name == "sheets":
                sheets.report(given.data)
            elif name == "left-out":
                left_out(given.data)
            elif name == "groundedness":
                groundedness.report(given.data)
            elif name == "conversations":
                conversations.main(given.data)
            else:
                _, handbook, _ = next(prepare(given.data, ["handbook"]))
                routing(given.data, handbook)
        except FileNotFoundError as error:
            print(f"\n## {name}: skipped, since {error.filename} is missing")


if __name__ == "__main__":
    main()
