"""The installed command, as a person or a script runs it."""

import json
import os
import pty
import select
import signal
import subprocess
import time

import pytest

from selfrag import Index
from tests.conftest import ROOT
from tests.fakes import completion, openai_server
from tests.servers import BIN, eventually


def hear_ctrl_c():
    """A background job hands its children an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def lines(*values):
    return "\n".join(value if isinstance(value, str) else json.dumps(value) for value in values).encode()


def test_an_answer_goes_to_stdout_and_the_steps_to_stderr(run, docs):
    ran = run("ask", "--docs", "docs", "--index", "mine", stdin=b"When are salaries paid?\n")
    sentence = "Salaries are paid on the 25th of each month."
    assert (
        ran.out == f'{sentence} [1]\n\nSources\n  [1] docs/working-here.txt, Working here > Pay\n      "{sentence}"\n'
    )
    assert ran.code == 0 and "4 added" in ran.err and "grade_passages: sufficient" in ran.err


def test_a_refusal_exits_3_with_its_searches_and_findings(run):
    ran = run("ask", "What is the default lock_timeout?", "--trace")
    assert ran.code == 3
    for part in (
        "does not mention lock_timeout",
        "Searched for",
        "Nearest findings",
        "screen_lock_timeout",
        "round 1  retrieve",
    ):
        assert part in ran.out


def test_json_is_the_result_alone(run):
    ran = run("ask", "Hello!", "--json")
    assert (ran.code, json.loads(ran.out)["outcome"], ran.err) == (0, "direct", "")
    assert json.loads(run("ask", "Hello!", "--json", "--retrieve", "always").out)["rounds"] > 0


def test_a_batch_keeps_its_order_and_goes_on_after_a_bad_line(run):
    history = [{"role": "user", "content": "How much notice must employees give?"}]
    batch = lines(
        {"question": "and contractors?", "history": history},
        "{oops",
        "",
        {"question": "Who won the cup?"},
        {"q": 1},
        [],
        {"question": "hi"},
    )
    ran = run("ask", "--batch", "-", stdin=batch)
    replies = [json.loads(line) for line in ran.out.splitlines()]
    assert [reply.get("outcome", "error") for reply in replies] == [
        "answered",
        "error",
        "refused",
        "error",
        "error",
        "direct",
    ]
    assert ran.code == 1 and "two weeks" in replies[0]["answer"]
    assert run("ask", "--batch", "-", stdin='{"question": "Who won the cup?"}\r\n'.encode("utf-16")).code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "  "], "question is empty"),
        (["ask", "Leave?", "--docs", "nowhere"], "no file or folder at 'nowhere'"),
        (["ask", "Leave?", "--docs", ".", "--index", "new"], "could be read"),
        (["ask", "Leave?", "--index", "nothing"], "selfrag ingest"),
        (["ask", "--batch", "nothing.jsonl"], "Cannot read nothing.jsonl"),
        (["ask", "Leave?", "--model", "gpt"], "provider:name"),
        (["ask", "Leave?", "--base-url", "http://127.0.0.1:1/v1"], "--model"),
        (["ask", "Leave?", "--model", "openai:m", "--base-url", "localhost"], "http://"),
        (["ingest", ".", "--index", "new"], "No file could be read"),
        (["ingest", ""], "no file or folder"),
        (["search", "leave", "--embeddings", "./no/model"], "was embedded with"),
        (["status", "--index", "nothing"], "is empty"),
        (["remove", "elsewhere"], "holds nothing"),
        (["eval", "nothing.jsonl"], "Cannot read"),
        (["serve", "--uploads"], "--docs"),
        (["serve", "--uploads", "--docs", ".", "--allow-host", "docs.example"], "SELFRAG_TOKEN"),
    ],
)
def test_bad_input_is_one_line_with_the_fix(run, arguments, cause):
    ran = run(*arguments)
    assert ran.code == 1 and cause in ran.err and ran.err.startswith("Error: ") and ran.err.count("\n") == 1


@pytest.mark.parametrize(
    "arguments", [["ask", "x", "--batch", "y"], ["ask", "x", "--retrieve", "never"], ["check", "x"], ["ingest"]]
)
def test_wrong_usage_exits_2(run, arguments):
    assert run(*arguments).code == 2


def test_unread_files_are_listed_remembered_and_mentioned_in_a_refusal(run, docs):
    (docs / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    ran = run("ingest", docs, "--index", "mine")
    assert (
        ran.code == 0 and "docs/broken.pdf: " in ran.out and "docs/broken.pdf: " in run("status", "--index", "mine").out
    )
    assert "1 file could not be read" in run("ask", "Who won the cup?", "--index", "mine").out
    assert run("remove", docs / "broken.pdf", "--index", "mine").code == 0
    assert json.loads(run("status", "--index", "mine", "--json").out)["skipped"] == []


def test_escapes_and_markup_in_a_document_stay_text(run, docs):
    (docs / "[red]\x1b[2J.txt").write_text(
        "The zebra is fed at [bold]noon[/bold] \x1b]0;title\x07\x1b[31m daily. " + "It is calm. " * 20
    )
    for arguments in (["ask", "When is the zebra fed?", "--docs", docs, "--trace"], ["search", "zebra"]):
        ran = run(*arguments, "--index", "mine")
        assert "\x1b" not in ran.out + ran.err and "\x07" not in ran.out
        assert "[bold]noon[/bold] \\x1b]0;title" in ran.out and "[red]\\x1b[2J.txt" in ran.out


def test_a_question_in_another_language_gets_a_note(run):
    assert "only English" in run("ask", "Wie viele Urlaubstage habe ich im Jahr?").err


def test_check_judges_any_answer(run):
    passage = "Employees get 25 days of leave. Contractors get none."
    assert run("check", "Employees have 25 days of leave.", "--passage", passage).code == 0
    ran = run("check", "Employees get 30 days of leave.", "--passage", passage)
    assert ran.code == 3 and ran.out.endswith("Not grounded.\n")
    ran = run(
        "check",
        "--batch",
        "-",
        stdin=lines({"answer": "Contractors get none.", "passages": [passage]}, {"answer": "x"}),
    )
    first, second = map(json.loads, ran.out.splitlines())
    assert (ran.code, first["grounded"], first["claims"][0]["citations"], set(second)) == (1, True, [1], {"error"})


def test_doctor_passes_the_local_graders_and_fails_one_that_always_says_yes(run):
    assert run("doctor").code == 0
    yes = {
        "relevant": [1, 2, 3, 4],
        "verdict": "sufficient",
        "score": 5,
        "sentences": [
            {"id": n, "text": "41", "cites": [1], "quotes": ["Varnley"], "support": "full"} for n in range(1, 5)
        ],
    }
    with openai_server(lambda body: completion(body, json.dumps(yes))) as (url, _):
        ran = run("doctor", "--model", "openai:m", "--base-url", url, "--json")
    failed = [check["name"] for check in json.loads(ran.out)["checks"] if not check["ok"]]
    assert (ran.code, failed) == (1, ["relevance", "groundedness", "usefulness", "window"])


def test_the_regression_set_keeps_its_quality_and_a_threshold_fails_the_run(run, tmp_path):
    questions = ROOT / "examples" / "questions.jsonl"
    ran = run("eval", questions, "--min-right", 0.85, "--max-wrong", 0.05)
    assert ran.code == 0 and "plain RAG" in ran.out, ran.out
    report = json.loads((tmp_path / "selfrag-eval" / "report.json").read_text())
    assert report["plain_rag"]["wrong"]["value"] > 0.3
    assert report["curve"][2]["right"] == report["selfrag"]["right"]["value"]
    (tmp_path / "hard.csv").write_text("Question;Answer\nWhen are salaries paid?;on Fridays\n")
    assert run("eval", "hard.csv", "--max-wrong", 0.5).code == 1


@pytest.mark.parametrize("arguments", [["--help"], ["ask", "--help"], ["status"]])
def test_help_and_status_import_nothing_heavy(handbook, arguments):
    environment = os.environ | {"SELFRAG_INDEX": str(handbook.path), "PYTHONPROFILEIMPORTTIME": "1"}
    ran = subprocess.run([BIN / "selfrag", *arguments], env=environment, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported and not imported & {
        "chromadb",
        "langchain_core",
        "langgraph",
        "onnxruntime",
        "tokenizers",
    }


def test_watch_keeps_up_and_stops_cleanly(docs):
    index = Index()
    with subprocess.Popen(
        [BIN / "selfrag", "ingest", docs, "--watch"], stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as watcher:
        try:
            assert any("Watching" in line for line in watcher.stderr)
            (docs / "zoo.txt").write_text("The zebra is fed at noon.")
            assert eventually(lambda: index.status()["files"] == 5)
            (docs / "it.html").unlink()
            assert eventually(lambda: index.status()["files"] == 4)
        finally:
            watcher.send_signal(signal.SIGINT)
        assert "Traceback" not in watcher.stderr.read()


def test_chat_in_a_terminal_follows_on_edits_lines_and_leaves_cleanly(handbook):
    ours, theirs = pty.openpty()

    def until(text):
        screen = b""
        while text not in screen and select.select([ours], [], [], 60)[0]:
            screen += os.read(ours, 4096)
        assert text in screen, screen
        return screen

    command = [BIN / "selfrag", "chat", "--index", handbook.path]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment, preexec_fn=hear_ctrl_c
    ) as process:
        try:
            until(b"> ")
            os.write(ours, b"How much notice must employees give?\r")
            assert b"two months" in until(b'resign."')
            time.sleep(0.5)
            os.write(ours, b"for contractors?\x01and \r")  # Ctrl-A goes to the start of the line
            assert b"Contractors must give" in until(b'weeks of notice."')
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()
