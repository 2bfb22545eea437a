"""Run every case once. Each finished one goes to a journal, so that an interrupted run resumes."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from selfrag.evaluation.cases import Case
from selfrag.evaluation.trial import Attempt, LoopAttempt, ask_plain_rag, ask_the_loop
from selfrag.graph import wire
from selfrag.graph.runner import Runner
from selfrag.index.retriever import IndexRetriever
from selfrag.journal import add_entry, read_journal
from selfrag.records import Utterance
from selfrag.service import hash_of_package

_KEY_LENGTH = 24
_MAX_QUERY = 500  # characters
_WIDE_SEARCH = 200  # passages


class Trial(TypedDict):
    """One case, with how the loop and plain RAG did on it."""

    key: str  # a hash of the case and of all that could change its outcome
    question: str
    kind: str
    expected: list[str]
    history: list[Utterance]
    is_model_labelled: bool
    loop: LoopAttempt
    plain: Attempt


def run_cases(cases: Sequence[Case], loop: Runner, plain: Runner, setup: object, journal: Path) -> Iterator[Trial]:
    """Run each case, unless the journal has its trial with the same `setup`, built-in prompts and code.

    `plain` has roles of its own, so that it gains no time from the loop's remembered scores.
    """
    done: dict[str, Trial] = read_journal(journal)
    graph = wire(loop)
    conditions = [setup, hash_of_package()]
    with journal.open("a", encoding="utf-8") as file:
        for case in cases:
            key = _key(case, conditions)
            if key not in done:
                attempt = ask_the_loop(graph, case)
                if attempt["lost_in"] == "retrieval" and _is_missing_from_index(case, loop):
                    attempt["lost_in"] = "the expected answer"  # no search can find what no document holds
                done[key] = {
                    "key": key,
                    "question": case.question,
                    "kind": case.kind,
                    "expected": case.answers or case.sources,
                    "history": case.history,
                    "is_model_labelled": case.is_model_labelled,
                    "loop": attempt,
                    "plain": ask_plain_rag(plain, case),
                }
                add_entry(file, done[key])
            yield done[key] | {"is_model_labelled": case.is_model_labelled}  # a review since then costs no new run


def _key(case: Case, conditions: object) -> str:
    described = json.dumps([case.model_dump(exclude={"labelled"}), conditions], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:_KEY_LENGTH]


def _is_missing_from_index(case: Case, loop: Runner) -> bool:
    """Whether even a wide search for the expected answers themselves finds none. False for another retriever."""
    retriever = loop.retriever
    if not isinstance(retriever, IndexRetriever):
        return False
    for expected in case.answers or case.sources:
        for passage in retriever.shelf.search(expected[:_MAX_QUERY], _WIDE_SEARCH, retriever.filter):
            if case.is_evidence(f"{passage['section']} {passage['text']}", passage["source"]):
                return False
    return True
