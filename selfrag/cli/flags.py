"""Flags that several commands share. Each falls back to its SELFRAG_* setting."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from selfrag.errors import InputError
from selfrag.outbound import is_url


class RetrieveMode(StrEnum):
    auto = "auto"
    always = "always"


class StrictnessLevel(StrEnum):
    lenient = "lenient"
    balanced = "balanced"
    strict = "strict"


_MODELS, _LOOP = "Models", "The loop"

IndexFolder = Annotated[str | None, Option("--index", metavar="DIR", help="The index.", show_default=".selfrag")]
Docs = Annotated[list[str] | None, Option("--docs", metavar="PATH", help="Sync this path or URL, and ask only it.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Batch = Annotated[str | None, Option(metavar="FILE", help="JSON Lines in and out; `-` is standard input.")]
Concurrency = Annotated[
    int | None, Option(min=1, max=512, help="Questions under way at once.", show_default="16; local: the cores")
]
Log = Annotated[str | None, Option(metavar="FILE", help="Append each result, with its settings, for audit.")]
Model = Annotated[
    str | None,
    Option(
        metavar="PROVIDER:NAME",
        help="A chat model, such as openai:gpt-5.4-mini.",
        show_default="local",
        rich_help_panel=_MODELS,
    ),
]
Grader = Annotated[
    str | None,
    Option(
        metavar="PROVIDER:NAME|local",
        help="Who makes the judgements.",
        show_default="the model",
        rich_help_panel=_MODELS,
    ),
]
BaseUrl = Annotated[
    str | None, Option(metavar="URL", help="Your own server: Ollama, vLLM or llama.cpp.", rich_help_panel=_MODELS)
]
ContextWindow = Annotated[
    int | None, Option(min=1, metavar="TOKENS", help="The chat model's window.", rich_help_panel=_MODELS)
]
Embeddings = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="A hub name, a folder or provider:name.",
        show_default="the index's",
        rich_help_panel=_MODELS,
    ),
]
K = Annotated[
    int | None,
    Option(
        "-k", "--k", min=1, max=50, help="Passages a round.", show_default="a budget; local: 20", rich_help_panel=_LOOP
    ),
]
Retrieve = Annotated[
    RetrieveMode | None,
    Option(help="Whether small talk may skip the search.", show_default="auto", rich_help_panel=_LOOP),
]
Strictness = Annotated[
    StrictnessLevel | None, Option(help="Stricter refuses more.", show_default="balanced", rich_help_panel=_LOOP)
]
Candidates = Annotated[
    int | None, Option(min=1, max=8, help="Drafts to choose from.", show_default="1", rich_help_panel=_LOOP)
]
Where = Annotated[
    list[str] | None, Option(metavar="KEY=VALUE", help="Only documents with this metadata.", rich_help_panel=_LOOP)
]
Within = Annotated[
    list[str] | None, Option("--in", metavar="PATH", help="Only this file or folder.", rich_help_panel=_LOOP)
]

LOOP = {
    "where": Where,
    "within": Within,
    "model": Model,
    "grader": Grader,
    "base_url": BaseUrl,
    "context_window": ContextWindow,
    "embeddings": Embeddings,
    "k": K,
    "retrieve": Retrieve,
    "strictness": Strictness,
    "candidates": Candidates,
}


def pairs(given: Sequence[str] | None, flag: str) -> dict[str, list[str]]:
    """A key that is given twice has both values."""
    found: dict[str, list[str]] = {}
    for pair in given or []:
        key, sign, value = pair.partition("=")
        if not (key.strip() and sign):
            raise InputError(f"{flag} {pair} is not KEY=VALUE; write it as in {flag} team=red.")
        found.setdefault(key.strip(), []).append(value.strip())
    return found


def metadata(given: Sequence[str] | None) -> dict[str, str | list[str]] | None:
    """None if the flag was not given, so that the last metadata holds."""
    return {key: values[0] if len(values) == 1 else values for key, values in pairs(given, "--meta").items()} or None


def limits(given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """What --docs, --where and --in allow, as `search_kwargs` of which all must hold."""
    docs = [each if is_url(each) else os.path.realpath(Path(each).expanduser()) for each in given.get("docs") or []]
    return [{"in": docs or None}, search_kwargs(given.get("where"), given.get("within"))]


def search_kwargs(where: Sequence[str] | None, within: Sequence[str] | None) -> dict[str, Any]:
    return {"filter": pairs(where, "--where"), "in": list(within) if within else None}


def with_loop_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of LOOP too. It finds their values in `context.params`."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        command(**{name: value for name, value in given.items() if name not in LOOP})

    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in LOOP.items()
    ]
    run.__signature__ = inspect.Signature([*inspect.signature(command).parameters.values(), *added])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | LOOP
    return run
