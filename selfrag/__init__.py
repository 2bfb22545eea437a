"""Ask your documents: an answer with checked citations, or a refusal that says what was found."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from selfrag.errors import InputError, OutageError, SelfRagError, StorageError

if TYPE_CHECKING:
    from selfrag.api import as_middleware, build_graph, check
    from selfrag.graph.by_filter import by_filter
    from selfrag.grids import grid
    from selfrag.grids.cells import GridCell, GridRow
    from selfrag.index import Index
    from selfrag.options import Options
    from selfrag.records import Citation, Claim, Finding, Passage, Refusal, Result, TraceStep, Usage
    from selfrag.tool import as_tool

__all__ = [
    "Citation",
    "Claim",
    "Finding",
    "GridCell",
    "GridRow",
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
    "by_filter",
    "check",
    "grid",
]
_HOMES = {
    "GridCell": "grids.cells",
    "GridRow": "grids.cells",
    "Index": "index",
    "Options": "options",
    "as_middleware": "api",
    "as_tool": "tool",
    "build_graph": "api",
    "by_filter": "graph.by_filter",
    "check": "api",
    "grid": "grids",
}


def __getattr__(name: str) -> Any:
    """Import on first use: LangGraph alone takes a second, which `selfrag --help` should not pay."""
    if name not in __all__:
        raise AttributeError(f"module 'selfrag' has no attribute {name!r}")
    return getattr(import_module(f"selfrag.{_HOMES.get(name, 'records')}"), name)
