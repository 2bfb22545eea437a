"""The chat path against the loop of LangGraph's Self-RAG tutorial, and a batch against one at a time."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from evals.prepare import WORK, prepare
from evals.speed import paced_server as paced
from evals.speed.measure import SELFRAG, process, seconds
from evals.speed.paced_server import paced_server
from selfrag import build_graph

K, QUESTIONS, AT_ONCE = 8, 10, 16


class Grade(BaseModel):
    binary_score: str


def tutorial_loop(retriever: Any, url: str) -> Callable[[dict[str, str]], str]:
    """Its good path: one grading call a passage, in turn, then the answer and two checks."""
    model = ChatOpenAI(model="m", base_url=url, api_key="none", temperature=0)
    grader = model.with_structured_output(Grade)

    def passes(criterion: str, material: str) -> bool:
        return (
            grader.invoke([("system", f"Grade, yes or no, whether {criterion}."), ("human", material)]).binary_score
            == "yes"
        )

    def ask(turn: dict[str, str]) -> str:
        question = turn["question"]
        found = [document.page_content for document in retriever.invoke(question)]
        kept = [text for text in found if passes("the document bears on the question", f"{text}\n\n{question}")]
        context = "\n".join(f"<passage >\n{text}\n</passage>" for text in kept)
        answer = model.invoke(f"Answer briefly from the context.\n{context}\n{question}").text
        passes("the facts support the answer", f"{context}\n\n{answer}")
        passes("the answer resolves the question", f"{question}\n\n{answer}")
        return answer

    return ask


async def _at_once(graph: Any, turns: list[dict[str, str]]) -> None:
    with patch.multiple(paced, CALL_SECONDS=1.0, TOKEN_SECONDS=0):
        await asyncio.gather(*map(graph.ainvoke, turns))


def main(data: Path) -> None:
    _, index, cases = next(prepare(data, ["squad"]))
    turns = [{"question": case.question} for case in cases if case.kind == "answerable"]
    with paced_server() as (url, calls):
        graph = {
            grader: build_graph(index.as_retriever(), "openai:m", grader, base_url=url, k=K, context_window=16_000)
            for grader in (None, "local")
        }
        systems = {
            "tutorial": tutorial_loop(index.as_retriever(K), url),
            "selfrag": graph[None].invoke,
            "default budget": build_graph(
                index.as_retriever(), "openai:m", base_url=url, context_window=128_000
            ).invoke,
            "local grader": graph["local"].invoke,
        }
        times = {}
        for name, ask in systems.items():
            ask(turns[-1])
            calls.clear()
            times[name] = sum(seconds(ask, turn) for turn in turns[:QUESTIONS]) / QUESTIONS
            tokens_in = sum(call.tokens_in for call in calls) / QUESTIONS
            tokens_out = sum(call.tokens_out for call in calls) / QUESTIONS
            print(
                f"{name}: {times[name]:.2f} s, {times[name] / times['tutorial']:.2f} of the tutorial's; "
                f"{len(calls) / QUESTIONS:.1f} calls, {tokens_in:.0f} tokens in, {tokens_out:.0f} out"
            )
        with asyncio.Runner() as loop:
            _, one, *many = (seconds(loop.run, _at_once(graph[None], turns[:number])) for number in (1, 1, 60, 60, 60))
        print(f"ainvoke: 60 at once take {', '.join(f'{each / one:.2f}' for each in many)} times as long as one")
        rates = {}
        for concurrency, number in ((1, QUESTIONS), (AT_ONCE, AT_ONCE * QUESTIONS)):
            (WORK / "batch.jsonl").write_text("\n".join(map(json.dumps, turns[:number])))
            flags = "--index", index.path, "--model", "openai:m", "--base-url", url, "--concurrency", concurrency
            run = process(SELFRAG, "ask", "--batch", WORK / "batch.jsonl", *flags)
            assert [json.loads(line)["question"] for line in run.output.splitlines()] == [
                each["question"] for each in turns[:number]
            ]
            rates[concurrency] = number / run.seconds
        gain = rates[AT_ONCE] / rates[1]
        print(f"batch: {rates[AT_ONCE]:.2f} against {rates[1]:.2f} questions a second, {gain:.1f} times")
