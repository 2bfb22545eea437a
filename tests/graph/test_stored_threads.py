"""Threads that the releases stored open whole."""

import shutil

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from selfrag import InputError, build_graph
from tests.conftest import ROOT
from tests.fakes import FACT, GOOD, Scripted, endless_retriever

STORED_PASSAGE = f"{FACT}\n\n| Grade | Days |\n|-|\n| Senior | 30 |"


def thread(name):
    return {"configurable": {"thread_id": name}}


@pytest.fixture
def first_release():
    """One thread that was answered, and one that was stopped before `generate`."""
    with SqliteSaver.from_conn_string(shutil.copy(ROOT / "tests" / "data" / "threads-1.sqlite3", ".")) as saver:
        model = Scripted(route=[{"action": "continue", "text": "How much leave?"}, GOOD["route"]])
        yield build_graph(endless_retriever(), model, checkpointer=saver)


def test_a_stored_thread_goes_on_with_its_messages(first_release):
    state = first_release.invoke({"messages": [("user", "Shorten that")]}, {"configurable": {"thread_id": "done"}})
    assert [message.type for message in state["messages"]] == ["human", "ai", "human", "ai"]
    assert state["result"]["answer"] == f"{FACT} [1]"


def test_a_thread_stopped_halfway_says_so_and_takes_the_question_again(first_release):
    thread = {"configurable": {"thread_id": "halfway"}}
    with pytest.raises(InputError, match="ask it again"):
        first_release.invoke(None, thread)
    assert first_release.invoke({"question": "How much leave?"}, thread)["result"]["outcome"] == "answered"


@pytest.fixture
def second_release():
    """Four threads that asked "How much leave?", and found one passage, which was stored without units."""
    with SqliteSaver.from_conn_string(shutil.copy(ROOT / "tests" / "data" / "threads-2.sqlite3", ".")) as saver:
        yield lambda model: build_graph(endless_retriever(), model, checkpointer=saver, ask_back="interrupt")


def test_a_finished_thread_keeps_its_result_and_goes_on(second_release):
    graph = second_release(Scripted())
    assert graph.get_state(thread("done")).values["result"]["citations"][0]["passage"] == STORED_PASSAGE
    state = graph.invoke({"messages": [("user", "And for seniors?")]}, thread("done"))
    assert [message.type for message in state["messages"]] == ["human", "ai", "human", "ai"]
    assert state["result"]["answer"] == f"{FACT} [1]"


def test_a_thread_that_asked_back_takes_the_reply(second_release):
    graph = second_release(Scripted())
    assert graph.get_state(thread("asked back")).interrupts[0].value == {"question": "Which grade do you mean?"}
    assert graph.invoke(Command(resume="Senior"), thread("asked back"))["result"]["answer"] == f"{FACT} [1]"


def test_a_thread_stopped_before_its_draft_quotes_a_row_of_its_stored_passage(second_release):
    model = Scripted(
        generate={"sentences": [{"text": "Seniors get 30 days.", "cites": [1]}]},
        check_groundedness={"sentences": [{"id": 1, "quotes": ["Senior | 30"], "support": "full"}]},
    )
    (citation,) = second_release(model).invoke(None, thread("halfway"))["result"]["citations"]
    assert (citation["quote"], citation["passage"]) == ("| Senior | 30 |", STORED_PASSAGE)


def test_a_thread_stopped_after_its_draft_has_it_checked(second_release):
    (citation,) = second_release(Scripted()).invoke(None, thread("drafted"))["result"]["citations"]
    assert (citation["quote"], citation["source"]) == (FACT, "leave.md")


def test_a_stored_thread_keeps_the_filter_of_its_last_turn(second_release):
    graph = second_release(Scripted())
    turn = graph.get_state(thread("done")).values["turn"] | {"search_kwargs": {"filter": {"team": "red"}}}
    graph.update_state(thread("done"), {"turn": turn})
    with pytest.raises(InputError, match="cannot take `filter`"):
        graph.invoke({"messages": ["And for seniors?"]}, thread("done"))
