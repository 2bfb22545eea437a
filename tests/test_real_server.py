"""A real server with a weak model: whatever it replies, each question ends in a valid result or a clear error."""

import os

import pytest
from pydantic import TypeAdapter

from selfrag import SelfRagError, build_graph
from selfrag.records import Result

pytestmark = pytest.mark.server


@pytest.fixture
def server():
    return {
        "model": os.environ.get("SELFRAG_TEST_MODEL", "openai:smollm2"),
        "base_url": os.environ["SELFRAG_TEST_BASE_URL"],
    }


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("Hello!", {}),
        ("How many days of annual leave do employees get?", {"retrieve": "always"}),
        ("How long must a password be?", {"grader": "local"}),
    ],
)
def test_each_question_ends_well(handbook, server, question, options):
    graph = build_graph(handbook.as_retriever(), **server, k=2, context_window=2048, **options)
    result = TypeAdapter(Result).validate_python(graph.invoke({"question": question})["result"], strict=True)
    assert 1 <= result["usage"]["model_calls"] <= 11 and result["usage"]["input_tokens"] > 0
    assert result["rounds"] <= 2
    assert all(citation["quote"] in citation["passage"] for citation in result["citations"])


def test_a_window_set_too_high_is_a_clear_error(handbook, server):
    graph = build_graph(handbook.as_retriever(), **server, context_window=100_000)
    with pytest.raises(SelfRagError, match="--context-window"):
        graph.invoke({"question": "1 2 3 4 5 6 7 8 9 " * 400})
