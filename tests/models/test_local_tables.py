"""The keyless loop computes on a table's stored values, and cites each unit where it stands."""

from pathlib import Path

import pytest
from langchain_core.documents import Document

from selfrag import Index, build_graph
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.tables import short_form
from selfrag.units import passage_from
from selfrag.verify.row_copies import copied_row, read_cells
from tests.fakes import Scripted

NOTES = " ".join(f"Remark {n} is about the engine." for n in range(80))
WEEKS = ",".join(f"week {n} mileage" for n in range(90))
MILES = ",".join(str(n) for n in range(90))


def ask(text, question):
    Path("cars.csv").write_text(text)
    (index := Index()).sync("cars.csv")
    return build_graph(index.as_retriever()).invoke({"question": question})["result"]


@pytest.mark.parametrize(
    "table",
    [
        f"Car,Notes,Price\nFiat,small,900\nAudi,{NOTES},4000\nSeat,red,1200\n",
        f"Car,Price,Notes\nFiat,900,small\nAudi,4000,{NOTES}\nSeat,1200,red\n",
        f"Car,{WEEKS},Price\nFiat,{MILES},900\nAudi,{MILES},4000\nSeat,{MILES},1200\n",
        "Car;Price\nFiat;900,50\nAudi;4000,25\nSeat;1.200,00\nTotal;6.100,75\n",
    ],
    ids=["long cell first", "long cell last", "many columns", "decimal commas and a total"],
)
def test_the_maximum_is_of_every_row_of_data(table):
    answer = ask(table, "Which car has the highest price?")["answer"]
    assert "Audi" in answer and "4000" in answer and len(answer.split()) < 20
    assert not any(other in answer for other in ("Fiat", "Seat", "Total"))


REPORT = """# Marlow report

Results by year:

(in £ thousands)

| | Year to June 2024 | Year to June 2023 | Year to June 2022 | Year to June 2021 |
|-|-|-|-|-|
| Net sales | 4,100 | 3,800 | 3,100 | 2,900 |
| Cost of sales | (2,310) | (2,270) | (1,950) | (1,800) |
| Grants | 12 | | 15 | 16 |
"""


def ask_report(question):
    index = Index()
    index.add_documents([Document(REPORT, metadata={"source": "marlow.md"})])
    return build_graph(index.as_retriever()).invoke({"question": question})["result"]


def test_a_wide_row_is_given_as_the_cells_asked_for_and_needs_no_model_to_check(monkeypatch):
    monkeypatch.setattr(Specialists, "infer", lambda *_: pytest.fail("the NLI model was asked"))
    result = ask_report("What was the cost of sales in 2023?")
    assert "(in £ thousands)" in result["answer"] and not result["dropped"]
    assert result["answer"].endswith("\n\n|  | Year to June 2023 |\n|---|---|\n| Cost of sales | (2,270) [2] |")
    assert result["citations"][-1]["quote"] == "| Cost of sales | (2,310) | (2,270) | (1,950) | (1,800) |"


def test_an_empty_cell_is_said_to_be():
    assert "| Grants | 12 | (empty) [" in ask_report("What were the grants in 2024 and 2023?")["answer"]
    assert short_form("grants in 2023", passage_from(REPORT)).endswith(
        "| Cost of sales | (2,270) |\n| Grants | (empty) |"
    )
    assert ask_report("What were the grants in 2023?")["notes"] == [
        "The cell under Year to June 2023 is empty for Grants."
    ]


@pytest.mark.parametrize(
    ("cells", "is_a_copy"),
    [
        ({"": "Grants", "Year to June 2022": "15"}, True),
        ({"": "Grants", "Year to June 2021": "15"}, False),
        ({"": "Net sales", "Year to June 2022": "15"}, False),
        ({"": "Grants", "Year to June 2022": "(empty)"}, False),
        ({"Year to June 2022": "15"}, False),
    ],
)
def test_cells_are_a_copy_only_under_their_own_label_and_headers(cells, is_a_copy):
    written = [{"column": column, "text": text} for column, text in cells.items()]
    sentence = {"text": read_cells(written), "cites": [1], "cells": written}
    assert bool(copied_row(sentence, [passage_from(REPORT)])) == is_a_copy


@pytest.fixture
def lead_in_on_the_page_before():
    pages = ["Hotels are paid up to these limits:", "| City | Limit |\n|-|-|\n| Oslo | 160 |\n| Lima | 90 |"]
    index = Index()
    index.add_documents([Document(text, metadata={"source": "travel.pdf", "page": n}) for n, text in enumerate(pages)])
    return index.as_retriever()


def test_a_lead_in_is_cited_to_its_own_page(lead_in_on_the_page_before):
    result = build_graph(lead_in_on_the_page_before).invoke({"question": "What is the hotel limit in Oslo?"})["result"]
    cited = [(citation["quote"], citation["page"]) for citation in result["citations"]]
    assert cited == [("Hotels are paid up to these limits:", 1), ("| Oslo | 160 |", 2)]


def test_a_finding_has_the_page_of_its_unit(lead_in_on_the_page_before):
    model = Scripted(grade_passages={"relevant": [], "verdict": "insufficient"})
    result = build_graph(lead_in_on_the_page_before, model).invoke({"question": "Which hotels are paid?"})["result"]
    (finding,) = [each for each in result["refusal"]["findings"] if "Oslo" in each["passage"]]
    assert finding["quote"].startswith("Hotels are paid") and finding["page"] == 1
