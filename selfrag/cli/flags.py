"""Flags that several commands share. Each falls back to its SELFRAG_* setting."""

from enum import StrEnum
from typing import Annotated

from typer import Option


class RetrieveMode(StrEnum):
    auto = "auto"
    always = "always"


class StrictnessLevel(StrEnum):
    lenient = "lenient"
    balanced = "balanced"
    strict = "strict"


_MODELS, _LOOP = "Models", "The loop"

IndexFolder = Annotated[str | None, Option("--index", metavar="DIR", help="The index.", show_default=".selfrag")]
Docs = Annotated[list[str] | None, Option("--docs", metavar="PATH", help="Sync this file or folder first.")]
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
        help="A chat model, such as openai:gpt-4o-mini.",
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
    Option("-k", "--k", min=1, max=50, help="Passages a search.", show_default="8; local: 20", rich_help_panel=_LOOP),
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
