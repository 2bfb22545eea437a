"""Code alone, under a judge that passes everything and quotes the whole passage."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfrag.units import passage_from, with_units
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
    return confirm({"text": claim, "cites": [1]}, verdict, [with_units(passage)], question)["support"] == "full"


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
    ("We close at 17:30.", ["5:30 pm", "5.30 p.m.", "17.30 Uhr", "17h30", "5:30"], ["5:30 am", "5:03 pm", "17:00"]),
    ("Ruhe gilt ab 22 Uhr.", ["10 pm", "22:00", "10 o'clock"], ["10 am", "11 pm", "22 days"]),
    ("Le portail ferme à 22 h.", ["10 pm"], ["10 am"]),
    ("It runs from 6 am until midnight.", ["06:00", "6 Uhr", "12 am", "00:00", "24:00"], ["18 Uhr", "noon", "12 pm"]),
    ("Lunch is at noon.", ["12:00", "12 pm"], ["12 am", "midnight"]),
    ("Call from 5 to 7 pm.", ["17:00 to 19:00", "five pm"], ["07:00", "6 pm"]),
    ("It needs Python 3.10.", ["Python 3.10", "version 3.10", "v3.10"], ["Python 3.1", "3.1", "v3.1", "3.100"]),
    ("The oldest version that works is 2.1.", ["2.1"], ["2.10", "v2.10"]),
    ("See clause 4.10 of release 2.0.", ["clause 4.10", "release 2"], ["clause 4.1"]),
    ("| Tool | Version |\n|-|-|\n| Lint | 3.10 |\n| Test | 2.4 |", ["3.10"], ["3.1"]),
    ("The upgrade costs 3.10 dollars.", ["3.1 dollars", "$3.1", "3.1"], ["$3.01"]),
    ("The ratio was 2.50.", ["a ratio of 2.5"], ["2.05"]),
    ("The link carries 80 Mbps.", ["80 mbps", "10 MBps", "80 Mbit/s", "10 MB/s", "80 megabits per second"],
     ["80 MBps", "80 MB/s", "80 MB"]),
    ("The chip holds 8 Gb.", ["8 gigabits", "1 GB"], ["8 GB", "8 gigabytes"]),
    ("The file has 500 mb.", ["500 MB"], ["500 Mb"]),
    ("The laser gives 5 mW.", ["5 milliwatts", "0.005 W"], ["5 MW", "5 megawatts"]),
    ("It stores 40 MWh at 3 MPa and 2 MΩ.", ["40,000 kWh", "30 bar"], ["40 mWh", "3 mPa", "2 mΩ"]),
    ("| Link | Speed (MBps) |\n|-|-|\n| Fast | 80 |", ["80 MBps", "640 Mbps"], ["80 Mbps"]),
    ("| | 2019 | 2018 |\n|-|-|-|\n| | £m | £m |\n| Additions | 3.1 | 2.4 |", ["£3.1 million"], ["£3.1", "$3.1m"]),
    ("| (In thousands) | 2019 |\n|-|-|\n| Sales | $275 |\n| Margin (%) | 38 |", ["$275,000", "38%"],
     ["$275 million", "$38,000"]),
    ("| Ware | Preis (€) |\n|-|-|\n| Tisch | 1.234 |\n| Stuhl | 1 020,5 |\n| Lampe | 9,5 |", ["€1,234", "€1,020.50"],
     ["€1.23", "€20.50"]),
    ("| | 2019 |\n|-|-|\n| Sales (in thousands): | |\n| North | 275 |\n| South | 12 |", ["275,000"], ["275 million"]),
    ("(In millions)\n\nNet sales 1,640 2,018", ["2,018 million", "2,018"], ["2,018 billion"]),
    ("Sales were €2 billion.", ["€2bn", "€2B"], ["€2m"]),
    ("It ends on 13.10.2022.", ["13 October 2022"], ["14.10.2022"]),
    ("Heat it to 80° C.", ["80 °C"], ["80°F"]),
    ("It weighs 2,5 kg.", ["2.5 kg"], ["3,5 kg"]),
    ("It opens in May.", ["May"], ["5", "June"]),
    ("There are 3 offices, Oslo among them.", ["Oslo is one of them", "second, Oslo"], ["one office"]),
    ("The team scored 3.10.", ["it is 3.1"], ["3.01"]),
    ("The lowest version is 2.1.", ["it is 2.1"], ["it is 2.10"]),
    ("The gate shuts at 22:00.", ["it shuts at 10"], ["it shuts at 11"]),
    ("(in millions)\n\n| Line | Sales | Per share |\n|-|-|-|\n| Plant 7 | $40 | $1.25 |\n| Shops | $9 | $0.30 |",
     ["$40 million", "$1.25"], ["$7 million", "$1.25 million"]),
    ("| Item | 2023 |\n|-|-|\n| Sales (£m) | 40 |\n| Staff | 75 |", ["£40 million", "75"], ["£40", "75 million"]),
    ("In Q2 of FY23 it grew.", ["the second quarter of 2023"], ["Q3", "FY22"]),
    ("Use version 15.2.1.", ["v15.2.1"], ["version 15.2.2", "version 15.2.1.4"]),
    ("It opened in 1900.[12]", ["in 1900"], ["12 years"]),
    (SPENDING, ["$2,018 million", "$2.018 billion", "about $2 billion", "2,018 in 2023"],
     ["$2,018", "$2,023 million", "$2,018 billion", "€2,018 million"]),
    (SPENDING, ["-$546 million", "$-546 million", "a loss of $546 million", "$(546) million"],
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
        (SPENDING, "It rose by $378.", "2018 - 1640 = 378", False),
        (SPENDING, "It rose by 378.", "2018 - 1640 = 378", True),
        (SPENDING, "The mean was $1,829 million.", "[(2,018 + 1,640) / 2] = 1,829", True),
        (SPENDING, "The mean was -$1,829 million.", "-(2,018 + 1,640) / 2 = -1,829", True),
        (SPENDING, "The mean was $731.6 million.", "(2,018 + 1,640) / 5 = 731.6", False),
        (SPENDING, "It was 18.7% less in 2022.", "(1,640 - 2,018) / 2,018 = -18.7%", True),
        (SPENDING, "It rose 23.05%.", "100 * [(2,018 - 1,640) / 1,640] = 23.05", True),
        ("Sales were $600 million, on 200 million shares.", "That is $3 a share.", "600 / 200 = 3", True),
        ("A pass is €25 a month.", "It costs €37 a month.", "12 + 25 = 37", False),
        ("We open from 09:00 to 5:30 pm.", "We open for 8.5 hours.", "17:30 - 9:00 = 8.5", True),
        (SPENDING, "It changed by -18.7%.", "(1,640 - 2,018) / (2,018) = -18.7%", True),
        (
            "| $m | 2023 | 2022 |\n|-|-|-|\n| Leases | 47 | — |\n| Loans | 5 | 8 |",
            "It is $23.5m.",
            "(47 + 0) / 2",
            True,
        ),
        (SPENDING, "The mean was $1,009 million.", "(2,018 + 0) / 2 = 1,009", False),
        ("A pass is €25.", "They cost €75.", "25x3=75", True),
        (SPENDING, "It changed by -$558 million.", "$-546 - $12 = $-558", True),
        (SPENDING, "It rose 23%.", "($2,018-$1,640)/$  1,640 = 23%", True),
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
        ("What do I get after 3 years?", "With 14 days for refunds, after 3 years nothing changes.", True),
        ("Is it paid after 3 years?", "It is paid in 14 days after 3 years.", False),
        ("Is it 60 days?", "It is 60 days, not 14 days.", False),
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
        {"text": "Leave is 25 days.", "cites": [1]},
        {"support": "full", "quotes": ["25 days"]},
        [with_units(passage)],
        "",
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
    checked = confirm({"text": claim, "cites": [1]}, {"support": "full", "quotes": quotes}, [with_units(passage)], "")
    assert checked["support"] == support


def test_a_quote_grows_to_its_sentence_and_the_place_most_like_the_claim_wins():
    passage = passage_from("Staff get “paid leave” in summer. Contractors get “paid leave” never.")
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


SALES = "Sales were 200 in 2016 and 250 in 2017."


@pytest.mark.parametrize(
    ("evidence", "written", "claim", "right", "wrong"),
    [
        (SALES, "250 - 200 = 50", "Sales {} by 50.", "rose", "fell"),
        (SALES, "200 - 250 = -50", "Sales {} by 50.", "grew", "dropped"),
        (SALES, "(250 - 200) / 200 = 25%", "That is a 25% {}.", "increase", "decline"),
        (SALES, "250 - 200 = 50; 50 / 200 = 25%", "Sales were {} 25%.", "up", "down"),
        (SALES, "", "Sales {} by 50 (250 - 200).", "climbed", "shrank"),
        (SALES, "", "Sales {} from 200 to 250.", "rose", "fell"),
        (SALES, "", "Sales {} to 250 in 2017.", "rose", "fell"),
        (SPENDING, "", "Plant spending {} to $2,018 million in 2023.", "rose", "fell"),
        (SALES, "", "Sales {}.", "rose to 250 from 200", "fell from 250 to 200"),
        (SALES, "250 - 200 = 50", "The {} was 50.", "increase or decrease", "decrease"),
        ("In 2016 sales were 250. In 2017 they were 200.", "250 - 200 = 50", "Sales {} by 50.", "fell", "rose"),
        ("Sales were 250 in December and 200 in January.", "250 - 200 = 50", "Sales {} by 50.", "fell", "rose"),
        ("Sales were 200 in Q1 and 250 in Q2.", "250 - 200 = 50", "Sales {} by 50.", "rose", "fell"),
        ("The old fee was €80, and the new one is €60.", "80 - 60 = 20", "It was {} by €20.", "cut", "raised"),
        ("The fee is €60, changed from €80.", "80 - 60 = 20", "It {} by €20.", "fell", "rose"),
        ("The two readings are 200 and 250.", "250 / 200 - 1 = 25%", "It {} 25%.", "rose", "fell"),
        ("The two readings are 200 and 250.", "(250 - 200) / 250 = 20%", "It {} 20%.", "fell", "rose"),
        (SPENDING, "2,018 - 1,640 = 378", "Plant spending {} by $378 million.", "increased", "decreased"),
        ("| Year | Staff |\n|-|-|\n| 2023 | 40 |\n| 2022 | 55 |", "55 - 40 = 15", "Staff {} by 15.", "fell", "rose"),
        ("| | Change |\n|-|-|\n| Sales | 9.8% |", "", "Sales {} 9.8%.", "rose", "fell"),
        ("Revenue rose 12%, while costs fell 3%.", "", "Revenue {} 12% and costs fell 3%.", "grew", "fell"),
        ("Turnout fell to 61%.", "", "Turnout {} 61%.", "made up", "rose to"),
    ],
)
def test_a_word_of_direction_agrees_with_the_change(evidence, written, claim, right, wrong):
    sums = [written] if written else []
    assert [passes(claim.format(word), evidence, *sums) for word in (right, wrong)] == [True, False]


@pytest.mark.parametrize(
    ("evidence", "written", "claim"),
    [
        ("| | 2022 | 2023 |\n|-|-|-|\n| Costs | (50) | (80) |", "80 - 50 = 30", "Costs rose by 30."),
        ("| | 2022 | 2023 |\n|-|-|-|\n| Costs | (50) | (80) |", "", "The result fell from 50 to 80 in losses."),
        ("Growth was 5% in 2022 and 3% in 2023.", "", "Sales rose 5% in 2022 versus 3% in 2023."),
        ("| | 2023 |\n|-|-|\n| Sales | 40 |", "", "Sales fell to 40."),
        ("Sales were 90 in 2021, 130 in 2022 and 120 in 2023.", "", "Sales fell to 120 in 2023."),
        ("Costs were 50 in 2022. Sales were 120 in 2023, down 5%.", "", "Sales fell to 120 in 2023."),
        ("The team was 5th, and is now 2nd.", "", "The team rose from 5th to 2nd."),
        ("Prices are reduced by 10% to 30%.", "", "Prices were cut from 10% to 30%."),
        ("Sales were 100 in 2023. Costs were 60 in 2023.", "(100 - 60) / 100 = 40%", "The margin rose to 40%."),
    ],
)
def test_a_direction_that_the_figures_leave_open_is_the_judges_to_decide(evidence, written, claim):
    assert passes(claim, evidence, *filter(None, [written]))


@pytest.mark.parametrize(
    ("claim", "released"),
    [
        ("As of March 2024, leave lasts 25 days.", True),
        ("As of March 2023, leave lasts 25 days.", False),
        ("By version 2.1, leave lasts 25 days.", True),
        ("By version 2.2, leave lasts 25 days.", False),
        ("Leave lasts 2024 days.", False),
        ("Step 2: take your 25 days of leave.", True),
    ],
)
def test_a_sentence_may_name_its_documents_date_or_version_and_number_itself(claim, released):
    passage = passage_from("Leave is 25 days.") | {"date": "2024-03-12", "version": "2.1"}
    checked = confirm({"text": claim, "cites": [1]}, {"support": "full", "quotes": ["25 days"]}, [passage], "")
    assert (checked["support"] == "full") is released


def test_only_a_changed_name_makes_a_copy_false():
    evidence = "Staff in Oslo get a bus pass. Staff in Quito get a bus pass."
    assert passes("Staff in Quito get a bus pass. ", evidence)
    assert passes("Employees in Oslo get a bus pass.", evidence)
    assert not passes("Staff in Lima get a bus pass.", evidence)


def test_a_quote_may_leave_words_out():
    passage = passage_from("Badges are blue. Staff who work nights get a taxi home.")
    assert locate("Staff who ... a taxi", passage, "") == "Staff who work nights get a taxi home."


@pytest.mark.parametrize(
    "written",
    [" * ".join(["999999999"] * 60), "-" * 380 + "999999999 * 999999999", "999999999 + " * 2000 + "1"],
    ids=["huge", "deep", "long"],
)
def test_a_runaway_sum_only_fails_its_sentence(written):
    assert not passes("It rose by 7.", "It is 999999999.", f"{written} = 7")


def test_a_turkish_capital_breaks_no_word_of_scale_or_time():
    assert passes("It is 5 at MİDDAY.", "(İN MİLLİONS)\n\nIt is 5 MİLLİON, in STERLİNG, at MİDDAY.")
