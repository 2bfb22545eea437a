"""A name that some document is about, or that nothing found mentions: "What was the profit of Novatek?"."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from selfrag.models.local.asks import is_personal
from selfrag.models.local.question import rarity
from selfrag.models.local.scope.pin import Pin, all_text, every_stem
from selfrag.models.local.view import identity
from selfrag.records import Passage
from selfrag.text.dates import MONTHS
from selfrag.text.words import STOPWORDS, stem

_WORD = re.compile(r"[^\W\d_]{2,}")
# "ir@acme.com" does not make an ordinary word of "acme"
_ADDRESS = re.compile(r"(?<!\S)\S*(?:@|://|www\.|\.com\b)\S*")
_MID_SENTENCE = re.compile(r"[\w,] +$")  # of the text before a word
_NEVER_NAMES = STOPWORDS | set(MONTHS) | {month[:3] for month in MONTHS}


class Names(Pin):
    def agrees(self, passage: Passage) -> bool:
        known = every_stem(all_text(passage))
        return any(stem(name.lower()) in known for name in self.choices)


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
    for name in others:
        is_an_ordinary_word = rarity(name.lower()) < 1 and not is_name(name.lower())
        may_be_jargon = subjects and (name.isupper() or is_an_ordinary_word)  # Acme's EBITDA, Acme's Free Cash Flow
        if not may_be_jargon and stem(name.lower()) not in every_stem(" ".join(written)):
            pins.append(Names((name,)))
    return pins


def _find(question: str, identities: str, written: set[str], is_name: Callable[[str], bool]) -> _Found:
    """A word that the passages have `written` in lower case is no name."""
    found = _Found([], [])
    called = {word.removesuffix("s") for word in _WORD.findall(identities.lower())}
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
        if lower.removesuffix("s") in called:  # by its stem, "expensive" would name expenses.md
            found.subjects.append(word)
        elif word[0].isupper() and len(word) > 2 and (_MID_SENTENCE.search(before) or is_name(lower)):
            found.others.append(word)
    return found


@lru_cache(maxsize=1024)
def _spellings(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_ADDRESS.sub("", text)))
