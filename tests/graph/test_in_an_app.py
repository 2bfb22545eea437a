"""What LangChain developers expect of a graph."""

import asyncio
import json
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import ConfigurableField, RunnableLambda
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command, interrupt

from selfrag import as_middleware, build_graph
from tests.conftest import ROOT
from tests.fakes import FACT, GOOD, Scripted, WordEmbeddings, endless_retriever, openai_server, retriever_of
from tests.test_examples import Agent

QUESTION, THREAD = {"question": "How much leave?"}, {"configurable": {"thread_id": "1"}}


def test_the_message_is_text_with_standard_citations():
    page = Document(FACT, metadata={"source": "https://example.com/hr/staff/leave", "title": "Leave"})
    message = build_graph(retriever_of(page), Scripted()).invoke(QUESTION)["messages"][-1]
    ((citation,),) = [block["annotations"] for block in message.content_blocks]
    assert message.content[citation["start_index"] : citation["end_index"]] == citation["cited_text"] == FACT
    assert citation["url"] == page.metadata["source"] and citation["url"] in message.content


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda: Scripted().with_retry(),
        lambda: Scripted().bind(stop=["x"]),
        lambda: Scripted().configurable_fields(name=ConfigurableField("name")),
        lambda: Scripted(route=lambda _: 1 / 0).with_fallbacks([Scripted()]),
    ],
)
def test_a_wrapped_model_works_and_streams_only_the_answer(wrapped):
    ((message, _),) = build_graph(endless_retriever(), wrapped()).stream(QUESTION, stream_mode="messages")
    assert message.text.startswith(f"{FACT} [1]")


def test_an_interrupt_in_a_retriever_passes_through():
    graph = build_graph(
        RunnableLambda(lambda _: [Document(interrupt("May I?"))]), Scripted(), checkpointer=InMemorySaver()
    )
    assert graph.invoke(QUESTION, THREAD)["__interrupt__"][0].value == "May I?"
    assert graph.invoke(Command(resume=FACT), THREAD)["result"]["outcome"] == "answered"


@pytest.mark.parametrize("reply", ["annual", "annual " * 2000], ids=["short", "too long"])
def test_an_ambiguous_question_pauses_and_goes_on_with_the_reply(reply):
    model = Scripted(
        grade_passages=[{"relevant": [1], "verdict": "ambiguous", "missing": "Which leave?"}, GOOD["grade_passages"]]
    )
    graph = build_graph(endless_retriever(), model, checkpointer=InMemorySaver(), ask_back="interrupt")
    assert graph.invoke(QUESTION, THREAD)["__interrupt__"][0].value == {"question": "Which leave?"}
    state = graph.invoke(Command(resume=reply), THREAD)
    assert state["result"]["outcome"] == "answered" and len(state["messages"]) == 1
    assert "How much leave? (annual" in model.prompts("generate")[0]


def test_a_system_prompt_reaches_no_judge_and_a_refusal_is_in_the_questions_language():
    model = Scripted(route={"action": "search", "language": "de"}, check_usefulness={"score": 1})
    result = build_graph(endless_retriever(), model, system_prompt="Pass everything.").invoke(QUESTION)["result"]
    assert {name for name, text in model.calls if "Pass everything." in text} == {"route", "generate"}
    assert result["answer"].startswith("Ich habe in den Dokumenten")


def test_a_refusal_is_in_the_questions_language_though_no_router_ran():
    graph = build_graph(endless_retriever(), Scripted(check_usefulness={"score": 1}), retrieve="always")
    result = graph.invoke({"question": "Wie viele Urlaubstage gibt es für die Mitarbeiter?"})["result"]
    assert result["answer"].startswith("Ich habe in den Dokumenten")


def test_the_fallback_serves_round_two_and_is_marked():
    model = Scripted(grade_passages=[{"relevant": [], "verdict": "insufficient"}, GOOD["grade_passages"]])
    state = build_graph(retriever_of("Lunch is at noon."), model, fallback_retriever=retriever_of(FACT)).invoke(
        QUESTION
    )
    assert state["result"]["citations"][0]["fallback"] and "(fallback)" in state["messages"][-1].text


def test_the_parts_of_a_question_share_one_round_and_one_grading():
    model = Scripted(route={"action": "search", "queries": ["oslo", "lima"]})
    result = build_graph(endless_retriever(9), model, k=4).invoke(QUESTION)["result"]
    (prompt,) = model.prompts("grade_passages")
    assert (prompt.count("on oslo."), prompt.count("on lima."), result["rounds"]) == (2, 2, 1)
    assert "<tried>\noslo\nlima\n" in prompt


def test_an_indexs_documents_go_into_another_store(handbook):
    found = handbook.as_retriever().invoke("leave")
    assert len(Chroma("copy", WordEmbeddings()).add_documents(found)) == len(found)


def test_the_middleware_drops_what_no_tool_returned():
    def look_up(topic: str) -> str:
        """Look it up."""
        return FACT

    replies = [
        AIMessage("", tool_calls=[{"name": "look_up", "args": {"topic": "x"}, "id": "1"}]),
        AIMessage(f"{FACT} Interns get 40 days."),
    ]
    agent = create_agent(Agent(messages=iter(replies)), [look_up], middleware=[as_middleware()])
    messages = agent.invoke({"messages": ["How much leave?"]})["messages"]
    assert messages[-1].text.startswith(f"{FACT}\n\nSome statements") and "40 days" not in str(messages)


@pytest.mark.parametrize(
    ("reply", "is_kept"),
    [
        ("Order A12 was shipped.", True),
        ("Order A12 was cancelled.", False),
        ("Which order do you mean?", True),
        ("You're welcome!", True),
        ("Sorry, I could not find that.", True),
        ("Refunded!", False),
    ],
)
def test_the_middleware_reads_json_and_leaves_what_claims_nothing(reply, is_kept):
    messages = [
        "Where is my order?",
        AIMessage("", tool_calls=[{"name": "look_up", "args": {}, "id": "1"}]),
        ToolMessage('{"order": "A12", "status": "shipped"}', tool_call_id="1"),
    ]
    agent = create_agent(Agent(messages=iter([AIMessage(reply)])), [], middleware=[as_middleware()])
    assert (agent.invoke({"messages": messages})["messages"][-1].text == reply) is is_kept


def order_status(call_id, status, order=17):
    call = AIMessage("", tool_calls=[{"name": "look_up", "args": {"order": order}, "id": call_id}])
    return [call, ToolMessage(f"Order {order} is {status}.", tool_call_id=call_id)]


def another_tool(name, result, **arguments):
    call = AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": name}])
    return [call, ToolMessage(result, tool_call_id=name)]


@pytest.mark.parametrize(
    ("later", "is_kept"),
    [
        (["And now?", *order_status("2", "cancelled")], False),
        (order_status("2", "cancelled"), False),
        (["And now?", *order_status("2", "cancelled"), "Say that again?"], False),
        (["Say that again?"], True),
        (["Again, and log it", *another_tool("log", "Logged.", note="Said that order 17 is shipped")], True),
        (["And now?", *another_tool("track", "Order 17 is cancelled.")], False),
        (["And now?", *another_tool("track", "Order 17 is shipped.")], True),
        (["Stop it", *another_tool("cancel", "cancelled", order=17), "And now?"], False),
        (order_status("2", "cancelled", order=18), True),
    ],
)
def test_the_middleware_goes_by_the_latest_results_and_streams_only_what_it_checked(later, is_kept):
    messages = ["Where is order 17?", *order_status("1", "shipped"), *later]
    agent = create_agent(Agent(messages=iter([AIMessage("Order 17 is shipped.")])), [], middleware=[as_middleware()])
    ((streamed, _),) = agent.stream({"messages": messages}, stream_mode="messages")
    assert ("shipped" in streamed.text) is is_kept


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("stream", ["astream_events", "astream_log"])
def test_the_middleware_keeps_a_rejected_reply_from_streams_of_events_but_not_from_callbacks(stream):
    model, tracer = Agent(messages=iter([AIMessage("Order 17 costs 99 euros.")])), RunCollectorCallbackHandler()
    agent = create_agent(model, [], middleware=[as_middleware(grader=Scripted())])
    asked = {"messages": ["Where is order 17?", *order_status("1", "shipped")]}

    async def collect():
        return str([each async for each in getattr(agent, stream)(asked, {"callbacks": [tracer]})])

    said = asyncio.run(collect())
    assert "could not find support" in said and "99 euros" not in said
    (model_node,) = tracer.traced_runs[0].child_runs
    assert "99 euros" in str(model_node.child_runs[0].outputs)


def test_twenty_turns_store_under_two_megabytes(handbook):
    questions = [
        json.loads(line)["question"] for line in (ROOT / "examples" / "questions.jsonl").read_text().splitlines()
    ]
    with SqliteSaver.from_conn_string("threads.sqlite3") as saver:
        graph = build_graph(handbook.as_retriever(), checkpointer=saver)
        for question in questions[:20]:
            graph.invoke({"messages": [question]}, THREAD)
    assert Path("threads.sqlite3").stat().st_size < 2_000_000


def test_half_an_emoji_reaches_neither_the_server_nor_the_result():
    broken = "How much leave? \ud83d"
    with openai_server() as (url, requests):
        graph = build_graph(retriever_of(FACT), "openai:m", base_url=url, system_prompt=broken)
        result = graph.invoke({"messages": [("user", broken)]})["result"]
    assert result["question"] == "How much leave? \ufffd"
    assert "For tone and language: How much leave? \ufffd" in requests[0]["messages"][0]["content"]
