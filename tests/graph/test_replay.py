"""Model-written replies to some of the hard cases, played back through the parser and the checks in code."""

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from evals.hard_cases import CASES, is_as_it_should_be
from evals.public_sets import rows
from selfrag import build_graph, prompts
from tests.conftest import ROOT
from tests.fakes import Scripted


@pytest.mark.parametrize(
    "recording", list(rows(ROOT / "tests/data/model-written-replies.jsonl")), ids=lambda each: each["question"][:30]
)
def test_a_recorded_case_comes_out_as_it_should(recording):
    case, searches = (
        next(each for each in CASES if each["question"] == recording["question"]),
        iter(recording["searches"]),
    )
    model = Scripted(
        **{name: [reply for asked, reply in recording["replies"] if asked == name] for name in prompts.NAMES}
    )
    retriever = RunnableLambda(lambda _: [Document(each["text"], metadata=each) for each in next(searches)])
    result = build_graph(retriever, model).invoke({"question": case["question"], "history": case.get("history")})[
        "result"
    ]
    assert is_as_it_should_be(case, result) and result["dropped"] == 0
    assert sorted(name for name, _ in model.calls) == sorted(name for name, _ in recording["replies"])
