"""Tables and units in the index, and what an answer gains by them."""

import json
import sqlite3
from contextlib import closing

import pytest
from langchain_core.documents import Document
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from selfrag import Index, build_graph
from selfrag.index import database
from selfrag.index.chunking import chunk
from selfrag.models.embedders import LocalEmbedder
from selfrag.readers import read
from tests.fakes import Scripted, WordEmbeddings

NOTES = " ".join(f"Inspection {n} found the brakes and the lights in good order." for n in range(40))
VANS = [("Fiat", "new", 900), ("Iveco", NOTES, 4000), ("Opel", "used", 1500)]
FILES = {
    "vans.csv": "van,notes,price\n" + "".join(f"{van},{notes},{price}\n" for van, notes, price in VANS),
    "vans.json": json.dumps([{"van": van, "notes": notes, "price": price} for van, notes, price in VANS]),
}


def query(index, sql):
    with closing(sqlite3.connect(index.path / database.FILE_NAME)) as db:
        return db.execute(sql).fetchall()


@pytest.mark.parametrize("name", FILES)
def test_a_row_too_wide_for_one_passage_counts_in_a_maximum(tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    index = Index()
    index.sync(tmp_path / name)
    result = build_graph(index.as_retriever()).invoke({"question": "Which van has the highest price?"})["result"]
    assert "Iveco" in result["answer"] and "4000" in result["answer"] and "Opel" not in result["answer"]
    assert all(each["quote"] in each["passage"] for each in result["citations"])
    assert query(index, "SELECT json_extract(cells, '$[1]'), json_extract(typed, '$[2]') FROM table_rows") == [
        van[1:] for van in VANS
    ]


def test_a_passage_comes_back_with_the_units_that_it_was_given(tmp_path):
    rows = "".join(f"| Depot {n} | {NOTES if n == 7 else 'open'} | {n},5 |\n" for n in range(60))
    (tmp_path / "a.md").write_text(
        f"Bring:\n\n- tea\n\n(In €'000)\n\n| Name | State | Rent |\n|-|-|-|\n{rows}| Total | | 1 |"
    )
    index, embedder = Index(), LocalEmbedder()
    index.sync(tmp_path / "a.md")
    made = chunk(read(tmp_path / "a.md").blocks(), embedder.count_tokens, embedder.window)
    found = index.as_retriever().read("a.md", None).passages
    assert [(each["units"], each["tables"]) for each in found] == [(each.units, each.tables) for each in made]
    assert query(index, "SELECT count(*), sum(json_extract(typed, '$[2]')) FROM table_rows WHERE role = 'data'") == [
        (60, 1800.0)
    ]


def test_a_lead_in_is_cited_to_its_own_page(tmp_path):
    lead_in = "The depots below were audited by Varnley in March:"
    table = Table([["Depot", "Crates"], ["Oslo", "12"], ["Riga", "30"]], style=[("GRID", (0, 0), (-1, -1), 1, "black")])
    style = getSampleStyleSheet()["Normal"]
    story = [Paragraph("Stock is counted every year.", style), Paragraph(lead_in, style), PageBreak(), table]
    SimpleDocTemplate(str(tmp_path / "a.pdf")).build(story)
    index = Index(embeddings=WordEmbeddings())
    index.sync(tmp_path / "a.pdf")
    model = Scripted(
        generate={"sentences": [{"text": "Varnley audited Oslo, which has 12 crates.", "cites": [1]}]},
        check_groundedness={
            "sentences": [{"id": 1, "quotes": ["audited by Varnley", "| Oslo | 12 |"], "support": "full"}]
        },
    )
    result = build_graph(index.as_retriever(), model, k=1).invoke({"question": "Oslo crates Riga depot?"})["result"]
    assert [(each["quote"], each["page"]) for each in result["citations"]] == [(lead_in, 1), ("| Oslo | 12 |", 2)]


def test_rows_go_with_their_passages_and_are_erased():
    index = Index(embeddings=WordEmbeddings())
    index.add_documents(
        Document(f"Name\t{name}column\n{name}cell\t5\nother\t6", metadata={"source": "shared", "customer": name})
        for name in ("heron", "stoat")
    )
    index = Index(embeddings=WordEmbeddings(), tenant_key="customer")  # which moves the passages to files of their own
    (found,) = index.search("cell", search_kwargs={"filter": {"customer": "stoat"}})
    assert "stoatcell" in json.dumps(found["units"]) and "heron" not in json.dumps(found)

    index.remove(filter={"customer": "heron"})
    assert query(index, "SELECT json_extract(cells, '$[0]') FROM table_rows") == [("stoatcell",), ("other",)]
    stored = b"".join(path.read_bytes() for path in index.path.glob("index.sqlite3*"))
    assert b"stoatcolumn" in stored and b"heroncell" not in stored and b"heroncolumn" not in stored
    index.remove(filter={"customer": "stoat"})
    assert query(index, "SELECT (SELECT count(*) FROM tables), count(*) FROM table_rows") == [(0, 0)]
