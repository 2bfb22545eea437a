"""The real `langgraph dev` server, as `selfrag studio` starts it outside the checkout."""

import json

import pytest
from langgraph_sdk import get_sync_client

from selfrag.options import Options
from tests.conftest import HANDBOOK
from tests.servers import BIN, free_port, running


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("studio"), free_port()
    command = [BIN / "selfrag", "studio", "--docs", HANDBOOK, "--port", port]
    with (
        running(command, f"http://127.0.0.1:{port}/ok", cwd=home),
        get_sync_client(url=f"http://127.0.0.1:{port}") as client,
    ):
        yield client


@pytest.fixture
def assistant(studio):
    return studio.assistants.search(graph_id="selfrag")[0]["assistant_id"]


def test_the_drawn_graph_has_every_judgement_with_labelled_edges(studio, assistant):
    edges = studio.assistants.get_graph(assistant)["edges"]
    assert all(edge.get("data") for edge in edges if edge.get("conditional"))
    labels = {(edge["source"], edge["target"]): edge.get("data") for edge in edges}
    assert {source for (source, _), label in labels.items() if label} == {
        "route",
        "grade_passages",
        "generate",
        "check_groundedness",
        "check_usefulness",
    }
    assert labels["check_groundedness", "generate"] == "redraft"


def test_the_schemas_offer_chat_mode_and_only_plain_knobs(studio, assistant):
    schemas = studio.assistants.get_schemas(assistant)
    assert set(schemas["input_schema"]["properties"]) == {"question", "history", "messages"}
    assert set(schemas["output_schema"]["properties"]) == {"messages", "result"}
    fields = schemas["state_schema"]["properties"]
    assert "messages" in fields and [name for name, field in fields.items() if not field.get("description")] == []
    knobs = schemas["context_schema"]["properties"]
    assert set(knobs) == set(Options.model_fields) and all(knob["description"] for knob in knobs.values())
    assert '"maximum": 50' in json.dumps(knobs["k"]) and knobs["k"]["default"] == 20
    assert not any(word in name for name in knobs for word in ("path", "url", "key", "index", "model"))


def test_an_answer_a_refusal_and_the_context(studio):
    result = studio.runs.wait(None, "selfrag", input={"question": "When are salaries paid?"}, context={"k": 2})[
        "result"
    ]
    assert "25th" in result["answer"] and result["trace"][1]["decision"] == "2 passages"
    assert (
        studio.runs.wait(None, "selfrag", input={"question": "Who won the World Cup?"})["result"]["outcome"]
        == "refused"
    )


def test_a_two_turn_thread_streams_steps_and_one_message(studio):
    thread = studio.threads.create()["thread_id"]

    def turn(text):
        message = {"type": "human", "content": [{"type": "text", "text": text}]}  # as chat mode sends it
        return list(
            studio.runs.stream(
                thread, "selfrag", input={"messages": [message]}, stream_mode=["custom", "messages-tuple"]
            )
        )

    turn("How much notice must employees give?")
    events = turn("and for contractors?")
    (message,) = [event.data[0] for event in events if event.event == "messages"]
    assert message["content"].startswith("Contractors must give two weeks")
    assert [event.data["node"] for event in events if event.event == "custom"][::6] == ["route", "answer"]
    state = studio.threads.get_state(thread)["values"]
    assert "contractors" in state["routing"]["question"] and state["relevance"]["verdict"] == "sufficient"
    assert state["drafts"][0]["checked"][0]["support"] == "full" and state["drafts"][0]["usefulness"]["reason"]


def test_a_thread_keeps_its_filter(studio):
    thread, asked = studio.threads.create()["thread_id"], {"question": "When are salaries paid?"}
    for context in ({"filter": {"team": "nobody"}}, None):
        assert studio.runs.wait(thread, "selfrag", input=asked, context=context)["result"]["outcome"] == "refused"


def test_an_edited_verdict_changes_the_path(studio):
    thread = studio.threads.create()["thread_id"]
    studio.runs.wait(
        thread, "selfrag", input={"question": "When are salaries paid?"}, interrupt_after=["grade_passages"]
    )
    verdict = studio.threads.get_state(thread)["values"]["relevance"] | {"verdict": "insufficient", "relevant": []}
    studio.threads.update_state(thread, {"relevance": verdict}, as_node="grade_passages")
    assert studio.runs.wait(thread, "selfrag")["result"]["outcome"] == "refused"
