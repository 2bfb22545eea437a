"""`/grid`, `/sheet` and `/suggestions`."""

import shutil

import pytest
from fastapi.testclient import TestClient

from selfrag import Index
from selfrag.errors import OutageError
from selfrag.filters import Filter
from selfrag.web.suggestions import question_about
from tests.conftest import ROOT
from tests.fakes import WordEmbeddings
from tests.web.office import TOKEN, Office

GYM = ["What does the gym cost?"]


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    return Office(tmp_path_factory.mktemp("office"), cache_size=99)


@pytest.fixture
def client(office):
    office.reset()
    return TestClient(office.app, base_url="http://localhost", headers={"Authorization": f"Bearer {TOKEN}".encode()})


def test_a_grid_keeps_to_its_filter_and_brings_amendments_along(client, office):
    rows = client.post("/grid", json={"questions": GYM, "in": ["us"]}).json()
    assert [row["cells"][0]["answer"] for row in rows] == ["It costs 6 coins."]
    outside = {"questions": GYM, "in": ["us"], "documents": [str(office.docs / "uk/hr/gym.md")]}
    assert client.post("/grid", json=outside).status_code == 422
    suppliers = shutil.copytree(ROOT / "examples" / "suppliers", office.docs.parent / "suppliers")
    office.index.sync(suppliers)
    (row,) = client.post("/grid", json={"questions": GYM, "documents": [str(suppliers / "ashgrove-print.md")]}).json()
    assert row["amendments"] == [str(suppliers / "ashgrove-print-amendment.md")]
    office.index.remove(suppliers)


def test_a_grid_is_bounded_and_its_failures_name_no_host(client, office, monkeypatch):
    for questions in ([], [" "], GYM * 200):
        assert client.post("/grid", json={"questions": questions}).status_code == 422
    assert client.post("/grid?team=red", json={"questions": GYM}).status_code == 422
    office.is_model_down = True
    reply = client.post("/grid", json={"questions": GYM, "in": ["us"]})
    assert reply.status_code == 503 and "secret" not in reply.text
    office.is_model_down = False

    def fail(_):
        raise OutageError("The model at secret.internal is down.")

    monkeypatch.setitem(office.model.script, "check_usefulness", fail)
    reply = client.post("/grid", json={"questions": ["Who?", *GYM], "in": ["us"]})
    assert [cell["status"] for cell in reply.json()[0]["cells"]] == [
        "not found",
        "error",
    ] and "secret" not in reply.text


def test_a_sheet_holds_no_formula(client):
    reply = client.post("/sheet", json={"table": [["=1+1", "@SUM(A1)", "a;-2"]]})
    assert reply.content.decode("utf-8-sig") == "'=1+1,'@SUM(A1),a;'-2\r\n"
    for body in ({}, {"table": [[]]}, {"table": [["a"]], "format": "exe"}, {"grid": [{"source": "a"}]}):
        assert client.post("/sheet", json=body).status_code == 422


def test_only_answered_questions_are_suggested_and_each_is_tried_once(client, office):
    assert client.post("/suggestions", json={"in": ["leave.md"]}).json() == ['Tell me about "Sick leave".']
    assert len(office.model.prompts("route")) == 4  # one for each of its headings
    assert client.post("/suggestions", json={"in": ["leave.md"]}).json() == ['Tell me about "Sick leave".']
    assert len(office.model.prompts("route")) == 4
    assert client.post("/ask", json={"question": 'Tell me about "Sick leave".', "in": ["leave.md"]}).json()["cached"]
    assert client.post("/suggestions", json={"in": ["us"]}).json() == ['Tell me about "Gym".']
    assert client.post("/suggestions", json={"in": ["uk"]}).json() == []


def test_an_address_or_a_figure_is_no_heading_to_ask_about(tmp_path):
    headings = ["330 West 34th Street, New York", "Net income of $340.8 million", "5.1 Sick leave", "Is it 5 or 6?"]
    (tmp_path / "report.md").write_text("".join(f"## {each}\n\nSome text.\n\n" for each in headings))
    (index := Index("index", embeddings=WordEmbeddings())).sync("report.md")
    assert index.as_retriever().shelf.listing(Filter())["starters"] == headings[2:]


@pytest.mark.parametrize(
    ("heading", "question"),
    [
        ("5. Sick leave", 'Tell me about "Sick leave".'),
        ("2024 VPN rules", 'Tell me about "2024 VPN rules".'),
        ("1.2 Can I bring a dog?", "Can I bring a dog?"),
    ],
)
def test_a_heading_becomes_a_question(heading, question):
    assert question_about(heading) == question
