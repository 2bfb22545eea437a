"""The caller's `search_kwargs`, which a thread keeps: each key holds until it is given again."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from selfrag.errors import InputError

# Each key with every value that it was given, since a host's filter and its node's must both hold.
SearchOrders = dict[str, list[Any]]
# The same as a checkpoint keeps it. None stands for values that are not JSON, such as a function.
StoredOrders = dict[str, list[Any] | None]


def search_orders(given: Iterable[Mapping[str, Any]]) -> SearchOrders:
    """`{"filter": {}}` and `{"in": None}` lift the thread's. `{"filter": None}` is a slip, and lifts nothing."""
    orders: SearchOrders = {}
    for search_kwargs in given:
        for key, value in search_kwargs.items():
            if key == "k" or (key == "filter" and value is None):
                continue
            values = orders.setdefault(key, [])
            is_lifted = value is None or (key == "filter" and value == {})
            if not is_lifted and value not in values:
                values.append(value)
    return orders


def joined(first: SearchOrders, second: SearchOrders) -> SearchOrders:
    """Both must hold."""
    orders = dict(first)
    for key, values in second.items():
        earlier = orders.get(key, [])
        orders[key] = earlier + [value for value in values if value not in earlier]
    return orders


def storable(orders: SearchOrders) -> StoredOrders:
    return {key: _as_json(values) for key, values in orders.items()}


def in_force(stored: StoredOrders, given: SearchOrders, *, has_begun: bool) -> SearchOrders:
    """The thread's orders, with those of this call. A question that `has_begun` keeps the ones that it began with."""
    orders: SearchOrders = {}
    for key in stored.keys() | given.keys():
        kept = stored.get(key, [])
        if kept is None and key not in given:
            raise InputError(f"This thread's `{key}` cannot be stored; pass the same context with every call.")
        if kept is not None and _adds_nothing(given.get(key, []), kept):
            orders[key] = kept
        elif kept is None or not has_begun:
            orders[key] = given[key]
        else:
            raise InputError(f"This question began under another `{key}`; resume it without one, or ask it again.")
    return orders


def _adds_nothing(given: list[Any], kept: list[Any]) -> bool:
    values = _as_json(given)
    return values is not None and all(value in kept for value in values)


def _as_json(values: list[Any]) -> list[Any] | None:
    try:
        return list(json.loads(json.dumps(values, default=_plain)))
    except (TypeError, ValueError):
        return None


def _plain(value: Any) -> object:
    if isinstance(value, UUID):
        return str(value)
    return sorted(value) if isinstance(value, set) else os.fspath(value)  # which raises TypeError for anything else
