"""How each vector store that we can filter spells a filter.

A store's package is imported only once such a store is in hand. Of LangChain's query translators only PGVector's
serves: Chroma's and Qdrant's are in langchain-community, which is being retired, and cannot say "one of these values".
"""

import json
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.structured_query import Comparator, Comparison, FilterDirective, Operation, Operator
from langchain_core.vectorstores import VectorStore

from selfrag.errors import InputError
from selfrag.filters import Condition, as_text, is_plain, plain_part
from selfrag.graph.by_filter import USE_BY_FILTER

# Given a store and filters that must all hold, the arguments of its search.
Dialect = Callable[[Any, Sequence[Any]], dict[str, Any]]
Value = str | int | float | bool

_LARGEST_INTEGER = 2**63 - 1  # that the stores hold
_LONGEST_CHAIN = 50  # Chroma nests the parts of an `$or` in SQL, and SQLite allows 1,000 levels


def dialect_of(store: VectorStore) -> Dialect | None:
    for module, name, dialect in _DIALECTS:
        if is_a(store, module, name):
            return dialect
    return None


def is_a(thing: object, module: str, name: str) -> bool:
    """`isinstance`, for a class whose package may be absent. Nothing is of a class that was never imported."""
    return module in sys.modules and isinstance(thing, getattr(sys.modules[module], name))


def _for_memory(store: VectorStore, filters: Sequence[Any]) -> dict[str, Any]:
    plain, functions = plain_part(filters), _in_its_own_form(store, filters, callable)

    def test(document: Document) -> bool:
        return plain.holds_for(document.metadata) and all(function(document) for function in functions)

    return {"filter": test}


def _for_faiss(store: Any, filters: Sequence[Any]) -> dict[str, Any]:
    """It filters only the `fetch_k` nearest, among which a small customer has none, so it must fetch them all."""
    everything = {"fetch_k": max(store.index.ntotal, 1)}
    if len(filters) == 1 and not is_plain(filters[0]):  # only it can read its operators, so they cannot be joined
        return everything | {"filter": filters[0]}
    plain, functions = plain_part(filters), _in_its_own_form(store, filters, callable)

    def test(metadata: dict[str, Any]) -> bool:
        return plain.holds_for(metadata) and all(function(metadata) for function in functions)

    return everything | {"filter": test}


def _for_chroma(store: VectorStore, filters: Sequence[Any]) -> dict[str, Any]:
    return _with_operators(store, filters, _chroma_condition)


def _chroma_condition(condition: Condition) -> dict[str, Any]:
    """`$in` takes values of one type, and does not look inside a list, which `$contains` does."""
    choices: list[dict[str, Any]] = []
    for values in _by_type(condition).values():
        choices.append({condition.key: {"$in": values}})
        choices += [{condition.key: {"$contains": value}} for value in values]
    while len(choices) > _LONGEST_CHAIN:
        starts = range(0, len(choices), _LONGEST_CHAIN)
        choices = [_joined("$or", choices[start : start + _LONGEST_CHAIN]) for start in starts]
    return _joined("$or", choices)


def _for_pgvector(store: Any, filters: Sequence[Any]) -> dict[str, Any]:
    if not store.use_jsonb:
        raise InputError(f"A PGVector with use_jsonb=False cannot be filtered. {USE_BY_FILTER}")
    return _with_operators(store, filters, _pgvector_condition)


def _pgvector_condition(condition: Condition) -> dict[str, Any]:
    """By `$eq`, since its `$in` does not look inside a list."""
    from langchain_postgres.translator import PGVectorTranslator

    if not condition.key.isidentifier():
        raise InputError(f"PGVector cannot filter on {condition.key!r}; its keys have only letters, digits and `_`.")
    choices: list[FilterDirective] = []
    for values in _by_type(condition).values():
        choices += [Comparison(Comparator.EQ, condition.key, value) for value in values]
    return dict(Operation(Operator.OR, choices).accept(PGVectorTranslator()))


def _for_qdrant(store: Any, filters: Sequence[Any]) -> dict[str, Any]:
    from qdrant_client import models

    parts = _in_its_own_form(store, filters, lambda each: isinstance(each, models.Filter))
    for condition in plain_part(filters).where:
        name = condition.key if condition.key.isidentifier() else f'"{condition.key}"'  # a bare dot would mean nesting
        key = f"{store.metadata_payload_key}.{name}"
        choices: list[Any] = []
        for kind, values in _by_type(condition).items():
            choices += [models.FieldCondition(key=key, **test) for test in _qdrant_tests(kind, values)]
        parts.append(models.Filter(should=choices))
    return {"filter": models.Filter(must=parts)}


def _qdrant_tests(kind: type, values: list[Any]) -> list[dict[str, Any]]:
    from qdrant_client import models

    if kind is float:  # which it compares only with a range
        return [{"range": models.Range(gte=value, lte=value)} for value in values]
    if kind is bool:
        return [{"match": models.MatchValue(value=value)} for value in values]
    return [{"match": models.MatchAny(any=values)}]


def _with_operators(
    store: VectorStore, filters: Sequence[Any], spell: Callable[[Condition], dict[str, Any]]
) -> dict[str, Any]:
    """For a store that takes `$and`. Of `{"team": "red", "year": {"$gt": 2020}}` it gets the second key as it is."""
    single_keys: list[Any] = []
    for each in filters:
        single_keys += [{key: each[key]} for key in each] if isinstance(each, Mapping) else [each]
    parts = _in_its_own_form(store, single_keys, lambda each: isinstance(each, Mapping))
    parts += map(spell, plain_part(single_keys).where)
    return {"filter": _joined("$and", parts)}


def _joined(operator: str, parts: list[dict[str, Any]]) -> dict[str, Any]:
    return {operator: parts} if len(parts) > 1 else parts[0]


def _in_its_own_form(store: VectorStore, filters: Sequence[Any], fits: Callable[[Any], bool]) -> list[Any]:
    """The filters that are not plain. Each must be of a form that `fits` the store."""
    others = [each for each in filters if not is_plain(each)]
    if not all(map(fits, others)):
        raise InputError(
            f"A {type(store).__name__} cannot take this filter, or cannot join it with another; "
            'give plain keys and values, such as {"team": ["red", "blue"]}.'
        )
    return others


def _by_type(condition: Condition) -> dict[type, list[Value]]:
    """We compare as text, and stores by type. So for "7" and "red" they look for `{str: ["7", "red"], int: [7]}`."""
    values: dict[type, list[Value]] = {str: list(condition.values)}
    for text in condition.values:
        value = _number_or_truth(text)
        if value is not None:
            values.setdefault(type(value), []).append(value)
    return values


def _number_or_truth(text: str) -> int | float | bool | None:
    """The one that is written just so: "7", "1.5" and "true" have one, and "007" and "1e3" have none."""
    try:
        value = json.loads(text)
    except ValueError:
        return None
    if not isinstance(value, int | float) or as_text(value) != text:
        return None
    can_be_stored = abs(value) <= _LARGEST_INTEGER if isinstance(value, int) else math.isfinite(value)
    return value if can_be_stored else None


_DIALECTS: list[tuple[str, str, Dialect]] = [
    ("langchain_core.vectorstores", "InMemoryVectorStore", _for_memory),
    ("langchain_chroma", "Chroma", _for_chroma),
    ("langchain_community.vectorstores.chroma", "Chroma", _for_chroma),
    ("langchain_community.vectorstores.faiss", "FAISS", _for_faiss),
    ("langchain_postgres", "PGVector", _for_pgvector),
    ("langchain_qdrant", "QdrantVectorStore", _for_qdrant),
]
