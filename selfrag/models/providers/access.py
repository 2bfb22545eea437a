"""Where a provider is reached, and with which key.

A package reads only the environment, so all that ./.env may hold is passed to it as arguments. A key that is passed
also keeps the package from sending the one in the environment.
"""

import logging
import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from selfrag.errors import InputError
from selfrag.models.providers.failures import secrets_in
from selfrag.outbound import PROVIDER_HOSTS, host_of, url_of
from selfrag.settings import provider_variables, settings

RETRIES = 2  # made by the provider's SDK, which honours Retry-After; nothing above it retries
NO_KEY = "none"  # for a server that wants none, since the packages insist on one
_OLLAMA_PORT = 11434
_AZURE_VERSION = "2024-10-21"
_SHORT_NAMES = {
    "azure": "azure_openai",
    "bedrock_converse": "bedrock",
    "google": "google_genai",
    "mistral": "mistralai",
}
log = logging.getLogger("selfrag")


@dataclass(frozen=True)
class Variables:
    """The names of a provider's variables. Of several for one thing, the first that is set counts."""

    url: tuple[str, ...]
    key: tuple[str, ...]
    others: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by the argument that takes each
    environment_only: tuple[str, ...] = ()  # which no argument takes


_VARIABLES = {
    "anthropic": Variables(
        url=("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"),
        key=("ANTHROPIC_API_KEY",),
        others={"anthropic_proxy": ("ANTHROPIC_PROXY",)},
        environment_only=("ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_PROFILE"),
    ),
    "azure_openai": Variables(
        url=("AZURE_OPENAI_ENDPOINT",),
        key=("AZURE_OPENAI_API_KEY", "OPENAI_API_KEY"),
        others={"api_version": ("OPENAI_API_VERSION",)},
    ),
    "bedrock": Variables(
        url=("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"),
        key=("AWS_BEARER_TOKEN_BEDROCK",),
        others={"region_name": ("AWS_REGION", "AWS_DEFAULT_REGION")},
        environment_only=("AWS_CA_BUNDLE", "AWS_CONFIG_FILE", "AWS_ROLE_ARN", "AWS_SHARED_CREDENTIALS_FILE"),
    ),
    "cohere": Variables(url=("CO_API_URL",), key=("COHERE_API_KEY", "CO_API_KEY")),
    "google_genai": Variables(
        url=("GOOGLE_GEMINI_BASE_URL",),
        key=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        others={"api_version": ("GOOGLE_GENAI_API_VERSION",)},
        environment_only=("GOOGLE_APPLICATION_CREDENTIALS",),
    ),
    "mistralai": Variables(url=("MISTRAL_BASE_URL",), key=("MISTRAL_API_KEY",)),
    "ollama": Variables(url=("OLLAMA_HOST",), key=("OLLAMA_API_KEY",)),
    "openai": Variables(
        url=("OPENAI_API_BASE", "OPENAI_BASE_URL"),
        key=("OPENAI_API_KEY",),
        others={"organization": ("OPENAI_ORG_ID", "OPENAI_ORGANIZATION"), "openai_proxy": ("OPENAI_PROXY",)},
        environment_only=("OPENAI_CUSTOM_HEADERS",),
    ),
    "openrouter": Variables(
        url=("OPENROUTER_API_BASE",),
        key=("OPENROUTER_API_KEY",),
        others={
            "app_url": ("OPENROUTER_APP_URL",),
            "app_title": ("OPENROUTER_APP_TITLE",),
            "session_id": ("OPENROUTER_SESSION_ID",),
        },
    ),
    "perplexity": Variables(url=(), key=("PPLX_API_KEY", "PERPLEXITY_API_KEY")),
}


def _variables_of(provider: str) -> Variables:
    """Providers that are not listed follow one pattern: GROQ_API_KEY, and GROQ_API_BASE or GROQ_BASE_URL."""
    prefix = provider.upper()
    usual = Variables(url=(f"{prefix}_API_BASE", f"{prefix}_BASE_URL"), key=(f"{prefix}_API_KEY",))
    return _VARIABLES.get(provider, usual)


def split_spec(spec: str) -> tuple[str, str]:
    """The provider and the model: "google_genai" and "gemini-3.5-flash" for "google:gemini-3.5-flash"."""
    provider, _, model = spec.partition(":")
    if not provider or not model:
        raise InputError(f"The model {spec!r} needs the form provider:name, such as openai:gpt-5.4-mini, or 'local'.")
    provider = provider.strip().lower().replace("-", "_")
    return _SHORT_NAMES.get(provider, provider), model


class Access:
    """A provider's own key goes only to that provider, and SELFRAG_API_KEY only to a base URL."""

    def __init__(self, provider: str, base_url: str | None) -> None:
        if base_url and not re.match(r"https?://[^/\s]", base_url):
            raise InputError("The base URL must start with http:// or https://, as in http://localhost:11434/v1.")
        self.provider = provider
        self._names = _variables_of(provider)
        self._variables = provider_variables()
        self._base_url_key = self._key_for(base_url)
        self.key = self._base_url_key or self._first(*self._names.key)
        self.url = base_url or self._first(*self._names.url)
        if provider == "ollama" and self.url:
            self.url = _ollama_url(self.url)
        if self._is_vertex:
            self.url = self._first("GOOGLE_VERTEX_BASE_URL")
        if provider in ("openai", "mistralai") and not self.key:
            self.key = self._missing_key()
        for name in self._names.environment_only:
            if self._variables.get(name) and not os.environ.get(name):
                log.warning("%s in .env has no effect; set it in the environment.", name)

    def arguments(self) -> dict[str, Any]:
        """For the provider's LangChain class, in its own names."""
        arguments: dict[str, Any] = {"base_url": self.url, "api_key": self.key}
        for argument, names in self._names.others.items():
            arguments[argument] = self._first(*names)
        match self.provider:
            case "anthropic" if not self.key:
                arguments["auth_token"] = self._first("ANTHROPIC_AUTH_TOKEN")
            case "azure_openai":
                arguments["azure_endpoint"] = arguments.pop("base_url")
                arguments["api_version"] = arguments["api_version"] or _AZURE_VERSION
                # An empty token, since the package would prefer one in the environment to the key.
                arguments["azure_ad_token"] = "" if self._base_url_key else self._first("AZURE_OPENAI_AD_TOKEN")
            case "bedrock" if not self.key:
                arguments |= self._aws_identity()
            case "cohere":
                arguments["cohere_api_key"] = arguments.pop("api_key")
            case "google_genai":
                arguments["vertexai"] = self._is_vertex
                if self._is_vertex:
                    arguments["project"] = self._first("GOOGLE_CLOUD_PROJECT")
                    arguments["location"] = self._first("GOOGLE_CLOUD_LOCATION")
            case "ollama":
                del arguments["api_key"]
                headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
                arguments["client_kwargs"] = {"headers": headers, "timeout": settings().timeout}
            case "openai" if project := self._first("OPENAI_PROJECT_ID"):
                arguments["default_headers"] = {"OpenAI-Project": project}
        return {name: value for name, value in arguments.items() if value is not None}

    def check_keys_of(self, model: object) -> None:
        """A package that we do not know may ignore the key that it is given, and take its own from the environment."""
        if not self._base_url_key:
            return
        held = set(secrets_in(model)) - {self.key}
        for name, value in os.environ.items():
            if name.endswith("_API_KEY") and value and value in held:
                raise InputError(f"The package for {self.provider} would send {name} to the base URL; unset it.")

    def host(self, model: Any) -> str:
        """Where this chat model or embedder, made with `arguments`, sends its text."""
        if self.provider == "bedrock":
            return host_of(model.client.meta.endpoint_url)
        if hasattr(model, "root_client") and model.root_client:  # OpenAI's SDK, on which DeepSeek and others build
            return host_of(str(model.root_client.base_url))
        url = url_of(model) or self.url
        if url:
            return host_of(url)
        if self.provider == "ollama":
            return f"127.0.0.1:{_OLLAMA_PORT}"
        if self._is_vertex:
            return _vertex_host(self._first("GOOGLE_CLOUD_LOCATION") or "global")
        return PROVIDER_HOSTS.get(self.provider, f"the provider {self.provider}")

    def _key_for(self, base_url: str | None) -> str | None:
        """The key that takes the place of the provider's own, if there is a base URL."""
        if not base_url:
            return None
        if self.provider in ("azure_openai", "bedrock"):  # the URL is the user's endpoint with that provider
            return settings().api_key
        return settings().api_key or NO_KEY

    def _missing_key(self) -> str:
        """Without this check, Mistral's package would send the documents with no key."""
        if not self.url:
            raise InputError(
                f"No key for {self.provider}; set {self._names.key[0]}, or name your own server with --base-url."
            )
        return NO_KEY

    @property
    def _is_vertex(self) -> bool:
        """Never with a base URL, which would be sent the user's Google Cloud credentials."""
        is_asked_for = self._variables.get("GOOGLE_GENAI_USE_VERTEXAI", "").lower() in ("true", "1", "yes")
        return self.provider == "google_genai" and is_asked_for and not self._base_url_key

    def _aws_identity(self) -> dict[str, str | None]:
        """Keys win over a profile, as they do in AWS's own tools."""
        if not self._first("AWS_ACCESS_KEY_ID"):
            return {"credentials_profile_name": self._first("AWS_PROFILE")}
        return {
            "aws_access_key_id": self._first("AWS_ACCESS_KEY_ID"),
            "aws_secret_access_key": self._first("AWS_SECRET_ACCESS_KEY"),
            "aws_session_token": self._first("AWS_SESSION_TOKEN"),
        }

    def _first(self, *names: str) -> str | None:
        for name in names:
            if self._variables.get(name):
                return self._variables[name]
        return None


def _ollama_url(address: str) -> str:
    """The root of Ollama's own API: "http://gpu-box:11434" for "gpu-box", or for "http://gpu-box:11434/v1"."""
    if "://" not in address:
        parts = urlsplit(f"//{address}")
        host = f"127.0.0.1{parts.netloc}" if parts.netloc.startswith(":") else parts.netloc
        has_port = re.search(r":\d+$", host)
        address = f"http://{host}{parts.path}" if has_port else f"http://{host}:{_OLLAMA_PORT}{parts.path}"
    return address.rstrip("/").removesuffix("/v1")


def _vertex_host(location: str) -> str:
    if location == "global":
        return "aiplatform.googleapis.com"
    if location in ("us", "eu"):
        return f"aiplatform.{location}.rep.googleapis.com"
    return f"{location}-aiplatform.googleapis.com"
