"""Serve a model with llama.cpp, and measure it through the graph on articles that it has not seen.

python -m evals.reflection.measure FOLDER MODEL.gguf --python PYTHON
"""

import argparse
import random
import re
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean

import httpx

from selfrag import Index, build_graph
from selfrag.api import REFLECTION_K
from selfrag.evaluation.case_files import read_cases
from selfrag.evaluation.cases import Case
from selfrag.evaluation.summary import rate, spell
from selfrag.evaluation.trial import ask_the_loop
from selfrag.models.local.router import LocalRouter
from selfrag.models.local.specialists import Specialists
from selfrag.models.reflection import form
from selfrag.models.reflection.client import Completion, CompletionClient
from selfrag.models.reflection.continuation import read_continuation
from selfrag.models.reflection.passages import shown
from selfrag.models.reflection.roles import MOST_TOKENS, ReflectionRoles
from selfrag.records import Passage
from selfrag.roles import Meter

_ROLES = ("router", "relevance", "writer", "groundedness", "usefulness")
_JUDGED_WORDS = rf"(?:(?!{form.ANY_TOKEN.pattern}).)+{form.any_of(form.SUPPORT_TOKENS)}"
_ANSWER = rf"{re.escape(form.RELEVANT)}{_JUDGED_WORDS}(?:{re.escape(form.CONTINUE)}{_JUDGED_WORDS})*"
# "[Relevant]Leave is paid.[Fully supported][Utility:5]" or "[Irrelevant][Utility:1]", and then the end of the text
_WELL_FORMED = re.compile(
    rf"(?:{_ANSWER}|{re.escape(form.IRRELEVANT)}){form.any_of(form.UTILITY_TOKENS)}(?:<\|endoftext\|>)?", re.DOTALL
)


class RememberingClient(CompletionClient):
    """So that the continuations which are scored are the very ones that the graph saw."""

    def __init__(self, spec: str, base_url: str, limit: int) -> None:
        super().__init__(spec, base_url)
        self._limit = limit  # of tokens
        self._completions: dict[tuple[str, int], Completion] = {}

    def complete(self, prompt: str, most_tokens: int, meter: Meter) -> Completion:
        if (prompt, most_tokens) not in self._completions:
            self._completions[prompt, most_tokens] = super().complete(prompt, min(most_tokens, self._limit), meter)
        return self._completions[prompt, most_tokens]


def is_well_formed(completion: Completion) -> bool:
    return not completion.was_cut and bool(_WELL_FORMED.fullmatch(completion.text))


def auc(positives: Sequence[float], negatives: Sequence[float]) -> float:
    """The chance that a positive scores above a negative. A tie counts half."""
    wins = []
    for positive in positives:
        wins += [0.5 if positive == negative else float(positive > negative) for negative in negatives]
    return fmean(wins)


def report_answers(cases: Sequence[Case], index: Index, client: CompletionClient) -> None:
    roles = dict.fromkeys(_ROLES, ReflectionRoles(client, LocalRouter(Specialists())))
    graph = build_graph(index.as_retriever(), model="local", roles=roles, k=REFLECTION_K)
    attempts = [(case.kind, ask_the_loop(graph, case)) for case in cases]
    questions = [attempt for kind, attempt in attempts if kind != "small_talk"]
    print("right", spell(rate(attempt["verdict"] == "right" for kind, attempt in attempts if kind == "answerable")))
    print("wrong", spell(rate(attempt["verdict"] == "wrong" for attempt in questions)))
    print("questions searched for", spell(rate(attempt["searched"] for attempt in questions)))
    print("small talk not", spell(rate(not attempt["searched"] for kind, attempt in attempts if kind == "small_talk")))


def report_continuations(cases: Sequence[Case], index: Index, client: CompletionClient) -> None:
    """A passage is relevant if it holds an answer that SQuAD's crowdworkers gave."""
    completions: list[Completion] = []

    def relevance(case: Case, passage: Passage) -> float:
        completions.append(client.complete(form.prompt(case.question) + shown([passage]), MOST_TOKENS, Meter()))
        return read_continuation(completions[-1]).relevance or 0

    relevant: list[float] = []
    near_misses: list[float] = []
    others: list[float] = []
    for case in cases:
        for passage in index.search(case.question, REFLECTION_K):
            scores = relevant if _holds_the_answer(passage, case) else near_misses
            scores.append(relevance(case, passage))
    print("well-formed", spell(rate(map(is_well_formed, completions))), f"of {len(completions)}")
    print("opening with a verdict", spell(rate(each.text.startswith(form.RELEVANCE_TOKENS) for each in completions)))
    print("cut off", spell(rate(each.was_cut for each in completions)))
    print(f"AUC of {len(relevant)} relevant passages against the rest found: {auc(relevant, near_misses):.2f}")
    for case in cases:
        if case.kind == "answerable":
            others.append(relevance(case, _any_other_passage(case, index)))
    print(f"and against {len(others)} drawn from the same articles: {auc(relevant, others):.2f}")


def _holds_the_answer(passage: Passage, case: Case) -> bool:
    return case.kind == "answerable" and case.is_evidence(passage["text"], passage["source"])


def _any_other_passage(case: Case, index: Index) -> Passage:
    article = index.as_retriever().read(case.sources[0], section=None)
    assert article, "each answerable question names its article"
    passages = [passage for passage in article.passages if not _holds_the_answer(passage, case)]
    return random.Random(case.question).choice(passages or article.passages)


@contextmanager
def serving(model: Path, python: str) -> Iterator[str]:
    """Yields the base URL, once the model is loaded."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = model.with_suffix(".log")
    with log.open("w") as file:
        command = [python, "-m", "training.serve", str(model), "--port", str(port)]
        server = subprocess.Popen(command, stdout=file, stderr=file)
    try:
        while not _is_ready(f"http://127.0.0.1:{port}/health"):
            if server.poll() is not None:
                raise SystemExit(f"The server did not start; see {log}.")
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def _is_ready(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(url).is_success
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="with docs/ and questions.jsonl")
    parser.add_argument("model", type=Path)
    parser.add_argument("--python", required=True, help="of the environment that has the training group")
    parser.add_argument("--most-tokens", type=int, default=MOST_TOKENS, help="of a continuation")
    given = parser.parse_args()
    cases, index = read_cases(given.folder / "questions.jsonl"), Index(given.folder / "index")
    index.sync(given.folder / "docs")
    print(f"## {given.model.stem}: {len(cases)} messages")
    with serving(given.model, given.python) as base_url:
        client = RememberingClient(f"reflection:{given.model.stem}", base_url, given.most_tokens)
        report_answers(cases, index, client)
        report_continuations([case for case in cases if case.kind != "small_talk"], index, client)


if __name__ == "__main__":
    main()
