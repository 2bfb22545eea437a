"""JSON and JSON Lines, as "key.path: value" fields with one record to a block."""

import json
import re
from collections.abc import Iterator
from typing import Any

from selfrag.errors import UnreadableFile
from selfrag.readers.outline import Outline
from selfrag.text.clean import shorten

# Numbers stay as they were written, and strings may hold raw line breaks.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_VALUE_START = re.compile(r"\S")
# Comments, invisible marks and trailing commas come with editing by hand. Strings are matched to be passed over.
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|[\u00a0\u200b\ufeff]|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*[]}])', re.DOTALL)
_NAMING_KEYS = ("title", "name", "question", "id")
_BLOCK_SIZE = 1000


def read_json(text: str, outline: Outline) -> None:
    """Read one value, or several in a row, as JSON Lines saved under .json are."""
    text, values, at = _strict(text), [], 0
    while start := _VALUE_START.search(text, at):
        try:
            value, at = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise UnreadableFile(f"not valid JSON at line {error.lineno}, column {error.colno}; correct it") from error
        values.append(value)
    _add(values[0] if len(values) == 1 else values, "", outline)


def read_json_lines(text: str, outline: Outline) -> None:
    lines = [(number, line) for number, line in enumerate(map(_strict, text.split("\n")), 1) if line.strip()]
    if lines and lines[0][1].strip() in ("{", "["):  # spread over lines after all
        read_json(text, outline)
        return
    bad = []
    for number, line in lines:
        try:
            _add_record(_DECODER.decode(line), outline)
        except json.JSONDecodeError:
            bad.append(number)
    if bad:
        more = f" and {len(bad) - 1} more" if len(bad) > 1 else ""
        outline.warnings.append(f"not valid JSON at line {bad[0]}{more}; correct it")


def _strict(text: str) -> str:
    """Blank out what strict JSON forbids, keeping every line and column where it was."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda match: match[1] or re.sub(".", " ", match[0]), text)
    return text


def _add(value: Any, path: str, outline: Outline) -> None:
    """Go down to the lists of records, each of which has its key path as its heading."""
    if isinstance(value, dict):
        _add_fields(_fields({key: item for key, item in value.items() if _is_flat(item)}, path), "", outline)
        for key, item in value.items():
            if not _is_flat(item):
                _add(item, _join(path, key), outline)
    elif isinstance(value, list) and value:
        outline.heading(1, path)
        for item in value:
            _add_record(item, outline)
        outline.close(1)
    else:
        _add_record(value, outline)


def _add_record(record: Any, outline: Outline) -> None:
    keys = [key for key in _NAMING_KEYS if isinstance(record, dict) and isinstance(record.get(key), str)]
    _add_fields(_fields(record, ""), f"{keys[0]}: {shorten(record[keys[0]], 100)}" if keys else "", outline)


def _add_fields(fields: Iterator[str], name: str, outline: Outline) -> None:
    """A long record makes several blocks, each with the record's name."""
    block: list[str] = []
    size = 0
    for field in fields:
        if size > _BLOCK_SIZE:
            outline.prose("; ".join(block))
            block, size = [name] if name else [], 0
        block.append(field)
        size += len(field)
    outline.prose("; ".join(block))


def _fields(value: Any, path: str) -> Iterator[str]:
    if _is_flat(value):
        if text := ", ".join(map(_scalar, value)) if isinstance(value, list) else _scalar(value):
            yield f"{path}: {text}" if path else text
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, _join(path, key))
    else:
        for number, item in enumerate(value, 1):
            yield from _fields(item, f"{path}[{number}]")


def _is_flat(value: Any) -> bool:
    return not any(isinstance(item, dict | list) for item in (value if isinstance(value, list) else [value]))


def _scalar(value: str | bool | None) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value)


def _join(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key
