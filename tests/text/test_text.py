import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfrag.text.pieces import split_to_fit
from selfrag.text.words import is_english
from selfrag.units import passage_from, units_of


def units(text):
    return units_of(passage_from(text))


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
    ("text", "english"),
    [
        ("Wie viele Urlaubstage habe ich?", False),
        ("年假有几天？", False),
        ("¿Cuántos días de vacaciones tengo?", False),
        ("Combien de jours de congé ?", False),
        ("pg_dump -j", True),
        ("El Paso to Las Vegas mileage", True),
        ("café résumé", True),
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


def test_a_long_quotation_is_cut_into_its_sentences():
    said = "We counted every one of the boxes in the store again. " * 8
    assert len(units(f'She wrote, "{said}That was all." Nobody replied.')) == 10
