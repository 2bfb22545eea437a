import pytest

from selfrag.models.local.scope import Scope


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
