"""Ask your documents: an answer with checked citations, or a refusal that says what was found."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from selfrag.errors import InputError, OutageError, SelfRagError, StorageError

if TYPE_CHECKING:
    from selfrag.api import as_tool, build_graph, check
    from selfrag.index import Index

__all__ = ["Index", "InputError", "OutageError", "SelfRagError", "StorageError", "as_tool", "build_graph", "check"]


def __getattr__(name: str) -> Any:
    """Import on first use: LangGraph alone takes a second, which `selfrag --help` should not pay."""
    if name not in __all__:
        raise AttributeError(f"module 'selfrag' has no attribute {name!r}")
    return getattr(import_module("selfrag.index" if name == "Index" else "selfrag.api"), name)
