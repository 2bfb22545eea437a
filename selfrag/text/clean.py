"""One spelling for text that looks the same, and text that is safe to print."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")

# Joiners carry meaning in some scripts and in emoji, so they go only where they split Latin words.
_INVISIBLE = re.compile(r"[\x00\u00ad\u200b\u2060\ufeff]|(?<=[ -\u024f])[\u200c\u200d]+")
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_ODD_SPACE = re.compile(r"[\u00a0\u2000-\u200a\u202f]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def normalise(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _LINE_BREAK.sub("\n", _INVISIBLE.sub("", text))
    if text.isascii():
        return text
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", encodable(_ODD_SPACE.sub(" ", text)))


def encodable(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold."""
    return _SURROGATE.sub("\ufffd", text)


def squeeze(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    text = squeeze(text)
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def printable(text: str) -> str:
    """Spell out control characters, so that a document cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """An even sample, from the first on."""
    return list(items[:: math.ceil(len(items) / most) or 1])


def quoted(name: str) -> str:
    """As SQL writes the name of a table or a column."""
    return '"' + name.replace('"', '""') + '"'


def between_bars(cells: Iterable[str]) -> str:
    """A row of a Markdown table."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
