"""Make a chat model from `provider:name`. Each provider's package has its own names and units for the same things."""

import re
from typing import Any

from langchain_core.language_models import BaseChatModel

from selfrag.errors import InputError, one_line
from selfrag.models.chat.failures import redact
from selfrag.outbound import announce, destination
from selfrag.settings import provider_variables, settings

RETRIES = 2  # made by the provider's SDK, which honours Retry-After; nothing above it retries
OLLAMA_WINDOW = 8192
_SAME_AS = {"bedrock": "bedrock_converse", "google": "google_genai", "mistral": "mistralai", "azure": "azure_openai"}
_AZURE_VERSION = "2024-10-21"


def connect(spec: str, base_url: str | None, window: int | None) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    provider, _, name = spec.partition(":")
    if not provider or not name:
        raise InputError(f"The model {spec!r} needs the form provider:name, such as openai:gpt-5.4-mini, or 'local'.")
    provider = _SAME_AS.get(provider, provider)
    with provider_variables(with_keys=not base_url or provider == "azure_openai") as variables:
        arguments = credentials(provider, base_url, variables) | _patience(provider, window)
        try:
            model: BaseChatModel = init_chat_model(name, model_provider=provider, disable_streaming=True, **arguments)
        except ImportError as error:
            hint = "; Ollama also works as openai:NAME with --base-url" if provider == "ollama" else ""
            raise InputError(f"{one_line(error)}{hint}") from None
        except Exception as error:
            raise InputError(f"Cannot set up {spec}: {redact(error)}") from None
        announce(destination(model, provider, variables))
    # Reasoning models reject a temperature, or loop at 0. Of a hosted model with no profile, nothing is known.
    profile = getattr(model, "profile", None) or {}
    is_plain = profile.get("temperature") and not profile.get("reasoning_output")
    if is_plain or (not profile and (provider == "ollama" or (base_url and provider == "openai"))):
        return model.model_copy(update={"temperature": 0})
    return model


def _patience(provider: str, window: int | None) -> dict[str, Any]:
    seconds = settings().timeout
    if provider == "ollama":  # it would write on for ever, and cut a long prompt in silence
        window = window or OLLAMA_WINDOW
        return {"client_kwargs": {"timeout": seconds}, "num_ctx": window, "num_predict": window}
    whole = {"openrouter": round(1000 * seconds)} | dict.fromkeys(
        ["mistralai", "bedrock_converse"], max(round(seconds), 1)
    )
    return {"timeout": whole.get(provider, seconds), "max_retries": RETRIES}


def credentials(provider: str, base_url: str | None, variables: dict[str, str]) -> dict[str, Any]:
    """A provider's key goes only to that provider, whose package finds it; SELFRAG_API_KEY only to a base URL."""
    if base_url and not re.match(r"https?://[^/\s]", base_url):
        raise InputError("The base URL must start with http:// or https://, as in http://localhost:11434/v1.")
    arguments: dict[str, Any] = {}
    if base_url:
        arguments["azure_endpoint" if provider == "azure_openai" else "base_url"] = base_url
        if key := settings().api_key:
            arguments["api_key"] = key
        elif provider not in ("azure_openai", "ollama", "bedrock_converse"):
            arguments["api_key"] = "none"  # the package insists on one
    elif provider == "openai":
        # Named here, so that the window and the messages are those for a server of one's own.
        if url := variables.get("OPENAI_API_BASE") or variables.get("OPENAI_BASE_URL"):
            return {"base_url": url, "api_key": variables.get("OPENAI_API_KEY") or "none"}
        if not variables.get("OPENAI_API_KEY"):
            raise InputError("No key for OpenAI; set OPENAI_API_KEY, or name your own server with --base-url.")
    if provider == "azure_openai":
        arguments["api_version"] = variables.get("OPENAI_API_VERSION", _AZURE_VERSION)
    return arguments
