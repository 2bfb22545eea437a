"""A loopback chat server that takes 300 ms a call and 5 ms an output token.

Its replies have the shape and length of a capable model's, for an answer of two sentences.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from selfrag.units import passage_from, units_of
from tests.fakes import completion, openai_server, prompt_name

CALL_SECONDS, TOKEN_SECONDS = 0.3, 0.005
_QUESTION = re.compile(r"<(?:question|message)>\n(.*?)\n</", re.DOTALL)  # the router's prompt has it as a message


class Call(NamedTuple):
    question: str  # empty if the prompt is not one of selfrag's
    started: float
    ended: float
    tokens_in: int
    tokens_out: int


def tokens(text: str) -> int:
    """About what OpenAI's tokenizers give: a word or a run of signs is a token."""
    return len(re.findall(r"[A-Za-z]{1,8}|\d{1,3}|[^\w\s]{1,3}", text))


def _reply(prompt: str) -> Any:
    passage = re.search(r"<passage [^\n]*\n(.*?)\n</passage>", prompt, re.DOTALL)
    answer = [unit.reading for unit in units_of(passage_from(passage[1]))[:2]] if passage else []
    match prompt_name(prompt):
        case "route":
            return {"action": "search", "text": "", "plan": [], "language": "en"}
        case "grade_passages":
            return {"relevant": [1, 2], "verdict": "sufficient", "missing": "", "plan": []}
        case "generate":
            return {"sentences": [{"text": text, "cites": [1]} for text in answer], "next_query": ""}
        case "check_groundedness":
            quotes = [" ".join(text.split()[:5]) for text in re.findall(r"<sentence [^\n]*\n(.*)", prompt)]
            verdict = {"problem": "", "support": "full"}
            return {"sentences": [{"id": n, "quotes": [quote], **verdict} for n, quote in enumerate(quotes, 1)]}
        case "check_usefulness":
            return {"score": 5, "missing": "", "next_query": ""}
        case "Grade,":
            return {"binary_score": "yes"}
    return " ".join(answer)


@contextmanager
def paced_server() -> Iterator[tuple[str, list[Call]]]:
    """Yields its URL, and the calls that it has answered."""
    calls = []

    def respond(body: dict[str, Any]) -> tuple[int, Any]:
        started, prompt = time.perf_counter(), "\n".join(message["content"] for message in body["messages"])
        reply = _reply(prompt)
        text = reply if isinstance(reply, str) else json.dumps(reply, separators=(",", ":"))
        tokens_in, tokens_out = tokens(prompt), tokens(text)
        time.sleep(max(started + CALL_SECONDS + TOKEN_SECONDS * tokens_out - time.perf_counter(), 0))
        question = _QUESTION.search(prompt)
        calls.append(Call(question[1] if question else "", started, time.perf_counter(), tokens_in, tokens_out))
        return completion(body, text, prompt_tokens=tokens_in, completion_tokens=tokens_out)

    with openai_server(respond) as (url, _):
        yield url, calls
