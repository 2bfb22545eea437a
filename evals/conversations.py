"""Does a conversation keep its subject? Twenty model-labelled conversations of five turns, on the staff handbook.

python -m evals.conversations DATA [--misses]

A turn's `subject` and `answer` are places: "Sabbatical.md", "Sabbatical.md:3" or "Sabbatical.md:3-9", by line.
A turn that the handbook does not answer has no `answer`.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from evals.prepare import prepare
from evals.public_sets import Row, rows
from selfrag import Index, build_graph
from selfrag.graph import Graph
from selfrag.records import Citation, Finding, Result, Utterance
from selfrag.text.words import overlap

Verdict = Literal["right", "found", "wrong subject", "wrong", "refused"]
Way = Literal["thread", "plain history"]

TUNED_ON = {1, 4, 5, 8, 9, 12, 13, 16, 17, 20}
_SAME_TEXT = 0.8  # the share of one text's keywords that the other must have


class Outcome(NamedTuple):
    turn: Row
    result: Result
    verdict: Verdict


def conversations() -> list[list[Row]]:
    turns = rows(Path(__file__).with_suffix(".jsonl"))
    return [list(group) for _, group in groupby(turns, key=itemgetter("conversation"))]


def hold(graph: Graph, turns: Sequence[Row], way: Way) -> Iterator[Outcome]:
    """A thread hands back the graph's own messages. A plain history has only each reply's text, as on the page."""
    messages: list[Any] = []
    history: list[Utterance] = []
    for turn in turns:
        if way == "thread":
            output = graph.invoke({"messages": [*messages, ("user", turn["question"])]})
        else:
            output = graph.invoke({"question": turn["question"], "history": history})
        result, messages = output["result"], output["messages"]
        history.append({"role": "user", "content": turn["question"]})
        history.append({"role": "assistant", "content": result["answer"]})
        yield Outcome(turn, result, _verdict(turn, result))


def _verdict(turn: Row, result: Result) -> Verdict:
    """An answer is about the wrong subject if it quotes anything outside the turn's `subject`, and is not right."""
    if result["refusal"]:
        is_found = any(_is_in(finding, turn["answer"]) for finding in result["refusal"]["findings"][:3])
        return "found" if is_found else "refused"
    citations = result["citations"]
    if any(_is_in(citation, turn["answer"]) for citation in citations):
        return "right"
    is_on_the_subject = citations and all(_is_in(citation, turn["subject"]) for citation in citations)
    return "wrong" if is_on_the_subject else "wrong subject"


def _is_in(quoted: Citation | Finding, places: Sequence[str]) -> bool:
    """Whether the quote is from one of the places, or holds all of one."""
    path = Path(quoted["source"] or "")
    for place in places:
        name, _, lines = place.partition(":")
        if name != path.name:
            continue
        if not lines:
            return True
        first, _, last = lines.partition("-")
        text = " ".join(path.read_text(encoding="utf-8").split("\n")[int(first) - 1 : int(last or first)])
        if max(overlap(quoted["quote"], text), overlap(text, quoted["quote"])) >= _SAME_TEXT:
            return True
    return False


def summary(outcomes: Sequence[Outcome]) -> str:
    """Right and found are shares of the turns that have an answer; the others, of all turns."""
    verdicts = [outcome.verdict for outcome in outcomes]
    answerable = len([outcome for outcome in outcomes if outcome.turn["answer"]])
    right, found = verdicts.count("right"), verdicts.count("found")
    return (
        f"{len(verdicts)} turns; about the wrong subject {verdicts.count('wrong subject') / len(verdicts):.2f}, "
        f"otherwise wrong {verdicts.count('wrong') / len(verdicts):.2f}, "
        f"right {right / answerable:.2f}, right or found {(right + found) / answerable:.2f}"
    )


def report(index: Index, *, with_misses: bool = False) -> None:
    graph = build_graph(index.as_retriever())
    print("\n## conversations")
    for way in ("thread", "plain history"):
        outcomes: list[Outcome] = []
        for turns in conversations():
            outcomes += hold(graph, turns, way)
        tuned_on = [each for each in outcomes if each.turn["conversation"] in TUNED_ON]
        held_out = [each for each in outcomes if each.turn["conversation"] not in TUNED_ON]
        print(f"{way}, tuned on: {summary(tuned_on)}")
        print(f"{way}, held out: {summary(held_out)}", flush=True)
        for turn, result, verdict in tuned_on:
            if with_misses and verdict not in ("right", "found"):
                print(f"  {verdict}: {turn['conversation']}, {turn['question']} {result['answer'][:100]!r}")


def main(data: Path, *, with_misses: bool = False) -> None:
    _, index, _ = next(prepare(data, ["handbook"]))
    report(index, with_misses=with_misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true", help="list those of the conversations that are tuned on")
    given = parser.parse_args()
    main(given.data, with_misses=given.misses)
