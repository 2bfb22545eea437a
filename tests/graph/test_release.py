"""Only checked text leaves the graph, and only after the app's own last step."""

import asyncio
from pathlib import Path

import pytest
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command, interrupt

from selfrag import InputError, OutageError, as_tool, build_graph
from tests.fakes import FACT, GOOD, Scripted, endless_retriever

QUESTION, THREAD = {"messages": ["How much leave?"]}, {"configurable": {"thread_id": "1"}}
UNCHECKED = "Leave is 99 days"
MODES = ["updates", "values", "messages", "custom", "debug", "tasks", "checkpoints"]

pytestmark = pytest.mark.filterwarnings("ignore:.*(astream_log|astream_events).*deprecated")


def careless_graph(**options):
    """Its first draft is rejected, and each judge's remark repeats it."""
    model = Scripted(
        grade_passages=GOOD["grade_passages"] | {"missing": UNCHECKED, "reason": UNCHECKED},
        generate=[{"sentences": [{"text": f"{UNCHECKED}.", "cites": [1]}]}, GOOD["generate"]],
        check_usefulness={"score": 5, "missing": UNCHECKED, "reason": UNCHECKED},
    )
    return build_graph(endless_retriever(), model, **options)


def hosted(node, checkpointer=None):
    return StateGraph(MessagesState).add_sequence([("ask", node)]).set_entry_point("ask").compile(checkpointer)


def collected(stream):
    async def collect():
        return [each async for each in stream]

    return asyncio.run(collect())


def by_a_tool(graph):
    return hosted(lambda _: {"messages": [("ai", as_tool(graph).invoke("How much leave?"))]})


STREAMS = {
    "stream": lambda graph: list(graph.stream(QUESTION, THREAD)),
    "every mode": lambda graph: list(graph.stream(QUESTION, THREAD, stream_mode=MODES)),
    "every mode, async": lambda graph: collected(graph.astream(QUESTION, THREAD, stream_mode=MODES)),
    "a host's": lambda graph: list(hosted(graph).stream(QUESTION, THREAD, stream_mode=MODES[:4], subgraphs=True)),
    "events": lambda graph: collected(graph.astream_events(QUESTION, THREAD)),
    "events, version 1": lambda graph: collected(graph.astream_events(QUESTION, THREAD, version="v1")),
    "a host's log": lambda graph: collected(hosted(graph).astream_log(QUESTION, THREAD)),
    "a pipe's events": lambda graph: collected((RunnableLambda(dict) | graph).astream_events(QUESTION, THREAD)),
    "a host's events": lambda graph: collected(hosted(graph).astream_events(QUESTION, THREAD)),
    "a tool's events": lambda graph: collected(by_a_tool(graph).astream_events(QUESTION, THREAD)),
}


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("show_drafts", [False, True])
def test_a_draft_is_streamed_only_on_request(stream, show_drafts):
    said = str(STREAMS[stream](careless_graph(checkpointer=InMemorySaver(), show_drafts=show_drafts)))
    assert f"{FACT} [1]" in said and (UNCHECKED in said) is show_drafts


def test_the_hosts_own_callbacks_still_see_each_chat_call_under_astream_events():
    def chat_calls(run):
        return [run] if run.run_type in ("llm", "chat_model") else sum(map(chat_calls, run.child_runs), [])  # noqa: RUF017

    tracer = RunCollectorCallbackHandler()
    events = collected(hosted(careless_graph()).astream_events(QUESTION, {"callbacks": [tracer]}))
    assert len(chat_calls(tracer.traced_runs[0])) == 8
    assert {("on_chain_start", "generate"), ("on_custom_event", "selfrag_result")} < {
        (each["event"], each["name"]) for each in events
    }


@pytest.mark.parametrize("is_hosted", [False, True])
@pytest.mark.parametrize("show_drafts", [False, True])
def test_a_finished_turn_stores_a_draft_only_on_request(is_hosted, show_drafts):
    with SqliteSaver.from_conn_string("threads.sqlite3") as saver:
        graph = careless_graph(checkpointer=None if is_hosted else saver, show_drafts=show_drafts)
        (hosted(graph, saver) if is_hosted else graph).invoke(QUESTION, THREAD)
    assert (UNCHECKED.encode() in Path("threads.sqlite3").read_bytes()) is show_drafts


@pytest.mark.parametrize("stop", ["check_groundedness", "check_usefulness", "answer"])
@pytest.mark.parametrize("durability", [None, "sync"])
def test_a_turn_that_paused_stores_no_draft_and_goes_on(stop, durability):
    rejected = {"sentences": [{"text": f"{UNCHECKED}.", "cites": [1]}]}
    model = Scripted(generate=lambda prompt: GOOD["generate"] if UNCHECKED in prompt else rejected)
    graph = build_graph(endless_retriever(), model, checkpointer=InMemorySaver())
    state = graph.invoke(QUESTION, THREAD, interrupt_before=[stop], durability=durability)
    assert state["result"] is None
    result = graph.invoke(None, THREAD, durability=durability)["result"]
    assert (result["answer"], result["rounds"]) == (f"{FACT} [1]", 2)
    assert UNCHECKED not in str(list(graph.checkpointer.list(None)))


def test_what_is_approved_is_what_is_released_and_no_remark_on_a_draft_is_stored():
    sentences = [{"text": FACT, "cites": [1]}, {"text": f"{UNCHECKED}.", "cites": [1]}]
    model = Scripted(
        check_groundedness={"sentences": [*GOOD["check_groundedness"]["sentences"], {"id": 2, "support": "none"}]},
        generate={"sentences": sentences},
        check_usefulness={"score": 5, "missing": UNCHECKED, "reason": UNCHECKED},
    )
    graph = build_graph(
        endless_retriever(), model, checkpointer=InMemorySaver(), before_release=lambda each: interrupt(each) and each
    )
    shown = graph.invoke(QUESTION, THREAD)["__interrupt__"][0].value
    released = graph.invoke(Command(resume=True), THREAD)["result"]
    assert all(shown[key] == released[key] for key in ("answer", "citations", "missing", "dropped"))
    assert released["dropped"] == 1 and UNCHECKED not in str(list(graph.checkpointer.list(None)))


def test_a_redraft_that_was_lost_in_an_outage_is_written_again():
    def down(_):
        raise ConnectionError("down")

    model = Scripted(
        generate=[{"sentences": [{"text": f"{UNCHECKED}.", "cites": [1]}]}, GOOD["generate"]],
        check_groundedness=[GOOD["check_groundedness"], down, GOOD["check_groundedness"]],
    )
    graph = build_graph(endless_retriever(), model, checkpointer=InMemorySaver())
    with pytest.raises(OutageError):
        graph.invoke(QUESTION, THREAD)
    result = graph.invoke(None, THREAD)["result"]
    assert (result["answer"], result["rounds"], len(model.prompts("generate"))) == (f"{FACT} [1]", 2, 3)
    assert UNCHECKED not in str(list(graph.checkpointer.list(None)))


def redact(result):
    def hidden(value):
        if isinstance(value, dict):
            return {key: hidden(each) for key, each in value.items()}
        if isinstance(value, list):
            return [hidden(each) for each in value]
        return value.replace("25 days", "XX days") if isinstance(value, str) else value

    return hidden(result)


@pytest.mark.parametrize("stream", STREAMS)
def test_nothing_streams_before_the_apps_step(stream):
    said = str(STREAMS[stream](careless_graph(checkpointer=InMemorySaver(), before_release=redact)))
    assert "get XX days of leave. [1]" in said and "25 days" not in said


@pytest.mark.parametrize(
    "script", [{}, {"check_usefulness": {"score": 1}}, {"route": {"action": "chat", "text": "Hi"}}]
)
def test_the_apps_step_sees_every_outcome_and_may_be_async(script):
    async def sign(result):
        return result | {"answer": "Signed.", "citations": []}

    state = build_graph(endless_retriever(), Scripted(**script), before_release=sign).invoke(QUESTION)
    assert state["result"]["answer"] == "Signed." and state["messages"][-1].text.startswith("Signed.")


def approve(result):
    return result | {"answer": interrupt(result["answer"])}


def test_the_apps_step_can_wait_for_a_person_with_no_further_model_call():
    graph = build_graph(endless_retriever(), model := Scripted(), checkpointer=InMemorySaver(), before_release=approve)
    paused = graph.invoke(QUESTION, THREAD)
    assert (paused["__interrupt__"][0].value, paused["result"], len(paused["messages"])) == (f"{FACT} [1]", None, 1)
    assert graph.invoke(Command(resume="Approved."), THREAD)["result"]["answer"] == "Approved."
    assert len(model.calls) == 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ask_back": "interrupt"}, "needs a checkpointer"),
        ({"ask_back": "interrupt", "checkpointer": False}, "needs a checkpointer"),
        ({"before_release": approve}, "needs a checkpointer"),
        ({"before_release": lambda _: None}, "must return the result"),
        ({"before_release": "redact"}, "must be a function"),
    ],
)
def test_a_graph_that_could_release_nothing_is_an_error(options, cause):
    with pytest.raises(InputError, match=cause):
        build_graph(endless_retriever(), Scripted(), **options).invoke(QUESTION, THREAD)


def test_a_hosts_checkpointer_serves_an_ask_back():
    model = Scripted(grade_passages=[{"relevant": [1], "verdict": "ambiguous"}, GOOD["grade_passages"]])
    host = hosted(build_graph(endless_retriever(), model, ask_back="interrupt"), InMemorySaver())
    assert "__interrupt__" in host.invoke(QUESTION, THREAD)
    assert host.invoke(Command(resume="annual"), THREAD)["messages"][-1].text.startswith(FACT)
