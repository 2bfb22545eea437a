"""Tables, lists, headings and letters keep their form, and only what asserts nothing goes without a check."""

import re

import pytest
from langchain_core.documents import Document

from selfrag import build_graph
from tests.fakes import Scripted, retriever_of

SALES = "| Region | Sales (£m) | Staff |\n|-|-|-|\n| North | 12 | 40 |\n| South | 17 | 55 |"
TERMS = "The notice period of Acme is 45 days.\nA refund is approved only after a breach of the contract."
HEADER = "| Region | Sales (£m) | Staff |\n| --- | --- | --- |"
NOTICE = "The notice period of Acme is 45 days."


def ask(entries, *texts, question="Write to Sam about the notice period."):
    """The judge passes everything, and quotes every line of what is cited. An entry in a list cites all passages."""
    documents = [each if isinstance(each, Document) else Document(each) for each in texts]
    numbers = list(range(1, len(documents) + 1))

    def judge(prompt):
        verdicts = []
        for number, cites in re.findall(r'<sentence id="(\d+)" cites="([^"]*)"', prompt):
            cited = "\n".join(documents[int(each) - 1].page_content for each in cites.split(","))
            verdicts.append({"id": number, "quotes": re.findall(r".*\w.*", cited), "support": "full"})
        return {"sentences": verdicts}

    sentences = [{"text": e[0], "cites": numbers} if isinstance(e, list) else {"text": e, "cites": []} for e in entries]
    model = Scripted(
        grade_passages={"relevant": numbers, "verdict": "sufficient"},
        generate={"sentences": sentences},
        check_groundedness=judge,
    )
    return build_graph(retriever_of(*documents), model).invoke({"question": question})["result"], model


@pytest.mark.parametrize(
    "entries",
    [
        [[f"{HEADER}\n| North | 12 | 40 |\n| South | 17 | 55 |"]],
        [*HEADER.split("\n"), ["| North | 12 | 40 |"], ["| South | 17 | 55 | [1]"]],
        ["| Region | Sales (£m) | Staff |", ["| North | 12 | 40 |\n"], ["| South | 17 | 55 |"]],
        [["Region | Sales (£m) | Staff\n--- | --- | ---\nNorth | 12 | 40\nSouth | 17 | 55"]],
    ],
)
def test_a_table_comes_out_as_a_table(entries):
    result, model = ask(entries, SALES)
    assert (
        re.sub(r"(\[\d\])+", "[n]", result["answer"]) == f"{HEADER}\n| North | 12 | 40 [n] |\n| South | 17 | 55 [n] |"
    )
    assert [claim["text"] for claim in result["claims"]] == [
        "Region: North; Sales: £12 million; Staff: 40",
        "Region: South; Sales: £17 million; Staff: 55",
    ]
    assert (result["dropped"], len(model.calls)) == (0, 5)
    assert HEADER in model.prompts("check_usefulness")[0]


@pytest.mark.parametrize("row", ["| South | 18 | 55 |", "| South | 12 | 55 |", "| South | 55 | 17 |"])
@pytest.mark.parametrize("header", [HEADER, HEADER.replace(" (£m)", "")])
def test_a_bad_row_costs_only_that_row(header, row):
    result, _ = ask([[f"{header}\n{row}\n| North | 12 | 40 |"]], SALES)
    assert result["answer"].startswith(f"{header}\n| North | 12 | 40 [")
    assert (len(result["claims"]), result["dropped"]) == (1, 1)


def test_a_row_rests_on_its_own_document():
    contracts = [
        Document(f"The notice period is {days} days.", metadata={"source": f"{name}.md"})
        for name, days in [("alder", 30), ("birch", 90), ("cedar", 45)]
    ]
    table = "| Supplier | Notice |\n|-|-|\n| Alder | 30 days |\n| Birch | 30 days |\n| Cedar | 45 days |"
    result, _ = ask([[table]], *contracts)
    assert result["answer"].endswith("\n| Alder | 30 days [1] |\n| Cedar | 45 days [2] |")


def test_what_has_nothing_left_under_it_goes():
    entries = ["## Sales", "Here are the figures:", HEADER, ["| North | 99 | 40 |"], "## Notice", [f"- {NOTICE}"]]
    result, model = ask(entries, f"{NOTICE}\n\n{SALES}")
    assert re.fullmatch(rf"## Notice\n\n- {NOTICE} [\[\d\]]+", result["answer"])
    assert 'under="Notice"' in model.prompts("check_groundedness")[0]


LETTER = [
    "Subject: Notice period", "", "Dear Sam,", "", "I hope you are well.", [NOTICE], "",
    "Please let me know if you have any questions.", "", "Kind regards,", "[Your name]",
]  # fmt: skip


@pytest.mark.parametrize("as_one_text", [False, True])
def test_a_letter_keeps_its_form(as_one_text):
    text = "\n".join(each[0] if isinstance(each, list) else each for each in LETTER).replace("well.\n", "well. ")
    result, model = ask([[text]] if as_one_text else LETTER, NOTICE)
    assert result["answer"] == text.replace(NOTICE, f"{NOTICE} [1]")
    assert ([claim["text"] for claim in result["claims"]], result["dropped"], len(model.calls)) == ([NOTICE], 0, 5)


@pytest.mark.parametrize(
    "line",
    [
        "## Acme breached the contract", "## Acme breaches the contract", "## Acme in breach", "**Refund approved**",
        "## No refund", "Dear Sam, your refund is approved", "Subject: Refund approved", "Subject: 30 days' notice",
        "Please confirm that the fee is waived.", "Please pay by Friday.", "Acme owes the following:", "- Acme", "Acme",
        "Thanks, the contract is void.", "[Acme is liable]", "Yes.", "## Refund ✓", "Please see https://pay.example",
    ],
)  # fmt: skip
def test_an_uncited_line_that_asserts_something_is_dropped(line):
    result, _ = ask([line, [NOTICE]], TERMS, question="Has Acme breached the contract?")
    assert (result["answer"], result["dropped"]) == (f"{NOTICE} [1][2]", 1)


def test_a_letter_may_give_the_notice_that_was_asked_for():
    line = "We are writing to give notice that we will not renew the contract."
    result, _ = ask([line, [NOTICE]], TERMS, question="Tell Acme that we will not renew.")
    assert result["answer"].startswith(f"{line} {NOTICE}")
    result, _ = ask([line, [NOTICE]], TERMS, question="Tell Acme that we will renew.")
    assert result["answer"].startswith(NOTICE)


def test_a_nested_list_keeps_its_form():
    text = f"## What changed\n\n- **Notice:**\n  - {NOTICE}"
    result, model = ask([[text]], NOTICE)
    assert result["answer"] == f"{text} [1]"
    assert "What changed" in model.prompts("check_groundedness")[0]


def test_lines_that_assert_nothing_make_no_answer():
    result, _ = ask(["Dear Sam,", "Please confirm receipt.", "Kind regards,"], NOTICE)
    assert result["outcome"] == "refused"
