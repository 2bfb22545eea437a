"""The keyless loop on what people's documents do to it: look-alikes, editions, whole tables and conversations."""

import pytest

from selfrag import Index, build_graph

VANS = "Van,Depot,Load\n"
VANS += "".join(f"V{n},{'Hull' if n % 40 == 7 else 'York'},{900 + n * 37 % 500}\n" for n in range(120))
FILES = {
    "faults.md": "# Boiler faults\n\nFault F-21 means low pressure.\n\nFault F-28 means that ignition failed.",
    "rent-2021.md": "# Rent\n\n## Desks\n\nA desk costs 210 euros a month.",
    "rent-2022.md": "# Rent\n\n## Desks\n\nThe monthly price of a desk is 260 euros.",
    "tamarack.md": "# Tamarack results\n\nProfit was $3 million. Sales were $40 million.",
    "quarry.md": "# Fenwold meeting\n\nThe owners chose a new chair.",
    "vans.csv": VANS,
    "ferries.csv": "Ferry,Port\nAda,Cork\nBea,Brest\nCleo,Vigo\nDot,Cork\n",
    "marlow.md": "# Marlow report\n\n| Item | 2022 | 2021 |\n|-|-|-|\n| Revenue | 410 | 380 |\n| Tax | 31 | 27 |",
    "refit.csv": "Part,Count,Price\nCabinets,4,950\nWorktops,2,\nSinks,1,160\n",
    "keys.md": "# Keys\n\nTo replace a lost key:\n\n1. Tell the porter.\n2. Fill in form K.\n3. Pay the deposit.",
    "people.md": "# Roles\n\nThe treasurer is Ines Varga.\n\n"
    "# Rooms\n\nTom Reyes sits in room 4. Ines Varga sits in room 9.",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    (index := Index(folder / ".index")).sync(folder)
    graph = build_graph(index.as_retriever())

    def asking(question, *earlier):
        history = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(earlier)]
        return graph.invoke({"question": question, "history": history})["result"]

    return asking


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("What does fault F-22 mean?", "have F-21 and F-28, not F-22."),
        ("What did a desk cost in 2019?", "have 2021 and 2022, not 2019."),
        ("What was the profit of Novatek?", "does not mention Novatek."),
        ("what was fenwold's profit", "I am not sure."),
        ("What was the profit in quarry.md?", "I am not sure."),
    ],
)
def test_what_lies_outside_a_pin_is_refused_with_what_there_is(ask, question, says):
    result = ask(question)
    assert result["outcome"] == "refused" and says in result["answer"]


def test_an_empty_cell_is_no_answer(ask):
    assert ask("What is the price of the worktops?")["outcome"] == "refused"
    assert "Count: 2" in ask("What is the count of the worktops?")["answer"]


def test_another_sort_of_the_thing_is_refused(handbook):
    answer = build_graph(handbook.as_retriever()).invoke({"question": "How long is study leave?"})["result"]["answer"]
    assert "parental leave" in answer and "not study leave" in answer


def test_the_newest_edition_leads_unless_a_year_is_named(ask):
    newer, older = ask("How much does a desk cost?")["claims"]
    assert newer["text"].startswith("As of 2022: ") and older["text"].startswith(
        "An older document differs. As of 2021"
    )
    assert ask("How much did a desk cost in 2021?")["answer"] == "A desk costs 210 euros a month. [1]"


def test_every_matching_row_and_the_greatest_come_from_the_whole_table(ask):
    listed = ask("Which vans are in Hull?")
    assert [claim["text"].split(";")[0] for claim in listed["claims"]] == ["Van: V7", "Van: V47", "Van: V87"]
    assert listed["missing"] is None
    assert ask("Which van has the highest load?")["answer"] == "Van: V27; Depot: York; Load: 1399 [1]"


@pytest.mark.parametrize(
    "question",
    [
        "Which vans are not in Hull?",
        "Which van has the second highest load?",
        "What are the top 3 vans by load?",
        "Which van outside York has the highest load?",
    ],
)
def test_a_condition_on_rows_is_not_ignored(ask, question):
    assert ask(question)["outcome"] == "refused"


def test_either_of_two_values_matches(ask):
    answer = ask("Which ferries are in Cork or Brest?")["answer"]
    assert [name for name in ("Ada", "Bea", "Cleo", "Dot") if name in answer] == ["Ada", "Bea", "Dot"]


def test_a_row_that_is_not_there_is_not_answered_with_another(ask):
    assert "410" in ask("What was Marlow's revenue in 2022?")["answer"]
    assert ask("What was Marlow's debt in 2022?")["outcome"] == "refused"


def test_a_part_of_a_table_is_not_passed_off_as_the_whole(ask):
    result = ask("Which vans are in York?")
    assert result["missing"] and "only 25" in result["notes"][0]


def test_a_procedure_is_quoted_whole_and_is_not_called_incomplete(ask):
    result = ask("how do i replace a lost key")
    assert result["answer"].endswith("1. Tell the porter.\n2. Fill in form K.\n3. Pay the deposit. [1]")
    assert result["missing"] is None


def test_a_slip_gets_the_clean_questions_answer(ask):
    assert (
        ask("whos the tresurer")["answer"]
        == ask("Who is the treasurer?")["answer"]
        == "The treasurer is Ines Varga. [1]"
    )


def test_a_pronoun_finds_the_last_answer_across_small_talk(ask):
    earlier = ["Who is the treasurer?", "The treasurer is Ines Varga.", *["Thanks", "You're welcome."] * 4]
    assert ask("Where does she sit?", *earlier)["answer"] == "Ines Varga sits in room 9. [1]"


def test_a_finding_from_a_table_names_its_columns(ask):
    assert ask("What is the load of van V999?")["refusal"]["findings"][0]["quote"].startswith(
        "| Van | Depot | Load |\n"
    )


@pytest.mark.parametrize(
    ("question", "reads"),
    [
        ("Summarise how to replace a lost key in keys.md", ["read a file"]),
        ("Summarise the roles", ["made 1 search", "read a file"]),
        ("What is the load of van V7?", ["made 1 search"]),
    ],
)
def test_a_whole_is_read_at_once_if_its_file_is_named_and_else_after_a_search(ask, question, reads):
    assert [step["reason"] for step in ask(question)["trace"] if step["node"] == "retrieve"] == reads
