"""A trace holds passages. So the commands send one only under SELFRAG_TRACING, whatever the shell has inherited."""

import os

from selfrag.outbound import announce, host_of
from selfrag.settings import settings

_SWITCHES = ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2")
_RETIRED_SWITCHES = ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")  # with tracing off, LangChain raises if either is set


def trace_only_if_asked() -> None:
    import langsmith

    is_asked = settings().tracing
    langsmith.configure(enabled=is_asked)
    for name in _RETIRED_SWITCHES:
        os.environ.pop(name, None)
    if is_asked:
        endpoint = os.environ.get("LANGSMITH_ENDPOINT") or os.environ.get("LANGCHAIN_ENDPOINT")
        announce(host_of(endpoint or "api.smith.langchain.com"))


def tracing_variables() -> dict[str, str]:
    """The same for a server that the command starts."""
    return dict.fromkeys(_SWITCHES, "true" if settings().tracing else "false")
