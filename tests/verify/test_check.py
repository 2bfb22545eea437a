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
