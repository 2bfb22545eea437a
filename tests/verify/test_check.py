import pytest
from langchain_core.documents import Document

from selfrag import check
from selfrag.api import make_checker
from tests.fakes import FACT, Scripted


def test_check_takes_documents_and_reads_their_headings():
    passages = ["Badges are blue.", Document("Apply through the portal.", metadata={"title": "Leave is 16 weeks"})]
    [claim] = check("Leave is 16 weeks.", passages)["claims"]
    assert (claim["support"], claim["citations"]) == ("full", [2])


def test_a_judge_sees_few_passages_however_many_there_are():
    model = Scripted()
    passages = [f"Room {n} has a window." for n in range(3000)] + [FACT]
    assert check(FACT, passages, grader=model)["claims"][0]["citations"] == [3001]
    assert model.prompts("check_groundedness")[0].count("has a window") < 10


def test_a_check_stops_when_its_listener_raises():
    model = Scripted()

    def leave(step):
        if model.calls:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        make_checker(model, None, None)(f"{FACT} " * 50, [FACT], None, on_step=leave)
    assert not any(prompt.count(FACT) > 12 for prompt in model.prompts("check_groundedness"))
    assert len(model.calls) <= 3


def test_a_fraction_of_a_unit_has_that_unit():
    judge = Scripted(check_groundedness={"sentences": [{"id": 1, "quotes": ["of a day"], "support": "full"}]})
    for said, grounded in (("1.25 days", True), ("1.25 hours", False)):
        assert (
            check(f"It grows by {said} per month.", ["It grows by 1.25 of a day per month."], grader=judge)["grounded"]
            is grounded
        )


@pytest.mark.parametrize(
    ("passage", "true", "false"),
    [
        ("The shop closes at 17:30.", "The shop closes at 5:30 pm.", "The shop closes at 5:30 am."),
        ("The tool needs Python 3.10.", "Python 3.10 is needed by the tool.", "The tool needs Python 3.1."),
        ("The link carries 80 Mbps.", "The link carries 10 MBps.", "The link carries 80 MBps."),
        ("Sales were 200 in 2016 and 250 in 2017.", "Sales rose from 200 to 250.", "Sales fell from 200 to 250."),
    ],
)
def test_the_local_check_reads_times_versions_units_and_directions(passage, true, false):
    assert [check(each, [passage])["grounded"] for each in (true, false)] == [True, False]


@pytest.mark.parametrize(
    ("passage", "true", "false"),
    [
        ("Badges are blue. Tomas joined in 2019. He leads Finance.", "Finance is led by Tomas.", "Tomas leads Design."),
        ('{"plan": "Lite", "seats": 5, "backup": false}', "Lite has no backup.", "Lite has backup."),
        ("Use items[1] for the name.", "For the name, use items[1].", "For the name, use items[2]."),
        ("Parking is free if you book.", "Parking is free, as long as it is reserved.", "Parking is free."),
    ],
)
def test_the_local_check_reads_pronouns_json_indexes_and_conditions(passage, true, false):
    assert [check(each, [passage])["grounded"] for each in (true, false)] == [True, False]


def test_the_last_row_of_a_long_table_keeps_its_header_and_scale():
    rows = "".join(f"| Depot {n} | {n + 1000} |\n" for n in range(300))
    table = f"Sales (in thousands)\n\n| Site | Sales ($) |\n|-|-|\n{rows}| Harbour | 77 |"
    judge = Scripted(check_groundedness={"sentences": [{"id": 1, "quotes": ["Harbour"], "support": "full"}]})
    [claim] = check("Harbour sold $77,000.", ["Badges are blue.", table], grader=judge)["claims"]
    assert (claim["support"], claim["citations"], claim["quotes"]) == ("full", [2], ["| Harbour | 77 |"])
    assert not check("Harbour sold $77.", [table], grader=judge)["grounded"]


def test_the_last_item_of_a_long_list_keeps_its_lead_in():
    items = "".join(f"- article {n} of the catalogue\n" for n in range(100))
    passage = f"These are not refunded:\n{items}- wine"
    verdicts = [check(each, [passage])["grounded"] for each in ("Wine is not refunded.", "Wine is refunded.")]
    assert verdicts == [True, False]


def test_a_sentence_too_long_for_a_judge_is_cut():
    model = Scripted()
    assert check(FACT, ["".join(f"and room {n} " for n in range(2000)) + FACT], grader=model)["grounded"]
    assert len(model.prompts("check_groundedness")[0]) < 12_000


def test_a_scale_at_the_head_of_a_long_passage_holds_at_its_foot():
    notes = " ".join(f"Depot {n} is leased." for n in range(200))
    passage = f"Acme plc (amounts in millions)\n\n{notes}\n\n| Item | Amount |\n|-|-|\n| Revenue | $410 |"
    verdicts = [check(f"Revenue was $410 {scale}.", [passage])["grounded"] for scale in ("million", "billion")]
    assert verdicts == [True, False]


@pytest.mark.parametrize(
    ("passage", "true", "false"),
    [
        ("The loan runs 3 years. Files are kept for 8 years.", "Files are kept 8 years.", "The loan runs 8 years."),
        ("Members pay $20 and guests pay $35.", "Guests are charged $35.", "Members pay $35."),
        ("Rita leads sales and Paul leads marketing.", "Marketing is led by Paul.", "Rita leads marketing."),
        ("Payroll is run by Nadia; hiring is run by Felix.", "Felix runs hiring.", "Felix runs payroll."),
        (
            "The old stone bridge was opened in 1932 and widened in 1987.",
            "The old stone bridge was widened in 1987.",
            "The old stone bridge was opened in 1987.",
        ),
        ("All plans except Lite include backup.", "Lite does not include backup.", "Lite includes backup."),
        ("All staff except drivers may work remotely.", "Drivers may not work remotely.", "Drivers may work remotely."),
        ("No pets except dogs are allowed.", "Dogs are allowed.", "Dogs are not allowed."),
        ("# Parental leave\n\nApply online.", "Apply for parental leave online.", "Apply for sick leave online."),
    ],
)
def test_the_local_check_keeps_a_fact_to_its_own_clause(passage, true, false):
    assert [check(each, [passage])["grounded"] for each in (true, false)] == [True, False]


def test_a_lead_in_is_not_held_to_every_word_but_cannot_bring_a_fact():
    passage = "The tablets may cause nausea."
    assert check("Possible effects of the tablets:\n- nausea", [passage])["grounded"]
    assert not check("Why regulators banned the tablets abroad:\n- nausea", [passage])["grounded"]
