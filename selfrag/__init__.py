"""Ask your documents: an answer with checked citations, or a refusal that says what was found."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from selfrag.errors import InputError, OutageError, SelfRagError, StorageError

if TYPE_CHECKING:
    from selfrag.api import as_middleware, as_tool, build_graph, check
    from selfrag.index import Index
    from selfrag.options import Options
    from selfrag.records import Citation, Claim, Finding, Passage, Refusal, Result, TraceStep, Usage

__all__ = [
    "Citation",
    "Claim",
    "Finding",
    "Index",
    "InputError",
    "Options",
    "OutageError",
    "Passage",
    "Refusal",
    "Result",
    "SelfRagError",
    "StorageError",
    "TraceStep",
    "Usage",
    "as_middleware",
    "as_tool",
    "build_graph",
    "check",
]


def __getattr__(name: str) -> Any:
    """Import on first use: LangGraph alone takes a second, which `selfrag --help` should not pay."""
    if name not in __all__:
        raise AttributeError(f"module 'selfrag' has no attribute {name!r}")
    home = {"Index": "index", "Options": "options"}.get(name, "api" if name.islower() else "records")
    return getattr(import_module(f"selfrag.{home}"), name)
