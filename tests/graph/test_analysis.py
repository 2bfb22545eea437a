"""Totals, every document, two editions and later documents; and a part is never passed off as the whole."""

import re
import threading

import pytest
from langchain_core.documents import Document

from selfrag import Index, build_graph
from selfrag.errors import FailedReading
from selfrag.index import sql
from tests.fakes import GOOD, Scripted, WordEmbeddings, endless_retriever, retriever_of

ROWS = 600
SUPPLIERS = {"Alder": 30, "Birch": 90, "Cedar": 45, "Damson": 120, "Elder": 90, "Fir": 90}


def contract(name, days):
    clauses = [f"## {n}. Clause\n\nThe parties keep record {n} of the services for {name}." for n in range(2, 9)]
    opening = f"# {name} services agreement\n\nThis agreement is made on 3 March 2022 between Harbour Foods and {name}."
    return "\n\n".join([opening, *clauses, f"## 9. Termination\n\n9.1 The notice period is {days} days."])


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    amounts = ["TBC" if n == 7 else f'"£{n * 10:,}.10"' for n in range(ROWS)]
    total = sum(n * 10 + 0.1 for n in range(ROWS) if n != 7)
    files = {
        "invoices.csv": "Invoice,Region,Amount,Note\n"
        + "".join(f"N{n},R{n % 3},{amount},seen\n" for n, amount in enumerate(amounts))
        + f'Total,,"£{total:,.2f}",\n',
        "regions 2024.csv": "Region,Manager,Staff\nR0,North office,4\nR1,South office,5\nR2,West office,6\n",
        "vans.csv": "Van,Load\n" + "".join(f"V{n},{n * 7 % 300}\n" for n in range(300)),
        "secret/pay.csv": "Name,Pay\nzqxjkvw,9\nother,8\n",
        "policy-2024.md": "# Policy 2024\n\n## 1. Hotels\n\nThe limit is 120 euros. Keep receipts.\n\n## 2. Taxis\n\n"
        "Taxis are paid after ten.\n\n## 3. Trains\n\nTravel second class.",
        "policy-2025.md": "# Policy 2025\n\n## 1. Bikes\n\nHired bikes are paid for.\n\n## 2. Hotels\n\n"
        "The limit is 150 euros. Keep receipts.\n\n## 3. Rail\n\nTravel second class.",
        "contracts/letter.md": "# Side letter\n\nHarbour Foods and Birch agree: in 9.1, ninety is replaced by 45.",
        **{f"contracts/{name}.md": contract(name, days) for name, days in SUPPLIERS.items()},
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    index = Index(folder / ".index", embeddings=WordEmbeddings())
    index.sync(folder, metadata={"who": "all"})
    index.sync(folder / "secret", metadata={"who": "hr"})
    return index


@pytest.fixture
def library(index):
    return index.as_retriever(search_kwargs={"filter": {"who": "all"}})


def ask(library, model, question="How much?", **options):
    return build_graph(library, model, **{"context_window": 50_000} | options).invoke({"question": question})["result"]


def number_of(prompt, words):
    return next(int(n) for n, text in re.findall(r'<passage id="(\d+)"(.*?)</passage>', prompt, re.S) if words in text)


def saying(*claims, plan=(), **script):
    """A model that plans, and then says each (sentence, words of the passage that it quotes)."""

    def write(prompt):
        sentences = [{"text": text, "cites": [number_of(prompt, words)]} for text, words in claims]
        return {"sentences": sentences} | script.get("sorting", lambda _: {})(prompt)

    verdicts = [{"id": n, "quotes": [words], "support": "full"} for n, (_, words) in enumerate(claims, 1)]
    return Scripted(
        **{
            "route": {"action": "search", "plan": plan},
            "grade_passages": lambda prompt: {"relevant": [number_of(prompt, claims[0][1])], "verdict": "sufficient"},
            "generate": write,
            "check_groundedness": {"sentences": verdicts},
        }
        | script
    )


def query(text):
    return [{"kind": "sql", "query": text}]


def test_a_total_is_computed_cited_with_its_query_and_says_what_it_left_out(library):
    plan = query("SELECT Region, sum(Amount) FROM invoices GROUP BY 1")
    result = ask(library, model := saying(("R1 spent £598,949.90.", "R1 | 598,949.90"), plan=plan))
    (citation,) = result["citations"]
    assert result["answer"] == "R1 spent £598,949.90. [1]" and citation["source"].endswith("invoices.csv")
    assert plan[0]["query"] in citation["passage"] and "all 600 rows of" in result["coverage"]
    assert "without its 1 row of totals" in citation["passage"]
    assert result["missing"] == 'Not a number, so in no calculation or comparison: 1 cell of Amount ("TBC").'
    assert len(model.calls) == 5 and all("all 600 rows" in prompt for _, prompt in model.calls[1:])
    assert ask(library, saying(("R1 spent £598,950.90.", "R1 | 598,949.90"), plan=plan))["outcome"] == "refused"


def test_the_router_is_shown_the_date_and_the_tables_that_the_filter_allows(library):
    ask(library, model := Scripted(), "spend by region")
    (prompt,) = model.prompts("route")
    assert '"Amount" number in £' in prompt and '"Region" text: R0 | R1 | R2' in prompt and "Today is 20" in prompt
    assert "zqxjkvw" not in str(model.calls) and "pay.csv" not in str(model.calls)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("SELECT count(*) FROM Invoices;", [[600]]),
        ("SELECT number('844 (49.8%)'), number('(1,200.5)') FROM vans LIMIT 1", [[844, -1200.5]]),
        ("SELECT sum(Amount) FROM invoices WHERE rowid < 4", [[30.3]]),
        ("SELECT sum(Staff) / count(*) / 2, avg(Staff) FROM regions_2024", [[2.5, 5]]),
        (
            "SELECT Manager, count(*) FROM invoices JOIN \"regions 2024\" USING (Region) WHERE Region = 'r2'",
            [["West office", 200]],
        ),
        ("SELECT sum(Staff) OVER (ROWS 1 PRECEDING) FROM [regions 2024]", [[4], [9], [11]]),
        (
            "WITH top AS (SELECT * FROM vans ORDER BY Load DESC LIMIT 1) SELECT Load, 'a \"b\"' FROM top",
            [[299, 'a "b"']],
        ),
        (
            "SELECT number('$1,200.50'), number('1,200'), number(Manager) FROM regions_2024 LIMIT 1",
            [[1200.5, 1200, None]],
        ),
    ],
)
def test_a_query_gives(library, text, rows):
    assert library.compute(text).rows == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SELECT * FROM pay", "no such table"),
        ('SELECT sum("Amout") FROM invoices', "no such column"),
        ("SELECT sum(Note) FROM invoices", "is text"),
        ("SELECT 42", "reads none"),
        ("SELECT * FROM sqlite_master", "only one SELECT"),
        ("SELECT * FROM pragma_database_list", "only one SELECT"),
        ("PRAGMA database_list", "only one SELECT"),
        ("ATTACH 'other.db' AS other", "only one SELECT"),
        ("VACUUM INTO 'other.db'", "only one SELECT"),
        ("DELETE FROM vans", "only one SELECT"),
        ("CREATE TABLE more AS SELECT 1", "only one SELECT"),
        ("SELECT 1 FROM vans; DROP TABLE vans", "one statement"),
        ("SELECT load_extension('x') FROM vans", "not authorized"),
        ("SELECT zeroblob(1e9) FROM vans", "too big"),
        ("SELECT count(*) FROM vans a, vans b, vans c, vans d, vans e", "seconds"),
        ("SELECT \0", "null"),
    ],
)
def test_a_query_cannot(library, text, cause, monkeypatch, tmp_path):
    monkeypatch.setattr(sql, "MAX_SECONDS", 0.2)
    with pytest.raises(FailedReading, match=cause):
        library.compute(text)
    assert list(tmp_path.iterdir()) == []


def test_a_failed_query_is_mended_in_round_two(library):
    mend = {"relevant": [], "verdict": "insufficient", "plan": query("SELECT max(Load) FROM vans")}
    grading = [mend, lambda prompt: {"relevant": [number_of(prompt, "max(Load)")], "verdict": "sufficient"}]
    model = saying(("It is 299.", "| 299 |"), plan=query("SELECT max(Weight) FROM vans"), grade_passages=grading)
    result = ask(library, model, "What is the greatest load of a van?")
    assert (result["answer"], result["missing"]) == ("It is 299. [1]", None)
    assert all(words in model.prompts("grade_passages")[0] for words in ("no such column: Weight", '"Load" number'))


def test_a_result_that_is_cut_says_so(library):
    result = ask(library, saying(("V1 is there.", "| V1 |"), plan=query("SELECT Van FROM vans")))
    assert result["missing"] == "Only the first 200 of the result's 300 rows were read."


@pytest.mark.parametrize(
    ("question", "is_whole"), [("What does V7 carry?", True), ("Which van has the top load?", False)]
)
def test_an_answer_from_some_rows_says_so_unless_it_was_asked_for_them(library, question, is_whole):
    plan = [{"kind": "search", "query": "V7 V8 V6"}]
    result = ask(library, saying(("V7 carries 49.", "V7 | 49"), plan=plan), question)
    assert (result["missing"] is None) if is_whole else "of the 300 rows of a table in" in result["missing"]


def test_a_last_verdict_of_insufficient_shows_whatever_the_rating():
    model = Scripted(grade_passages={"relevant": [1], "verdict": "insufficient"})
    result = ask(endless_retriever(), model)
    assert (result["usefulness"], result["missing"]) == (5, "This may not be the whole answer.")


EACH = [{"kind": "each", "query": "notice period days", "in": "contracts"}]
SHORT = [
    ("Alder has 30 days.", "is 30 days"),
    ("Birch now has 45.", "replaced by 45"),
    ("Cedar has 45 days.", "is 45 days"),
]


def test_each_document_is_read_with_its_amendments_and_code_counts_them(library):
    def sorting(prompt):
        matching = [number_of(prompt, words) for words in ("Alder.md", "letter.md", "Cedar.md", "Fir.md")]
        return {"matching": matching, "not_matching": [number_of(prompt, f"{name}.md") for name in ("Damson", "Elder")]}

    result = ask(library, model := saying(*SHORT, plan=EACH, sorting=sorting))
    assert model.prompts("generate")[0].count("The notice period is") == len(SUPPLIERS)
    # No checked sentence says that Fir matches.
    assert result["answer"].endswith("\n\n6 documents checked: 3 match, 2 do not, 1 unknown.")
    assert result["missing"] == "It is not known for 1 document."


def test_documents_past_the_window_are_counted(library):
    model = saying(("It is a number of days.", "The notice period is"), plan=EACH)
    assert re.match(r"\d of 6 documents were not read", ask(library, model, context_window=1350)["missing"])


def test_two_editions_are_aligned(library):
    plan = [{"kind": "diff", "old": "policy-2024.md", "new": "policy-2025.md"}]
    result = ask(library, model := saying(("Taxis are no longer covered.", "Taxis are paid"), plan=plan))
    shown = " ".join(model.prompts("generate")[0].split())
    assert re.search(r"Before, only in \S+2024.md: The limit is 120 euros. Now, only in \S+: The limit is 150", shown)
    assert re.search(r"Added: this section [^<]* Hired bikes", shown) and 'Trains" in' in shown
    assert "Keep receipts" not in shown and "second class" not in shown
    (citation,) = result["citations"]
    assert citation["source"].endswith("policy-2024.md") and citation["passage"].startswith("Removed: this section")


@pytest.mark.parametrize("plan", [[], [{"kind": "read", "source": "Birch.md", "section": "Termination"}]])
def test_an_amendment_comes_along_though_it_has_no_word_of_the_question(library, plan):
    ask(library, model := Scripted(route={"action": "search", "plan": plan}), "Birch notice period", k=4)
    prompt = model.prompts("grade_passages")[0]
    assert re.search(r'letter.md"[^>]* later_than="contracts/Birch.md"', prompt) and prompt.count("<passage id") <= 4


def test_a_later_letter_comes_along_and_an_earlier_one_or_anothers_does_not():
    def letter(name, date, about):
        return Document(f"We write about {about}.", metadata={"source": name, "title": "Letter", "date": date})

    index = Index(embeddings=WordEmbeddings())
    index.add_documents(
        [
            *(Document(contract(name, 90), metadata={"source": f"{name}.md"}) for name in ("Alder", "Birch")),
            letter("later", "2024-01-05", "Alder"),
            letter("earlier", "2021-01-05", "Alder"),
            letter("another", "2024-01-05", "Birch"),
        ]
    )
    library = index.as_retriever()
    assert [each["source"] for each in library.later(library.read("Alder.md", None).passages, "notice")] == ["later"]
    assert [each.amendments for each in library.families()] == [[]] * 5


def test_the_two_checks_of_a_first_draft_run_side_by_side():
    meeting = threading.Barrier(2, timeout=60)

    def meet(name):
        return lambda _: (meeting.wait(), GOOD[name])[1]

    model = Scripted(check_groundedness=meet("check_groundedness"), check_usefulness=meet("check_usefulness"))
    result = ask(endless_retriever(), model)
    assert (result["outcome"], result["usage"]["model_calls"]) == ("answered", 5)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("There is no information in the provided passages regarding leave.", "refused"),
        ("Sorry, the passages don't mention leave.", "refused"),
        ("The policy does not specify who gets leave.", "answered"),
    ],
)
def test_a_writer_that_abstains_in_words_has_not_answered(text, outcome):
    model = Scripted(generate={"sentences": [{"text": text, "cites": [1]}]})
    assert ask(endless_retriever(), model)["outcome"] == outcome


def test_a_refusal_says_that_the_cell_asked_for_is_empty():
    table = retriever_of("| Item | Price |\n|-|-|\n| Desk | 90 |\n| Chair | |\n| Lamp | 12 |")
    result = ask(table, Scripted(generate={"sentences": []}), "What is the price of a chair?")
    (finding,) = result["refusal"]["findings"]
    assert (finding["quote"], finding["why"]) == ("Item: Chair", "its cell under Price is empty")
