import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfrag.text.pieces import split_to_fit
from selfrag.text.units import units
from selfrag.text.words import is_english
from selfrag.verify.numbers import unbacked_numbers
from selfrag.verify.quotes import locate, split_marks


def test_a_passage_is_cut_into_sentences_code_and_rows():
    text = (
        "Dr. A. Smith paid 1.5 dollars, e.g. in cash. pg_dump is next!\nRun:\n\n```\nls. Then\n\n# no heading\n```\n\n"
        "| Name | Size |\n|-|\n| small \\| tiny | 2 |\n\n- One item\n2. Second step.\n\n你好。再见。"
    )
    assert [(unit.kind, unit.reading) for unit in units(text)] == [
        ("sentence", "Dr. A. Smith paid 1.5 dollars, e.g. in cash."),
        ("sentence", "pg_dump is next!"),
        ("sentence", "Run:"),
        ("code", "```\nls. Then\n\n# no heading\n```"),
        ("header", "Name; Size"),
        ("row", "Name: small | tiny; Size: 2"),
        ("sentence", "One item"),
        ("sentence", "2. Second step."),
        ("sentence", "你好。"),
        ("sentence", "再见。"),
    ]


@pytest.mark.parametrize(
    ("claim", "evidence", "arithmetic", "unbacked"),
    [
        ("five minutes", "5min", [], []),
        ("1,600 or 1.600 columns", "1600", [], []),
        ("2,5 Tage", "2.5 days", [], []),
        ("5,000,000 people", "5 million", [], []),
        ("121", "one hundred and twenty-one", [], []),
        ("2022-10-13", "13 October 2022", [], []),
        ("1. Pick one of them", "", [], []),
        ("6 minutes", "five minutes", [], ["6"]),
        ("5 billion", "5 million", [], ["5 billion"]),
        ("-5 degrees", "5 degrees", [], ["-5"]),
        ("version 15.2.1", "version 15.2.2", [], ["15.2.1"]),
        ("16", "1600", [], ["16"]),
        ("€480", "€160 for 3 nights", ["3 × €160 = €480"], []),
        ("300 seconds, at 60 a minute", "five minutes", ["5 * 60 = 300"], []),
        ("3.33", "10 and 3", ["10 / 3 = 3.33"], []),
        ("720", "nothing", ["12 * 60 = 720"], ["720"]),
        ("9", "3 and 2", ["3 ** 2 = 9", "3 / 0 = 9", "print(3) = 9", "3 + 2 = 9 = 9"], ["9"]),
    ],
)
def test_numbers_are_compared_by_value(claim, evidence, arithmetic, unbacked):
    assert unbacked_numbers(claim, evidence, arithmetic) == unbacked


def test_a_quote_grows_to_its_sentence_and_the_place_most_like_the_claim_wins():
    passage = "Staff get “paid leave” in summer. Contractors get “paid leave” never."
    assert locate('"paid leave"', passage, "Contractors never get it") == "Contractors get “paid leave” never."
    assert locate("unpaid leave", passage, "") is None


def test_marks_are_told_from_data():
    assert split_marks("Use ports [80, 443] and a[1], if free[2].", "ports: [80, 443]; a[1]") == (
        "Use ports [80, 443] and a[1], if free.",
        [2],
    )
    assert split_marks("It is so [1][2, 3].[4] Use a[5] or `x [6]`.") == (
        "It is so. Use a[5] or `x [6]`.",
        [1, 2, 3, 4],
    )


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Wie viele Urlaubstage habe ich?", False),
        ("年假有几天？", False),
        ("pg_dump -j", True),
        ("Who is the mayor of Las Vegas?", True),
    ],
)
def test_other_languages_are_noticed(text, english):
    assert is_english(text) is english


@given(st.text("ab .\n!é", max_size=300), st.integers(1, 40))
def test_pieces_fit_and_lose_only_white_space(text, limit):
    pieces = split_to_fit(text, len, limit)
    assert all(len(piece) <= limit and piece in text for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@given(st.text("aB |.`-\n:1", max_size=120))
def test_units_are_in_order_and_hold_every_letter(text):
    spans = [(unit.start, unit.end) for unit in units(text)]
    assert sorted(spans) == spans
    assert sum(text[start:end].count("B") for start, end in spans) == text.count("B")
