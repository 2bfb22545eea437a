"""What a file would be tagged with if it were put in an ingested folder, known before anything is written."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from selfrag.errors import InputError
from selfrag.filters import Filter
from selfrag.index import database
from selfrag.index.choices import Remembered
from selfrag.index.paths import Origin, within
from selfrag.index.store import Store
from selfrag.index.tenants import one_value, require_pin
from selfrag.text.clean import encodable


class Destination(NamedTuple):
    folder: Path
    tags: dict[str, Any]  # the metadata that its files get
    pin: dict[str, Any]  # a filter that names its tenant, such as {"customer": "acme"}; empty with no tenant key


def destination(index_folder: Path, folders: Sequence[Path], wanted: Filter) -> Destination | None:
    """The first of `folders` whose new files the filter would let through."""
    with database.reading(index_folder) as db:
        key = Store(db).meta("tenant_key")
    require_pin(key, wanted)
    places = [destination_at(index_folder, folder) for folder in folders]
    allowed = [each for each in places if wanted.holds_for(each.tags) and _is_within(each.folder, wanted)]
    tenants = {one_value(each.tags.get(key)) for each in allowed}
    if len(tenants) > 1:
        raise InputError(f"The filter fits the folders of more than one {key}; name the one whose file this is.")
    return allowed[0] if allowed else None


def destination_at(index_folder: Path, folder: Path) -> Destination:
    with database.reading(index_folder) as db:
        store = Store(db)
        key, tags = store.meta("tenant_key"), Remembered(store).metadata(folder)
    return Destination(folder, tags, {key: tags[key]} if key in tags else {})


def tags_at(index_folder: Path, path: Path) -> dict[str, Any]:
    with database.reading(index_folder) as db:
        return Remembered(Store(db)).metadata(path)


def is_indexed(index_folder: Path, path: Path) -> bool:
    """Whether the index has any record of the file, even one that says that it could not be read."""
    with database.reading(index_folder) as db:
        return Store(db).holds_files_from(path)


def _is_within(folder: Path, wanted: Filter) -> bool:
    name = encodable(str(folder))
    return all(within(paths, [Origin(source=name, root=name)]) for paths in wanted.within)
