"""The stored tables that a filter allows, under the names by which a query knows them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from selfrag.index.view import View
from selfrag.records import Column, Row, Table
from selfrag.text.clean import count, quoted, shorten
from selfrag.units.tables import column_names

_DATA_FILES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".json", ".jsonl", ".ndjson"}
_SAMPLED_ROWS = 2000
_FEW_VALUES = 12  # a column with no more distinct ones has them all listed
_EXAMPLES = 2
_MOST_COLUMNS_DESCRIBED = 40
_SCALES = {10**3: "thousands", 10**6: "millions", 10**9: "billions"}


@dataclass(frozen=True)
class Sheet:
    name: str
    stored_id: int
    source: str
    first_passage: int
    table: Table

    @property
    def column_names(self) -> list[str]:
        return column_names(self.table["columns"])

    def rows(self, view: View, most: int = -1) -> Iterator[Row]:
        query = "SELECT number, cells, typed, role FROM table_rows WHERE table_id = ? ORDER BY number LIMIT ?"
        width = len(self.table["columns"])
        for number, cells, typed, role in view.store.db.execute(query, [self.stored_id, most]):
            cells, typed = json.loads(cells), json.loads(typed)
            yield Row(number, cells + [""] * (width - len(cells)), typed + [None] * (width - len(typed)), role)

    def describe(self, view: View) -> str:
        """For a model that is to write a query: a line for the table, and one for each column."""
        data = [row for row in self.rows(view, _SAMPLED_ROWS) if row.role == "data"]
        about = [PurePath(self.source).name, shorten(self.table["caption"], 80), count(self.table["rows"], "row")]
        lines = [f"{quoted(self.name)} ({'; '.join(filter(None, about))})"]
        for position, name in enumerate(self.column_names[:_MOST_COLUMNS_DESCRIBED]):
            column = self.table["columns"][position]
            if column["type"] == "text":
                values = [row.cells[position] for row in data]
            else:
                values = [str(row.values[position]) for row in data if row.values[position] is not None]
            kind = " ".join(filter(None, [column["type"], measure_of(column)]))
            lines.append(f"  {quoted(name)} {kind}: {_sample(values, lists_all=column['type'] == 'text')}")
        if others := self.column_names[_MOST_COLUMNS_DESCRIBED:]:
            lines.append(f"  and {shorten(', '.join(map(quoted, others)), 1000)}")
        return "\n".join(lines)


def sheets_in(view: View) -> list[Sheet]:
    """A file's only table has the file's stem for its name: `invoices`. Several are `report_1` and `report_2`."""
    if not view.store.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'tables'").fetchone():
        return []  # an index of format 1 or 2 gets them with its next write
    rows = view.store.db.execute(
        "SELECT tables.id, passage_id, description, source FROM tables JOIN passages ON passages.id = passage_id "
        "JOIN files ON files.id = file_id WHERE source IS NOT NULL ORDER BY source, passage_id, tables.id"
    )
    by_source = defaultdict(list)
    for stored_id, passage_id, description, source in rows:
        if view.allows(passage_id):
            by_source[source].append((stored_id, passage_id, description))
    stems = _stems(list(by_source))
    sheets: list[Sheet] = []
    taken: set[str] = set()
    for source, tables in by_source.items():
        for number, (stored_id, passage_id, description) in enumerate(tables, 1):
            name = stems[source] if len(tables) == 1 else f"{stems[source]}_{number}"
            while name_key(name) in taken:
                name = f"{name}_{len(sheets) + 1}"
            taken.add(name_key(name))
            sheets.append(Sheet(name, stored_id, source, passage_id, json.loads(description)))
    return sheets


def is_a_data_file(source: str) -> bool:
    return PurePath(source).suffix.lower() in _DATA_FILES


def name_key(name: str) -> str:
    """The same for `Sales 2024`, `sales-2024` and `sales_2024`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def measure_of(column: Column) -> str:
    """Such as "in £" or "in $ thousands"; nothing if it states neither."""
    scale = column.get("scale", 1)
    words = [column.get("unit", ""), "" if scale == 1 else _SCALES.get(scale, f"times {scale:,}")]
    return " ".join(["in", *filter(None, words)]) if any(words) else ""


def _stems(sources: list[str]) -> dict[str, str]:
    """Where two files have one stem, each has its folder before it: `oslo_sales`."""
    paths = {source: PurePath(source.replace("\\", "/")) for source in sources}
    uses = Counter(name_key(path.stem) for path in paths.values())
    stems = {}
    for source, path in paths.items():
        stems[source] = path.stem if uses[name_key(path.stem)] == 1 else f"{path.parent.name}_{path.stem}"
    return stems


def _sample(values: list[str], *, lists_all: bool) -> str:
    distinct = list(dict.fromkeys(filter(None, values)))
    is_a_choice = lists_all and len(distinct) <= _FEW_VALUES and len(distinct) < len(values)
    shown = distinct if is_a_choice else distinct[:_EXAMPLES]
    listed = " | ".join(shorten(value, 40) for value in shown)
    return listed if len(shown) == len(distinct) else f"{listed} | …"
