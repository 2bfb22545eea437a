"""Which hosts see documents."""

import logging
from collections.abc import Mapping
from urllib.parse import urlsplit

log = logging.getLogger("selfrag.outbound")

_URL_FIELDS = ("openai_api_base", "azure_endpoint", "base_url", "anthropic_api_url", "endpoint", "endpoint_url")
# For packages that keep no URL on the model: the variable that overrides their host, and that host.
_USUAL_HOSTS = {
    "openai": ("OPENAI_BASE_URL", "api.openai.com"),
    "ollama": ("OLLAMA_HOST", "127.0.0.1:11434"),
    "google_genai": ("GOOGLE_GEMINI_BASE_URL", "generativelanguage.googleapis.com"),
    "mistralai": ("MISTRAL_BASE_URL", "api.mistral.ai"),
    "openrouter": ("OPENROUTER_API_BASE", "openrouter.ai"),
    "bedrock_converse": ("AWS_ENDPOINT_URL", "Amazon Bedrock (amazonaws.com)"),
}


def announce(host: str) -> None:
    """The command shows it, once for each host. An app sees it in its log, at the level INFO."""
    log.info("Text from your documents goes to %s.", host)


def url_of(model: object) -> str | None:
    """Where a LangChain model or embedder was told to connect."""
    for field in _URL_FIELDS:
        if (url := getattr(model, field, None)) and isinstance(url, str):
            return str(url)
    return None


def host_of(url: str) -> str:
    """With its port, and without any user name or password."""
    return urlsplit(url if "//" in url else f"//{url}").netloc.rpartition("@")[2]


def own_server(model: object) -> str:
    """The model's base URL without its secrets, fit to be stored; empty if it has none."""
    url = url_of(model)
    return f"{urlsplit(url).scheme}://{host_of(url)}{urlsplit(url).path}" if url else ""


def destination(model: object, provider: str, variables: Mapping[str, str]) -> str:
    variable, usual = _USUAL_HOSTS.get(provider, ("", f"the provider {provider}"))
    url = url_of(model) or variables.get(variable)
    return host_of(url) if url else usual
