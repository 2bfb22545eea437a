"""A plan: what the router, or the relevance judge for round 2, asks to have read. Only an Index can do them all."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, cast

from typing_extensions import TypedDict

from selfrag.records import MAX_QUESTION_CHARACTERS
from selfrag.text.clean import encodable
from selfrag.text.words import words


class SearchReading(TypedDict):
    """The passages nearest to a query."""

    kind: Literal["search"]
    query: str


class ReadReading(TypedDict):
    """A file or a section, whole and in order."""

    kind: Literal["read"]
    source: str  # the end of the file's path
    section: NotRequired[str]  # a heading


class SqlReading(TypedDict):
    """One read-only query over the stored tables."""

    kind: Literal["sql"]
    query: str
    # Where its one table stands, for a planner that does not know the tables' names. Any name then stands for it.
    source: NotRequired[str]  # as a passage has it
    table: NotRequired[str]  # its id there


# The best passages of every document, or of those `in` a folder.
EachReading = TypedDict("EachReading", {"kind": Literal["each"], "query": str, "in": NotRequired[str]})


class DiffReading(TypedDict):
    """What was changed, added and removed between two files."""

    kind: Literal["diff"]
    old: str
    new: str


WholeReading = ReadReading | SqlReading | EachReading | DiffReading
Reading = SearchReading | WholeReading

_REQUIRED = {"search": ["query"], "read": ["source"], "sql": ["query"], "each": ["query"], "diff": ["old", "new"]}
_OPTIONAL = {"read": ["section"], "each": ["in"], "sql": ["source", "table"]}


def plan_of(verdict: Mapping[str, Any]) -> list[Reading]:
    """The readings that a verdict or a model's reply asks for, in `plan`, `queries` or `next_query`.

    One that makes no sense is left out, since a search with the question can stand in for any plan.
    """
    plan: list[Reading] = []
    for field_name in ("plan", "queries", "next_query"):
        given = verdict.get(field_name)
        for entry in given if isinstance(given, list | tuple) else [given]:
            reading = _reading(entry)
            if reading and reading not in plan:
                plan.append(reading)
    return plan


def describe_reading(reading: Reading) -> str:
    """Such as "read review.pdf Findings"."""
    return " ".join(map(str, reading.values()))


def _reading(entry: object) -> Reading | None:
    """Bare text is a query."""
    fields = entry if isinstance(entry, Mapping) else {"query": entry}
    texts = {name: encodable(value).strip() for name, value in fields.items() if isinstance(value, str)}
    kind = texts.get("kind", "search").lower()
    if kind not in _REQUIRED or not all(words(texts.get(name, "")) for name in _REQUIRED[kind]):
        return None
    reading = {"kind": kind}
    for name in _REQUIRED[kind] + _OPTIONAL.get(kind, []):
        if texts.get(name):
            reading[name] = texts[name][:MAX_QUESTION_CHARACTERS]
    return cast(Reading, reading)
