"""What a program written against a release may use. Add to it at each release, and never take away."""

import inspect
import json
import shutil

import pytest
import typer
from langgraph.checkpoint.sqlite import SqliteSaver

import selfrag
from selfrag import InputError, build_graph, check, cli, roles
from tests.conftest import ROOT
from tests.fakes import FACT, GOOD, Scripted, endless_retriever
from tests.servers import serving

DATA = ROOT / "tests" / "data"
RELEASED_PLACEHOLDERS = {
    "route": "{today} {subject} {history} {question}",
    "grade_passages": "{today} {passages} {question}",
    "generate": "{today} {passages} {feedback} {question}",
    "check_groundedness": "{passages} {question} {sentences}",
    "check_usefulness": "{question} {answer} {dropped}",
}


def python_names():
    exported = {name: getattr(selfrag, name) for name in selfrag.__all__}
    own = {f"roles.{name}": each for name, each in vars(roles).items() if inspect.isclass(each)}
    for name, thing in (exported | own).items():
        yield name
        members = vars(thing).items() if inspect.isclass(thing) else [("", thing)]
        yield from (f"{name}.{field}" for field in getattr(thing, "__annotations__", {}) if inspect.isclass(thing))
        for method, function in members:
            if inspect.isfunction(function) and (method == "__init__" or not method.startswith("_")):
                for position, each in enumerate(inspect.signature(function).parameters.values()):
                    place = f"{position}: " if each.kind == each.POSITIONAL_OR_KEYWORD else ""
                    yield f"{name}.{method}({place}{each.name}{'' if each.default is each.empty else '='})"


def flags():
    for name, command in typer.main.get_command(cli.app).commands.items():
        yield from (f"selfrag {name} {flag}" for parameter in command.params for flag in parameter.opts)


def routes(index):
    with serving("--index", index.path) as (client, _):
        described = client.get("/openapi.json").json()
    yield from (f"{method.upper()} {path}" for path, methods in described["paths"].items() for method in methods)
    for name, schema in described["components"]["schemas"].items():
        yield from (f"{name}.{field}" for field in schema.get("properties", {}))


def graph_names():
    graph = build_graph(endless_retriever(), Scripted())
    yield from (f"node {name}" for name in graph.get_graph().nodes)
    yield from (f"option {name}" for name in graph.get_context_jsonschema()["properties"])
    yield from (f"input {name}" for name in graph.get_input_jsonschema()["properties"])
    yield from (f"output {name}" for name in graph.invoke({"question": "How much leave?"}))
    yield from (f"check {name}" for name in check(FACT, [FACT], grader=Scripted())["claims"][0])


def surface(index):
    return {*python_names(), *flags(), *routes(index), *graph_names()}


def test_every_released_name_is_still_there(handbook):
    assert set((DATA / "surface.txt").read_text().splitlines()) - surface(handbook) == set()


def test_prompts_written_to_the_released_placeholders_and_reply_forms_work():
    prompts = {name: f"{name} {placeholders}" for name, placeholders in RELEASED_PLACEHOLDERS.items()}
    replies = {
        "route": {"reason": "", "action": "search", "text": ""},
        "grade_passages": {"reason": "", "relevant": [1], "verdict": "sufficient", "missing": "", "next_query": ""},
        "generate": {"sentences": [{"text": "Two get 50 days.", "cites": [1]}], "next_query": ""},
        "check_groundedness": {
            "sentences": [{"id": 1, "quotes": ["25 days of", "25 * 2 = 50"], "problem": "", "support": "full"}]
        },
        "check_usefulness": {"reason": "", "score": 5, "missing": "", "next_query": ""},
    }
    graph = build_graph(
        endless_retriever(), Scripted(**{k: json.dumps(v) for k, v in replies.items()}), prompts=prompts
    )
    assert graph.invoke({"question": "How much leave do two get?"})["result"]["answer"] == "Two get 50 days. [1]"


@pytest.fixture
def stored_threads():
    """Written by the first release: one thread that was answered, and one that was stopped before `generate`."""
    with SqliteSaver.from_conn_string(shutil.copy(DATA / "threads-1.sqlite3", ".")) as saver:
        model = Scripted(route=[{"action": "continue", "text": "How much leave?"}, GOOD["route"]])
        yield build_graph(endless_retriever(), model, checkpointer=saver)


def test_a_stored_thread_goes_on_with_its_messages(stored_threads):
    state = stored_threads.invoke({"messages": [("user", "Shorten that")]}, {"configurable": {"thread_id": "done"}})
    assert [message.type for message in state["messages"]] == ["human", "ai", "human", "ai"]
    assert state["result"]["answer"] == f"{FACT} [1]"


def test_a_thread_stopped_halfway_says_so_and_takes_the_question_again(stored_threads):
    thread = {"configurable": {"thread_id": "halfway"}}
    with pytest.raises(InputError, match="ask it again"):
        stored_threads.invoke(None, thread)
    assert stored_threads.invoke({"question": "How much leave?"}, thread)["result"]["outcome"] == "answered"
