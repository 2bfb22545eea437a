"""A provider's failures in plain words.

Some packages raise LangChain's model errors. Ollama's, OpenRouter's, Bedrock's and all embeddings raise their own,
which are told apart by HTTP status and by name, since the package may be absent.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.exceptions import ContextOverflowError, ModelAuthenticationError, ModelRefusalError
from pydantic import BaseModel, SecretStr

from selfrag.errors import OutageError, one_line
from selfrag.outbound import host_of, is_hosted, url_of
from selfrag.settings import provider_variables

BLOCKED = "the provider's content filter blocked the question or a passage; reword it, or use another model."
DECLINED = "the model declined to handle the question or a passage; reword it, or use another model."

# Azure: "The response was filtered due to the prompt triggering our content management policy"
_FILTERED = re.compile(r"content[ _]?(?:filter|management|policy)", re.IGNORECASE)
# llama.cpp: "the request exceeds the available context size"; vLLM: "This model's maximum context length is 4096"
_OVERFLOW = re.compile(r"context[ _]?(size|length|window)|maximum context|(prompt|input) is too long", re.IGNORECASE)
# "sk-abc", the token of "Bearer abc", and the "user:password" of a URL
_LOOKS_SECRET = re.compile(r"\bsk-[\w*-]+|(?<=Bearer )\S+|(?<=://)[^/@\s]+(?=@)")
_SHORTEST_SECRET = 6  # a shorter value, such as "none", would blot out ordinary words


def outage(error: Exception, name: str, model: object) -> OutageError:
    return OutageError(f"{name}: {_explained(error, model)}", status=status_of(error), retry_after=_retry_after(error))


def is_rejection(error: Exception) -> bool:
    """Whether the request's form, rather than its content, its key or the server, may be at fault."""
    if _is_overflow(error) or _is_filtered(error) or _is_bad_key(error):
        return False
    status = status_of(error)
    if status == 500:  # llama.cpp's status for a schema that it cannot turn into a grammar
        return any(word in str(error) for word in ("response_format", "schema", "grammar"))
    return isinstance(error, NotImplementedError) or status in (400, 415, 422, 501)


def status_of(error: BaseException) -> int | None:
    """The HTTP status, from wherever the error or one of its causes keeps it."""
    for each in causes(error):
        response = getattr(each, "response", None)
        places = [
            getattr(each, "status_code", None),
            getattr(response, "status_code", None),
            getattr(each, "code", None),
            _aws_metadata(each).get("HTTPStatusCode"),
        ]
        for status in places:
            if isinstance(status, int) and status >= 400:
                return status
    return None


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then the one that it was raised from, and so on."""
    while error:
        yield error
        error = error.__cause__


def redact(error: Exception, model: object = None) -> str:
    """The error's text without keys, which servers echo."""
    text = str(error)
    for secret in sorted(_secrets(model), key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "***")
    text = _LOOKS_SECRET.sub("***", text)
    return one_line(Exception(text or type(error).__name__))


def _secrets(model: object) -> Iterator[str]:
    for name, value in provider_variables().items():
        if any(word in name for word in ("KEY", "TOKEN", "SECRET", "PASSWORD")):
            yield value
    yield from secrets_in(model)


def secrets_in(model: object) -> Iterator[str]:
    """The keys that a LangChain model or embedder holds."""
    if isinstance(model, BaseModel):
        for _, held in model:
            if isinstance(held, SecretStr):
                yield held.get_secret_value()


def _explained(error: Exception, model: object) -> str:
    url = url_of(model)
    server = f"the server at {host_of(url)}" if url else "the provider"
    status = status_of(error)
    if _is_filtered(error):
        return BLOCKED
    if isinstance(error, ModelRefusalError):
        return DECLINED
    if _is_bad_key(error):
        return f"{server} rejected the key ({status or 401}); set a valid one, for a base URL as SELFRAG_API_KEY."
    if status == 403:
        return f"{server} denied access (403); check that this account and region may use the model."
    if status == 404 and url and not is_hosted(url):
        return f"{server} has no such model (404); check the model's name, and the base URL."
    if status == 404:
        return f"{server} has no such model (404); check the model's name."
    if _is_overflow(error):
        return "the prompt exceeds the model's window; set --context-window to its real size."
    if status == 429:
        return f"{server} is limiting requests (429); wait, or check your quota."
    if _is_named(error, "Timeout"):
        return f"{server} did not answer in time; raise SELFRAG_TIMEOUT, or try again."
    if _is_named(error, "Connect"):
        return f"cannot reach {server}; check that it is running and that the URL is right."
    if type(error).__name__ == "RetryError" and isinstance(error.__cause__, Exception):  # itself, it says nothing
        error = error.__cause__
    return f"{server} failed ({redact(error, model)}); check the model and the server's log."


def _is_named(error: Exception, word: str) -> bool:
    """Whether the class of the error or of a cause has this word in its name, as ReadTimeoutError has "Timeout"."""
    return any(word in type(each).__name__ for each in causes(error))


def _is_bad_key(error: Exception) -> bool:
    status = status_of(error)
    is_googles_way = status == 400 and "API key" in str(error)
    return isinstance(error, ModelAuthenticationError) or status == 401 or is_googles_way


def _is_overflow(error: Exception) -> bool:
    return isinstance(error, ContextOverflowError) or bool(_OVERFLOW.search(str(error)))


def _is_filtered(error: Exception) -> bool:
    return any(_FILTERED.search(f"{type(each).__name__} {getattr(each, 'code', '')} {each}") for each in causes(error))


def _retry_after(error: Exception) -> float | None:
    """The seconds in the Retry-After header, such as "30" or "1.5"."""
    for each in causes(error):
        response = getattr(each, "response", each)
        headers = _aws_metadata(each).get("HTTPHeaders") or getattr(response, "headers", None) or {}
        seconds = headers.get("retry-after", "")
        if re.fullmatch(r"\d{1,6}(\.\d+)?", seconds):
            return float(seconds)
    return None


def _aws_metadata(error: BaseException) -> Mapping[str, Any]:
    """AWS's errors keep the response as a dict."""
    response = getattr(error, "response", None)
    return response.get("ResponseMetadata", {}) if isinstance(response, dict) else {}
