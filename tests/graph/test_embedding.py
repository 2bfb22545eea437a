"""The graph inside other people's programs."""

import asyncio
import operator
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated

import pytest
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from selfrag import InputError, OutageError, as_tool, build_graph
from tests.fakes import FACT, GOOD, Scripted, Unchanging, endless_retriever, openai_server, retriever_of

QUESTION = {"question": "How much leave?"}
ANSWERS = {
    "When are salaries paid?": "25th",
    "How many characters must a password have?": "14 characters",
    "How long is parental leave?": "16 weeks",
}


class Host(MessagesState):
    trace: Annotated[list, operator.add]  # a name that we use too
    result: dict
    question: str


@dataclass
class HostContext:
    k: str = "not ours"


def hosted(graph):
    host = StateGraph(Host, HostContext)
    host.add_node("documents", graph).add_edge(START, "documents")
    return host.compile(InMemorySaver())


def test_invoke_ainvoke_batch_and_threads_give_each_question_its_own_answer(handbook):
    graph = build_graph(handbook.as_retriever())
    inputs = [{"question": question} for question in ANSWERS] * 6
    with ThreadPoolExecutor(12) as pool:
        runs = [list(pool.map(graph.invoke, inputs)), graph.batch(inputs), asyncio.run(graph.abatch(inputs))]
    for outputs in runs:
        for given, output in zip(inputs, outputs, strict=True):
            assert set(output) == {"messages", "result"} and len(output["messages"]) == 1
            assert ANSWERS[given["question"]] in output["result"]["answer"]


def test_a_host_keeps_its_own_state_context_and_thread():
    model = Scripted(route=[GOOD["route"], {"action": "continue"}])
    host, thread = hosted(build_graph(Unchanging(), model)), {"configurable": {"thread_id": "1"}}
    host.invoke({"messages": [("user", "How much leave?")], "trace": ["mine"]}, thread, context=HostContext())
    state = host.invoke({"messages": [("user", "Go on")]}, thread, context=HostContext())
    assert state["trace"] == ["mine"] and [message.type for message in state["messages"]] == ["human", "ai"] * 2
    assert state["result"]["trace"][0]["decision"] == "continue"


def test_a_hosts_old_question_yields_to_a_new_message():
    host, thread = hosted(build_graph(endless_retriever(), Scripted())), {"configurable": {"thread_id": "1"}}
    host.invoke(QUESTION, thread)
    assert host.invoke({"messages": [("user", "And holidays?")]}, thread)["result"]["question"] == "And holidays?"


@pytest.mark.parametrize("where", ["alone", "host", "host with subgraphs"])
def test_the_messages_stream_has_the_checked_text_once_and_nothing_else(where):
    graph = build_graph(
        endless_retriever(),
        Scripted(generate=[{"sentences": [{"text": "Leave is 99 days.", "cites": [1]}]}, GOOD["generate"]]),
    )
    runner, nested = graph if where == "alone" else hosted(graph), where == "host with subgraphs"
    events = list(
        runner.stream(
            {"messages": [("user", "Leave?")]},
            {"configurable": {"thread_id": "1"}},
            stream_mode="messages",
            subgraphs=nested,
        )
    )
    texts = [(event[1] if nested else event)[0].text for event in events]
    assert texts == [f'{FACT} [1]\n\nSources:\n[1] unnamed source: "{FACT}"']


def test_step_events_arrive_as_they_happen():
    model = Scripted()
    calls_so_far = {
        event["node"]: len(model.calls)
        for event in build_graph(endless_retriever(), model).stream(QUESTION, stream_mode="custom")
    }
    assert (
        list(calls_so_far)[::6] == ["route", "answer"] and calls_so_far["route"] == 1 and calls_so_far["generate"] == 3
    )


def test_callbacks_see_every_model_call_with_its_usage():
    usage, tracer = UsageMetadataCallbackHandler(), RunCollectorCallbackHandler()
    with openai_server() as (url, _):
        graph = build_graph(endless_retriever(), "openai:m", base_url=url)
        result = graph.invoke(QUESTION, {"callbacks": [usage, tracer]})["result"]

    def model_runs(run):
        return (run.run_type in ("llm", "chat_model")) + sum(map(model_runs, run.child_runs))

    assert model_runs(tracer.traced_runs[0]) == result["usage"]["model_calls"] == 5
    assert usage.usage_metadata["m"]["input_tokens"] == result["usage"]["input_tokens"] == 50


def test_bare_duplicate_empty_and_very_long_documents():
    long = "Nothing of note happens here. " * 20_000 + FACT + " The end is near." * 20_000
    result = build_graph(retriever_of("", "  ", long, long, "Lunch.", "Lunch.")).invoke(
        {"question": "How many days of leave do employees get?"}
    )["result"]
    (citation,) = result["citations"]
    assert (citation["quote"], citation["source"], citation["page"]) == (FACT, None, None)
    assert citation["passage"] in long and citation["passage_id"]
    assert result["trace"][1]["decision"] == "201 passages"
    cut, unread = result["notes"]
    assert cut.startswith("Only 200 of ") and unread.startswith("The local models read only ")


def test_no_documents_is_a_refusal_without_a_grading_call():
    result = build_graph(retriever_of(), Scripted()).invoke(QUESTION)["result"]
    assert (result["refusal"]["reason"], result["usage"]["model_calls"]) == ("no_evidence", 1)


def test_an_async_only_retriever_works_under_ainvoke():
    class AsyncOnly(BaseRetriever):
        def _get_relevant_documents(self, query):
            raise NotImplementedError

        async def _aget_relevant_documents(self, query):
            return [Document(FACT)]

    graph = build_graph(AsyncOnly(), Scripted())
    assert asyncio.run(graph.ainvoke(QUESTION))["result"]["outcome"] == "answered"
    assert FACT in asyncio.run(as_tool(graph).ainvoke(QUESTION))
    with pytest.raises(OutageError, match="ainvoke"):
        graph.invoke(QUESTION)


def test_the_tools_reply_carries_a_refusal_and_its_artifact_the_result(handbook):
    call = {
        "type": "tool_call",
        "name": "ask_documents",
        "id": "1",
        "args": {"question": "How long is jury duty leave?"},
    }
    reply = as_tool(build_graph(handbook.as_retriever())).invoke(call)
    assert (
        reply.artifact["outcome"] == "refused"
        and reply.text.startswith("I found nothing")
        and "Nearest findings" in reply.text
    )


def test_a_runs_context_overrides_only_what_it_names():
    graph = build_graph(endless_retriever(9), Scripted(), k=2, retrieve="always")
    result = graph.invoke(QUESTION, context={"k": 5})["result"]
    assert (result["trace"][1]["decision"], result["usage"]["model_calls"]) == ("5 passages", 4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"prompts": {"generate": "Answer {question}"}}, "needs {passages}"),
        ({"prompts": {"route": "{question} {weather}"}}, "cannot fill {weather}"),
        ({"prompts": {"poem": "{question}"}}, "no prompt 'poem'"),
        ({"roles": {"writer": object()}}, r"write\(\)"),
        ({"roles": {"poet": object()}}, "no role 'poet'"),
        ({"k": 0}, "Option k"),
        ({"top_k": 3}, "no option 'top_k'"),
    ],
)
def test_mistakes_are_caught_when_the_graph_is_built(arguments, cause):
    with pytest.raises(InputError, match=cause):
        build_graph(endless_retriever(), **arguments)


def test_importing_and_building_opens_nothing(tmp_path):
    code = "import selfrag, sys; selfrag.build_graph(); print({'chromadb', 'onnxruntime', 'openai'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
    assert list(tmp_path.iterdir()) == []
