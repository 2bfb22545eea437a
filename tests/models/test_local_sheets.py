"""Without a key, a plain question on a sheet is worked out from all its rows, and no other gets a row for an answer."""

import pytest

from selfrag import Index, build_graph
from selfrag.errors import FailedReading
from selfrag.extracts import TablePlace
from selfrag.models.local.tables import row_draft, table_answer
from selfrag.models.local.tables.found import FoundTable
from selfrag.models.local.tables.plain import query_for
from selfrag.models.local.view import View
from selfrag.units import passage_from

STAFF = """| Name | Department | Role | Salary | Start date |
|-|-|-|-|-|
| Ada Marsh | Finance | Engineer | 52000 | 2019-03-04 |
| Ben Holt | IT | Senior Engineer | 48000 | 2021-06-01 |
| Cy Lund | Finance | Clerk | 31000 | 2021-09-13 |
| Di O'Neil | IT | Engineer | | 2023-01-09 |
| Eva Stone | Finance | Clerk | 33000 | 2024-02-05 |
| Total | | | 164000 | |
"""
STOCK = "Product,Warehouse,Quantity,Unit price,Checked\nHex bolt,Hull,150,0.4,yes\n"
STOCK += "Hex bolt,Derby,120,0.4,no\nPadlock,Hull,20,12.5,yes\n"
SUPPLIERS = ["Ashgrove Print Ltd", "Dovercliff Paper", "Cloudmere"]
INVOICES = [(f"INV-{n}", f"2025-{n % 12 + 1:02}-15", SUPPLIERS[n % 3], 100 + n * 37 % 400) for n in range(360)]
FILES = {
    "staff.md": f"# Staff\n\n{STAFF}",
    "hull/stock.csv": STOCK,
    "invoices.csv": "Invoice,Date,Supplier,Amount\n" + "".join(",".join(map(str, row)) + "\n" for row in INVOICES),
    "figures.csv": 'Measure,Value\nTotal revenue,"£4,200,000"\nNumber of employees,212\n',
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (index := Index(folder / ".index")).sync(folder)
    return index


@pytest.fixture(scope="module")
def ask(index):
    graph = build_graph(index.as_retriever(k=8))  # so that no search finds all of the invoices
    return lambda question: graph.invoke({"question": question})["result"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many people work in IT?", "Number of rows in staff.md where Department is IT: 2"),
        ("How many people started in 2021?", "where Start date is in 2021: 2"),
        ("How many engineers are there?", "| Engineer | 2 [1] |\n| Senior Engineer | 1 [2] |"),
        ("How many departments are there?", "Number of different values of Department: 2"),
        ("Which department has the most employees?", "Department: Finance; Number of rows in staff.md: 3"),
        ("What is the total salary in IT?", "Empty cells left out |\n|---|---|\n| 48,000 | 1 "),
        ("What is the average salary of the clerks?", "where Role is Clerk: 32,000"),
        ("Who earns the most?", "Ada Marsh"),
        ("How many hex bolts do we have?", "Sum of Quantity where Product is Hex bolt: 270"),
        ("What is the total quantity that is checked?", "where Checked is yes: 170"),
        ("Which product is the most expensive?", "Padlock"),
        ("How many invoices are over 450?", f"is above 450: {len([row for row in INVOICES if row[3] > 450])} "),
        ("How much did we spend with Ashgrove in January 2025?", f": {sum(row[3] for row in INVOICES[::12])} "),
        ("Which invoice has the highest amount?", "Invoice: INV-227; Amount: 499 [1]"),
        ("What is the total revenue?", "£4,200,000"),
        ("What is the number of employees?", "212"),
    ],
)
def test_a_plain_question_is_worked_out_and_a_figure_that_is_stated_is_looked_up(ask, question, answer):
    assert answer in ask(question)["answer"]


def test_a_computed_answer_cites_its_query_and_says_what_it_covered(ask):
    result = ask("How many invoices are from Cloudmere?")
    assert result["answer"] == "Number of rows in invoices.csv where Supplier is Cloudmere: 120 [1]"
    assert "all 360 rows" in result["coverage"] and result["usefulness"] == 5 and result["missing"] is None
    assert """FROM "invoices" WHERE "Supplier" IN ('Cloudmere')""" in result["citations"][0]["passage"]


def test_a_refusal_says_what_the_local_models_cannot_work_out(ask):
    result = ask("Which invoice came after INV-7?")
    assert result["outcome"] == "refused" and "--model" in result["notes"][0]


def test_a_query_that_names_its_table_by_place_sees_no_more_than_the_filter_allows(index):
    (passage,) = index.as_retriever().read("stock.csv", None).passages
    reading = query_for("How many rows are there?", FoundTable(View(passage).units[0], [passage])).reading()
    place = TablePlace(reading["source"], reading["table"])
    assert index.as_retriever().compute(reading["query"], place).rows == [[3]]
    with pytest.raises(FailedReading):
        index.as_retriever().narrowed({"in": "invoices.csv"}).compute(reading["query"], place)


@pytest.mark.parametrize(
    "question",
    [
        "How many women work in Finance?",
        "How many people are not in Finance?",
        "How many people have a salary?",
        "What is the total salary of the part-timers in Finance?",
        "Who has the second highest salary?",
        "Who earns more than Ben Holt?",
        "Who is listed after Ben Holt?",
        "Who was the first clerk?",
        "Who has the same role as Cy Lund?",
        "What is the difference in salary between Ada Marsh and Ben Holt?",
        "Which is the largest department?",
    ],
)
def test_no_row_is_quoted_for_a_count_a_comparison_an_order_or_a_difference(question):
    passage = passage_from(STAFF)
    assert query_for(question, FoundTable(View(passage).units[0], [passage])) is None
    assert row_draft(question, View(passage), [passage]) == []


@pytest.mark.parametrize(
    "question",
    [
        "What is the most that a clerk can earn?",
        "Where is Finance?",
        "How do I join IT?",
        "What is the phone number of Finance?",
    ],
)
def test_a_question_for_the_handbook_is_no_query(question):
    passage = passage_from(STAFF)
    assert query_for(question, FoundTable(View(passage).units[0], [passage])) is None


ACCOUNTS = """| | 13 weeks ended 1 May 2023 (unaudited) | % of sales | 52 weeks ended 1 May 2023 |
|-|-|-|-|
| Net sales | 410 | 100% | 1,600 |
| Cost of sales | 231 | 56% | 905 |
| Other operating expenses | 12 | 3% | 50 |
| Fuel | 30 | 7% | 118 |
| Total operating expenses | 42 | 10% | 168 |
| Earnings per share | 0.4 | | 1.7 |
"""


@pytest.mark.parametrize(
    ("question", "figure", "not_this"),
    [
        ("What was the cost of sales in the quarter?", "231", "905"),
        ("What was the revenue for the year?", "1,600", "410"),
        ("What were the operating expenses for the year?", "168", "50"),
        ("What was the operating expense on fuel for the year?", "118", "168"),
        ("What was the EPS for the quarter?", "0.4", "1.7"),
    ],
)
def test_the_row_and_the_column_that_are_named_best_are_chosen(question, figure, not_this):
    passage = passage_from(ACCOUNTS)
    (sentence,) = row_draft(question, View(passage), [passage])
    shown = [cell["text"] for cell in sentence["cells"]]
    assert figure in shown and not_this not in shown


@pytest.mark.parametrize(("town", "is_named"), [("Tolby", True), ("Marsh", False)])
def test_a_row_is_named_by_any_whole_cell_that_is_its_alone(town, is_named):
    passage = passage_from("| Depot | Town |\n|-|-|\n| Brinsop | Tolby |\n| Harlow | Marsh Abney |")
    question = f"Which depot serves {town}?"
    draft = row_draft(question, View(passage), [passage])
    assert (table_answer(question, draft, [passage]).signals["row_label"] == 1) == is_named
