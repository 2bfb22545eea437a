import logging

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from selfrag import Index, InputError, build_graph
from tests.fakes import FACT, GOOD, Scripted, Unchanging, endless_retriever

THREAD = {"configurable": {"thread_id": "1"}}
NOTICE = "How much notice must employees give?"


def talker(retriever, model=None, **options):
    graph = build_graph(retriever, model, checkpointer=InMemorySaver(), show_drafts=True, **options)
    return lambda text: graph.invoke({"messages": [("user", text)]}, THREAD)["result"]


def searches(result):
    return [step["detail"]["queries"][0] for step in result["trace"] if step["node"] == "retrieve"]


def test_a_local_conversation(handbook):
    say = talker(handbook.as_retriever())
    assert "two months" in say(NOTICE)["answer"]
    assert say("thanks a lot!")["outcome"] == "direct"
    follow_up = say("and for contractors?")
    assert (follow_up["question"], follow_up["answer"]) == (
        "and for contractors?",
        "Contractors must give two weeks of notice. [1]",
    )
    assert searches(follow_up) == ["How much notice must contractors give?"]
    assert (follow_up["rounds"], len(follow_up["trace"])) == (1, 7)
    assert searches(say("How long is parental leave?")) == ["How long is parental leave?"]
    more = say("tell me more")
    assert (
        searches(more) == []
        and more["answer"] == "Parental leave: You can take it in up to three blocks before the child turns two. [1]"
    )


def test_history_works_without_a_checkpointer(handbook):
    history = [{"role": "user", "content": NOTICE}, {"role": "assistant", "content": "Two months."}]
    result = build_graph(handbook.as_retriever()).invoke({"question": "what about contractors?", "history": history})[
        "result"
    ]
    assert "two weeks" in result["answer"]


def test_a_question_without_a_topic_is_asked_back(handbook):
    result = talker(handbook.as_retriever())("How much is it?")
    assert result["refusal"]["reason"] == "ambiguous" and "?" in result["answer"]


def test_a_chat_model_rewrites_a_follow_up_and_sees_a_trimmed_history():
    model = Scripted(route={"action": "search", "text": "How much leave do contractors get?"})
    history = [{"role": "user", "content": f"Turn {n}. " + "word " * 5000} for n in range(200)]
    result = build_graph(endless_retriever(), model, show_drafts=True).invoke(
        {"question": "and contractors?", "history": history}
    )["result"]
    assert searches(result) == ["How much leave do contractors get?"]
    (prompt,) = model.prompts("route")
    assert "Turn 199." in prompt and "Turn 190." not in prompt and len(prompt) < 7000


def test_with_the_local_grader_the_chat_model_only_writes_and_rewrites(handbook):
    model = Scripted(
        route={"action": "search", "text": "How much notice must contractors give?"},
        generate=[
            {"sentences": [{"text": text, "cites": [1]}]}
            for text in ("Employees must give two months of notice.", "Contractors must give two weeks of notice.")
        ],
    )
    say = talker(handbook.as_retriever(), model, grader="local")
    results = [say(text) for text in (NOTICE, "and the others?", "thanks")]
    assert [(each["outcome"], each["usage"]["model_calls"]) for each in results] == [
        ("answered", 1),
        ("answered", 2),
        ("direct", 0),
    ]


@pytest.mark.parametrize(("verdict", "searched"), [("sufficient", []), ("insufficient", ["More on leave"])])
def test_continue_grades_the_last_evidence_again_and_searches_if_it_falls_short(verdict, searched):
    model = Scripted(
        route=[GOOD["route"], {"action": "continue", "text": "More on leave"}],
        grade_passages=[GOOD["grade_passages"], {"relevant": [1], "verdict": verdict}, GOOD["grade_passages"]],
    )
    say = talker(Unchanging(), model)
    say("How much leave?")
    result = say("go on")
    assert "Recalled." in model.prompts("grade_passages")[1]
    assert (searches(result), result["rounds"], result["outcome"]) == (searched, 1 + len(searched), "answered")


def test_continue_does_not_reuse_evidence_from_a_changed_index(docs):
    index = Index()
    index.sync(docs)
    say = talker(index.as_retriever())
    say("How long is parental leave?")
    (docs / "leave.md").write_text((docs / "leave.md").read_text().replace("three blocks", "four blocks"))
    index.sync(docs)
    result = say("go on")
    assert searches(result) and "four blocks" in result["answer"]


def test_a_failed_turn_leaves_nothing_behind():
    def search(query):
        if query == "Boom?":
            raise RuntimeError
        return [Document(FACT)]

    graph = build_graph(RunnableLambda(search), Scripted(), checkpointer=InMemorySaver())
    for bad in ({"question": "Boom?"}, {"question": "x" * 9000}, {"question": "Leave?", "history": "no"}):
        with pytest.raises(Exception, match=r"retriever failed|shorten it|history must"):
            graph.invoke(bad, THREAD)
        assert graph.invoke({"messages": [("user", "Fresh?")]}, THREAD)["result"]["question"] == "Fresh?"
    with pytest.raises(InputError, match="empty"):
        graph.invoke({}, THREAD)


@pytest.mark.filterwarnings("error")
def test_a_thread_round_trips_through_sqlite_without_a_warning(handbook, caplog):
    for question in (NOTICE, "Who won the World Cup?", NOTICE, "and for contractors?"):
        with SqliteSaver.from_conn_string("threads.db") as saver:
            graph = build_graph(handbook.as_retriever(), checkpointer=saver)
            result = graph.invoke({"question": question}, THREAD)["result"]
            assert graph.get_state(THREAD).values["result"] == result
    assert "two weeks" in result["answer"]
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []
