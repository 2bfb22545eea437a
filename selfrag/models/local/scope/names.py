"""A name that some document is about, or that nothing found mentions: "What was the profit of Novatek?"."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from selfrag.models.local.asks import is_personal
from selfrag.models.local.scope.pin import Pin, every_stem, own_text
from selfrag.models.local.view import View, identity
from selfrag.records import Passage
from selfrag.text.dates import MONTHS
from selfrag.text.words import STOPWORDS, stem

_WORD = re.compile(r"[^\W\d_]{2,}")
_ADDRESS = re.compile(r"\S*(?:@|://|www\.|\.com\b)\S*")  # "ir@acme.com" does not make an ordinary word of "acme"
_MID_SENTENCE = re.compile(r"[\w,] +$")  # of the text before a word
_NEVER_NAMES = STOPWORDS | set(MONTHS) | {month[:3] for month in MONTHS}
_NEAREST = 6  # passages, by which to tell whether the collection is one of tables


class Names(Pin):
    def agrees(self, passage: Passage) -> bool:
        for name in map(str.lower, self.choices):
            if _is_about(name, identity(passage)) or stem(name) in every_stem(own_text(passage)):
                return True
        return False


class _Found(NamedTuple):
    subjects: list[str]  # words of some document's title or file name
    others: list[str]  # words with a capital in the middle of a sentence


def names_in(question: str, passages: Sequence[Passage], is_name: Callable[[str], bool]) -> list[Names]:
    """One pin for the names that documents are about, of which any will do; and one for each that nothing mentions."""
    written: set[str] = set()
    for passage in passages:
        written |= _spellings(f"{passage['section']} {passage['text']}")
    subjects, others = _find(question, " ".join(map(identity, passages)), written, is_name)

    pins = [Names(tuple(subjects))] if subjects else []
    if is_personal(question):  # people name things in their own lives that no document need know
        return pins
    if others and not subjects and _are_mostly_tables(passages[:_NEAREST]):  # prose may say "he", but a row names
        pins.append(Names(tuple(others)))
    for name in others:
        may_be_jargon = subjects and name.isupper()  # "What was Acme's EBITDA?"
        if not may_be_jargon and stem(name.lower()) not in every_stem(" ".join(written)):
            pins.append(Names((name,)))
    return pins


def _find(question: str, identities: str, written: set[str], is_name: Callable[[str], bool]) -> _Found:
    """A word that the passages have `written` in lower case is no name."""
    found = _Found([], [])
    previous = ""
    for match in _WORD.finditer(question):
        word, lower, before = match[0], match[0].lower(), question[: match.start()]
        follows = previous if before.endswith(f"{previous} ") else ""
        previous = word
        if lower in _NEVER_NAMES or lower in written:
            continue
        # Only the first word of a name counts: Sally Beauty is not Ulta Beauty.
        if follows in found.subjects or (follows in found.others and word[0].isupper()):
            continue
        if _is_about(lower, identities):
            found.subjects.append(word)
        elif word[0].isupper() and len(word) > 2 and (_MID_SENTENCE.search(before) or is_name(lower)):
            found.others.append(word)
    return found


def _is_about(word: str, identities: str) -> bool:
    """As a word of them, or as the start of one in capitals: ULTABEAUTY_2023 is about Ulta."""
    return stem(word) in every_stem(identities) or (len(word) > 3 and f" {word.upper()}" in f" {identities}")


def _are_mostly_tables(passages: Sequence[Passage]) -> bool:
    tables = [passage for passage in passages if View(passage).has_rows]
    return len(tables) > len(passages) / 2


@lru_cache(maxsize=1024)
def _spellings(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_ADDRESS.sub("", text)))
