"""One text file a judgement. `{name}` is a placeholder; a line `---` ends the system message."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from selfrag.errors import InputError
from selfrag.text.clean import encodable

_REQUIRED = {
    "route": {"question"},
    "grade_passages": {"question", "passages"},
    "generate": {"question", "passages"},
    "check_groundedness": {"sentences", "passages"},
    "check_usefulness": {"question", "answer"},
}
NAMES = tuple(_REQUIRED)
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")
_TAGS = "answer|collection|conversation|coverage|dropped|files|message"
_TAGS += "|passages?|question|rejected|sentences?|tables|tried|turn"
_TAG_OPENING = re.compile(rf"<(?=\s*/?\s*(?:{_TAGS})\b)", re.IGNORECASE)


@cache
def built_in(name: str) -> str:
    return files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8")


class StockWords(NamedTuple):
    refusal: str
    question_back: str
    english_only: str


@cache
def refusals() -> dict[str, StockWords]:
    """By ISO code, for the languages other than English."""
    by_language = tomllib.loads(files(__name__).joinpath("refusals.toml").read_text(encoding="utf-8"))
    return {language: StockWords(*texts) for language, texts in by_language.items()}


def from_folder(folder: str) -> dict[str, str]:
    try:
        found = [path for path in Path(folder).expanduser().iterdir() if path.suffix == ".txt"]
        return {path.stem: path.read_text(encoding="utf-8-sig") for path in found}
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read the prompts in {folder} ({error}); name a folder of UTF-8 files.") from None


def check(name: str, template: str) -> None:
    if name not in _REQUIRED:
        raise InputError(f"There is no prompt {name!r}; choose from {', '.join(NAMES)}.")
    used, known = set(_PLACEHOLDER.findall(template)), set(_PLACEHOLDER.findall(built_in(name))) | {"today"}
    if unknown := used - known:
        raise InputError(f"The {name} prompt cannot fill {_braced(unknown)}; use only {_braced(known)}.")
    if absent := _REQUIRED[name] - used:
        raise InputError(f"The {name} prompt needs {_braced(absent)}; add it to the text.")


def render(template: str, values: Mapping[str, str]) -> list[tuple[str, str]]:
    """(role, content) pairs. It fills in one pass, so that braces in a value stay text."""
    parts = re.split(r"^---\n", template, maxsplit=1, flags=re.MULTILINE)
    filled = [encodable(_PLACEHOLDER.sub(lambda match: values[match[1]], part).strip()) for part in parts]
    return list(zip(("system", "human")[-len(filled) :], filled, strict=True))


def as_data(text: str) -> str:
    """Keep text from opening or closing one of the prompts' tags."""
    return _TAG_OPENING.sub("‹", text)


def tag(name: str, text: str, **attributes: object) -> str:
    cleaned = {key: " ".join(str(value).replace('"', "'").split()) for key, value in attributes.items() if value}
    opening = " ".join([name, *(f'{key}="{as_data(value)}"' for key, value in cleaned.items())])
    return f"<{opening}>\n{as_data(text)}\n</{name}>"


def _braced(names: set[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in sorted(names))
