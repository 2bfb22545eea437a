"""The grid, through the real graph and store. The chat model is a stand-in that quotes a notice period."""

import json
import re
import stat
import threading
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

import selfrag
from selfrag import InputError, OutageError, grid
from selfrag.grids.filling import OUTAGES_TO_GIVE_UP
from tests.conftest import ROOT
from tests.fakes import Scripted, retriever_of
from tests.index.folders import opened, write

NOTICE = "What is the notice period?"
TERM = re.compile(r"The notice period is \d+ days\.")


def quote_the_term(prompt):
    return {"sentences": [{"text": term, "cites": [1]} for term in TERM.findall(prompt)[:1]]}


def confirm_the_term(prompt):
    return {"sentences": [{"id": 1, "quotes": TERM.findall(prompt)[:1], "support": "full"}]}


class Reader(Scripted):
    def __init__(self, **script):
        super().__init__(**{"generate": quote_the_term, "check_groundedness": confirm_the_term} | script)

    def __repr__(self):
        return "Reader()"  # so that two are the same model to a journal

    @property
    def cells_asked(self):
        return len(self.prompts("route"))


def failing_on(words, error=ConnectionError):
    def reply(prompt):
        if words in prompt:
            raise error("down")
        return quote_the_term(prompt)

    return reply


def answers(rows):
    return {Path(row["source"]).name: row["cells"][0]["answer"] for row in rows}


@pytest.fixture
def index():
    write("docs/a.md", "The notice period is 30 days.")
    write("docs/b.md", "The notice period is 60 days.")
    write("docs/old/c.md", "Deliveries are weekly.")
    index = opened()
    index.sync("docs")
    return index


def test_each_cell_is_answered_from_its_own_document(index):
    model = Reader()
    rows = selfrag.grid(index, [NOTICE], model)
    assert answers(rows) == {
        "a.md": "The notice period is 30 days.",
        "b.md": "The notice period is 60 days.",
        "c.md": "not found",
    }
    assert rows[0]["cells"][0]["quote"] == "The notice period is 30 days." and json.dumps(rows)
    assert not any("30 days" in prompt and "60 days" in prompt for _, prompt in model.calls)
    assert callable(selfrag.grid) and not Path(".selfrag-grid").exists()


def test_an_amendment_is_read_with_its_contract_and_no_other():
    index, model = opened(), Reader()
    index.sync(ROOT / "examples" / "suppliers")
    rows = grid(index, [NOTICE], model)
    amended = {Path(row["source"]).name: [Path(each).name for each in row["amendments"]] for row in rows}
    assert amended.pop("ashgrove-print.md") == ["ashgrove-print-amendment.md"]
    assert len(amended) == 4 and not any(amended.values())
    shown = [prompt for prompt in model.prompts("grade_passages") if "replaced by 45 days" in prompt]
    assert "giving 90 days" in shown[0] and not any("120 days" in prompt for prompt in shown)


def test_a_cell_never_comes_from_the_models_own_knowledge(index):
    model = Reader(route={"action": "general", "text": "Usually a month."})
    found = answers(grid(index, [NOTICE], model))
    assert found["a.md"] == "The notice period is 30 days." and found["c.md"] == "not found"


def test_what_is_missing_is_shown(index):
    grid(index, [NOTICE], Reader(check_usefulness={"score": 3}), out="grid.csv")
    assert "Not answered: This may not be the whole answer." in Path("grid.csv").read_text()


def test_cells_are_asked_side_by_side_and_progress_is_told(index):
    together, told = threading.Barrier(3, timeout=30), []

    def route(_):
        together.wait()
        return {"action": "search", "text": ""}

    rows = grid(index, [NOTICE], Reader(route=route), progress=lambda *counts: told.append(counts))
    assert "error" not in answers(rows).values() and told == [(0, 3), (1, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize(
    "limited",
    [
        lambda index, **given: grid(index, search_kwargs={"in": ["old"]}, **given),
        lambda index, **given: grid(index, filter={"source": str(Path("docs/old/c.md").resolve())}, **given),
        lambda index, **given: grid(index.as_retriever(search_kwargs={"in": ["old"]}), **given),
        lambda index, **given: RunnableLambda(lambda _: grid(index, **given)).invoke(
            None, {"configurable": {"search_kwargs": {"in": ["old"]}}}
        ),
    ],
)
def test_a_filter_limits_the_rows(index, limited):
    assert answers(limited(index, questions=[NOTICE], model=Reader())) == {"c.md": "not found"}


def test_tenants_with_the_same_source_stay_apart():
    index = opened(tenant_key="customer")
    for customer, days in [("acme", 30), ("globex", 60)]:
        metadata = {"source": "terms.md", "customer": customer}
        index.add_documents([Document(f"The notice period is {days} days.", metadata=metadata)])
    with pytest.raises(InputError, match="keeps each customer apart"):
        grid(index, [NOTICE], Reader())
    for customer, days in [("acme", 30), ("globex", 60)]:
        rows = grid(index, [NOTICE], Reader(), filter={"customer": customer}, out="grid.csv")
        assert answers(rows) == {"terms.md": f"The notice period is {days} days."}
    assert "30 days" not in Path(".selfrag-grid/grid.csv.jsonl").read_text()


def test_a_file_that_could_not_be_read_has_a_row_that_says_so(index):
    write("docs/scan.pdf", "not a PDF")
    index.sync("docs")
    last = grid(index, [NOTICE], Reader())[-1]
    assert answers([last]) == {"scan.pdf": "not read"} and last["cells"][0]["notes"]


@pytest.mark.parametrize("broken", [{"generate": failing_on("60 days")}, {"check_groundedness": "no JSON"}])
def test_a_failure_is_marked_and_a_rerun_asks_only_that(index, broken):
    first = answers(grid(index, [NOTICE], Reader(**broken), out="grid.csv"))
    assert first["b.md"] == "error" and first["c.md"] == "not found"
    model = Reader()
    assert answers(grid(index, [NOTICE], model, out="grid.csv"))["b.md"] == "The notice period is 60 days."
    assert model.cells_asked == list(first.values()).count("error")


def test_a_model_that_is_down_is_an_error_and_is_not_asked_for_every_cell(index):
    model = Reader(route=failing_on(""))
    with pytest.raises(OutageError):
        grid(index, [f"What is clause {n}?" for n in range(10)], model, out="grid.csv", concurrency=1)
    assert model.cells_asked == OUTAGES_TO_GIVE_UP and not Path("grid.csv").exists()


def test_it_resumes_after_an_interrupt_and_a_half_written_line(index):
    def interrupt(done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grid(index, [NOTICE], Reader(), out="grid.csv", concurrency=1, progress=interrupt)
    assert not Path("grid.csv").exists()
    with Path(".selfrag-grid/grid.csv.jsonl").open("a") as journal:
        journal.write('\n{"key": "ab')
    model = Reader()
    assert len(grid(index, [NOTICE], model, out="grid.csv")) == 3
    assert model.prompts("generate") and not any("30 days" in prompt for prompt in model.prompts("generate"))


def test_a_cell_is_reused_only_while_its_document_question_and_settings_are_the_same(index):
    def cells_asked(questions=(NOTICE,), wrap=lambda model: model, **given):
        model = Reader()
        grid(index, questions, wrap(model), out="grid.csv", **given)
        return model.cells_asked

    assert [cells_asked(), cells_asked()] == [3, 0]
    write("docs/a.md", "The notice period is 10 days.")
    write("docs/d.md", "The notice period is 20 days.")
    index.sync("docs")
    assert cells_asked() == 2 and "10 days" in Path("grid.csv").read_text()
    assert cells_asked([NOTICE, "Who signed it?"]) == 4
    assert cells_asked(fresh=True) == 4
    assert cells_asked(k=3) == 4
    assert [cells_asked(wrap=lambda model, seed=seed: model.bind(seed=seed)) for seed in (1, 2, 2)] == [4, 4, 0]


def test_a_document_that_goes_while_it_is_asked_is_no_not_found(index):
    def route(_):
        index.remove("docs/a.md")
        return {"action": "search", "text": ""}

    rows = grid(index, [NOTICE], Reader(route=route), search_kwargs={"in": ["docs/a.md"]})
    assert answers(rows) == {"a.md": "error"}


def test_only_its_own_unedited_file_is_replaced(index):
    model = Reader()
    for held in ("my own figures", "edited since"):
        write("grid.csv", held)
        with pytest.raises(InputError, match="--overwrite"):
            grid(index, [NOTICE], model, out="grid.csv")
        assert Path("grid.csv").read_text() == held
        grid(index, [NOTICE], model, out="grid.csv", overwrite=True)
    assert model.cells_asked == 3


def test_its_files_are_private_and_are_never_a_row(index):
    grid(index, [NOTICE], Reader(), out="docs/grid.csv")
    for name in ("grid.csv", ".selfrag-grid", ".selfrag-grid/grid.csv.jsonl"):
        assert not stat.S_IMODE(Path("docs", name).stat().st_mode) & 0o077
    index.sync("docs")
    assert list(answers(grid(index, [NOTICE], Reader(), out="docs/grid.csv"))) == ["a.md", "b.md", "c.md"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"questions": NOTICE}, "must be a list"),
        ({"questions": []}, "nothing to ask"),
        ({"questions": [" "]}, "is empty"),
        ({"out": "grid.xls"}, r"\.csv or \.xlsx"),
        ({"out": "docs/a.md/grid.csv"}, "Cannot write"),
        ({"concurrency": 0}, "at least 1"),
        ({"where": {"team": "red"}}, "no option 'where'"),
        ({"filter": {"team": "red"}}, "No document matches"),
        ({"index": retriever_of("text")}, "pass an Index"),
    ],
)
def test_bad_input_fails_before_any_call(index, given, message):
    model = Reader()
    with pytest.raises(InputError, match=message):
        grid(**{"index": index, "questions": [NOTICE], "model": model} | given)
    assert not model.calls


def test_a_document_with_no_source_is_not_passed_over(index):
    index.add_documents([Document("The notice period is 5 days.")])
    with pytest.raises(InputError, match="1 document without one"):
        grid(index, [NOTICE], Reader())
