import csv
import io
import json
import re
from pathlib import Path

import pytest

from selfrag import Index
from selfrag.evaluation.case_files import Draft, drafts_as_csv, read_cases
from selfrag.evaluation.cases import Case
from selfrag.evaluation.drafting import Drafter
from selfrag.models.chat.client import ChatClient
from tests.commands import run_command
from tests.fakes import Scripted, WordEmbeddings, completion, openai_server

LEAVE = {"question": "How much leave do employees get?", "answer": "25 days"}
PENSION = {"question": "Is there a pension?", "names": ["pension", "retirement plan"]}
SOUND = {"Write": LEAVE, "Invent": PENSION, "Say": {"answered": False}}  # by each prompt's first word


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafting")
    (folder / "staff").mkdir()
    (folder / "staff" / "leave.md").write_text("# Leave\n\nEmployees get 25 days of leave. Sabbaticals are unpaid.")
    (folder / "staff" / "board.md").write_text("# Board\n\nDirectors get a pension.")
    index = Index(folder / "index", embeddings=WordEmbeddings())
    index.sync(folder / "staff")
    return index


def drafter_on_leave(index, model):
    return Drafter(ChatClient(model, "scripted", None, None), index.as_retriever().narrowed({"in": "leave.md"}))


def test_a_draft_has_both_kinds_and_sees_only_what_the_filter_allows(index):
    model = Scripted(**SOUND)
    answerable, absent = drafter_on_leave(index, model).drafts(2)
    label = "model-labelled (scripted)"
    assert answerable.case == Case(**LEAVE, sources=["leave.md"], labelled=label)
    assert answerable.evidence == "From staff/leave.md, Leave: Employees get 25 days of leave."
    assert absent.case == Case(question="Is there a pension?", kind="absent", labelled=label)
    assert not any("Directors" in prompt for _, prompt in model.calls)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ({"Write": LEAVE | {"answer": "30 days"}}, "the answer is not in the passage"),
        ({"Write": LEAVE | {"question": "Is leave 25 days?"}}, "the question gives its answer away"),
        ({"Write": LEAVE | {"question": "What does the passage grant?"}}, "the question makes no sense"),
        ({"Write": {"question": "", "answer": ""}}, "the model found nothing to ask"),
        ({"Write": "I cannot."}, "the model's reply was unreadable"),
        ({"Invent": {"question": "Is a career break paid?", "names": ["career break", "sabbatical"]}}, "mention"),
        ({"Invent": PENSION | {"names": ["zebra"]}}, "the model did not name what is absent"),
        ({"Say": {"answered": True}}, "the documents answer what was to be absent"),
    ],
)
def test_a_question_that_fails_a_check_is_left_out(index, script, reason):
    drafter = drafter_on_leave(index, Scripted(**SOUND | script))
    assert len(list(drafter.drafts(2))) == 1
    assert reason in next(iter(drafter.left_out))


def test_a_model_that_repeats_itself_is_not_asked_for_ever(index):
    model = Scripted(**SOUND)
    assert len(list(drafter_on_leave(index, model).drafts(100))) == 2
    assert len(model.prompts("Write")) == 2 and LEAVE["question"] in model.prompts("Write")[1]


def test_a_sample_takes_from_each_file_before_it_takes_again(tmp_path):
    Path("docs").mkdir()
    Path("docs/long.md").write_text("".join(f"# Part {n}\n\n{f'Rule {n} holds. ' * 40}\n\n" for n in range(30)))
    Path("docs/short.md").write_text("Lunch is at noon.")
    index = Index("index", embeddings=WordEmbeddings())
    index.sync("docs")
    retriever = index.as_retriever()
    names = [Path(passage["source"]).name for passage in retriever.shelf.sample(4, retriever.filter)]
    assert sorted(names[:2]) == ["long.md", "short.md"] and names[2:] == ["long.md", "long.md"]


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_a_draft_holds_no_formula_or_value_and_reads_back_however_it_is_saved(separator, encoding):
    answers = ["=1+1", "--force", "a;@b", "007", "31 March", "3.10", "true", "€160", "5 pm", "'90s", 'say "hi", Zoë']
    cases = [Case(question=f"+What is no. {n}?", answers=[each]) for n, each in enumerate(answers)]
    cases.append(Case(question="Pension?", kind="absent", labelled="model-labelled (m)"))
    rows = list(csv.reader(io.StringIO(drafts_as_csv([Draft(case, "=A1") for case in cases]).decode("utf-8-sig"))))
    assert not any(re.search(r"(^|;)[-=+@]", cell) for row in rows for cell in row)
    assert all(row[1].startswith("'") for row in rows[4:10])
    with Path("saved.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert read_cases(Path("saved.csv")) == cases


@pytest.fixture
def selfrag(monkeypatch, capsys, handbook):
    """`selfrag eval` on the handbook's page about leave."""

    def run(*arguments):
        return run_command(monkeypatch, capsys, "eval", "--index", handbook.path, "--in", "leave.md", *arguments)

    return run


def writes_then_judges(body):
    system, shown = (message["content"] for message in body["messages"])
    replies = SOUND | {"Compare": {"reason": "It is the same.", "same": True}}
    if "25 days" not in shown:
        replies["Write"] = {"question": "", "answer": ""}
    return completion(body, json.dumps(replies[system.split()[0]]))


def test_the_command_drafts_once_and_its_report_says_what_rests_on_a_model(selfrag):
    path = Path("selfrag-eval/questions.csv")
    with openai_server(writes_then_judges) as (url, requests):
        drafting = ["--draft", 3, "--model", "openai:m", "--base-url", url]
        drafted = selfrag(*drafting)
        assert drafted.out == f"Wrote 2 model-labelled questions to {path}: 1 answerable, 1 absent.\n"
        assert "fewer than 3" in drafted.err and f"run: selfrag eval {path} --index" in drafted.err

        reviewed = path.read_bytes().replace(b",25 days,", b",a good deal,")
        path.write_bytes(reviewed)
        requests.clear()
        again = selfrag(*drafting)
        assert (again.code, requests, path.read_bytes()) == (1, [], reviewed) and "exists" in again.err

        ran = selfrag(path, "--judge", "openai:m", "--base-url", url)
    assert ran.out.startswith("2 of 2 as expected: 1 right, 1 rightly refused\n")
    for shown in (ran.out, Path("selfrag-eval/report.html").read_text()):
        assert "Model-labelled: 2 of 2 questions" in shown and "Judged by openai:m" in shown


def test_an_outage_keeps_the_questions_so_far(selfrag):
    def fails_at_the_absent_ones(body):
        if body["messages"][0]["content"].startswith("Invent"):
            return 401, {"error": {"message": "no"}}
        return writes_then_judges(body)

    with openai_server(fails_at_the_absent_ones) as (url, _):
        ran = selfrag("mine.csv", "--draft", 3, "--model", "openai:m", "--base-url", url)
    assert ran.code == 1 and [case.answers for case in read_cases(Path("mine.csv"))] == [["25 days"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name a file of questions"),
        (["--draft", 5], "--draft needs a chat model"),
        (["--draft", 5, "--max-wrong", 0], "--draft only writes questions"),
        (["a.jsonl", "--draft", 5, "--model", "openai:m"], "with .csv"),
        (["a.xlsx"], "save it as CSV"),
    ],
)
def test_wrong_usage_names_its_fix(selfrag, arguments, cause):
    ran = selfrag(*arguments)
    assert ran.code != 0 and cause in ran.err


def test_questions_that_were_ingested_with_the_documents_are_warned_of(monkeypatch, capsys):
    Path("questions.csv").write_text("question,kind\nHello!,small_talk\n")
    assert (
        "is itself among the documents" in run_command(monkeypatch, capsys, "eval", "questions.csv", "--docs", ".").err
    )
