"""Continue a prompt on a completions endpoint, with the likeliest tokens at each position."""

import math
from typing import NamedTuple

from openai import OpenAI, OpenAIError
from pydantic import BaseModel, Field, ValidationError

from selfrag.errors import InputError, OutageError
from selfrag.models.providers import access, failures
from selfrag.models.providers.deadline import within
from selfrag.models.reflection import form
from selfrag.outbound import announce, host_of
from selfrag.roles import Meter
from selfrag.settings import settings

_DECODING = {
    "temperature": 0,
    "logprobs": 20,  # tokens at each position; vLLM gives no more unless it is told to
    "skip_special_tokens": False,  # this and the next are vLLM's
    "spaces_between_special_tokens": False,
}


class Position(NamedTuple):
    token: str  # the one that was written
    chances: dict[str, float]  # of the likeliest tokens, from 0 to 1


class Completion(NamedTuple):
    text: str
    positions: list[Position]
    was_cut: bool  # by the limit on its length


class _Candidate(BaseModel):
    token: str
    logprob: float | None  # None stands for minus infinity, which JSON lacks


class _Step(BaseModel):
    token: str
    top_logprobs: list[_Candidate] = []


class _Logprobs(BaseModel):
    """llama.cpp fills in `content`. vLLM fills in the other two, as OpenAI's completions do."""

    content: list[_Step] | None = None
    tokens: list[str] | None = None
    top_logprobs: list[dict[str, float | None] | None] | None = None

    def positions(self) -> list[Position]:
        positions = []
        for step in self.content or []:
            positions.append(_position(step.token, {each.token: each.logprob for each in step.top_logprobs}))
        for token, logprobs in zip(self.tokens or [], self.top_logprobs or [], strict=False):
            positions.append(_position(token, logprobs or {}))
        return positions


def _position(token: str, logprobs: dict[str, float | None]) -> Position:
    return Position(token, {each: math.exp(logprob) for each, logprob in logprobs.items() if logprob is not None})


class _Choice(BaseModel):
    text: str
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class CompletionClient:
    def __init__(self, spec: str, base_url: str | None) -> None:
        self._spec = spec
        _, self._model = access.split_spec(spec)
        if not base_url:
            raise InputError(f"{spec} runs on a server of your own; add --base-url, such as http://localhost:8080/v1.")
        self.base_url = base_url
        self._timeout = settings().timeout
        key = access.Access("reflection", base_url).key
        self._sdk = OpenAI(base_url=base_url, api_key=key, timeout=self._timeout, max_retries=access.RETRIES)
        announce(host_of(base_url))

    def complete(self, prompt: str, most_tokens: int, meter: Meter) -> Completion:
        reply = self._send(prompt, most_tokens)
        usage, choice = reply.usage or _Usage(), reply.choices[0]
        meter.count(usage.prompt_tokens, usage.completion_tokens)
        positions = choice.logprobs.positions() if choice.logprobs else []
        completion = Completion(choice.text, positions, was_cut=choice.finish_reason == "length")
        self._check_the_server(completion)
        return completion

    def _send(self, prompt: str, most_tokens: int) -> _Reply:
        body = {"model": self._model, "prompt": prompt, "max_tokens": most_tokens, **_DECODING}
        try:
            sent = within(self._timeout, lambda: self._sdk.post("/completions", body=body, cast_to=bytes))
            return _Reply.model_validate_json(sent.decode(errors="replace"))
        except (OpenAIError, TimeoutError) as error:
            raise failures.outage(error, self._spec, self) from None  # the cause may hold the key
        except ValidationError:
            raise OutageError(f"{self._spec}: the server's reply is no completion; check the base URL.") from None

    def _check_the_server(self, completion: Completion) -> None:
        has_chances = any(position.chances for position in completion.positions)
        if completion.text and not has_chances:
            raise OutageError(
                f"{self._spec}: the server gives no log-probabilities; serve the model with llama.cpp or vLLM."
            )
        if _hides_tokens(completion):
            raise OutageError(
                f"{self._spec}: the server hides the reflection tokens; start llama-server with --special, "
                "or use a server that honours skip_special_tokens."
            )


def _hides_tokens(completion: Completion) -> bool:
    """Whether the first token is missing from the text: llama.cpp leaves it blank, and vLLM names it all the same.

    The end of the text is blank too, but nothing comes after that. So is a piece of a character, but then the
    reflection tokens are still named among its rivals.
    """
    if not completion.positions:
        return False
    first, *later = completion.positions
    if first.token in form.TOKENS:
        return first.token not in completion.text
    goes_on = completion.was_cut or bool(later)
    return not first.token and goes_on and first.chances.keys().isdisjoint(form.TOKENS)
