import json
from pathlib import Path

import pytest

from selfrag import InputError, OutageError, prompts
from selfrag.api import make_runner
from selfrag.evaluation.case_files import read_cases
from selfrag.evaluation.cases import Case
from selfrag.evaluation.judge import Judge, JudgedCase
from selfrag.evaluation.report import html_report
from selfrag.evaluation.run import run_cases
from selfrag.evaluation.summary import rate, summarise
from selfrag.models.chat.client import ChatClient
from tests.fakes import FACT, GOOD, Scripted, retriever_of

LEAVE = Case(question="How much leave?", answers=["25 days"])


def run(model, cases=(LEAVE,), texts=(FACT,), setup="same"):
    retriever = retriever_of(*texts)
    return list(
        run_cases(
            cases,
            make_runner(retriever, model),
            make_runner(retriever, Scripted(Answer=GOOD["generate"])),
            setup,
            Path("journal"),
        )
    )


@pytest.mark.parametrize(
    ("case", "answer", "cited", "right"),
    [
        ({"answers": ["The 25 Days"]}, "It is 25 [1] days.", [], True),
        ({"answers": ["5 days"]}, "It is 25 days.", [], False),
        ({"answers": ["$$"]}, "Quote it with $$.", [], True),
        ({"answers": ["25"]}, "25 " + "padding " * 120, [], False),
        ({"answers": ["one two three four five"], "match": "words"}, "five, three, one", [], True),
        ({"sources": ["a.md"]}, "Text.", ["/x/a.md", "/x/b.md"], True),
        ({"sources": ["a.md"]}, "Text.", ["/x/data.md"], False),
        ({"kind": "absent"}, "Anything.", [], False),
    ],
)
def test_scoring(case, answer, cited, right):
    assert Case(question="?", **case).is_right(answer, cited) is right


def test_the_interval_is_wilsons():
    assert rate([True] * 8 + [False] * 2) == {"value": 0.8, "low": 0.4902, "high": 0.9433, "of": 10}


@pytest.mark.parametrize(
    ("script", "texts", "stage"),
    [
        ({}, [FACT], None),
        ({"route": {"action": "general", "text": "Plenty."}}, [FACT], "routing"),
        ({}, ["Lunch is at noon."], "retrieval"),
        ({"grade_passages": {"relevant": [], "verdict": "insufficient"}}, [FACT], "grading"),
        ({"generate": {"sentences": []}}, [FACT], "writing"),
        ({"check_groundedness": {"sentences": [{"id": 1, "support": "none"}]}}, [FACT], "groundedness check"),
        ({"check_usefulness": {"score": 2}}, [FACT], "usefulness check"),
    ],
)
def test_a_miss_names_the_step_that_lost_it(script, texts, stage):
    assert run(Scripted(**script), texts=texts)[0]["loop"]["lost_in"] == stage


@pytest.mark.parametrize(
    ("script", "texts", "right", "found"),
    [
        ({}, [FACT], 1, 1),
        ({"check_usefulness": {"score": 2}}, [FACT], 0, 1),
        ({"generate": {"sentences": []}}, ["Lunch is at noon."], 0, 0),
    ],
)
def test_found_also_counts_a_refusal_that_shows_the_answer(script, texts, right, found):
    cases = [LEAVE, Case(question="Is there a pension?", kind="absent")]
    figures = summarise(run(Scripted(**script), cases, texts))["selfrag"]
    assert (figures["right"]["value"], figures["found"]["value"], figures["found"]["of"]) == (right, found, 1)


def test_an_interrupted_run_resumes_and_other_settings_start_afresh():
    cases = [LEAVE, Case(question="<b>And</b> then?", kind="absent")]
    with pytest.raises(OutageError):
        run(Scripted(route=[GOOD["route"], lambda _: 1 / 0]), cases)
    with Path("journal").open("a") as journal:
        journal.write('\n{"key": "half a li')
    resumed, afresh = Scripted(), Scripted()
    trials = run(resumed, cases)
    run(afresh, cases, setup="other")
    assert (len(resumed.prompts("route")), len(afresh.prompts("route"))) == (1, 2)
    page = html_report(summarise(trials), trials, {})
    assert "&lt;b&gt;And" in page and "<polyline" in page and "http" not in page


def test_the_report_opens_with_counts_and_lists_the_passes():
    cases = [
        Case(question="In words?", answers=["twenty-five days"]),
        Case(question="Too many?", answers=["30 days"]),
        Case(question="Pension?", kind="absent"),
        Case(question="Held back?", answers=["25 days"]),
    ]
    model = Scripted(check_usefulness=[{"score": 5}, {"score": 5}, {"score": 1}])
    trials = run(model, cases)
    page = html_report(summarise(trials), trials, {})
    misses, passes = page.split('id="passes"')
    assert "<h1>2 of 4 as expected: 1 right, 1 rightly refused</h1>" in page
    assert "2 missed: 1 wrong, 1 wrongly refused" in page
    assert "Too many?" in misses and "Held back?" in misses and "In words?" in passes and "Pension?" in passes
    assert "Plain RAG is one search" in page and "groundedness<small>the share of sentences" in page
    assert "<code>--judge" in page and "Judged by" not in page and "Model-labelled" not in page


@pytest.mark.parametrize(
    ("expected", "reply", "verdict", "calls", "shown"),
    [
        ("staff have holidays", {"reason": "<i>Alike</i>", "same": True}, "right", 1, "Same. &lt;i&gt;Alike"),
        ("staff have no holidays", {"same": False}, "wrong", 1, "Judged wrong:"),
        ("staff have holidays", "Perhaps.", "wrong", 3, "unreadable for 1"),
        ("staff have twenty-five days off", {"same": True}, "right", 1, "Judged right:"),
        ("staff have 30 days off", {"same": True}, "wrong", 0, "<b>Wrong:"),
        ("25 days", {"same": False}, "right", 0, "<b>Right:"),
    ],
)
def test_a_judge_decides_only_what_code_cannot_and_is_named(expected, reply, verdict, calls, shown):
    model = Scripted(Compare=reply)
    case = JudgedCase(question="How much leave?", answers=[expected], judge=Judge(ChatClient(model, "m", None, None)))
    trials = run(Scripted(), [case])
    assert (trials[0]["loop"]["verdict"], trials[0]["plain"]["verdict"], len(model.calls)) == (verdict, verdict, calls)
    page = html_report(summarise(trials, "m"), trials, {})
    assert "Judged by m" in page and shown in page


def test_a_review_that_only_clears_the_label_asks_nothing_again():
    assert run(Scripted(), [LEAVE.model_copy(update={"labelled": "model-labelled (m)"})])[0]["is_model_labelled"]
    model = Scripted()
    assert not run(model)[0]["is_model_labelled"] and not model.calls


def test_csv_and_json_lines_give_the_same_cases():
    Path("a.csv").write_text(
        'My questions\n\nQuestion;Answers;Kind\n"Leave; how much?";25 days|25;\nPension?;;Absent\n', encoding="utf-16"
    )
    rows = [{"question": "Leave; how much?", "answers": ["25 days", 25]}, {"question": "Pension?", "kind": "absent"}]
    Path("a.jsonl").write_text("\r\n".join(map(json.dumps, rows)))
    assert read_cases(Path("a.csv")) == read_cases(Path("a.jsonl"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [('\n{"question": "Leave?"}', 'line 2: give "answers"'), ("{", "line 1 is not JSON"), ("[]", "line 1")],
)
def test_a_bad_case_names_its_line(text, cause):
    Path("a.jsonl").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_cases(Path("a.jsonl"))


def test_an_edited_prompt_starts_afresh(monkeypatch):
    run(Scripted())
    built_in, model = prompts.built_in, Scripted()
    monkeypatch.setattr(prompts, "built_in", lambda name: built_in(name) + "Be brief.")
    run(model)
    assert len(model.prompts("route")) == 1
