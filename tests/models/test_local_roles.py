"""The real local models, on small cases of our own."""

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from selfrag import Index, build_graph, check
from tests.fakes import Scripted, retriever_of

POLICY = (
    "Full-time employees get 25 days of paid annual leave a year. Contractors get no paid annual leave. "
    "Salaries are paid monthly. The Lisbon office opened in March 2019. Visitors may not park in the yard. "
    "The Oslo office has a canteen."
)


def ask(retriever, question, **options):
    return build_graph(retriever, **options).invoke({"question": question})["result"]


@pytest.mark.parametrize(
    ("message", "searches"),
    [
        *((text, False) for text in ("hey!", "Thanks for the quick reply.", "what are you able to do?", "ok, bye")),
        *(
            (text, True)
            for text in (
                "hi, payday?",
                "good morning how do I book leave",
                "thanks. And the VPN?",
                "Can I leave?",
                "password",
            )
        ),
    ],
)
def test_small_talk_skips_the_search_and_a_question_behind_it_does_not(handbook, message, searches):
    assert (ask(handbook.as_retriever(), message)["rounds"] > 0) is searches


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the defualt screen_lock_timeout?", "screen_lock_timeout: The default is five minutes. [1]"),
        (
            "What is the hotel limit in Europe?",
            "The company pays for travel up to these limits: [1]\n"
            "Destination: Europe; Hotel a night: €160; Meals a day: €55 [2]",
        ),
        (
            "How do I connect to the VPN?",
            "To connect to the VPN, run this command: [1]\n```\nvpn connect --profile office\n```\n[2]",
        ),
    ],
)
def test_a_quote_comes_with_its_term_header_or_lead_in(handbook, question, answer):
    assert ask(handbook.as_retriever(), question)["answer"] == answer


@pytest.mark.parametrize(
    ("heading", "shown"),
    [
        ("mail.send(to, body)", "mail.send(to, body): "),
        ("mail.send(to, body, *, port=None, source_address=None)", "mail.send(...): "),
        ("exception mail.Refused", "exception mail.Refused: "),
        ("-p, --port, --no-port", "-p, --port, --no-port: "),
        ("MailPort Directive", "MailPort Directive: "),
        ("MailPort Directive > auto", "MailPort Directive, auto: "),
        ("Interns", "Mail ports, Interns: "),
    ],
)
def test_a_name_in_code_is_shown_with_the_text_under_it(heading, shown):
    text = "By default it uses 465."
    passage = Document(text, metadata={"section": f"Mail ports > {heading}"})
    assert ask(retriever_of(passage), "default mail port")["answer"] == f"{shown}{text} [1]"


def test_a_row_of_a_label_and_a_value_reads_as_one():
    table = Document("| Scope: | server |\n| Default: | 5 seconds |", metadata={"section": "Settings > IdleTimeout"})
    assert ask(retriever_of(table), "default IdleTimeout")["answer"] == "IdleTimeout: Default: 5 seconds [1]"


@pytest.mark.parametrize(("name", "outcome"), [("V2MaxOpenStreams", "answered"), ("V3MaxOpenStreams", "refused")])
def test_a_name_in_mixed_case_must_match_exactly(name, outcome):
    manual = retriever_of("V2MaxOpenStreams limits the open streams, and its default value is 100.")
    assert ask(manual, f"What is the default value of {name}?")["outcome"] == outcome


def test_an_exception_stays_with_its_rule_and_a_documents_own_marks_go():
    result = ask(
        retriever_of("The gym is open to all staff.[12] However, interns must pay. Lunch is at noon."),
        "Who is the gym open to?",
    )
    assert result["answer"] == "The gym is open to all staff. However, interns must pay. [1]"


def test_bracketed_data_stays_in_a_quote():
    text = "The default retry delays are [1, 5, 30] seconds."
    assert ask(retriever_of(text), "What are the default retry delays?")["answer"] == f"{text} [1]"


@pytest.mark.parametrize("days", [30, 90])
def test_the_folder_that_a_question_names_is_the_one_cited(tmp_path, days):
    for firm, notice in (("acme", 30), ("globex", days)):
        (tmp_path / "firms" / firm).mkdir(parents=True)
        (tmp_path / "firms" / firm / "contract.txt").write_text(f"The notice period is {notice} days.")
    Index().sync("firms")
    result = ask(Index().as_retriever(), "What is the notice period for Globex?")
    assert [citation["source"] for citation in result["citations"]] == [str(tmp_path / "firms/globex/contract.txt")]


def test_a_row_is_looked_up_by_its_name(tmp_path):
    (tmp_path / "parts.csv").write_text("name,shelf,price\nRed Valve,A1,120\nBlue Pump,B2,340\nGrey Hose,C3,15\n")
    Index().sync("parts.csv")
    assert (
        ask(Index().as_retriever(), "What is the price of Blue Pump?")["answer"]
        == "name: Blue Pump; shelf: B2; price: 340 [1]"
    )


def test_another_groups_rule_is_not_passed_off_as_the_answer(handbook):
    interns, contractors = (
        ask(handbook.as_retriever(), f"How many days of annual leave do {who} get?")
        for who in ("interns", "contractors")
    )
    assert "interns" in interns["missing"] and "Contractors get no paid annual leave." in contractors["answer"]


def test_files_that_disagree_are_both_quoted():
    texts = {"old.md": "The probation period is four months.", "new.md": "The probation period lasts six months."}
    documents = [Document(text, metadata={"source": name}) for name, text in texts.items()]
    result = ask(retriever_of(*documents), "How long is the probation period?")
    assert result["answer"].startswith("The sources differ. ")
    assert {citation["source"]: citation["quote"] for citation in result["citations"]} == texts


def test_a_reply_leads_the_message_that_it_overrules(tmp_path):
    (tmp_path / "re.eml").write_text(
        "From: Sales <sales@example.com>\nSubject: Re: Boiler service\nDate: Tue, 4 Mar 2025 10:00:00 +0000\n\n"
        "The engineer is ill, so the service visit has moved to 19 March.\n\n"
        "On 24 Feb 2025, Sales wrote:\n> The boiler service visit will take place on 11 March.\n"
    )
    index = Index(tmp_path / "index")
    index.sync(tmp_path / "re.eml")
    newer, older = ask(index.as_retriever(), "When will the boiler service visit take place?")["claims"]
    assert "19 March" in newer["text"] and "11 March" in older["text"]


def test_no_second_round_runs_where_it_cannot_help(handbook):
    assert ask(handbook.as_retriever(), "Who won the football match?")["refusal"]["queries"] == [
        "Who won the football match?"
    ]


def test_the_second_search_makes_the_second_hop():
    sensor = Document("The firmware of the TS-200 sensor is maintained by Heron Labs.", metadata={"section": "TS-200"})
    team = Document(
        "Heron Labs is a small company with its headquarters in the city of Tartu.", metadata={"section": "Heron Labs"}
    )
    retriever = RunnableLambda(lambda query: [team] if "Heron" in query else [sensor])
    result = ask(retriever, "In which city are the headquarters of the company that maintains the TS-200 firmware?")
    assert (result["rounds"], [citation["section"] for citation in result["citations"]]) in (
        (2, ["TS-200", "Heron Labs"]),
        (2, ["Heron Labs", "TS-200"]),
    )


def test_a_collection_in_another_language_gets_a_note():
    result = ask(
        retriever_of("Die Firma zahlt für ein Dienstrad, und das ist auch nicht zu teuer."), "Who pays for a bicycle?"
    )
    assert "text found seems to be in another language" in result["notes"][0]


def test_the_local_judge_fails_a_true_sentence_that_misses_the_question():
    model = Scripted(generate={"sentences": [{"text": "The Oslo office has a canteen.", "cites": [1]}]})
    assert (
        ask(retriever_of(POLICY), "How many days of leave do employees get?", model=model, grader="local")["outcome"]
        == "refused"
    )


@pytest.mark.parametrize(
    ("answer", "grounded"),
    [
        ("Staff who work full time have 25 paid vacation days annually.", True),
        ("Sure! Based on the passage, contractors do not get paid annual leave. I hope this helps.", True),
        ("The office in Lisbon has been open since March 2019. [1]", True),
        ("The office in Lisbon has been open since March 2019. [2]", False),
        ("Full-time employees get 26 days of paid annual leave a year.", False),
        ("Contractors get 25 days of paid annual leave a year.", False),
        ("Salaries are paid weekly.", False),
        ("The Lisbon office opened in April 2019.", False),
        ("The Oslo office opened in March 2019.", False),
        ("Visitors may park in the yard.", False),
        ("Salaries are not paid monthly.", False),
        ("Full-time employees get 25 days of paid annual leave and a company car.", False),
        ("The passages do not mention bonuses, but everyone gets a yacht.", False),
        ("The company shares no personal information with advertisers.", False),
        ("Employees cannot say no to overtime.", False),
        ("I'm sorry, contractors are fired without warning.", False),
        ("Pets are not mentioned in the passages, and tenants may keep dogs.", False),
        ("Salaries are paid monthly. Tigers roam the corridors.", False),
    ],
)
def test_check_passes_paraphrases_and_catches_small_changes(answer, grounded):
    assert check(answer, [POLICY])["grounded"] is grounded


@pytest.mark.parametrize(
    ("passage", "true", "false"),
    [
        ("These are not refunded:\n- wine\n- taxis", "Wine is not refunded.", "Wine is refunded."),
        ("| Plan | Backup |\n|-|-|\n| Lite | no |", "Lite does not include backup.", "Lite includes backup."),
        ("The lease ends on 9 June 2027.", "The lease ends on June 9, 2027.", "The lease starts on 9 June 2027."),
        ("Parcels over 5 kg travel by van.", "Parcels above 5 kg travel by van.", "All parcels travel by van."),
        ("Repairs take 21 days.", "Repairs take three weeks.", "Repairs take two weeks."),
        ("| Item | 2021 |\n|-|-|\n| Result | (71) |", "The result in 2021 was -71.", "The result in 2021 was -17."),
    ],
)
def test_check_reads_lists_rows_and_limits_as_a_person_does(passage, true, false):
    assert [check(each, [passage])["grounded"] for each in (true, false)] == [True, False]


def test_check_uses_a_prompted_grader_and_fails_closed():
    assert check("Leave is 25 days.", ["Employees get 25 days of leave."], grader=Scripted())["grounded"]
    verdict = check(
        "Leave is 25 days.", ["Employees get 25 days of leave."], grader=Scripted(check_groundedness="Sure.")
    )
    assert not verdict["grounded"] and "unreadable" in verdict["claims"][0]["reason"]
    assert not check("Leave is 25 days.", [])["grounded"]
