"""With no `k`, a chat model is shown as much as a budget and its window hold."""

import re

import pytest
from langchain_core.documents import Document

from selfrag import Index, build_graph
from selfrag.index.vectors import VectorSearch
from selfrag.reading.budget import BUDGET, spread_over_pages
from tests.fakes import GOOD, Scripted, WordEmbeddings, endless_retriever

FILLER = "The yard is swept, and its gate is locked. " * 10
AGAIN = {"relevant": [1, 2, 3], "verdict": "insufficient", "plan": [{"kind": "search", "query": "gate"}]}


@pytest.fixture(scope="module")
def depots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("depots")
    (folder / "north").mkdir()
    (folder / "north" / "depots.md").write_text("".join(f"## Depot {n}\n\nSite {n}. {FILLER}\n\n" for n in range(150)))
    index = Index(folder / ".index", embeddings=WordEmbeddings())
    index.sync(folder)
    return index


def shown(retriever, model=None, context=None, **options):
    """The texts of the passages in each prompt of the relevance judge."""
    model = model or Scripted()
    graph = build_graph(retriever, model, **{"context_window": 100_000} | options)
    result = graph.invoke({"question": "Is the yard swept?"}, context=context)["result"]
    assert not [note for note in result["notes"] if "left out" in note]
    return [re.findall(r"Site \d+\. .*locked\.", prompt) for prompt in model.prompts("grade_passages")]


@pytest.mark.parametrize("context", [None, {"k": None}])
def test_the_budget_is_filled_and_not_passed(depots, context):
    [texts] = shown(depots.as_retriever(), context=context)
    assert BUDGET - 2 * len(FILLER) < len("".join(texts)) <= BUDGET


def test_a_second_round_has_a_budget_of_its_own(depots):
    first, second = shown(depots.as_retriever(), Scripted(grade_passages=[AGAIN, GOOD["grade_passages"]]))
    assert second[:3] == first[:3] and not set(second[3:]) & set(first)
    assert BUDGET - 2 * len(FILLER) < len("".join(second[3:])) <= BUDGET


def test_a_small_window_holds_both_rounds(depots):
    model = Scripted(grade_passages=[AGAIN, GOOD["grade_passages"]])
    first, second = shown(depots.as_retriever(), model, context_window=4096)
    assert 5 < len(second) <= len(first) < 12


def test_a_k_that_is_given_holds_exactly(depots):
    plain = depots.as_retriever()
    ways = [
        shown(plain, k=8),
        shown(plain, k=8, context={"k": None}),
        shown(plain, context={"k": 8}),
        shown(plain, context={"search_kwargs": {"k": 8}}),
        shown(plain.bind(k=8)),
        shown(depots.as_retriever(8)),
        shown(depots.as_retriever(search_kwargs={"k": 8})),
    ]
    assert [len(texts) for [texts] in ways] == [8] * len(ways)


def test_another_retriever_has_no_budget():
    build_graph(endless_retriever(30), model := Scripted(), context_window=100_000).invoke({"question": "Why?"})
    assert model.prompts("grade_passages")[0].count("<passage id=") == 8


def test_the_router_is_told_the_folders_and_languages(depots):
    shown(depots.as_retriever(), model := Scripted())
    assert "Folders include: north\nLanguages: en" in model.prompts("route")[0]


def test_one_page_does_not_crowd_out_the_others():
    def order(*pages):
        ranking = [{"source": "a.pdf", "page": page, "id": rank} for rank, page in enumerate(pages)]
        return [passage["id"] for passage in spread_over_pages(ranking)]

    assert order(1, 1, 1, 2, 3) == [0, 3, 4, 1, 2]
    assert order(None, None, 1) == [0, 1, 2]


@pytest.fixture
def by_word(tmp_path, monkeypatch):
    """The texts that a search finds with no help from vectors."""
    monkeypatch.setattr(VectorSearch, "nearest", lambda *_: [])

    def search(query, *documents, widely=True):
        index = Index(tmp_path, embeddings=WordEmbeddings())
        index.add_documents(documents)
        found = index.as_retriever().invoke(query, widely=widely, filter={"team": "red"})
        return [each.page_content for each in found]

    return search


def note(text, source="log", team="red"):
    return Document(text, metadata={"source": source, "team": team})


def test_more_of_a_table_goes_before_another_neighbour(by_word):
    rows = "".join(f"| {'zebra' if n == 0 else 'horse'} | {n} |\n" for n in range(200))
    text = f"# Yard\n\n{FILLER}\n\n# Stalls\n\n| Animal | Stall |\n|-|-|\n{rows}"
    found, more_rows, before = by_word("zebra", note(text))
    assert "zebra" in found and "| horse |" in more_rows and FILLER.strip() in before


def test_a_neighbour_is_of_the_same_file_and_within_the_filter(by_word):
    documents = [note("Another file.", source="other"), note("An okapi."), note("Secret.", team="blue")]
    assert by_word("okapi", *documents) == ["An okapi."]


def test_a_table_is_not_buried_by_the_prose_about_it(by_word):
    documents = [note(f"Revenue, revenue {n}.", source=f"{n}.txt") for n in range(20)]
    documents.append(note("| Item | 2024 |\n|-|-|\n| Revenue | 70 |\n| Costs | 50 |", source="accounts.md"))
    assert "| Revenue |" not in "".join(by_word("revenue", *documents, widely=False))
    assert "| Revenue |" in "".join(by_word("revenue", *documents))
