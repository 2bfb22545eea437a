"""Which hosts see documents."""

import logging
from urllib.parse import urlsplit

log = logging.getLogger("selfrag.outbound")

# Where a provider's package connects when it is given no URL. Azure has no such host, and Ollama's is the user's own.
PROVIDER_HOSTS = {
    "anthropic": "api.anthropic.com",
    "google_genai": "generativelanguage.googleapis.com",
    "mistralai": "api.mistral.ai",
    "openai": "api.openai.com",
    "openrouter": "openrouter.ai",
}
_URL_FIELDS = (
    "azure_endpoint",
    "openai_api_base",
    "anthropic_api_url",
    "openrouter_api_base",
    "base_url",
    "endpoint",
    "endpoint_url",
)


def announce(host: str) -> None:
    """The command shows it, once for each host. An app sees it in its log, at the level INFO."""
    log.info("Text from your documents goes to %s.", host)


def url_of(model: object) -> str | None:
    """Where a LangChain model or embedder was told to connect."""
    for field in _URL_FIELDS:
        url = getattr(model, field, None)
        if url and isinstance(url, str):
            return url
    return None


def is_url(name: object) -> bool:
    """Whether something given in the place of a path is a web address. A `Path` never is."""
    return isinstance(name, str) and name.lower().startswith(("http://", "https://"))


def host_of(url: str) -> str:
    """With its port, and without any user name or password."""
    return urlsplit(url if "//" in url else f"//{url}").netloc.rpartition("@")[2]


def is_hosted(url: str) -> bool:
    """Whether it is a provider's public address, such as https://api.mistral.ai/v1."""
    return host_of(url) in PROVIDER_HOSTS.values()


def own_server(model: object) -> str:
    """The URL of the user's own server that the model is on, without its secrets; empty if it is on none."""
    url = url_of(model)
    if not url or is_hosted(url):
        return ""
    parts = urlsplit(url if "//" in url else f"http://{url}")
    return f"{parts.scheme}://{host_of(url)}{parts.path}"
