"""`selfrag serve` as a real process on loopback."""

import hashlib
import json
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import openai
import pytest

from selfrag import Index
from tests.fakes import completion, openai_server
from tests.servers import BIN, eventually, serving

PAYDAY = {"question": "When are salaries paid?"}
BROKEN = "When are salaries paid? \ud83d"
NOTICE = [
    {"role": "user", "content": "How much notice must employees give?"},
    {"role": "assistant", "content": "Two months."},
]


@pytest.fixture(scope="module")
def service(handbook):
    with serving("--index", handbook.path) as (client, _):
        yield client


def events_of(text):
    blocks = [block.split("\n") for block in text.strip().split("\n\n")]
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


@contextmanager
def held_chat_service(handbook, *flags):
    """Its chat server replies only once `go` is set."""
    go = threading.Event()
    with openai_server(lambda body: go.wait(60) and completion(body)) as (url, requests):
        flags = "--index", handbook.path, "--model", "openai:m", "--base-url", url, "--cache-size", 0, *flags
        with serving(*flags) as (client, process):
            yield client, process, go, requests


def test_ask_check_search_and_health(service):
    assert (
        "two weeks" in service.post("/ask", json={"question": "and contractors?", "history": NOTICE}).json()["answer"]
    )
    refusal = service.post("/ask", content=b'{"question": "Who won the cup? \\ud800"}')
    assert (refusal.status_code, refusal.json()["outcome"]) == (200, "refused")
    assert (
        service.post("/check", json={"answer": "It costs 5.", "passages": ["It costs 6."]}).json()["grounded"] is False
    )
    found = service.post("/search", json={"query": "vpn", "k": 1}).json()
    assert found == service.get("/search", params={"q": "vpn", "k": 1}).json() and "vpn connect" in found[0]["text"]
    assert service.get("/healthz").json() == {"status": "ok"}


def test_steps_stream_before_the_result(service):
    events = events_of(service.post("/ask", json={"question": "When is pay reviewed?", "stream": True}).text)
    assert [name for name, _ in events] == ["step"] * 7 + ["result"] and "April" in events[-1][1]["answer"]


def test_the_openai_package_can_use_it(service):
    client = openai.OpenAI(base_url=str(service.base_url.join("/v1")), api_key="none")
    assert [model.id for model in client.models.list()] == ["selfrag"]
    messages = [
        {"role": "system", "content": "Be nice."},
        *NOTICE,
        {"role": "user", "content": [{"type": "text", "text": "and contractors?"}]},
    ]
    text = client.chat.completions.create(model="selfrag", messages=messages).choices[0].message.content
    assert text.startswith("Contractors must give two weeks") and "[1] handbook/working-here.txt" in text
    chunks = list(
        client.chat.completions.create(
            model="any", messages=messages, stream=True, stream_options={"include_usage": True}
        )
    )
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks[:-1]) == text and chunks[-1].usage
    with pytest.raises(openai.UnprocessableEntityError, match="must be the user's"):
        client.chat.completions.create(model="selfrag", messages=NOTICE)


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({"json": {"question": " "}}, 422),
        ({"json": {"question": " ", "stream": True}}, 422),
        ({"json": {"question": "x" * 9000}}, 422),
        ({"content": b"{oops"}, 422),
        ({"content": b" " * 1_000_001}, 413),
        ({"content": iter([b" " * 600_000] * 2)}, 413),
        ({"json": PAYDAY, "headers": {"Host": "rebound.example"}}, 400),
        ({"json": PAYDAY, "headers": {"Origin": "http://other.example"}}, 403),
        ({"json": PAYDAY, "headers": {"Origin": "null"}}, 403),
    ],
)
def test_a_bad_request_gets_its_status_and_a_reason(service, request_parts, status):
    reply = service.post("/ask", **request_parts)
    assert (reply.status_code, set(reply.json())) == (status, {"error"})


def test_a_request_cannot_name_a_file_or_a_server(service):
    with openai_server() as (url, requests):
        reply = service.post(
            "/ask", json=PAYDAY | {"model": "openai:m", "base_url": url, "index": "nowhere", "docs": "."}
        )
    assert reply.status_code == 422 and requests == []


def test_another_host_needs_a_token(handbook):
    refused = subprocess.run(
        [BIN / "selfrag", "serve", "--host", "0.0.0.0"], capture_output=True, text=True, timeout=60
    )
    assert refused.returncode == 1 and "SELFRAG_TOKEN" in refused.stderr
    with serving("--index", handbook.path, "--allow-host", "docs.example", SELFRAG_TOKEN="s3cret") as (client, _):
        right = {"Authorization": "Bearer s3cret", "Host": "docs.example"}
        for path in ("/metrics", "/search?q=pay", "/v1/models"):
            statuses = [
                client.get(path, headers=headers).status_code
                for headers in ({}, {"Authorization": b"Bearer \xe9"}, right)
            ]
            assert statuses == [401, 401, 200]
        assert [client.post("/ask", json=PAYDAY).status_code, client.get("/healthz").status_code] == [401, 200]


def test_the_cache_never_outlives_a_document_and_the_log_has_every_result(docs):
    with serving("--docs", docs, "--log", "audit.jsonl") as (client, _):
        first, again, stricter = (
            client.post("/ask", json=PAYDAY | more).json() for more in ({}, {}, {"strictness": "strict"})
        )
        page = docs / "working-here.txt"
        page.write_text(page.read_text().replace("25th", "28th"))
        Index().sync(docs)
        changed = client.post("/ask", json=PAYDAY).json()
    assert [each.get("cached", False) for each in (first, again, stricter, changed)] == [False, True, False, False]
    assert again["answer"] == first["answer"] and "28th" in changed["answer"]
    log = [json.loads(line) for line in Path("audit.jsonl").read_text().splitlines()]
    assert [entry["result"] for entry in log] == [first, again, stricter, changed]
    assert log[2]["settings"]["strictness"] == "strict" and log[0]["settings"]["model"] == "local"
    assert list(log[0]["passage_sha256"].values()) == [
        hashlib.sha256(first["citations"][0]["passage"].encode()).hexdigest()
    ]


def test_a_full_queue_is_a_429_and_sigterm_finishes_what_is_under_way(handbook):
    with (
        held_chat_service(handbook, "--concurrency", 1, "--queue", 0) as (client, process, go, requests),
        ThreadPoolExecutor() as pool,
    ):
        under_way = pool.submit(client.post, "/ask", json={"question": "annual leave days"})
        assert eventually(lambda: requests)
        turned_away = client.post("/ask", json=PAYDAY)
        assert (turned_away.status_code, turned_away.headers["Retry-After"]) == (429, "1")
        os.kill(process.pid, signal.SIGTERM)
        time.sleep(0.5)
        go.set()
        assert under_way.result().json()["usage"]["model_calls"] >= 5 and process.wait(30) == 0


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_leaves_stops_its_work(handbook, stream):
    with held_chat_service(handbook, "--concurrency", 1, "--queue", 0, "--retrieve", "always") as (
        client,
        _,
        go,
        requests,
    ):
        client.get("/search?q=warm")
        with pytest.raises(httpx.ReadTimeout):
            client.post("/ask", json=PAYDAY | {"stream": stream}, timeout=2)
        time.sleep(0.5)
        go.set()
        assert eventually(lambda: client.get("/search?q=free").status_code == 200)
        assert len(requests) == 1


def test_metrics_count_by_node_and_model_and_an_outage_is_a_503(handbook):
    is_down = False
    with (
        openai_server(lambda body: (401, {}) if is_down else completion(body)) as (url, _),
        serving("--index", handbook.path, "--model", "openai:m", "--base-url", url) as (client, _),
    ):
        at_the_start = client.get("/metrics").text
        reason = client.post("/ask", json=PAYDAY).json()["refusal"]["reason"]
        is_down = True
        assert [
            client.post("/ask", json={"question": "Hi", "stream": stream}).status_code for stream in (False, True)
        ] == [503, 503]
        late = events_of(client.post("/ask", json={"question": "Hi", "stream": True, "retrieve": "always"}).text)[-1]
        assert (late[0], late[1]["status"]) == ("error", 503)
        metrics = client.get("/metrics").text
    for line in (
        f'selfrag_refusals_total{{reason="{reason}"}} 1.0',
        'selfrag_verdicts_total{model="openai:m",node="grade_passages",verdict="sufficient"} 1.0',
        'selfrag_tokens_total{direction="input",model="openai:m",node="generate"} 20.0',
        'selfrag_rounds_total{rounds="2"} 1.0',
        "selfrag_retrievals_total 1.0",
        'selfrag_errors_total{status="503"} 3.0',
    ):
        assert line in metrics
    assert 'selfrag_errors_total{status="503"} 0.0' in at_the_start
    assert series_in(at_the_start) == series_in(metrics)


def series_in(metrics):
    return {line.rpartition(" ")[0] for line in metrics.splitlines() if line.startswith("selfrag_")}


def test_the_docs_name_the_errors_of_each_route(service):
    paths = service.get("/openapi.json").json()["paths"]
    for path in ("/ask", "/check", "/search", "/v1/chat/completions"):
        assert paths[path]["post"]["responses"].keys() >= {"401", "422", "429", "503"}
    assert paths["/documents"]["get"]["responses"].keys() >= {"401", "503"}
    assert "401" not in paths["/healthz"]["get"]["responses"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/ask", {"question": BROKEN, "history": [{"role": "user", "content": BROKEN}], "in": [BROKEN]}, 200),
        ("/ask", {"question": "Hi", BROKEN: 1}, 422),
        ("/search", {"query": BROKEN, "filter": {BROKEN: BROKEN}}, 200),
        ("/search", {"query": "pay", "filter": {BROKEN: {}}}, 422),
        ("/check", {"answer": BROKEN, "passages": [BROKEN], "question": BROKEN}, 200),
        ("/v1/chat/completions", {"messages": [{"role": "user", "content": BROKEN}]}, 200),
    ],
)
def test_half_an_emoji_is_no_server_error(service, path, body, status):
    reply = service.post(path, content=json.dumps(body))
    assert reply.status_code == status
    json.dumps(reply.json(), ensure_ascii=False).encode()  # as a client that stores the reply would
