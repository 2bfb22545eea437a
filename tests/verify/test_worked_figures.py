"""Counts, dates and an analyst's other figures, under a judge that passes everything: code alone decides."""

from datetime import date, timedelta

import pytest

from selfrag.extracts import Computed, UsedTable
from selfrag.reading.sql import compute
from selfrag.units import with_units
from selfrag.verify import confirm


def passage(text, source="notes.md", section=None, **more):
    return with_units({"id": source + text, "text": text, "source": source, "page": 3, "section": section, **more})


def passes(claim, passages, quotes, question=""):
    sentence = {"text": claim, "cites": list(range(1, len(passages) + 1))}
    return confirm(sentence, {"support": "full", "quotes": quotes}, passages, question)["support"] == "full"


TERM = passage(
    "The term ends on 31 December 2025. Notice is ninety (90) days. It began on 1 March 2022, for 24 months. "
    "Faults are mended in 10 working days. Fees are due in 30 days."
)
IN_A_MONTH = date.today() + timedelta(days=30)


@pytest.mark.parametrize(
    ("true", "false", "working"),
    [
        ("Give notice by 2 October 2025.", "Give notice by 3 October 2025.", ["2025-12-31 - 90 days = 2025-10-02"]),
        ("Give notice by October 2, 2025.", "Give notice by October 1, 2025.", []),
        ("Give notice by 2 October.", "Give notice by 3 October.", ["31 December 2025 − 90 days = 3 October 2025"]),
        ("Pay by 1 December 2025.", "Pay by 30 December 2025.", ["2025-12-31 - 30 days = 2025-12-30"]),
        ("Give notice by 2025-10-02.", "Give notice by 2026-03-31.", ["2025-12-31 - 90 days = 2026-03-31"]),
        ("It ended on 29 February 2024.", "It ended on 28 February 2024.", ["2022-03-01 + 24 months - 1 day = x"]),
        (
            "It renews on 1 March 2024, so give notice by 2 December 2023.",
            "It renews on 1 March 2024, so give notice by 1 December 2023.",
            ["2022-03-01 + 2 years = 2024-03-01", "2024-03-01 - 90 days = 2023-12-02"],
        ),
        ("It runs for 1,401 days.", "It runs for 1,402 days.", ["2025-12-31 - 2022-03-01 = 1402 days"]),
        ("It runs for 46 months.", "It runs for 48 months.", ["2025-12-31 - 2022-03-01 = 46 months"]),
        (f"Pay by {IN_A_MONTH}.", f"Pay by {IN_A_MONTH + timedelta(days=1)}.", [f"today + 30 days = {IN_A_MONTH}"]),
        ("It is 2 October 2025 (31 December 2025 minus 90 days).", "It is 1 October 2025.", ["2025-12-31 - 90 = x"]),
        ("Notice is 90 days.", "Notice is 90 months.", []),
    ],
)
def test_dates_are_worked_out(true, false, working):
    assert passes(true, [TERM], [TERM["text"], *working])
    assert not passes(false, [TERM], [TERM["text"], *working])


@pytest.mark.parametrize(
    ("claim", "working"),
    [
        ("Give notice by 1 November 2025.", "2025-12-31 - 60 days = 2025-11-01"),
        ("Give notice by 1 April 2025.", "2025-06-30 - 90 days = 2025-04-01"),
        ("Give notice by 1 October 2025.", "2025-12-31 - 90 days - 1 day = 2025-10-01"),
        ("It is mended by 11 March 2022.", "2022-03-01 + 10 days = 2022-03-11"),
    ],
)
def test_working_on_dates_needs_its_inputs(claim, working):
    assert not passes(claim, [TERM], [TERM["text"], working])


def test_the_question_may_give_a_date_to_start_from():
    claim, quotes = "Notice given on 5 May 2025 ends it on 3 August 2025.", ["Notice is", "2025-05-05 + 90 days = x"]
    assert passes(claim, [TERM], quotes, "When does it end after notice on 5 May 2025?")
    assert not passes(claim, [TERM], quotes)


INVOICES = [passage("| Invoice | Amount |\n|-|-|\n" + "\n".join(f"| N{n} | {n + 700} |" for n in range(1, 61)))]
ITEMS = [passage("Bring these:\n\n- a passport\n- a photo\n- the form")]
CONTRACTS = [
    passage("9.1 The notice period is 30 days.", "alder.md"),
    passage("9.1 The notice period is ninety (90) days.\n\nFees are in Schedule 3. They are fixed.", "birch.md"),
    passage("Made on 5 May 2024.\n\nIn clause 9.1, 90 days becomes 45 days.", "side-2024.md", later_than="birch.md"),
]
NOTICES = ["is 30 days", "ninety (90) days", "becomes 45 days"]


class Invoices:
    def compute(self, query, table):
        table = UsedTable(passage("", "invoices.csv"), 600, 0, {"Amount": "in £ thousands"})
        rows = [["North", 60, 1234.5, 20.575, 0.234567], ["South", 70, 4028.4, 57.548571, 0.765433]]
        return Computed(["Region", "n", "total", "avg(Amount)", "share"], rows, 2, [table], [])


BY_REGION = (
    "SELECT Region, count(Amount) AS n, round(sum(Amount), 2) AS total, avg(Amount), "
    "sum(Amount) / (SELECT sum(Amount) FROM t) AS share FROM t WHERE Amount > 5 GROUP BY 1"
)
RESULT = compute({"kind": "sql", "query": BY_REGION}, Invoices(), None).passages
CHANGE = [
    passage(
        "Before, only in policy-2024.md:\n\nThe limit is 120 euros.\n\n"
        "Now, only in policy-2025.md:\n\nIt is 150 euros.",
        "policy-2025.md",
        "Policy > 2. Hotels",
    )
]
SWAPPED = [
    passage("9.1 Notice is ninety days. Faults are mended in 10 hours.", "birch.md"),
    passage("In clause 9.1, for 'ninety' substitute 'forty-five'. We have 'twenty' and 'ninety' in stock.", "side.md"),
]
RISKS = [passage("The risk is high.", section=f"Review > {area}") | {"id": area} for area in ("Pay", "Travel", "Leave")]
# The passages, the judge's quotes, what they back, and what they do not.
FIGURES = [
    (INVOICES, ["Invoice | Amount"], ["There are 60 invoices."], ["There are 61 invoices.", "It is 60 days."]),
    (INVOICES, ["N1", "N60"], ["There are 60 invoices."], ["There are 59 invoices."]),
    (INVOICES, ["N4", "N5", "N9"], ["Three invoices are late.", "3 of the 60 invoices are late."],
     ["Four invoices are late.", "60 invoices are late."]),
    (ITEMS, ["a passport", "a photo", "the form"], ["Bring three things."], ["Bring two things.", "It takes 3 days."]),
    (CONTRACTS, NOTICES,
     ["Two contracts have under 60 days' notice.", "Birch has 45 days, as amended on 5 May 2024 (previously 90).",
      "Alder's 30 days is under 60 days.", "Clause 9.1 gives 45 days, by the 2024 amendment.",
      "The amendment (5 May 2024) gives 45 days.",
      "Birch's notice, beside Schedule 3, was ninety (90) days (page 3)."],
     ["Three contracts have under 60 days' notice.", "Birch has 45 days, as amended on 6 May 2024.",
      "Clause 9.2 gives 45 days.", "Schedule 4 gives 45 days.", "Alder has 60 days.", "Alder has under 50 days.",
      "The 2023 amendment gives 45 days."]),
    (CONTRACTS[:1], NOTICES[:1], ["Only one contract has under 60 days' notice."], ["Alder has over 60 days."]),
    (RESULT, ["North | 60"],
     ["North has 60 invoices, worth £1,234,500.", "North has £1.23 million, or 23.5% of the total.",
      "The mean is £20,575, or about £20,600.", "60 of the 600 invoices are over £5,000.", "It is £1,234.5 thousand."],
     ["North has 61 invoices.", "North has 60,000 invoices.", "North has £60.", "North has £1,234.50.",
      "North has $1,234,500.", "North has 24.5%.", "North has 600 invoices.", "North has 5 invoices.",
      "60 invoices are over £6,000."]),
    (SWAPPED, ["is ninety days", "in 10 hours", "substitute 'forty-five'", "in stock"],
     ["Notice is forty-five days, which replaced ninety days.", "Notice is 45 days."],
     ["Notice is 45 weeks.", "Faults are mended in 45 hours.", "Notice is 20 days.", "Notice is 46 days."]),
    (RISKS, ["risk is high"] * 3,
     ["Three areas are high risk: pay, travel and leave.", "Three areas are high risk: pay, travel, and leave.",
      "These three areas are high risk."],
     ["Four areas are high risk: pay, travel and leave.", "Four areas are high risk: pay, travel, leave and stock.",
      "These four areas are high risk."]),
    ([passage("The team is Ann Lee, Bo Ray and Cy Fox.")], ["Ann Lee"],
     ["It has 3 people: Ann Lee, Bo Ray and Cy Fox."], ["It has 4 people: Ann Lee, Bo Ray and Cy Fox."]),
    (CHANGE, ["is 120 euros", "is 150 euros"],
     ["The limit rose from 120 euros in 2024 to 150 euros in 2025.", "Section 2 of the 2025 policy has €150."],
     ["The limit was 120 euros in 2023.", "The limit rose from 120 to 160 euros."]),
]  # fmt: skip


@pytest.mark.parametrize(("passages", "quotes", "true", "false"), FIGURES)
def test_true_figures_stay_and_false_ones_go(passages, quotes, true, false):
    question = "Which contracts have under 60 days' notice?" if passages[0] in CONTRACTS else ""
    assert [claim for claim in true + false if passes(claim, passages, quotes, question)] == true


def test_a_limit_of_the_question_is_no_answer_alone():
    assert not passes("Notice is within 60 days.", CONTRACTS[:1], NOTICES[:1], "Is notice due within 60 days?")
