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
from evals.speed.measure import MANUAL, SELFRAG, resident_mb, seconds
from evals.speed.paced_server import paced_server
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


def main(data: Path) -> None:
    _, squad, cases = next(prepare(data, ["squad"]))
    asked = [case.question.strip() for case in cases]
    questions = [f"{asked[n % len(asked)]} ({n})" for n in range(QUESTIONS)]  # all different, so that a mix-up shows
    with tempfile.TemporaryDirectory() as scratch, paced_server() as (url, calls):
        index = shutil.copytree(squad.path, Path(scratch, "index"))
        flags = "--model", "openai:m", "--base-url", url, "--concurrency", CHAT_CONCURRENCY, "--cache-size", 0
        with serving("--index", index, *flags) as (client, server):
            ask_all(client, questions[:CLIENTS])
            calls.clear()
            sample = questions[: 10 * CHAT_CONCURRENCY]
            elapsed = seconds(ask_all, client, sample)
            ideal = sum(waited for _, _, waited in calls) / CHAT_CONCURRENCY
            print(f"chat path, {CHAT_CONCURRENCY} at once: {len(sample) / elapsed:.1f} questions a second, ", end="")
            print(f"{ideal / elapsed:.0%} of what the concurrency allows", flush=True)

            ingesting = [SELFRAG, "ingest", MANUAL, "--index", index]
            with subprocess.Popen(ingesting, stdout=subprocess.DEVNULL) as ingest:
                for part in range(ROUNDS):
                    outcomes = ask_all(client, questions[part::ROUNDS])
                    state = "under way" if ingest.poll() is None else f"ended with {ingest.returncode}"
                    print(f"{dict(outcomes)}, {resident_mb(server.pid):.0f} MB, ingest {state}", flush=True)
                ingest.terminate()

        with serving("--index", squad.path, "--cache-size", 0, "--queue", 16) as (client, server):
            for part in range(ROUNDS):
                started = time.perf_counter()
                outcomes = ask_all(client, questions[part::ROUNDS])
                rate = (outcomes.total() - outcomes[429]) / (time.perf_counter() - started)
                print(
                    f"local path: {dict(outcomes)}, {rate:.1f} a second, {resident_mb(server.pid):.0f} MB", flush=True
                )
