"""Questions with their expected answers: read them, and judge an answer."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from selfrag.errors import InputError, UnreadableFile
from selfrag.readers.delimited import read_csv_rows
from selfrag.records import Utterance, checked_question
from selfrag.text.clean import normalise
from selfrag.text.decode import decode
from selfrag.text.words import CJK

MAX_WORDS = 120  # a longer answer could be right by padding
SHARE_OF_WORDS = 0.6

_CITATION_MARK = re.compile(r"\[\d+\]")  # "[2]"
_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+|\S")  # one Chinese or Japanese character, a word, or one sign
_ARTICLES = ("a", "an", "the")


def _texts(value: object) -> list[str]:
    """One value or a list of them as a list of texts, without blank ones: 25 gives ["25"]."""
    if value is None:
        return []
    values = value if isinstance(value, list) else [value]
    texts = [str(each).strip() for each in values]
    return [text for text in texts if text]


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
        """Whether a short answer holds an expected one or, if none is given, half of its cited files are expected."""
        if self.kind != "answerable" or len(_without_marks(answer).split()) > MAX_WORDS:
            return False
        if self.answers:
            return self._holds_an_answer(answer)
        files = set(cited)
        expected = [file for file in files if self.is_source(file)]
        return bool(files) and len(expected) >= len(files) / 2

    def is_evidence(self, text: str, source: str | None) -> bool:
        """Whether a passage is from an expected source and holds an expected answer, as far as the case names them."""
        if self.sources and not self.is_source(source):
            return False
        return not self.answers or self._holds_an_answer(text)

    def is_source(self, source: str | None) -> bool:
        """Whether a path ends in an expected one, by whole names: "docs/a.md" ends in "a.md"; "data.md" does not."""
        path = f"/{source or ''}".replace("\\", "/")
        endings = ["/" + name.removeprefix("./").lstrip("/") for name in self.sources]
        return path.endswith(tuple(endings))

    def _holds_an_answer(self, text: str) -> bool:
        holds = _has_most_words if self.match == "words" else _contains
        tokens = _tokens(text)
        return any(holds(tokens, answer) for answer in self.answers)


def _contains(tokens: list[str], answer: str) -> bool:
    """Whether the answer's tokens stand in a row among these. They must be whole, so that 25 is not an answer of 5."""
    wanted = " ".join(_tokens(answer)) or answer.lower()
    return f" {wanted} " in f" {' '.join(tokens)} "


def _has_most_words(tokens: list[str], answer: str) -> bool:
    """Whether enough of the answer's distinct words are among the tokens, in any order."""
    words = {token for token in _tokens(answer) if token.isalnum()}
    return bool(words) and len(words.intersection(tokens)) >= SHARE_OF_WORDS * len(words)


def _without_marks(text: str) -> str:
    return _CITATION_MARK.sub(" ", text)


def _tokens(text: str) -> list[str]:
    """The words and signs in lower case, without articles or marks: "The fee is $5 [1]" has fee, is, $ and 5."""
    tokens = _TOKEN.findall(_without_marks(normalise(text)).lower())
    return [token for token in tokens if token not in _ARTICLES]


class _Entry(NamedTuple):
    """A case as it stands in its file, before it is checked."""

    place: str  # such as "line 3"
    fields: Any


def read_cases(path: Path) -> list[Case]:
    """The cases in a CSV or JSON Lines file. The first fault raises `InputError`, with its place."""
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
            cases.append(Case.model_validate(entry.fields))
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
        text = cell.strip()
        if not text:
            continue
        if name in ("answer", "answers", "source", "sources"):
            fields[name] = text.split("|")
        elif name in ("kind", "match"):
            fields[name] = text.lower()
        else:
            fields[name] = text
    return fields
