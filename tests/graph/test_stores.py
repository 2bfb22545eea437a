"""Filters on other people's stores and retrievers, for a customer who has 1% of the documents."""

import asyncio
import os
from uuid import UUID, uuid4

import pytest
from langchain_chroma import Chroma
from langchain_classic.retrievers import ContextualCompressionRetriever, EnsembleRetriever
from langchain_classic.retrievers.document_compressors import EmbeddingsFilter
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import ConfigurableField, RunnableLambda, RunnablePassthrough
from langchain_core.vectorstores import InMemoryVectorStore, VectorStore
from langgraph.checkpoint.memory import InMemorySaver

from selfrag import Index, InputError, build_graph, by_filter
from selfrag.graph.searching import Wanted, main_search
from selfrag.state.orders import search_orders
from selfrag.waiting import run_now
from tests.fakes import FACT, Scripted, WordEmbeddings

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

QUESTION = "How many days of leave?"
ACCOUNT = UUID("6f1f7c0e-3b0a-4a57-9c55-0d5a1c1e8b42")
BIG = {"customer": "stoat", "account": str(UUID(int=1)), "number": 1, "code": "1", "rate": 0.5, "paid": False}
SMALL = {"customer": "heron", "account": str(ACCOUNT), "number": 7, "code": "42", "rate": 1.5, "paid": True}
SMALL["cost centre.id"] = "x"
# Every one of the big customer's is nearer to the question than any of the small one's.
DOCUMENTS = [
    *(Document(f"{QUESTION} Stoat {n}.", metadata=BIG | {"n": n, "teams": ["green"]}) for n in range(297)),
    *(Document(f"{FACT} Heron {n}.", metadata=SMALL | {"n": n, "teams": ["red", "blue"]}) for n in range(3)),
]
HERON = {"customer": "heron"}
HERONS = ["Heron 0", "Heron 1", "Heron 2"]


def memory():
    return InMemoryVectorStore.from_documents(DOCUMENTS, WordEmbeddings())


def chroma():
    return Chroma.from_documents(DOCUMENTS, WordEmbeddings(), collection_name=uuid4().hex)


def community_chroma():
    from langchain_community.vectorstores import Chroma

    return Chroma.from_documents(DOCUMENTS, WordEmbeddings(), collection_name=uuid4().hex)


def faiss():
    from langchain_community.vectorstores import FAISS

    return FAISS.from_documents(DOCUMENTS, WordEmbeddings())


def qdrant():
    from langchain_qdrant import QdrantVectorStore

    return QdrantVectorStore.from_documents(
        DOCUMENTS, WordEmbeddings(), location=":memory:", metadata_payload_key="about"
    )


def pgvector():
    from langchain_postgres import PGVector

    return PGVector.from_documents(
        DOCUMENTS,
        WordEmbeddings(),
        connection=os.environ["SELFRAG_TEST_POSTGRES"],
        collection_name="selfrag-tests",
        pre_delete_collection=True,
    )


@pytest.fixture(
    scope="module",
    params=[memory, chroma, community_chroma, faiss, qdrant, pytest.param(pgvector, marks=pytest.mark.postgres)],
)
def store(request):
    return request.param()


def names(texts):
    """The last two words of each, such as `Heron 1`."""
    return sorted(" ".join(text.removesuffix(".").split()[-2:]) for text in texts)


def retrieved(state):
    return names(each["text"] for each in state["result"]["trace"][1]["detail"]["passages"])


def found_by_the_graph(retriever, wanted):
    graph = build_graph(retriever, Scripted(), show_drafts=True)
    return retrieved(graph.invoke({"question": QUESTION}, context={"filter": wanted}))


def found(retriever, *filters):
    """By the graph's search alone, which is many times quicker."""
    search = main_search(retriever, Wanted(search_orders({"filter": each} for each in filters), k=None))
    return names(each.page_content for each in run_now(search.documents(QUESTION)))


def test_the_small_customer_is_not_among_the_nearest():
    assert all("Stoat" in each.page_content for each in faiss().similarity_search(QUESTION, 100))


def test_a_store_finds_all_of_a_small_customers_documents_and_no_other(store):
    assert found_by_the_graph(store.as_retriever(), HERON) == HERONS
    for wanted in [
        {"customer": ("heron", "nobody")},
        {"account": ACCOUNT},
        {"number": 7},
        {"number": "7"},
        {"code": 42},
        {"code": ["x", 42, 2.5, True, "NaN", 10**30]},
        {"rate": 1.5, "paid": "true"},
        {"teams": "blue"},
    ]:
        assert found(store.as_retriever(), wanted) == HERONS, wanted
    for wanted in [{"customer": "nobody"}, {"customer": []}, {"number": "007"}, {"paid": 1}, {"absent": "heron"}]:
        assert found(store.as_retriever(), wanted) == [], wanted


def test_a_filter_may_have_more_values_than_sqlite_nests():
    assert found(chroma().as_retriever(), {"number": list(range(2, 520))}) == HERONS


def test_a_stores_own_filter_is_translated_and_a_run_only_narrows_it(store):
    retriever = store.as_retriever(search_kwargs={"filter": {"customer": ["heron"]}})
    assert found(retriever, {}) == found(retriever, {"customer": ["heron", "stoat"]}) == HERONS
    assert found(retriever, {"n": [1, 200]}) == ["Heron 1"]
    assert found(retriever, {"customer": "stoat"}) == []


def test_a_search_for_variety_is_filtered_too(store):
    assert found(store.as_retriever(search_type="mmr"), HERON) == HERONS


def in_its_own_form(store):
    """A filter for the documents whose `n` is over 0."""
    kind = type(store).__name__
    if kind == "InMemoryVectorStore":
        return lambda document: document.metadata["n"] > 0
    if kind == "FAISS":
        return lambda metadata: metadata["n"] > 0
    if kind == "QdrantVectorStore":
        from qdrant_client import models

        return models.Filter(must=[models.FieldCondition(key="about.n", range=models.Range(gt=0))])
    return {"n": {"$gt": 0}}


def test_a_filter_in_the_stores_own_form_is_joined_with_a_plain_one(store):
    retriever = store.as_retriever(search_kwargs={"filter": in_its_own_form(store)})
    assert found(retriever, HERON) == ["Heron 1", "Heron 2"]
    with pytest.raises(InputError, match="plain keys and values"):
        found(retriever, "customer == 'heron'")


def test_faiss_reads_its_own_operators_over_all_its_documents():
    assert found(faiss().as_retriever(), {"number": {"$gt": 1}}) == HERONS


def test_a_key_may_have_a_dot_or_a_space_except_in_pgvector(store):
    wanted = {"cost centre.id": "x"}
    if type(store).__name__ == "PGVector":
        with pytest.raises(InputError, match="only letters"):
            found(store.as_retriever(), wanted)
    else:
        assert found(store.as_retriever(), wanted) == HERONS


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("members"), embeddings=WordEmbeddings())
    index.add_documents([Document(f"{FACT} Heron 3.", metadata=HERON), Document(QUESTION, metadata=BIG)])
    return faiss().as_retriever(), index.as_retriever()


def bare(documents):
    """A reranker that keeps no metadata, so nothing after it can be checked."""
    return [Document(each.page_content) for each in documents]


def fail(query, filter=None):
    raise ConnectionError("down")


COMPOSITES = {
    "a pipe": lambda retriever: str.strip | retriever | bare,
    "a pipe with branches": lambda retriever: (
        {"found": retriever, "query": RunnablePassthrough()} | RunnableLambda(lambda both: bare(both["found"]))
    ),
    "a wrapped pipe": lambda retriever: (retriever | bare).with_retry().with_config(tags=["mine"]),
    "fallbacks": lambda retriever: RunnableLambda(fail).with_fallbacks([retriever]),
    "a compressor": lambda retriever: ContextualCompressionRetriever(
        base_retriever=retriever, base_compressor=EmbeddingsFilter(embeddings=WordEmbeddings())
    ),
    "a configurable ensemble": lambda retriever: EnsembleRetriever(retrievers=[retriever | bare]).configurable_fields(
        weights=ConfigurableField("weights")
    ),
}


@pytest.mark.parametrize("kind", COMPOSITES)
def test_a_filter_reaches_the_retriever_inside(members, kind):
    composite = COMPOSITES[kind](members[0])
    assert found_by_the_graph(composite, HERON) == HERONS
    assert found(composite, {"customer": []}) == []
    assert found(composite.bind(filter=HERON), {"n": 1}) == ["Heron 1"]
    assert all("Stoat" in each for each in found(composite, {})), "the app's own retriever was changed"


def test_each_member_of_an_ensemble_is_filtered_when_awaited_too(members):
    graph = build_graph(EnsembleRetriever(retrievers=list(members)), Scripted(), show_drafts=True)
    state = asyncio.run(graph.ainvoke({"question": QUESTION}, context={"filter": HERON}))
    assert retrieved(state) == [*HERONS, "Heron 3"]


class Deaf(BaseRetriever):
    def _get_relevant_documents(self, query, **ignored):
        return DOCUMENTS[:4]


class Obedient(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager, filter=None, k=4):
        return [each for each in DOCUMENTS if each.metadata["customer"] == filter["customer"]][:k]


def test_an_apps_own_retriever_gets_the_filter_and_k():
    model = Scripted()
    build_graph(Obedient(), model, k=2).invoke({"question": QUESTION}, context={"filter": {"customer": "heron"}})
    assert model.prompts("grade_passages")[0].count("Heron") == 2


class Unknown(VectorStore):
    from_texts = None

    def similarity_search(self, query, k=4, **ignored):
        return DOCUMENTS[:k]


CANNOT_BE_FILTERED = {
    "a store": lambda known: Unknown().as_retriever(),
    "a retriever": lambda known: Deaf(),
    "a member of an ensemble": lambda known: EnsembleRetriever(retrievers=[known, Deaf()]),
    "a branch of a pipe": lambda known: {"a": known, "b": Deaf()} | RunnableLambda(lambda both: both["a"] + both["b"]),
    "a pipe of functions": lambda known: RunnableLambda(lambda _: DOCUMENTS) | bare,
    "a function that uses a retriever": lambda known: RunnableLambda(lambda query: known.invoke(query)) | bare,
    "a function that ignores its filter": lambda known: RunnableLambda(lambda query, filter=None: DOCUMENTS[:4]),
}


@pytest.mark.parametrize("kind", CANNOT_BE_FILTERED)
def test_what_cannot_be_filtered_is_an_error_that_names_the_way_out(members, kind):
    retriever = CANNOT_BE_FILTERED[kind](members[0])
    assert found(retriever, {})
    with pytest.raises(InputError, match=r"selfrag\.by_filter"):
        found_by_the_graph(retriever, HERON)


def test_by_filter_gets_the_joined_filter_and_its_documents_need_no_tags(members):
    given = []

    def retriever_for(wanted):
        given.append(wanted)
        return RunnableLambda(lambda _: [Document(f"{FACT} Heron 9."), DOCUMENTS[0]])

    retriever, either = by_filter(retriever_for), {"customer": ["heron", "stoat"]}
    assert found(retriever, either, HERON | {"account": ACCOUNT}) == ["Heron 9"]
    assert given[0] == {"customer": ["heron"], "account": [str(ACCOUNT)]}
    assert found(EnsembleRetriever(retrievers=[members[0], retriever]), HERON) == [*HERONS, "Heron 9"]
    given.clear()
    assert found(retriever, either, {"customer": "nobody"}) == given == []
    assert found(retriever, {}) == ["Heron 9", "Stoat 0"] and given[0] == {}


def test_by_filter_takes_only_a_plain_filter_and_a_function_that_gives_a_retriever(members):
    with pytest.raises(InputError, match="plain keys"):
        found(by_filter(lambda _: members[0]), {"n": {"$gt": 0}})
    with pytest.raises(InputError, match="returned a list"):
        found(by_filter(lambda _: DOCUMENTS), HERON)


def test_a_fallback_is_filtered_or_refused_in_the_same_way(members):
    def second_round(fallback):
        model = Scripted(grade_passages={"relevant": [], "verdict": "insufficient"})
        build_graph(members[1], model, fallback_retriever=fallback, filter=HERON).invoke({"question": QUESTION})
        return str(model.calls)

    assert "Heron 2" in second_round(members[0])
    assert "Heron 2" in second_round(by_filter(lambda wanted: members[0].bind(filter=wanted, fetch_k=300)))
    with pytest.raises(InputError, match="by_filter"):
        second_round(Unknown().as_retriever())


@pytest.mark.parametrize("kind", ["an index", "a store"])
def test_a_thread_keeps_a_uuid_and_its_history(tmp_path, kind):
    held = Index(tmp_path, embeddings=WordEmbeddings(), tenant_key="account")
    if kind == "a store":
        held = InMemoryVectorStore(WordEmbeddings())
    held.add_documents(
        [Document(f"{FACT} Heron 0.", metadata={"account": ACCOUNT}), Document(QUESTION, metadata={"account": uuid4()})]
    )
    graph = build_graph(held.as_retriever(), model := Scripted(), checkpointer=InMemorySaver(), show_drafts=True)
    for context in ({"filter": {"account": ACCOUNT}}, None):
        state = graph.invoke({"messages": [QUESTION]}, {"configurable": {"thread_id": "1"}}, context=context)
        assert retrieved(state) == ["Heron 0"]
    assert FACT in model.prompts("route")[1].split("<turn", 1)[1]
