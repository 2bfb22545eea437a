import json

from hypothesis import given
from hypothesis import strategies as st

from selfrag.metadata import document_metadata, document_passage
from selfrag.units import passage_from, units_in, units_of, with_units


def readings(text):
    return [(unit.kind, unit.reading) for unit in units_of(passage_from(text))]


def test_no_sign_is_lost_to_markup():
    text = "Work out 2*3*4 with a_b_c.\n\n<your-key> goes first.\n- So does ~/x.\n\n[1]: https://example.org"
    assert [reading for _, reading in readings(text)] == [
        "Work out 2*3*4 with a_b_c.",
        "<your-key> goes first.",
        "So does ~/x.",
        "[1]: https://example.org",
    ]


def test_a_table_is_read_however_its_rule_and_bars_are_written():
    expected = [("header", "City; Staff"), ("row", "City: Tromsø; Staff: 12")]
    assert readings("| City | Staff |\n|-|\n| Tromsø | 12 |") == expected
    assert readings("|City|Staff|\r\n|:--|--:|\r\n|Tromsø|12|\r\n") == expected
    assert readings("City | Staff\n--- | ---\nTromsø | 12\nThat is all.") == [*expected, ("sentence", "That is all.")]
    assert readings("| a \\| b | 12 |") == [("row", "a | b; 12")]


def test_an_unclosed_fence_hides_no_sentence():
    assert readings("Run:\n```\nmake\n```") == [("sentence", "Run:"), ("code", "```\nmake\n```")]
    assert readings("```\n\nIt is free. It is fast.")[1:] == [("sentence", "It is free."), ("sentence", "It is fast.")]


def test_a_unit_knows_what_leads_in_to_it_and_where_it_stands():
    text = "# Kit\n\nIt is small. Bring:\n\n- tools\n  - a saw\n- rope\n\nPrices\n\n| Item | Cost |\n|-|-|\n| saw | 9 |"
    units = {unit.reading: unit for unit in units_of(passage_from(text))}
    assert [each.text for each in units["a saw"].lead] == ["Bring:", "tools"]
    assert (units["a saw"].depth, units["rope"].depth, units["Bring:"].depth) == (1, 0, None)
    row = units["Item: saw; Cost: 9"]
    assert ([each.text for each in row.lead], row.table["caption"], row.section) == (["Prices"], "Prices", "Kit")


def test_a_quote_is_found_where_units_start():
    passage = passage_from("Fees rose. Not all Fees fell. Fees fell.")
    assert [unit.number for unit in units_in(passage, "Fees fell.")] == [2]


def test_units_travel_with_a_document_unless_its_text_is_changed():
    passage = passage_from("One is here. Two is here.")
    metadata = document_metadata(passage)
    assert document_passage("a", passage["text"], metadata)["units"] == passage["units"]
    cut = with_units(document_passage("a", "Two is here.", metadata))
    assert [unit.text for unit in units_of(cut)] == ["Two is here."]


@given(st.lists(st.sampled_from([*"ab é|-#*<>`~:. \t\r\n\n", "```", "1. ", "|-|\n", "\ud800", "12"])).map("".join))
def test_every_word_of_any_text_is_in_one_unit(text):
    passage = passage_from(text)
    units = units_of(passage)
    assert [each for unit in units for each in unit.text if each.isalnum()] == list(filter(str.isalnum, text))
    assert all(unit.text for unit in units) and json.loads(json.dumps(passage["units"])) == passage["units"]
