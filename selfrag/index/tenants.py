"""An index with a tenant key: every write carries it, every read pins it, and each file belongs to one value of it."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from selfrag.errors import InputError
from selfrag.filters import Filter, as_text
from selfrag.index.choices import Remembered
from selfrag.index.store import NO_TENANT, Store
from selfrag.metadata import own_keys
from selfrag.text.clean import count, encodable


def checked_key(key: object) -> str:
    if not isinstance(key, str) or not key.strip() or key.startswith("$") or not own_keys({key: ""}):
        raise InputError(f"{key!r} cannot be the tenant key; name a metadata key of your own, such as 'customer'.")
    return key


def key_in_force(stored: str | None, given: str | None) -> str | None:
    if stored and given and stored != given:
        raise InputError(f"This index has the tenant key {stored!r}, not {given!r}; use that, or another index.")
    return stored or given


def require_pin(key: str | None, wanted: Filter) -> None:
    if key and not wanted.on_key(key):
        raise InputError(
            f"This index keeps each {key} apart, so say whose documents are meant: "
            f'give the filter {{"{key}": ...}}, or --where {key}=VALUE.'
        )


def tenant_of(key: str | None, metadata: Mapping[str, Any]) -> str:
    """Whose a write is."""
    if not key:
        return NO_TENANT
    if tenant := one_value(metadata.get(key)):
        return tenant
    raise InputError(
        f"This index keeps each {key} apart, so every write needs one: "
        f'give the metadata {{"{key}": ...}}, or --meta {key}=VALUE, with a single value.'
    )


def take_key(store: Store, key: str) -> None:
    """Store the key, and give each file to its tenant, in one transaction."""
    owners = _owners(store, key)
    if lacking := [file for file, passages in owners.items() if None in passages]:
        raise InputError(
            f"The index cannot take the tenant key {key!r}: {count(len(lacking), 'document')} of it "
            f"lack a single value for that. Ingest them again with --meta {key}=VALUE, or remove them."
        )
    with store.db:
        for file, passages in owners.items():
            store.share_out(file, {tenant: ids for tenant, ids in passages.items() if tenant})
        Remembered(store).share_out(lambda metadata: one_value(metadata.get(key)))
        store.db.execute("INSERT INTO meta VALUES ('tenant_key', ?)", [key])
        store.advance()


def _owners(store: Store, key: str) -> dict[int, dict[str | None, list[int]]]:
    """For each file, its passages by tenant: one batch may have put several tenants' documents under one source."""
    owners: dict[int, dict[str | None, list[int]]] = {}
    rows = store.db.execute(
        "SELECT files.id, passages.id, files.metadata, passages.metadata FROM files "
        "LEFT JOIN passages ON files.id = file_id"
    )
    for file, passage, shared, own in rows:
        tenant = one_value((json.loads(shared or "{}") | json.loads(own or "{}")).get(key))
        by_tenant = owners.setdefault(file, defaultdict(list))
        if passage is not None:
            by_tenant[tenant].append(passage)
        elif tenant:  # a file that could not be read is no document, and so need have no tenant
            by_tenant[tenant] = []
    return owners


def one_value(value: object) -> str | None:
    if not isinstance(value, str | int | float | UUID):
        return None
    return encodable(as_text(value)) or None
