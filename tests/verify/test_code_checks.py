"""Code alone, under a judge that passes everything and quotes the whole passage."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfrag.verify import confirm
from selfrag.verify.marks import split_marks
from selfrag.verify.quotes import locate

SPENDING = (
    "Spending ($ million)\n\n| Item | 2022 | 2023 |\n|-|-|-|\n| Plant | 1,640 | 2,018 |\n| Net result | 12 | (546) |"
)
SHARES = (
    "(in thousands, except per share)\n\n| | 2023 |\n|-|-|\n"
    "| Sales | $ 8,120 |\n| Per share | $ 1.25 |\n| Margin | 9.5% |"
)
DOSES = "| Age | Dose (mg) | Price (€) |\n|-|-|-|\n| Adult | 400 | 7 |"


def passes(claim, text, *sums, question="", source="notes.md", section=None):
    passage = {"id": "1", "text": text, "source": source, "page": 14, "section": section}
    verdict = {"support": "full", "quotes": [*filter(None, text.split("\n")), *sums]}
    return confirm({"text": claim, "cites": [1]}, verdict, [passage], question)["support"] == "full"


# The evidence, what it backs, and what it does not.
SPELLINGS = [
    ("It takes 5min.", ["five minutes", "300 seconds", "a 5-minute job"], ["6 minutes", "5 hours", "5 people"]),
    ("There are 1600 columns.", ["1,600 columns", "1.600 Spalten", "sixteen hundred"], ["16", "160 columns", "$1,600"]),
    ("It lasts 2.5 days.", ["2,5 Tage", "two and a half days", "60 hours"], ["25 days", "2 days", "2.5 weeks"]),
    ("It has 5 million users.", ["5,000,000 people", "five million", "5M users"], ["5 billion", "5 users"]),
    ("It seats one hundred and twenty-one.", ["121"], ["120", "21"]),
    ("Sales were $4,123,000.", ["$4.1 million", "$4.1m", "about $4 million", "USD 4.12M"],
     ["$4.2 million", "€4.1m", "$4.1bn"]),
    ("It costs $2 to 3 million.", ["$2 million to $3 million"], ["$4 million"]),
    ("The fee is £20 000.", ["£20k", "20,000 pounds", "twenty thousand GBP"], ["$20,000", "£2,000"]),
    ("Tax is 12.5 per cent.", ["12.5%", "12.5 percent"], ["$12.5", "12.5 days", "125%"]),
    ("You get €45 per day.", ["45 euros a day", "EUR 45", "€45/day"], ["€45 a week", "45 dollars"]),
    ("Give a two-week notice.", ["14 days", "2 weeks"], ["two months", "one week", "ten days"]),
    ("You get 20 working days.", ["twenty days"], ["20 hours", "20 working weeks"]),
    ("Keep it at -18°C.", ["minus 18 °C", "−18 degrees Celsius", "18 degrees below"], ["18°C", "-18°F"]),
    ("It is 5 degrees.", ["5°C"], ["-5 degrees"]),
    ("The limit is 1.5 GB.", ["1,500 MB", "1.5 gigabytes"], ["1.5 MB", "1.5 TB"]),
    ("Drive at 30 mph.", ["30 miles per hour"], ["30 km/h"]),
    ("A box holds twelve eggs.", ["a dozen eggs"], ["two dozen", "half a dozen eggs", "one egg", "12 kg"]),
    ("Staff get a warning.", ["one warning", "one of them"], ["two warnings"]),
    ("It runs twice a year.", ["2 times a year"], ["once a year", "twice a month"]),
    ("You pay half.", ["50%"], ["25%"]),
    ("It takes 30 minutes.", ["half an hour"], ["half a day"]),
    ("Staff may ask on the second floor.", ["the 2nd floor"], ["5 staff", "2 floors", "the third floor"]),
    ("It stops after one second.", ["1 s", "1,000 ms"], ["2 seconds", "one minute"]),
    ("It began on 13 October 2022.", ["2022-10-13", "Oct 13th, 2022"],
     ["2022-11-13", "13 May 2022", "10 days", "2023"]),
    ("We open from 09:00 to 17:30.", ["9 am to 5:30 pm"], ["9 pm", "5 pm", "18:30"]),
    ("In Q2 of FY23 it grew.", ["the second quarter of 2023"], ["Q3", "FY22"]),
    ("Use version 15.2.1.", ["v15.2.1"], ["version 15.2.2", "version 15.2.1.4"]),
    ("It opened in 1900.[12]", ["in 1900"], ["12 years"]),
    (SPENDING, ["$2,018 million", "$2.018 billion", "about $2 billion", "2,018 in 2023"],
     ["$2,018", "$2,018 billion", "€2,018 million"]),
    (SPENDING, ["-$546 million", "a loss of $546 million", "$(546) million"],
     ["+546", "a profit of $546 million", "-12"]),
    (SHARES, ["$8.12 million", "$8,120 thousand", "$1.25 a share", "9.5%"], ["$8,120 million", "$9.5", "9,500%"]),
    (DOSES, ["400 mg", "0.4 g", "€7"], ["400 g", "$7", "400 ml"]),
    ("See https://id.example/reset/30.", ["https://id.example/reset/30", "id.example"],
     ["https://id.example/reset", "30 days", "[here](//x.example)",
      "id-help.example", "https://id.example/reset/30?to=x"]),
    ("Write to it-help@desk.example.", ["IT-Help@desk.example"], ["help@desk.example", "it-help@desk.example.org"]),
    ("Run `sync -n --dry-run /etc/app.conf`.", ["`sync --dry-run`", "-n", "app.conf"],
     ["-N", "--dry", "`purge`", "/etc/other", "app.ini"]),
    ("Error E-104 sets max_wal_size.", ["E104", "max_wal_size"], ["E-10", "F-104", "104 days", "min_wal_size"]),
]  # fmt: skip


@pytest.mark.parametrize(("evidence", "backed", "unbacked"), SPELLINGS, ids=[each[1][0] for each in SPELLINGS])
def test_a_value_passes_in_any_spelling_and_no_other_does(evidence, backed, unbacked):
    assert [claim for claim in backed + unbacked if passes(f"We say {claim} here.", evidence)] == backed


@pytest.mark.parametrize(
    ("evidence", "claim", "written", "sound"),
    [
        ("A pass is €25.", "They cost €75.", "25 x 3 = 75", True),
        ("A pass is €25.", "They cost €75.", "Total: 3 passes × €25 per pass = €75", True),
        ("A pass is €25.", "They cost €75 (3 x €25).", "", True),
        ("A pass is €25.", "They cost $75.", "25 * 3 = 75", False),
        ("A pass is €25.", "They cost €100.", "25 * 4 = 100", False),
        ("A pass is €25.", "They cost €300.", "25 * 12 = 300", False),
        ("A pass is €25.", "A pass is €3.", "25 * 3 = 75", False),
        ("A pass is €25.", "They cost €9.", "3 * 3 = 9", False),
        ("A pass is €25.", "They cost €15,625.", "25 ** 3 = 15625", False),
        ("A pass is €25.", "They cost €26.", "25 + 1 = 26", False),
        ("A pass is €25.", "They cost €1.", "25 / (3 - 3) = 1", False),
        ("It is $30 a month.", "It is $360 a year.", "$30/month × 12 months = $360", True),
        ("It takes five minutes.", "It is 300 seconds, at 60 a minute.", "5 * 60 = 300", True),
        ("Leave is 20 days, plus 5 days.", "It is 25 days.", "20 days + 5 days = 25 days", True),
        ("Leave is 20 days, plus 5 days.", "It is 25 weeks.", "20 + 5 = 25", False),
        ("Leave is 20 days, plus 5 days.", "It is 32 days a month.", "20 + 12 = 32", False),
        ("It is €200, plus 15% tax.", "The tax is €30.", "15% of 200 = 30", True),
        ("It is €200, plus 15% tax.", "It comes to €230.", "200 * (1 + 0.15) = 230", True),
        ("It is €200, plus 15% tax.", "It comes to €230.", "200 × 1.15 = 230", True),
        ("It rose from 9% to 12%.", "It rose 3 percentage points.", "12% - 9% = 3%", True),
        ("The scores were 10 and 17.", "The mean is 13.5.", "(10 + 17) / 2 = 13.5", True),
        ("1,000 euros go to 7 teams.", "Each gets roughly €140.", "1,000 ÷ 7 ≈ 142.86", True),
        ("1,000 euros go to 7 teams.", "Each gets €145.", "1000 / 7 ≈ 145", False),
        (SPENDING, "It rose by $378 million.", "2,018 − 1,640 = 378", True),
        (SPENDING, "It rose by $378 million.", "$2,018 million - $1,640 million = $378 million", True),
        (SPENDING, "It rose by $378 billion.", "2018 - 1640 = 378", False),
        (SPENDING, "It rose 23%.", "(2,018 - 1,640) / 1,640 = 378 / 1,640 = 0.2305", True),
        (SPENDING, "It rose 23.0%.", "(2018 / 1640 - 1) x 100% ≈ 23.0%", True),
        (SPENDING, "It rose 23.9%.", "(2018 / 1640 - 1) * 100 = 23.9", False),
        (SPENDING, "It fell by $558 million.", "(546) - 12 = (558)", True),
        (SPENDING, "It changed by -558.", "-546 - 12 = -558", True),
        (SPENDING, "It grew by $558 million.", "-546 - 12 = -558", False),
    ],
)
def test_a_sum_is_worked_out_from_operands_that_are_given(evidence, claim, written, sound):
    assert passes(claim, evidence, *filter(None, [written]), question="What about three passes?") is sound


@pytest.mark.parametrize(
    ("question", "claim", "released"),
    [
        ("Is it 60 days?", "Yes, it is 60 days.", False),
        ("Can I wait 60 days?", "You can wait 60 days, or 14 days.", False),
        ("Is it 60 days?", "It is 14 days, not 60 days.", True),
        ("I bought it 60 days ago. Can I return it?", "At 60 days you are past the 14 days allowed.", True),
    ],
)
def test_a_number_in_the_question_proves_nothing(question, claim, released):
    assert passes(claim, "Refunds are paid within 14 days.", question=question) is released


def test_a_file_name_gives_only_a_year_that_the_text_does_not():
    assert passes("In 2024 it was 3 days, says the 10-K.", "It takes 3 days.", source="acme_2024_10K.pdf")
    assert not passes("In 2024 it was 3 days.", "In 2023 it took 3 days.", source="acme_2024.pdf")
    assert not passes("It takes 30 days.", "It takes 3 days.", source="kb/30")


def test_a_fact_may_stand_in_a_heading():
    passage = {
        "id": "1",
        "text": "It applies to all.",
        "source": None,
        "page": None,
        "section": "Leave > 25 days a year",
    }
    checked = confirm(
        {"text": "Leave is 25 days.", "cites": [1]}, {"support": "full", "quotes": ["25 days"]}, [passage], ""
    )
    assert checked["quotes"] == [{"passage": 1, "text": "Leave > 25 days a year"}]


@pytest.mark.parametrize(
    ("claim", "quotes", "support"),
    [
        ("Some of these are also free.", ["Some of these are"], "full"),
        ("Some of these are also closed.", ["Some of these are"], "none"),
        ("Some of these are also free.", [], "none"),
    ],
)
def test_a_quote_of_little_words_backs_only_a_copied_sentence(claim, quotes, support):
    text = "There are many schools. Some of these are also free."
    passage = {"id": "1", "text": text, "source": None, "page": None, "section": None}
    checked = confirm({"text": claim, "cites": [1]}, {"support": "full", "quotes": quotes}, [passage], "")
    assert checked["support"] == support


def test_a_quote_grows_to_its_sentence_and_the_place_most_like_the_claim_wins():
    passage = "Staff get “paid leave” in summer. Contractors get “paid leave” never."
    assert locate('"paid leave"', passage, "Contractors never get it") == "Contractors get “paid leave” never."
    assert locate("unpaid leave", passage, "") is None


@pytest.mark.parametrize(
    "marked",
    [
        *(
            "It is so [1][2].",
            "It is so.[1, 2]",
            "It is so.【1】【2】",
            "It is so【1†source】【2:0†a.md】.",
            "It is so [1-2].",
        ),
        *(
            "It is so [Source 1, Source 2].",
            "It is so.[^1][^2]",
            "It is so (Passages 1 and 2).",
            "It is so [doc1][doc2].",
        ),
    ],
)
def test_marks_in_any_spelling(marked):
    assert split_marks(marked) == ("It is so.", [1, 2])


def test_marks_are_told_from_data():
    assert split_marks("Use [80, 443] and a[1], if free[2].", "ports: [80, 443]; a[1]") == (
        "Use [80, 443] and a[1], if free.",
        [2],
    )
    assert split_marks("Use a[5] or `x [6]`.") == ("Use a[5] or `x [6]`.", [])


NAMES = ["Oslo", "Lisbon", "Nairobi", "Quito"]
WORDS = dict(zip([2, 7, 12, 40, 365], ["two", "seven", "twelve", "forty", "three hundred and sixty-five"], strict=True))
UNITS = [
    ["{} days", "{} calendar days"], ["{} weeks"], ["{} months"], ["{} kg", "{} kilograms"], ["{} mg", "{} milligrams"],
    ["€{}", "{} euros", "EUR {}"], ["${}", "{} dollars"], ["{}%", "{} percent", "{} per cent"],
     ["{} GB", "{} gigabytes"],
]  # fmt: skip
facts = st.fixed_dictionaries(
    {
        "name": st.sampled_from(NAMES),
        "negation": st.sampled_from(["", " not"]),
        "number": st.sampled_from(list(WORDS)) | st.integers(2, 10**7),
        "unit": st.sampled_from(UNITS),
    }
)


def sentence(name, negation, number, unit, spelling=0):
    digits = [str(number), f"{number:,}", WORDS.get(number, str(number))][spelling % 3]
    forms = [form for form in unit if digits[0].isdigit() or form.startswith("{} ")]
    return f"The limit in {name} is{negation} set at {forms[spelling % len(forms)].format(digits)}."


@given(facts, facts, st.sampled_from(["name", "negation", "number", "unit"]))
def test_a_true_sentence_with_one_thing_changed_is_stopped(fact, other, changed):
    edited = fact | {changed: other[changed]}
    assert passes(sentence(**edited), sentence(**fact)) is (edited == fact)


@given(facts, st.integers(0, 8), st.integers(0, 8))
def test_the_same_value_spelled_another_way_passes(fact, ours, theirs):
    assert passes(sentence(**fact, spelling=ours), sentence(**fact, spelling=theirs))


@given(*[st.lists(st.sampled_from([*"0159.,()-+*/=%$ #|`\n", "one ", "May ", " million", "x"])).map("".join)] * 3)
def test_no_text_breaks_the_checks(claim, evidence, written):
    assert not passes(f"{claim} and 77 kg", f"It is {evidence}", written)


@pytest.mark.parametrize(
    ("claim", "released"),
    [
        ("Plant spending was $2,018 million in 2023.", True),
        ("Plant spending was $2,018 million in 2022.", False),
        ("The net result was $1,640 million in 2022.", False),
        ("In 2023 plant spending was up from $1,640 million.", True),
        ("Plant spending was $1,640 million in 2022 and $2,018 million in 2023.", True),
    ],
)
def test_a_cell_belongs_to_its_row_and_year(claim, released):
    assert passes(claim, SPENDING) is released


def test_the_word_total_names_no_row():
    assert passes("Total revenue was 40.", "| Item | 2023 |\n|-|-|\n| Sales | 40 |\n| Total | 75 |")
