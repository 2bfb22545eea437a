"""One customer never sees another's documents."""

import asyncio
from contextlib import nullcontext
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command

from selfrag import Index, InputError, Options, OutageError, as_tool, build_graph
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
THREAD = {"configurable": {"thread_id": "1"}}
ASKED = {"messages": ["stoat note 7?"]}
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
        messages = state["messages"]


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


def test_a_retriever_that_takes_no_filter_is_an_error():
    graph = build_graph(RunnableLambda(lambda query, **_: DOCUMENTS), Scripted())
    with pytest.raises(InputError, match="cannot take `filter`"):
        graph.invoke({"question": "Leave?"}, context=only(n=1))


@pytest.mark.parametrize("store", [InMemoryVectorStore, Chroma])
def test_another_store_takes_no_unknown_key_and_an_empty_list_matches_nothing(store):
    named = {"collection_name": "empty"} if store is Chroma else {}
    graph = build_graph(store.from_documents(DOCUMENTS[:3], WordEmbeddings(), **named).as_retriever(), Scripted())
    assert graph.invoke(ASKED, context=only(tenant=[]))["result"]["refusal"]["findings"] == []
    for key in ("where", "filters", "in"):
        with pytest.raises(InputError, match="filter"):
            graph.invoke(ASKED, context={"search_kwargs": {key: {"tenant": "stoat"}}})


@dataclass
class Caller:
    search_kwargs: dict | None = None
    filter: dict | None = None
    where: object = "Oslo"


def hosted(node, schema=None, checkpointer=None):
    return StateGraph(MessagesState, schema).add_sequence([("ask", node)]).set_entry_point("ask").compile(checkpointer)


def with_its_own_context(graph, context):
    return lambda state: {"messages": graph.invoke(state, context=context)["messages"]}


HERON = {"tenant": "heron"}
CONFIGURED = {"configurable": only(**HERON)}
OBEYED = {
    "context": lambda graph: graph.invoke(ASKED, context=only(**HERON)),
    "context, short": lambda graph: graph.invoke(ASKED, context={"filter": HERON}),
    "configurable": lambda graph: graph.invoke(ASKED, CONFIGURED),
    "configurable, short": lambda graph: graph.invoke(ASKED, {"configurable": {"filter": HERON}}),
    "top of the config": lambda graph: graph.invoke(ASKED, only(**HERON)),
    "with_config": lambda graph: graph.with_config(CONFIGURED).invoke(ASKED, {"configurable": {"other": 1}}),
    "a pipe": lambda graph: (RunnableLambda(dict) | graph).invoke(ASKED, CONFIGURED),
    "an async pipe": lambda graph: asyncio.run((RunnableLambda(dict) | graph).ainvoke(ASKED, CONFIGURED)),
    "a batch": lambda graph: graph.batch([ASKED], CONFIGURED),
    "a tool": lambda graph: as_tool(graph).invoke("stoat note?", CONFIGURED),
    "a host": lambda graph: hosted(graph, Caller).invoke(ASKED, context=only(**HERON)),
    "a host, short": lambda graph: hosted(graph).invoke(ASKED, context={"filter": HERON, "user": 7}),
    "a host's config": lambda graph: hosted(graph).invoke(ASKED, CONFIGURED),
    "a host's node": lambda graph: hosted(with_its_own_context(graph, {"k": 4})).invoke(ASKED, context=only(**HERON)),
    "a host's node that would widen it": lambda graph: hosted(
        with_its_own_context(graph, only(tenant=["heron", "stoat"]))
    ).invoke(ASKED, context=only(**HERON)),
    "a host's node that hands its context on": lambda graph: hosted(
        with_its_own_context(graph, {"user": 7, **only(**HERON)})
    ).invoke(ASKED, context={"user": 7}),
}
REFUSED = {
    "an argument": lambda graph: graph.invoke(ASKED, filter=HERON),
    "an async argument": lambda graph: asyncio.run(graph.ainvoke(ASKED, search_kwargs={"filter": HERON})),
    "the input": lambda graph: graph.invoke(ASKED | {"filter": HERON}),
    "the input's search_kwargs": lambda graph: graph.invoke(ASKED | only(**HERON)),
    "the input's own key": lambda graph: graph.invoke(ASKED | HERON),
    "where": lambda graph: graph.invoke(ASKED, context={"where": HERON}),
    "filters": lambda graph: graph.invoke(ASKED, {"configurable": {"filters": HERON}}),
    "where, beside an in": lambda graph: graph.invoke(
        ASKED, {"configurable": {"where": HERON}}, context={"search_kwargs": {"in": ["https://x.example"]}}
    ),
    "where, beside a filter": lambda graph: graph.invoke(ASKED, {"configurable": {"where": HERON}}, context=only(n=7)),
    "a host's where, beside an in": lambda graph: hosted(graph, Caller).invoke(
        ASKED, context={"where": HERON, "search_kwargs": {"in": ["https://x.example"]}}
    ),
    "in": lambda graph: graph.invoke(ASKED, context={"in": ["heron"]}),
    "search_kwargs' where": lambda graph: graph.invoke(ASKED, context={"search_kwargs": {"where": HERON}}),
    "search_kwargs' own key": lambda graph: graph.invoke(ASKED, context={"search_kwargs": HERON}),
    "a tool's context": lambda graph: as_tool(graph).invoke("stoat note?", context=only(**HERON)),
    "a tool's input": lambda graph: as_tool(graph).invoke({"question": "stoat note?", "filter": HERON}),
    "a host's where": lambda graph: hosted(graph, Caller).invoke(ASKED, context={"where": HERON}),
}


@pytest.mark.parametrize("way", OBEYED)
def test_a_filter_is_obeyed_in(index, way):
    said = OBEYED[way](build_graph(index.as_retriever(), model := Scripted()))
    assert "heron" in str(said) and "Only stoat" not in str([said, model.calls])


@pytest.mark.parametrize("way", REFUSED)
def test_a_filter_is_refused_with_the_right_form_in(index, way):
    with pytest.raises(InputError, match="filter"):
        REFUSED[way](build_graph(index.as_retriever(), model := Scripted()))
    assert model.calls == []


def test_the_indexs_retriever_obeys_or_refuses_a_filter_too(index):
    retriever = index.as_retriever()
    for config in (CONFIGURED, {"configurable": {"filter": HERON}}, {"filter": HERON}):
        assert {each.metadata["tenant"] for each in retriever.invoke("Only stoat", config)} == {"heron"}
    with pytest.raises(InputError, match="search_kwargs"):
        retriever.invoke("Only stoat", {"configurable": {"where": HERON}})
    with pytest.raises(InputError, match="use filter"):
        retriever.invoke("Only stoat", where=HERON)


def fail(_):
    raise ConnectionError("down")


@pytest.mark.parametrize("is_hosted", [False, True])
@pytest.mark.parametrize("stop", ["route", "generate", "a pause", "the turn's end"])
def test_a_thread_keeps_its_filter_and_system_prompt_from_the_moment_of_input(index, stop, is_hosted):
    model = Scripted(**({stop: [fail, GOOD[stop]]} if stop in GOOD else {}))
    graph = build_graph(index.as_retriever(), model, checkpointer=None if is_hosted else InMemorySaver())
    pause = {"interrupt_before": ["route"]} if stop == "a pause" else {}
    if is_hosted:
        graph = hosted(
            graph.copy({"interrupt_before_nodes": pause.pop("interrupt_before", [])}), Options, InMemorySaver()
        )
    with pytest.raises(OutageError) if stop in GOOD else nullcontext():
        graph.invoke(ASKED, THREAD, context=only(**HERON) | {"system_prompt": "Be curt."}, **pause)
    if stop != "the turn's end":
        assert graph.invoke(None, THREAD)["messages"][-1].text.startswith(FACT)
    if not (is_hosted and stop == "a pause"):
        graph.invoke(ASKED, THREAD, context={"search_kwargs": {"k": 3, "filter": None}})
    assert "Only stoat" not in str(model.calls) and all("Be curt." in each for each in model.prompts("generate"))


def test_a_second_message_has_the_filter_while_the_first_is_under_way(index):
    with SqliteSaver.from_conn_string(":memory:") as saver:
        graph = build_graph(index.as_retriever(), model := Scripted(), checkpointer=saver)
        first = graph.stream(ASKED, THREAD, context=only(**HERON) | {"system_prompt": "Be curt."}, stream_mode="values")
        next(first)
        graph.invoke(ASKED, THREAD)
        first.close()
        assert "Only stoat" not in str(model.calls) and "Be curt." in model.prompts("generate")[0]
        assert all("messages" in each.values for each in graph.get_state_history(THREAD))
        saver.delete_thread("1")
        graph.invoke(ASKED, THREAD)
        assert "Only stoat" in str(model.calls)


def asking_by_tool(graph):
    return lambda _: {"messages": [("ai", as_tool(graph).invoke("stoat note 7?"))]}


HOSTS_NODES = {
    "the graph": lambda graph: graph,
    "a tool": asking_by_tool,
    "a node with a filter of its own": lambda graph: with_its_own_context(graph, only(n=[0, 8])),
    "a node that keeps no message": lambda graph: lambda _: graph.invoke(ASKED) and {},
}


@pytest.mark.parametrize("node", HOSTS_NODES)
@pytest.mark.parametrize("fails_first", [False, True])
def test_a_hosts_filter_holds_for_the_rest_of_its_thread(index, node, fails_first):
    model = Scripted(route=[fail, GOOD["route"]] if fails_first else GOOD["route"])
    host = hosted(HOSTS_NODES[node](build_graph(index.as_retriever(), model)), checkpointer=InMemorySaver())
    with pytest.raises(OutageError) if fails_first else nullcontext():
        host.invoke(ASKED, THREAD, context={"filter": HERON})
    asyncio.run(host.ainvoke(ASKED, THREAD))
    assert model.prompts("generate") and "Only stoat" not in str(model.calls)
    host.invoke(ASKED, THREAD, context={"filter": {}})
    assert "Only stoat" in str(model.calls)


def test_another_filter_replaces_the_threads_and_ends_its_history(index):
    graph = build_graph(index.as_retriever(), model := Scripted(), checkpointer=InMemorySaver())
    for context in (only(tenant="heron"), None, only(tenant="stoat"), None, only()):
        graph.invoke({"messages": ["Which note?"]}, THREAD, context=context)
    assert [("heron" in each, "stoat" in each, "<turn" in each) for each in model.prompts("route")] == [
        (True, False, False),
        (True, False, True),
        (False, True, False),
        (False, True, True),
        (True, True, True),
    ]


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


def test_a_question_cannot_be_resumed_under_another_filter(index):
    with pytest.raises(InputError, match="began under another"):
        paused(index.as_retriever(), only(tenant="heron"))(only(tenant="stoat"))


FALLBACKS = {
    "bare": lambda index: index.as_retriever(),
    "wrapped": lambda index: RunnableLambda(lambda query: index.as_retriever().invoke(query)),
    "without metadata": lambda index: RunnableLambda(
        lambda query: [Document(each["text"]) for each in Index(index.path, embeddings=WordEmbeddings()).search(query)]
    ),
}


@pytest.mark.parametrize("fallback", FALLBACKS)
@pytest.mark.parametrize("wanted", [{"filter": HERON}, {"in": "https://x.example/heron"}])
@pytest.mark.parametrize("is_the_retrievers", [False, True])
def test_a_fallback_on_the_same_index_gets_every_filter(index, fallback, wanted, is_the_retrievers):
    model = Scripted(grade_passages=[{"relevant": [], "verdict": "insufficient"}, GOOD["grade_passages"]])
    main = index.as_retriever(search_kwargs=wanted if is_the_retrievers else {})
    graph = build_graph(main, model, fallback_retriever=FALLBACKS[fallback](index), k=1)
    result = graph.invoke(ASKED, context={"search_kwargs": {} if is_the_retrievers else wanted})["result"]
    assert result["citations"][0]["fallback"] and "Only stoat" not in str(model.calls)


def second_round(main, fallback, context=None):
    """What the grader is shown once the fallback has searched."""
    model = Scripted(grade_passages={"relevant": [], "verdict": "insufficient"})
    result = build_graph(main, model, fallback_retriever=fallback).invoke(ASKED, context=context)["result"]
    return str([model.calls, result])


WRAPPINGS = {
    "a pipe": lambda retriever: retriever | (lambda found: found[:4]),
    "a function": lambda retriever: RunnableLambda(lambda query: retriever.invoke(query)),
    "with_fallbacks": lambda retriever: retriever.with_fallbacks([RunnableLambda(lambda _: [])]),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_fallback_gets_the_filter_of_a_main_retriever_that_is_wrapped(index, wrapping):
    main = WRAPPINGS[wrapping](index.as_retriever(search_kwargs={"filter": HERON}))
    assert "Only stoat" not in second_round(main, FALLBACKS["without metadata"](index))


@pytest.mark.parametrize("store", [InMemoryVectorStore, Chroma])
@pytest.mark.parametrize("keeps_ids", [True, False])
def test_a_function_that_searches_the_main_store_stays_within_a_filter_that_is_not_plain(store, keeps_ids):
    own = {"tenant": {"$ne": "stoat"}} if store is Chroma else lambda each: each.metadata["tenant"] == "heron"
    named = {"collection_name": "guarded"} if store is Chroma else {}
    held = store.from_documents(DOCUMENTS[1:3] + DOCUMENTS[-2:], WordEmbeddings(), **named)

    def search(query):
        found = [each if keeps_ids else Document(each.page_content) for each in held.similarity_search(query)]
        return [*found, Document("It is on the web.")]

    main = held.as_retriever(search_kwargs={"filter": own}) | (lambda found: found[:1])
    shown = second_round(main, RunnableLambda(search))
    assert "Only stoat" not in shown and "on the web" in shown and "heron has note 0" in shown
    assert "heron has note 1" in shown


@pytest.mark.parametrize("kind", ["the same index", "another index", "a pipe", "the same store"])
def test_a_fallbacks_own_choice_stands_over_the_main_retrievers_but_not_over_the_runs(kind):
    documents = [
        Document(f"Text of {tenant} in {language}.", metadata={"tenant": tenant, "language": language})
        for tenant, language in [("heron", "en"), ("stoat", "en"), ("public", "en"), ("public", "de")]
    ]
    if kind == "the same store":
        store = other = Chroma.from_documents(documents, WordEmbeddings(), collection_name="choices")
        mains = {"filter": HERON}
    else:
        store = Index("main", embeddings=WordEmbeddings())
        other = Index("other", embeddings=WordEmbeddings()) if kind == "another index" else store
        for each in {store, other}:
            each.add_documents(documents)
        mains = {"filter": HERON | {"language": "en"}}
    main = store.as_retriever(search_kwargs=mains)
    fallback = other.as_retriever(search_kwargs={"filter": {"tenant": "public"}})
    if kind == "a pipe":
        fallback = WRAPPINGS["a pipe"](fallback)
    shown = second_round(main, fallback)
    assert "public in en" in shown and "of stoat" not in shown
    assert ("public in de" in shown) is (kind == "the same store")
    assert "of public" not in second_round(main, fallback, only(**HERON))


def test_a_wrapped_fallback_on_another_index_adds_public_text(index):
    public = Index("public", embeddings=WordEmbeddings())
    public.add_documents([Document(f"{FACT} It is public.")])
    model = Scripted(grade_passages=[{"relevant": [], "verdict": "insufficient"}, GOOD["grade_passages"]])
    graph = build_graph(index.as_retriever(), model, fallback_retriever=FALLBACKS["wrapped"](public))
    assert "It is public." in graph.invoke(ASKED, CONFIGURED)["result"]["citations"][0]["passage"]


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
