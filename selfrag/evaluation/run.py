"""Run every case once. Each finished one goes to a journal, so that an interrupted run resumes."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from selfrag import prompts
from selfrag.evaluation.cases import Case
from selfrag.evaluation.trial import Attempt, LoopAttempt, ask_plain_rag, ask_the_loop
from selfrag.graph import wire
from selfrag.graph.runner import Runner
from selfrag.index.retriever import IndexRetriever
from selfrag.records import Utterance


class Trial(TypedDict):
    key: str
    question: str
    kind: str
    expected: list[str]
    history: list[Utterance]
    loop: LoopAttempt
    plain: Attempt


def run_cases(cases: Sequence[Case], loop: Runner, plain: Runner, setup: object, journal: Path) -> Iterator[Trial]:
    """`plain` has roles of its own, so that it gains no time from the loop's remembered scores.

    A journal entry is reused only for the same case, `setup`, built-in prompts and code.
    """
    done: dict[str, Trial] = {}
    for line in journal.read_bytes().splitlines() if journal.exists() else []:
        with suppress(ValueError, KeyError, TypeError):  # a kill can leave half a line
            entry = json.loads(line)
            done[entry["key"]] = entry
    code = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py")))))
    graph, setup = wire(loop), [setup, code.hexdigest(), *map(prompts.built_in, prompts.NAMES)]
    with journal.open("a", encoding="utf-8") as file:
        for case in cases:
            key = hashlib.sha256(json.dumps([case.model_dump(), setup], sort_keys=True).encode()).hexdigest()[:24]
            if key not in done:
                done[key] = {
                    "key": key,
                    "question": case.question,
                    "kind": case.kind,
                    "expected": case.answers or case.sources,
                    "history": case.history,
                    "loop": _with_true_blame(ask_the_loop(graph, case), case, loop),
                    "plain": ask_plain_rag(plain, case),
                }
                file.write("\n" + json.dumps(done[key]))
                file.flush()
            yield done[key]


def _with_true_blame(attempt: LoopAttempt, case: Case, loop: Runner) -> LoopAttempt:
    """No search can find what no document holds."""
    if attempt["lost_in"] == "retrieval" and isinstance(retriever := loop.search(None).retriever, IndexRetriever):
        searches = (retriever.shelf.search(each[:500], 200, retriever.filter) for each in case.answers or case.sources)
        if not any(
            case.is_evidence(f"{each['section']} {each['text']}", each["source"])
            for found in searches
            for each in found
        ):
            attempt["lost_in"] = "the documents"
    return attempt
