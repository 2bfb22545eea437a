"""Make a chat model from `provider:name`, and put a provider's failures in plain words."""

import os
import re
from typing import Any
from urllib.parse import urlsplit

from langchain_core import exceptions
from langchain_core.language_models import BaseChatModel

from selfrag.errors import InputError, OutageError, one_line
from selfrag.settings import settings, variable

RETRIES = 2  # made by the provider's SDK, which honours Retry-After; nothing above it retries


def connect(spec: str, base_url: str | None, max_tokens: int | None) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    provider, _, name = spec.partition(":")
    if not provider or not name:
        raise InputError(f"The model {spec!r} needs the form provider:name, such as openai:gpt-4o-mini, or 'local'.")
    arguments: dict[str, Any] = {
        "temperature": 0,
        "disable_streaming": True,
        **patience(),
        **credentials(provider, base_url),
    }
    if max_tokens:
        arguments["max_tokens"] = max_tokens
    try:
        model: BaseChatModel = init_chat_model(name, model_provider=provider, **arguments)
    except ImportError as error:
        hint = "; Ollama also works as openai:NAME with --base-url" if provider == "ollama" else ""
        raise InputError(f"{one_line(error)}{hint}") from None
    except Exception as error:
        raise InputError(f"Cannot set up {spec}: {redact(error)}") from None
    return model


def patience() -> dict[str, Any]:
    return {"timeout": settings().timeout, "max_retries": RETRIES}


def credentials(provider: str, base_url: str | None) -> dict[str, Any]:
    """A provider's own key goes only to that provider, never to a server at `base_url`."""
    key = settings().api_key
    if base_url:
        if not re.match(r"https?://[^/\s]", base_url):
            raise InputError("The base URL must start with http:// or https://, as in http://localhost:11434/v1.")
        return {"base_url": base_url} | ({"api_key": key or "none"} if key or provider != "ollama" else {})
    key = key or variable(f"{provider.upper()}_API_KEY")
    if not key and provider == "openai":
        raise InputError("No key for OpenAI; set OPENAI_API_KEY, or name your own server with --base-url.")
    return {"api_key": key} if key else {}


def status_of(error: Exception) -> int | None:
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else None


def is_overflow(error: Exception) -> bool:
    said = re.search(r"context[ _](size|length|window)|maximum context|prompt is too long", str(error), re.IGNORECASE)
    return isinstance(error, exceptions.ContextOverflowError) or bool(said)


def outage(error: Exception, name: str, model: object) -> OutageError:
    url = getattr(model, "openai_api_base", None) or getattr(model, "base_url", None)
    server = f"the server at {urlsplit(str(url)).netloc.rpartition('@')[2]}" if url else "the provider"
    status, kind = status_of(error), type(error).__name__
    if status in (401, 403) or isinstance(error, exceptions.ModelAuthenticationError):
        key = "SELFRAG_API_KEY" if url else "its API key variable, such as OPENAI_API_KEY,"
        return OutageError(f"{name}: {server} rejected the key ({status or 401}); set {key} to a valid one.")
    if status == 404 or isinstance(error, exceptions.ModelNotFoundError):
        path = ", and that the base URL ends in /v1" if url else ""
        return OutageError(f"{name}: {server} has no such model (404); check the model's name{path}.")
    if is_overflow(error):
        return OutageError(f"{name}: the prompt exceeds the model's window; set --context-window to its real size.")
    if status == 429:
        return OutageError(f"{name}: {server} is limiting requests (429); wait, or check your quota.")
    if "Timeout" in kind:
        return OutageError(f"{name}: {server} did not answer in time; raise SELFRAG_TIMEOUT, or try again.")
    if "Connect" in kind:
        return OutageError(f"{name}: cannot reach {server}; check that it is running and that the URL is right.")
    return OutageError(f"{name}: {server} failed ({redact(error, model)}); check the model and the server's log.")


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
