import pytest

from selfrag.models.local.scope import Scope
from selfrag.units import with_units


@pytest.mark.parametrize("spelling", ["Q{n}", "{n}Q", "{nth} Quarter", "{nth} Qtr", "Quarter {n}", "Qtr. {n}"])
def test_a_quarter_is_pinned_in_any_spelling(spelling):
    second, third = (
        {"id": "", "text": f"{spelling.format(n=n, nth=nth)}: 40 stores", "source": None, "page": None, "section": None}
        for n, nth in ((2, "2nd"), (3, "3rd"))
    )
    scope = Scope("How many stores were open in the third quarter?", [second, third])
    assert (scope.holds(second), scope.holds(third)) == (False, True)


@pytest.mark.parametrize(("code", "holds"), [("F-21", True), ("f21", True), ("f22", False)])
def test_a_code_is_pinned_with_or_without_its_hyphen(code, holds):
    passage = {"id": "", "text": "Fault F-21 means low pressure.", "source": None, "page": None, "section": None}
    assert Scope(f"what does {code} mean", [passage]).holds(passage) is holds


def found(text, section=None, source=None):
    return with_units({"id": text, "text": text, "source": source, "page": None, "section": section})


@pytest.mark.parametrize(
    ("question", "text", "holds"),
    [
        ("What was the rent in March 2024?", "In March 2024 the rent was 210.", True),
        ("What was the rent in March 2024?", "In April 2024 the rent was 260.", False),
        ("Who was the chair in 2021?", "Ines was the chair from 2019 to 2023.", True),
        ("Who was the chair in the 1990s?", "Tom became the chair in 1994.", True),
    ],
)
def test_a_period_is_a_month_a_year_within_a_range_or_no_pin(question, text, holds):
    assert Scope(question, [found(text)]).holds(found(text)) is holds


def test_a_verb_before_a_thing_is_no_sort_of_it():
    passages = [found("Tell your manager.", heading) for heading in ("Sick leave", "Parental leave")]
    assert Scope("How do I book leave?", passages).lack() == ""
    assert Scope("How long is study leave?", passages).lack().endswith("not study leave.")


def test_an_unbroken_run_is_read_once_and_not_again_from_each_letter():
    run = "a" * 400_000  # at a cost that grew with its square, this would take many minutes
    passages = [found("Set max_size to 5."), found("Set min_size to 2.")]
    scope = Scope(f"What is max_size? {run}", passages)
    assert [scope.holds(passage) for passage in passages] == [True, False]
