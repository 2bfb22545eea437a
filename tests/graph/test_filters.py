"""One customer never sees another's documents."""

from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command

from selfrag import Index, InputError, build_graph
from tests.fakes import FACT, GOOD, Scripted, WordEmbeddings

DOCUMENTS = [
    Document(
        text,
        id=f"{name}-{n}",
        metadata={"source": f"https://x.example/{name}/{n}", "title": f"{name} {n}", "tenant": name, "n": n},
    )
    for name in ("heron", "stoat")
    for n, text in enumerate([FACT, *(f"{FACT} Only {name} has note {n} on leave." for n in range(70))])
]
OTHER = {"heron": "stoat", "stoat": "heron"}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("tenants"), embeddings=WordEmbeddings())
    index.add_documents(DOCUMENTS, replace="id")
    return index


def only(**wanted):
    return {"search_kwargs": {"filter": wanted}}


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(OTHER)), st.sampled_from(["search", "continue"]), st.booleans()),
        min_size=2,
        max_size=3,
    ),
    st.sampled_from(["leave?", "list all the notes", "summarise note 3", "leave in 2031?", "What can I ask?"]),
)
def test_nothing_outside_the_filter_shows_anywhere(index, turns, question):
    messages = []
    for tenant, action, is_refused in turns:
        model = Scripted(route={"action": action}, check_usefulness={"score": 1 if is_refused else 5})
        graph = build_graph(index.as_retriever(), model, show_drafts=True)
        state = graph.invoke({"messages": [*messages, ("user", question)]}, context=only(tenant=tenant))
        assert OTHER[tenant] not in str([state["result"], model.calls]) and tenant in str(state["result"])
        messages = [each.model_copy(update={"content": "…"}) for each in state["messages"]]  # what it remembers stays


def test_a_filter_comes_before_ranking_and_a_run_only_narrows_it(index):
    found = index.search("stoat note", 5, search_kwargs={"filter": {"tenant": "heron", "n": [0, "9"]}})
    assert sorted(each["document_id"] for each in found) == ["heron-0", "heron-9"]
    graph = build_graph(index.as_retriever(search_kwargs={"filter": {"tenant": "heron"}, "k": 3}), Scripted())
    result = graph.invoke({"question": "Leave?"}, context=only(tenant=["heron", "stoat"], n=0))["result"]
    assert [(each["source"], each["metadata"]) for each in result["citations"]] == [
        ("https://x.example/heron/0", {"tenant": "heron", "n": 0})
    ]
    assert (
        "No document matches" in graph.invoke({"question": "Leave?"}, context=only(tenant="stoat"))["result"]["answer"]
    )
    assert graph.invoke({"question": "Leave?"})["result"]["trace"][1]["decision"] == "3 passages"


@pytest.mark.parametrize("wanted", [{"tenant": None}, {"tenant": {"$ne": "a"}}, {"$or": []}, "heron"])
def test_a_filter_that_is_not_plain_is_an_error(index, wanted):
    with pytest.raises(InputError, match="filter"):
        index.as_retriever(search_kwargs={"filter": wanted})


@pytest.mark.parametrize("store", [InMemoryVectorStore, Chroma])
def test_another_stores_own_filter_is_narrowed_too(store):
    own = {"tenant": "heron"} if store is Chroma else lambda document: document.metadata["tenant"] == "heron"
    named = {"collection_name": "tenants"} if store is Chroma else {}  # the default one is shared by the process
    retriever = store.from_documents(DOCUMENTS, WordEmbeddings(), **named).as_retriever(search_kwargs={"filter": own})
    graph = build_graph(retriever.with_retry(), Scripted(), show_drafts=True)

    def found(context):
        return [
            each["id"]
            for each in graph.invoke({"question": "Leave?"}, context=context)["result"]["trace"][1]["detail"][
                "passages"
            ]
        ]

    assert (found(only(n=[5])), found(only(tenant="stoat")), len(found({"k": 9}))) == (["heron-5"], [], 9)


def test_a_filter_is_never_dropped_in_silence(index):
    with pytest.raises(InputError, match="cannot take `filter`"):
        build_graph(RunnableLambda(lambda query, **_: DOCUMENTS), Scripted()).invoke(
            {"question": "Leave?"}, context=only(n=1)
        )
    graph = build_graph(index.as_retriever(), Scripted())
    with pytest.warns(UserWarning, match="no option 'filter'"):
        assert "heron" not in str(
            graph.invoke({"question": "heron?"}, context={"filter": {"tenant": "stoat"}})["result"]["citations"]
        )

    @dataclass
    class Host:
        search_kwargs: dict

    host = StateGraph(MessagesState, Host).add_sequence([("ask", graph)]).set_entry_point("ask").compile()
    assert "heron" not in host.invoke({"messages": ["heron note?"]}, context=only(tenant="stoat"))["messages"][-1].text


def test_go_on_asks_another_retriever_again():
    allowed = [Document(FACT)]
    graph = build_graph(RunnableLambda(lambda _: allowed), Scripted(route=[GOOD["route"], {"action": "continue"}]))
    messages = graph.invoke({"messages": ["Leave?"]})["messages"]
    allowed.clear()
    assert graph.invoke({"messages": [*messages, "go on"]})["result"]["outcome"] == "refused"


def test_documents_are_replaced_by_id_or_by_source():
    def add(replace, **texts):
        index.add_documents(
            [Document(text, id=name, metadata={"source": "faq"}) for name, text in texts.items()], replace
        )
        return sorted((each.id, each.page_content) for each in index.as_retriever().invoke("any"))

    index = Index(embeddings=WordEmbeddings())
    add("source", a="One.", b="Two.")
    assert add("id", a="Three.") == [("a", "Three."), ("b", "Two.")]
    assert add("source", c="Four.") == [("c", "Four.")]


def test_a_filter_that_is_bound_to_the_retriever_holds(index):
    graph = build_graph(index.as_retriever().bind(filter={"tenant": "heron"}), Scripted())
    assert graph.invoke({"question": "Leave?"}, context=only(tenant="stoat"))["result"]["outcome"] == "refused"


def paused(retriever, context):
    ambiguous = {"relevant": [1], "verdict": "ambiguous", "missing": "Which leave?"}
    model, thread = Scripted(grade_passages=[ambiguous, GOOD["grade_passages"]]), {"configurable": {"thread_id": "1"}}
    graph = build_graph(retriever, model, checkpointer=InMemorySaver(), ask_back="interrupt")
    graph.invoke({"question": "Leave?"}, thread, context=context)
    return lambda again: graph.invoke(Command(resume="only stoat note"), thread, context=again)["result"]


@pytest.mark.parametrize("again", [None, {"k": 4}, only(tenant="heron")])
def test_a_resumed_question_keeps_its_filter(index, again):
    result = paused(index.as_retriever(), only(tenant="heron"))(again)
    assert {each["metadata"]["tenant"] for each in result["citations"]} == {"heron"}


def test_a_filter_that_cannot_be_stored_must_be_given_again():
    retriever = InMemoryVectorStore.from_documents(DOCUMENTS, WordEmbeddings()).as_retriever()
    resume = paused(retriever, {"search_kwargs": {"filter": lambda each: each.metadata["tenant"] == "heron"}})
    with pytest.raises(InputError, match="same context"):
        resume(None)


def test_a_filter_in_configurable_is_a_warning(index):
    with pytest.warns(UserWarning, match="context="):
        build_graph(index.as_retriever(), Scripted()).invoke({"question": "Leave?"}, {"configurable": only(n=0)})


def test_a_fallback_that_takes_no_filter_still_shows_no_other_tenant(index):
    model = Scripted(grade_passages=[{"relevant": [], "verdict": "insufficient"}, GOOD["grade_passages"]])
    fallback = RunnableLambda(lambda _: [DOCUMENTS[-1], Document(f"{FACT} It is public.")])
    graph = build_graph(index.as_retriever(), model, fallback_retriever=fallback)
    graph.invoke({"question": "Leave?"}, context=only(tenant="heron"))
    assert "It is public." in str(model.calls) and "stoat" not in str(model.calls)


@pytest.mark.parametrize("is_titled", [True, False])
def test_tenants_that_share_a_source_do_not_share_a_title(tmp_path, is_titled):
    index = Index(tmp_path, embeddings=WordEmbeddings())
    index.add_documents(
        Document(f"# {name} plans\n\n{FACT}", metadata={"source": "faq", "tenant": name, "title": name * is_titled})
        for name in ("stoat", "heron")
    )
    graph = build_graph(index.as_retriever(), Scripted())
    for question in ("What documents do you have?", "Leave?"):
        result = graph.invoke({"question": question}, context=only(tenant="heron"))["result"]
        assert result["outcome"] != "refused" and "stoat" not in str(result)
