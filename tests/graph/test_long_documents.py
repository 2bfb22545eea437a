"""Another retriever may return whole documents. They are shown whole while they fit, and a cut is never silent."""

import pytest
from langchain_core.documents import Document

from selfrag import build_graph
from tests.fakes import FACT, Scripted, retriever_of

QUESTION = "How long do customers have to return an item?"
LAST_LINE = "Update: the period is now 30 days."
FILLER = [f"Desk {n} helps customers to wrap an item for its return, and has tape and labels." for n in range(59)]
POLICY = Document(
    "\n\n".join(["Customers have 14 days to return an item.", *FILLER, LAST_LINE]), metadata={"source": "returns.txt"}
)
OTHERS = [f"Shop {n} opens at nine." for n in range(15)]


def ask(documents, model=None, question=QUESTION, **options):
    return build_graph(retriever_of(*documents), model, **options).invoke({"question": question})["result"]


def test_a_chat_model_sees_the_whole_document_in_order_and_it_counts_once():
    draft = {"sentences": [{"text": "The period is 30 days.", "cites": [4]}]}
    support = {"sentences": [{"id": 1, "quotes": ["now 30 days"], "support": "full"}]}
    model = Scripted(generate=draft, check_groundedness=support)
    result = ask([POLICY, *OTHERS], model, k=2)
    assert len(POLICY.page_content) > 4800 and (result["answer"], result["notes"]) == ("The period is 30 days. [1]", [])
    for prompt in (model.prompts("grade_passages")[0], model.prompts("generate")[0]):
        places = [prompt.index(line) for line in POLICY.page_content.split("\n\n")]
        assert places == sorted(places) and "part=" not in prompt
    assert model.prompts("grade_passages")[0].count("opens at nine") == 1


def test_what_the_window_cuts_is_marked_and_noted():
    model = Scripted()
    result = ask([Document(f"{FACT}\n\n{POLICY.page_content * 4}")], model, "How much leave?", context_window=2048)
    assert 'part="only piece 1 of 13"' in model.prompts("grade_passages")[0]
    assert "of 13 passages were left out" in result["notes"][0]


@pytest.mark.parametrize("others", [[], OTHERS])
def test_the_local_writer_does_not_lose_the_last_line(others):
    result = ask([POLICY, *others])
    assert LAST_LINE in result["answer"] and result["notes"] == []


def test_a_long_tables_rows_keep_their_columns_in_every_piece():
    table = "| Van | Load |\n|---|---|\n" + "".join(f"| V{n} | {900 + n * 37 % 500} |\n" for n in range(300))
    assert ask([table], question="Which van has the highest load?")["answer"] == "Van: V27; Load: 1399 [1]"


def test_a_text_with_no_break_is_cut_all_the_same():
    model = Scripted()
    ask(["x" * 5000 + " y" * 2000], model, context_window=50_000)
    (prompt,) = model.prompts("grade_passages")
    assert prompt.count("<passage id=") > 4 and prompt.count("x") >= 5000
