"""The service under load, on loopback, with the answer cache off."""

import shutil
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
from pydantic import TypeAdapter

from evals.prepare import prepare
from evals.speed.measure import MANUAL, SELFRAG, cpu_seconds, resident_mb, seconds
from evals.speed.paced_server import Call, paced_server
from selfrag.records import Result
from tests.servers import serving

CLIENTS, QUESTIONS, ROUNDS = 64, 2000, 5
CHAT_CONCURRENCY = 32
RESULT = TypeAdapter(Result)


def ask_all(client: httpx.Client, questions: list[str]) -> Counter[Any]:
    def ask(question: str) -> object:
        reply = client.post("/ask", json={"question": question}, timeout=300)
        if reply.status_code == 429:
            time.sleep(int(reply.headers["Retry-After"]))
            return 429
        result = RESULT.validate_python(reply.raise_for_status().json())
        assert result["question"] == question, "a reply was mixed with another's"
        return result["outcome"]

    with ThreadPoolExecutor(CLIENTS) as pool:
        return Counter(pool.map(ask, questions))


def seconds_waited(calls: list[Call]) -> float:
    """How long the questions waited on the model, in all. Where two calls of one question overlap, that counts once."""
    waited = 0.0
    waited_until: dict[str, float] = {}  # by question
    for call in sorted(calls, key=lambda call: call.started):
        counted_until = max(call.started, waited_until.get(call.question, 0))
        waited += max(call.ended - counted_until, 0)
        waited_until[call.question] = max(call.ended, counted_until)
    return waited


def throughput(data: Path) -> None:
    """The chat path, against a service that would cost no time of its own."""
    index, questions = _index_and_questions(data)
    sample = questions[: 10 * CHAT_CONCURRENCY]
    with paced_server() as (url, calls), serving("--index", index, *_chat_flags(url)) as (client, server):
        ask_all(client, questions[-CLIENTS:])  # other questions, since a query's vector is remembered
        calls.clear()
        cpu_before = cpu_seconds(server.pid)
        elapsed = seconds(ask_all, client, sample)
        cpu = cpu_seconds(server.pid) - cpu_before
    assert len({call.question for call in calls}) == len(sample), "a call was not matched to its question"
    waited = seconds_waited(calls)
    print(
        f"chat path, {CHAT_CONCURRENCY} at once: {len(sample) / elapsed:.1f} questions a second, "
        f"{waited / CHAT_CONCURRENCY / elapsed:.0%} of what the concurrency allows; a question waits "
        f"{waited / len(sample):.2f} s on the model, and takes {1000 * cpu / len(sample):.0f} ms of CPU",
        flush=True,
    )


def main(data: Path) -> None:
    throughput(data)
    index, questions = _index_and_questions(data)
    with tempfile.TemporaryDirectory() as scratch, paced_server() as (url, _):
        copy = shutil.copytree(index, Path(scratch, "index"))
        with serving("--index", copy, *_chat_flags(url)) as (client, server):
            ingesting = [SELFRAG, "ingest", MANUAL, "--index", copy]
            with subprocess.Popen(ingesting, stdout=subprocess.DEVNULL) as ingest:
                for part in range(ROUNDS):
                    outcomes = ask_all(client, questions[part::ROUNDS])
                    state = "under way" if ingest.poll() is None else f"ended with {ingest.returncode}"
                    print(f"{dict(outcomes)}, {resident_mb(server.pid):.0f} MB, ingest {state}", flush=True)
                ingest.terminate()

        with serving("--index", index, "--cache-size", 0, "--queue", 16) as (client, server):
            for part in range(ROUNDS):
                started = time.perf_counter()
                outcomes = ask_all(client, questions[part::ROUNDS])
                rate = (outcomes.total() - outcomes[429]) / (time.perf_counter() - started)
                print(
                    f"local path: {dict(outcomes)}, {rate:.1f} a second, {resident_mb(server.pid):.0f} MB", flush=True
                )


def _index_and_questions(data: Path) -> tuple[Path, list[str]]:
    """The questions are all different, so that a mix-up shows."""
    _, squad, cases = next(prepare(data, ["squad"]))
    asked = [case.question.strip() for case in cases]
    return squad.path, [f"{asked[n % len(asked)]} ({n})" for n in range(QUESTIONS)]


def _chat_flags(url: str) -> list[object]:
    return ["--model", "openai:m", "--base-url", url, "--concurrency", CHAT_CONCURRENCY, "--cache-size", 0]
