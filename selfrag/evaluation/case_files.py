"""Read cases from CSV or JSON Lines, and write them as a CSV that comes through a spreadsheet unchanged."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from selfrag.errors import InputError, UnreadableFile
from selfrag.evaluation.cases import Case
from selfrag.grids.sheet import as_csv, unguarded
from selfrag.readers.delimited import read_csv_rows
from selfrag.text.clean import normalise
from selfrag.text.dates import MONTHS
from selfrag.text.decode import decode

SEPARATOR = "|"  # between the answers or the sources in one cell

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS)
# What a spreadsheet would take for a value, and save in another form: 007 as 7, "31 March" as 31-Mar, true as TRUE.
_A_VALUE = re.compile(rf"(?i)true|false|(?=.*\d)(?:[\d\W]|{_MONTH}|[ap]m|[et])+")

Record = TypeVar("Record", bound=BaseModel)


class Draft(NamedTuple):
    """A case that a model wrote."""

    case: Case
    evidence: str  # what a person needs to check it


def drafts_as_csv(drafts: Sequence[Draft]) -> bytes:
    """A file for `read_cases`. An apostrophe keeps each cell text, where it could be taken for a formula or a value."""
    lines = [["question", "answers", "kind", "sources", "labelled", "evidence"]]
    for case, evidence in drafts:
        answers, sources = SEPARATOR.join(case.answers), SEPARATOR.join(case.sources)
        cells = [case.question, answers, case.kind, sources, case.labelled, evidence]
        lines.append([f"'{cell}" if _A_VALUE.fullmatch(cell) else cell for cell in cells])
    return as_csv(lines)


def _as_meant(cell: str) -> str:
    """A cell without the apostrophes that kept it text: '007 is 007, and '--force is --force; but '90s stays."""
    if cell.startswith("'") and _A_VALUE.fullmatch(cell[1:]) and not cell.endswith("'"):
        cell = cell[1:]
    return unguarded(cell)


class _Entry(NamedTuple):
    """A case as it stands in its file, before it is checked."""

    place: str  # such as "line 3"
    fields: Any


def read_cases(path: Path) -> list[Case]:
    return read_records(path, Case)


def read_records(path: Path, shape: type[Record]) -> list[Record]:
    """The questions in a CSV or JSON Lines file. The first fault raises `InputError`, with its place."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path} is a workbook; save it as CSV, and name that file.")
    try:
        text = decode(path.read_bytes())
        entries = _csv_entries(text) if path.suffix.lower() in (".csv", ".tsv") else _json_entries(text)
    except (OSError, UnreadableFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path} ({cause}); name a .jsonl or .csv file.") from None
    if not entries:
        example = '{"question": "...", "answers": ["..."]}'
        raise InputError(f"{path} holds no questions; write one a line, such as {example}.")
    cases = []
    for entry in entries:
        try:
            cases.append(shape.model_validate(entry.fields))
        except ValidationError as error:
            raise InputError(f"{path}, {entry.place}: {_first_problem(error)}") from None
    return cases


def _first_problem(error: ValidationError) -> str:
    """The field, if the fault is in one, and what is wrong: "question: Field required"."""
    first = error.errors()[0]
    return ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])


def _json_entries(text: str) -> list[_Entry]:
    """One entry for each line that is not blank."""
    entries = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            entries.append(_Entry(f"line {number}", json.loads(line)))
        except (ValueError, RecursionError):
            raise UnreadableFile(f"line {number} is not JSON") from None
    return entries


def _csv_entries(text: str) -> list[_Entry]:
    header, rows = read_csv_rows(text)
    names = [normalise(name).strip().lower() for name in header]
    if "question" not in names:
        raise UnreadableFile("its header has no column named question")
    return [_Entry(f"question {number}", _csv_fields(names, cells)) for number, cells in enumerate(rows, 1)]


def _csv_fields(names: list[str], cells: Iterable[str]) -> dict[str, str | list[str]]:
    """A row's filled cells by column. Several answers or sources share a cell: "25 days|five weeks"."""
    fields: dict[str, str | list[str]] = {}
    for name, cell in zip(names, cells, strict=False):
        text = _as_meant(cell.strip())
        if not text:
            continue
        if name in ("answer", "answers", "source", "sources"):
            fields[name] = text.split(SEPARATOR)
        elif name in ("kind", "match"):
            fields[name] = text.lower()
        else:
            fields[name] = text
    return fields
