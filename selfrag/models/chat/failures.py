"""A provider's failures in plain words. They are told apart by status and name: its package may be absent."""

import os
import re
from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessage

from selfrag.errors import OutageError, one_line
from selfrag.outbound import host_of, url_of

_FILTERED = re.compile(
    r"(?i)content[ _]?(?:filter|management|policy)|guardrail_intervened"
    r"|^(?:safety|prohibited_content|blocklist|recitation)$"
)


def status_of(error: BaseException) -> int | None:
    for each in _causes(error):
        reply = getattr(each, "response", None)
        boto = reply.get("ResponseMetadata", {}).get("HTTPStatusCode") if isinstance(reply, dict) else None
        for status in (
            getattr(each, "status_code", None),
            getattr(reply, "status_code", None),
            getattr(each, "code", None),
            boto,
        ):
            if isinstance(status, int) and status >= 400:
                return status
    return None


def is_overflow(error: Exception) -> bool:
    said = r"(?i)context[ _]?(size|length|window|overflow)|maximum context|(prompt|input) is too long"
    return bool(re.search(said, f"{type(error).__name__} {error}"))


def is_rejection(error: Exception) -> bool:
    """Whether the request's form, rather than its content or the server, is at fault."""
    status = status_of(error)
    blames_schema = status == 500 and any(word in str(error) for word in ("response_format", "schema", "grammar"))
    is_malformed = isinstance(error, NotImplementedError) or status in (400, 415, 422, 501) or blames_schema
    return is_malformed and not (is_overflow(error) or _is_filtered(error) or "API key" in str(error))


def raise_if_declined(reply: AIMessage, endings: set[str], name: str) -> None:
    if any(map(_FILTERED.search, endings)) or reply.response_metadata.get("prompt_feedback", {}).get("block_reason"):
        raise OutageError(f"{name}: {_BLOCKED}")
    if "refusal" in endings or reply.additional_kwargs.get("refusal"):
        raise OutageError(f"{name}: {_DECLINED}")


_BLOCKED = "the provider's content filter blocked the question or a passage; reword it, or use another model."
_DECLINED = "the model declined to handle the question or a passage; reword it, or use another model."


def outage(error: Exception, name: str, model: object) -> OutageError:
    return OutageError(f"{name}: {_explained(error, model)}", status=status_of(error), retry_after=_retry_after(error))


def _explained(error: Exception, model: object) -> str:
    url = url_of(model)
    server = f"the server at {host_of(url)}" if url else "the provider"
    status, kind = status_of(error), " ".join(type(each).__name__ for each in _causes(error))
    if _is_filtered(error):
        return _BLOCKED
    if "Refusal" in kind:
        return _DECLINED
    if status == 401 or "Authentication" in kind or (status == 400 and "API key" in str(error)):
        return f"{server} rejected the key ({status or 401}); set a valid one, for a base URL as SELFRAG_API_KEY."
    if status == 403:
        return f"{server} denied access (403); check that this account and region may use the model."
    if status == 404:
        return f"{server} has no such model (404); check the model's name{', and the base URL' * bool(url)}."
    if is_overflow(error):
        return "the prompt exceeds the model's window; set --context-window to its real size."
    if status == 429:
        return f"{server} is limiting requests (429); wait, or check your quota."
    if "Timeout" in kind:
        return f"{server} did not answer in time; raise SELFRAG_TIMEOUT, or try again."
    if "Connect" in kind:
        return f"cannot reach {server}; check that it is running and that the URL is right."
    return f"{server} failed ({redact(error, model)}); check the model and the server's log."


def _is_filtered(error: Exception) -> bool:
    return any(_FILTERED.search(f"{type(each).__name__} {getattr(each, 'code', '')} {each}") for each in _causes(error))


def _retry_after(error: Exception) -> float | None:
    for each in _causes(error):
        reply: Any = getattr(each, "response", each)
        headers = (
            reply.get("ResponseMetadata", {}).get("HTTPHeaders")
            if isinstance(reply, dict)
            else getattr(reply, "headers", None)
        )
        if re.fullmatch(r"\d{1,6}(\.\d+)?", seconds := (headers or {}).get("retry-after", "")):
            return float(seconds)
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def redact(error: Exception, model: object = None) -> str:
    """The error's text without keys, which servers echo."""
    secrets = [value for name, value in os.environ.items() if re.search("KEY|TOKEN|SECRET|PASSWORD", name)]
    secrets += [
        each.get_secret_value() for each in getattr(model, "__dict__", {}).values() if hasattr(each, "get_secret_value")
    ]
    text = str(error)
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***") if len(secret) > 5 else text
    text = re.sub(r"\bsk-[\w*-]+|(?<=Bearer )\S+|(?<=://)[^/@\s]+(?=@)", "***", text)
    return one_line(Exception(text or type(error).__name__))
