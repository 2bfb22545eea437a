"""The command keeps to the documents that it was given, and sends nothing anywhere unasked."""

import json
import os
import stat
import subprocess
from pathlib import Path

import pytest

from tests.fakes import embeddings, openai_server
from tests.index.folders import write
from tests.servers import BIN

QUESTION = "When are refunds paid?"


@pytest.fixture
def customers(run, monkeypatch):
    monkeypatch.setenv("SELFRAG_INDEX", "index")
    write("acme/hours.md", "The shop opens at nine.")
    write("acme/private/refunds.md", "Refunds are paid within 14 days.")
    write("globex/vendors/acme/n.md", "Refunds are paid within 60 days.")
    assert run("ingest", "acme", "--exclude", "private/", "--meta", "customer=acme").code == 0
    assert run("ingest", "globex", "--meta", "customer=globex").code == 0


@pytest.mark.parametrize("limit", [["--docs", "acme"], ["--in", "acme"], ["--docs", "acme", "--in", "globex"]])
def test_docs_and_in_limit_the_question(run, customers, limit):
    ran = run("ask", QUESTION, *limit)
    assert ran.code == 3 and "Refunds are" not in ran.out


def test_a_batchs_filter_is_obeyed_or_refused(run, customers):
    limits = [{"filter": {"customer": "globex"}}, {"filter": {"customer": "acme"}}, {"in": []}, {"where": {"a": 1}}]
    batch = "\n".join(json.dumps({"question": QUESTION, "id": 7} | each) for each in limits)
    replies = map(json.loads, run("ask", "--batch", "-", stdin=batch.encode()).out.splitlines())
    assert [each.get("outcome", "error") for each in replies] == ["answered", "refused", "refused", "error"]


def test_patterns_hold_until_they_are_given_again(run, customers):
    assert "1 unchanged" in run("ingest", "acme").out and "14 days" not in run("search", QUESTION).out
    assert "1 added" in run("ingest", "acme", "--exclude", "").out


def test_the_last_file_of_a_folder_is_set_aside_and_status_says_so(run, customers):
    Path("globex/vendors/acme/n.md").unlink()
    ran = run("ingest", "globex")
    assert ran.code == 0 and "60 days" not in run("search", QUESTION).out
    assert all("globex/vendors/acme holds no documents" in each.out for each in (ran, run("status")))
    assert run("remove", "--where", "customer=globex").out == "Removed 1 file from the index.\n"


def test_the_audit_log_is_its_owners_alone(run):
    write("old.jsonl", "").chmod(0o644)
    for name in ("new.jsonl", "old.jsonl"):
        run("ask", "Hello!", "--log", name)
        assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600


def test_model_local_means_local_and_any_other_host_is_named_once(run):
    with openai_server() as (url, requests):
        write(".env", f"SELFRAG_GRADER=openai:m\nSELFRAG_BASE_URL={url}\nSELFRAG_EMBEDDINGS=openai:e")
        for arguments in (["ask", "When are salaries paid?"], ["check", "It is so.", "--passage", "It is so."]):
            ran = run(*arguments, "--model", "local")
            assert (ran.code, requests) == (0, []) and "goes to" not in ran.err
        ran = run("ask", "When are salaries paid?", "--model", "openai:n", "--embeddings", "local", "--json")
    assert requests and ran.err == f"Text from your documents goes to {url.split('/')[2]}.\n"


def test_the_advice_for_an_embedder_on_your_own_server_names_that_server(run, docs, monkeypatch):
    monkeypatch.setenv("SELFRAG_INDEX", "index")
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    with openai_server(embeddings) as (url, requests):
        run("ingest", docs, "--embeddings", "openai:e", "--base-url", url.replace("//", "//me:secret@"))
        advice = f"--embeddings openai:e with --base-url {url} "
        requests.clear()
        for forgetful in ([], ["--embeddings", "openai:e"]):
            ran = run("search", "leave", *forgetful)
            assert ran.code == 1 and advice in ran.err
        assert run("search", "leave", "--embeddings", "openai:e", "--base-url", url).code == 0 and len(requests) == 1


@pytest.mark.parametrize("is_asked", [False, True])
def test_an_inherited_tracing_switch_uploads_nothing(handbook, is_asked):
    with openai_server(lambda _: (200, {})) as (url, requests):
        inherited = {"LANGSMITH_TRACING": "true", "LANGCHAIN_TRACING": "true", "LANGSMITH_API_KEY": "x"}
        variables = os.environ | inherited | {"LANGSMITH_ENDPOINT": url, "SELFRAG_TRACING": str(is_asked)}
        command = [BIN / "selfrag", "ask", "Hello!", "--index", handbook.path]
        ran = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    assert bool(requests) is is_asked and (url.split("/")[2] in ran.stderr) is is_asked
