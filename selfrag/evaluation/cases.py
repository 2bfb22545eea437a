"""Questions with their expected answers: read them, and judge an answer."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from selfrag.errors import InputError, UnreadableFile
from selfrag.readers.delimited import read_csv_rows
from selfrag.records import Utterance, checked_question
from selfrag.text.clean import normalise
from selfrag.text.decode import decode
from selfrag.text.words import CJK

MAX_WORDS = 120  # a longer answer could be right by padding
SHARE_OF_WORDS = 0.6


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [] if value is None else [value]
    return [text for each in values if (text := str(each).strip())]


class Case(BaseModel):
    question: str
    kind: Literal["answerable", "absent", "tricky", "small_talk"] = "answerable"
    answers: Annotated[list[str], BeforeValidator(_texts)] = Field(
        [], validation_alias=AliasChoices("answers", "answer")
    )
    sources: Annotated[list[str], BeforeValidator(_texts)] = Field(
        [], validation_alias=AliasChoices("sources", "source")
    )
    match: Literal["contains", "words"] = "contains"
    history: list[Utterance] = []

    @model_validator(mode="after")
    def _can_be_judged(self) -> "Case":
        checked_question(self.question)
        if self.kind == "answerable" and not self.answers and not self.sources:
            raise ValueError('give "answers" or "sources", or set "kind" to "absent"')
        return self

    def is_right(self, answer: str, cited: Iterable[str | None]) -> bool:
        is_short = len(_without_marks(answer).split()) <= MAX_WORDS
        if self.kind != "answerable" or not is_short:
            return False
        if self.answers:
            return self._holds_an_answer(answer)
        files = set(cited)
        return bool(files) and 2 * sum(map(self.is_source, files)) >= len(files)

    def is_evidence(self, text: str, source: str | None) -> bool:
        return (not self.sources or self.is_source(source)) and (not self.answers or self._holds_an_answer(text))

    def is_source(self, source: str | None) -> bool:
        path = f"/{source or ''}".replace("\\", "/")
        return any(path.endswith(f"/{name.removeprefix('./').lstrip('/')}") for name in self.sources)

    def _holds_an_answer(self, text: str) -> bool:
        if self.match == "words":
            found = set(_tokens(text))
            golds = [set(filter(str.isalnum, _tokens(gold))) for gold in self.answers]
            return any(len(gold & found) >= SHARE_OF_WORDS * len(gold) for gold in golds if gold)
        # Whole tokens, so that 25 is not an answer of 5.
        return any(
            f" {' '.join(_tokens(gold)) or gold.lower()} " in f" {' '.join(_tokens(text))} " for gold in self.answers
        )


def _without_marks(text: str) -> str:
    return re.sub(r"\[\d+\]", " ", text)


def _tokens(text: str) -> list[str]:
    found = re.findall(rf"[{CJK}]|[^\W{CJK}]+|\S", _without_marks(normalise(text)).lower())
    return [token for token in found if token not in ("a", "an", "the")]


def read_cases(path: Path) -> list[Case]:
    try:
        text = decode(path.read_bytes())
        rows = list(_csv_rows(text) if path.suffix.lower() in (".csv", ".tsv") else _json_rows(text))
    except (OSError, UnreadableFile) as error:
        raise InputError(
            f"Cannot read {path} ({getattr(error, 'strerror', None) or error}); name a .jsonl or .csv file."
        ) from None
    cases = []
    for where, row in rows:
        try:
            cases.append(Case.model_validate(row))
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
            raise InputError(f"{path}, {where}: {problem}") from None
    if not cases:
        raise InputError(
            f'{path} holds no questions; write one a line, such as {{"question": "...", "answers": ["..."]}}.'
        )
    return cases


def _json_rows(text: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield f"line {number}", json.loads(line)
        except (ValueError, RecursionError):
            raise UnreadableFile(f"line {number} is not JSON") from None


def _csv_rows(text: str) -> Iterator[tuple[str, Any]]:
    header, rows = read_csv_rows(text)
    names = [normalise(name).strip().lower() for name in header]
    if "question" not in names:
        raise UnreadableFile("its header has no column named question")
    for number, cells in enumerate(rows, 1):
        row = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if cell.strip()}
        lists = {name: row[name].split("|") for name in ("answer", "answers", "source", "sources") if name in row}
        yield f"question {number}", row | lists | {name: row[name].lower() for name in ("kind", "match") if name in row}
