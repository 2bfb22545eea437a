"""JSON and JSON Lines, as "key.path: value" fields. A list of records that are alike is a table."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import bounded
from selfrag.readers.outline import Outline
from selfrag.text.clean import shorten
from selfrag.units.columns import DECIMAL_POINTS

# Numbers stay as they were written, and strings may hold raw line breaks.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_VALUE_START = re.compile(r"\S")
# Comments, invisible marks and trailing commas come with editing by hand. Strings are matched to be passed over.
_STRING = r'(?P<string>"(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|[\u00a0\u200b\ufeff]|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])", re.DOTALL)
_NAMING_KEYS = ("title", "name", "question", "id")
_BLOCK_SIZE = 1000  # characters
_MOST_COLUMNS = 100
_LONGEST_COLUMN_NAME = 120


class _Field(NamedTuple):
    path: str  # "pay.rate", or "phones[2].number"
    text: str


def read_json(text: str, outline: Outline) -> None:
    """Read one value, or several in a row, as JSON Lines saved under .json are."""
    text = _strict(text)
    values = []
    position = 0
    while start := _VALUE_START.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise UnreadableFile(f"not valid JSON at line {error.lineno}, column {error.colno}; correct it") from error
        values.append(value)
    _add(values[0] if len(values) == 1 else values, "", outline)


def read_json_lines(text: str, outline: Outline) -> None:
    lines = {number: line for number, line in enumerate(map(_strict, text.split("\n")), 1) if line.strip()}
    if next(iter(lines.values()), "").strip() in ("{", "["):  # spread over lines after all
        read_json(text, outline)
        return
    records, bad_lines = [], []
    for number, line in lines.items():
        try:
            records.append(_DECODER.decode(line))
        except json.JSONDecodeError:
            bad_lines.append(number)
    _add_list(records, outline)
    if bad_lines:
        more = f" and {len(bad_lines) - 1} more" if len(bad_lines) > 1 else ""
        outline.warnings.append(f"not valid JSON at line {bad_lines[0]}{more}; correct it")


def _strict(text: str) -> str:
    """Blank out what strict JSON forbids, keeping every line and column where it was."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda match: match["string"] or re.sub(".", " ", match[0]), text)
    return text


def _add(value: Any, path: str, outline: Outline) -> None:
    """Go down to the lists of records, each of which has its key path as its heading."""
    if isinstance(value, dict):
        flat = {key: item for key, item in value.items() if _is_flat(item)}
        _add_fields(_fields(flat, path), "", outline)
        for key, item in value.items():
            if key not in flat:
                _add(item, _join(path, key), outline)
    elif isinstance(value, list) and value:
        outline.heading(1, path)
        _add_list(value, outline)
        outline.close(1)
    else:
        _add_record(value, outline)


def _add_list(records: Sequence[Any], outline: Outline) -> None:
    columns = _columns(records)
    if not columns:
        for record in records:
            _add_record(record, outline)
        return
    key = next((columns.index(name) for name in _NAMING_KEYS if name in columns), 0)
    outline.habits = DECIMAL_POINTS
    outline.records(columns, bounded(_row(record, columns) for record in records), key)


def _columns(records: Sequence[Any]) -> list[str]:
    """The key paths, if the records make a table: there are several, and most of them share some key."""
    if len(records) < 2 or not all(isinstance(record, dict) for record in records):
        return []
    columns: list[str] = []
    counts: Counter[str] = Counter()
    for record in records:
        paths = [field.path for field in islice(_fields(record, ""), _MOST_COLUMNS + 1)]
        for number, path in enumerate(paths):
            if path not in counts:  # it goes after the key that it follows here
                columns.insert(columns.index(paths[number - 1]) + 1 if number else 0, path)
            counts[path] += 1
        has_a_clash = len(set(paths)) < len(paths)  # {"a.b": 1, "a": {"b": 2}}
        if has_a_clash or len(columns) > _MOST_COLUMNS or max(map(len, paths), default=0) > _LONGEST_COLUMN_NAME:
            return []
    return columns if 2 * max(counts.values(), default=0) > len(records) else []


def _row(record: dict[str, Any], columns: Sequence[str]) -> list[str]:
    cells = dict(_fields(record, ""))
    return [cells.get(column, "") for column in columns]


def _add_record(record: Any, outline: Outline) -> None:
    _add_fields(_fields(record, ""), _name_of(record), outline)


def _name_of(record: Any) -> str:
    """The field that tells it from other records, if it has one: "title: Dune"."""
    for key in _NAMING_KEYS:
        if isinstance(record, dict) and isinstance(record.get(key), str):
            return f"{key}: {shorten(record[key], 100)}"
    return ""


def _add_fields(fields: Iterable[_Field], name: str, outline: Outline) -> None:
    """A long record makes several blocks, each with the record's name."""
    block: list[str] = []
    size = 0
    for field in fields:
        if size > _BLOCK_SIZE:
            outline.prose("; ".join(block))
            block = [name] if name else []
            size = 0
        block.append(f"{field.path}: {field.text}" if field.path else field.text)
        size += len(block[-1])
    outline.prose("; ".join(block))


def _fields(value: Any, path: str) -> Iterator[_Field]:
    if _is_flat(value):
        text = ", ".join(map(_scalar, value)) if isinstance(value, list) else _scalar(value)
        if text:
            yield _Field(path, text)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, _join(path, key))
    else:
        for number, item in enumerate(value, 1):
            yield from _fields(item, f"{path}[{number}]")


def _is_flat(value: Any) -> bool:
    """A single value, or a list of such."""
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) for item in items)


def _scalar(value: str | bool | None) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value)


def _join(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key
