"""A real server with a weak model: whatever it replies, each question ends in a valid result or a clear error."""

import os

import pytest
from langchain.chat_models import init_chat_model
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


def ends_well(graph, question):
    result = TypeAdapter(Result).validate_python(graph.invoke({"question": question})["result"], strict=True)
    assert 1 <= result["usage"]["model_calls"] <= 11 and result["usage"]["input_tokens"] > 0
    assert result["rounds"] <= 2
    assert all(citation["quote"] in citation["passage"] for citation in result["citations"])


@pytest.mark.parametrize("question", ["Hello!", "How many days of annual leave do employees get?"])
def test_the_whole_loop_ends_well(handbook, server, question):
    # A weak model rambles up to its limit, at about 20 tokens a second on two cores.
    model = init_chat_model(**server, api_key="none", temperature=0, max_tokens=80)
    ends_well(build_graph(handbook.as_retriever(), model, k=1), question)


def test_a_named_writer_with_the_local_grader_ends_well(handbook, server):
    graph = build_graph(handbook.as_retriever(), **server, grader="local", k=1, context_window=1024)
    ends_well(graph, "How long must a password be?")


def test_a_window_set_too_high_is_a_clear_error(handbook, server):
    graph = build_graph(handbook.as_retriever(), **server, context_window=100_000)
    with pytest.raises(SelfRagError, match="--context-window"):
        graph.invoke({"question": "1 2 3 4 5 6 7 8 9 " * 400})
