"""What the keyless loop quotes when it is sure, and what it says when it is not."""

import pytest

from selfrag import Index, build_graph

HISTORY = " ".join(
    [
        "The firm began in a shed behind the station.",
        "Its founders had met at a trade fair.",
        "For years it made nothing but garden gates.",
        "The first lathe was bought second hand.",
        "The works moved to Selby in 1987.",
        "A canteen was added soon afterwards.",
        "Today most of its orders come from abroad.",
    ]
)
FILES = {
    "history.md": f"# History\n\n{HISTORY}",
    "yard.md": "# The yard\n\n## Permitted\n\n- Wash a bicycle.\n\n"
    "## Forbidden\n\n- Light a barbecue.\n- Fly a drone.\n\n## Apprentices\n\nThe tool deposit is £40.",
    "lab.md": "# Never do this\n\n## Solvents\n\nPour acetone down the sink.",
    "perks.md": "# Perks\n\nThe gym subsidy is £30 a month. This was withdrawn in 2024. Fruit is free.",
    "safety.md": "# Safety\n\n## Terms\n\nWelding needs a Hot Work Permit (HWP).\n\n"
    "## Keys\n\nA key is issued by the porter.\n\n## Fire\n\nA Hot Work Permit is issued by the fire warden.",
    "verdict.md": "# Planning\n\n[ ] The extension was allowed.\n\n[x] The extension was turned down.",
    "clients/Morrow/terms.md": "# Terms\n\nThe delivery time is 9 days. The deposit is £500.",
    "clients/Quillon/terms.md": "# Terms\n\nThe delivery time is 4 days. The deposit is £70. Packing is free.",
    "lease.md": "# Lease of Pinfold Barn\n\nDated 3 May 2021\n\n## 1. Rent\n\nThe tenant pays £800 a month.\n\n"
    "## 2. Repairs\n\nThe landlord mends the roof.",
    "lease-amendment.md": "# Amendment to the Lease of Pinfold Barn\n\nDated 9 June 2023\n\n"
    "In clause 1, the sum is raised to £950.",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("works")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (index := Index(folder / ".index")).sync(folder)
    graph = build_graph(index.as_retriever())

    def asking(*questions):
        messages = []
        for question in questions:
            output = graph.invoke({"messages": [*messages, ("user", question)]})
            messages = output["messages"]
        return output["result"]

    return asking


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("When did the works move to Selby?", "The works moved to Selby in 1987. [1]"),
        ("Can I fly a drone?", "Forbidden:\n- Fly a drone. [1]"),
        ("How much is the tool deposit?", "Apprentices: The tool deposit is £40. [1]"),
        ("Should I pour acetone down the sink?", "Never do this, Solvents: Pour acetone down the sink. [1]"),
        ("How much is the gym subsidy?", "The gym subsidy is £30 a month. This was withdrawn in 2024. [1]"),
        ("Who issues an HWP?", "A Hot Work Permit is issued by the fire warden. [1]"),
        ("What is the delivery time for Quillon?", "The delivery time is 4 days. [1]"),
        ("What is Morrow's delivery time?", "The delivery time is 9 days. [1]"),
        ("Who mends the roof?", "Repairs: The landlord mends the roof. [1]"),
    ],
)
def test_an_answer_is_the_fewest_units_with_what_gives_them_their_sense(ask, question, answer):
    assert ask(question)["answer"] == answer


def test_an_empty_box_comes_with_the_one_that_is_ticked(ask):
    assert "[x] The extension was turned down." in ask("Was the extension allowed?")["answer"]


def test_an_amendment_leads_the_clause_that_it_changes(ask):
    newer, older = ask("How much rent does the tenant pay?")["claims"]
    assert newer["text"] == "As of 2023-06-09: In clause 1, the sum is raised to £950."
    assert older["text"].startswith("As of 2021-05-03: ") and "£800" in older["text"]


def test_a_follow_up_is_not_answered_from_another_clients_terms(ask):
    first = "What is the delivery time for Morrow?"
    assert ask(first, "How much is the deposit?")["answer"] == "The deposit is £500. [1]"
    assert ask(first, "How much is the deposit?", "And for Quillon?")["answer"] == "The deposit is £70. [1]"
    assert ask(first, "Is packing free?")["outcome"] == "refused"


def test_in_doubt_the_closest_passages_are_shown_as_just_that(ask):
    result = ask("How much did the first lathe cost?")
    assert (result["outcome"], result["answer"]) == ("refused", "I am not sure. These are the closest passages.")
    first, *others = result["refusal"]["findings"]
    assert (result["refusal"]["reason"], len(others)) == ("not_useful", 2)
    assert (first["quote"], first["section"], first["why"]) == (HISTORY, "History", "may hold the answer")


@pytest.mark.parametrize("question", ["asdfgh", "qwerty zxcv", "Who composed the Moonlight Sonata?"])
def test_nothing_is_called_close_that_is_not(ask, question):
    result = ask(question)
    assert result["answer"].startswith("I found nothing close to this")
    assert (result["refusal"]["reason"], result["refusal"]["findings"]) == ("no_evidence", [])


def test_a_question_in_another_language_is_told_what_to_do(ask):
    result = ask("Wann zog die Firma nach Selby und warum?")
    assert result["answer"].startswith("Die lokalen Modelle lesen nur Englisch.")
    assert "--model" in result["answer"] and "Selby" in result["refusal"]["findings"][0]["quote"]
