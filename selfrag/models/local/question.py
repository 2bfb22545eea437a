"""Prepare a question for the small models, and tell what its wording asks for."""

import difflib
import math
import re
from collections.abc import Sequence
from functools import lru_cache

from selfrag.models.local.scope import FILE, identity
from selfrag.models.local.specialists import Specialists
from selfrag.models.onnx.network import load
from selfrag.records import Passage
from selfrag.settings import DEFAULT_EMBEDDER
from selfrag.text.words import STOPWORDS, keywords, stem, stems, words

_FACT = re.compile(r"(?i)\b(?:what|which|who|whom|whose|when|where|how (?:many|much|long|old|far|large|big|often))\b")
_ADVICE = re.compile(
    r"(?i)\b(?:I|my|me|we|our|you|your|why|how (?:do|does|did|to|can|is|are)|differ\w+|mean(?:ing|s)?)\b"
)
_FIRST_WORD = 2000  # in BERT's vocabulary, which is in order of frequency, the ids below are marks and letters


def prepared(question: str, passages: Sequence[Passage], specialists: Specialists) -> str:
    """With slips mended, and names given their capitals, as the passages spell them."""
    text = " ".join(f"{identity(each)} {each['section'] or ''} {each['text']}" for each in passages)
    written = set(re.findall(r"[A-Za-z]+", text))
    names = {each.lower(): each for each in re.findall(r"(?<=[a-z,] )[A-Z][A-Za-z]+", text)}
    vocabulary = {each.lower() for each in written}

    def mend(match: re.Match[str]) -> str:
        if (word := match[0]) in written or word in STOPWORDS:
            return word
        if word not in vocabulary and len(word) > 4 and _rank(word) is None and not specialists.is_word(word):
            alike = sorted(each for each in vocabulary if each[0] == word[0] and abs(len(each) - len(word)) < 2)
            word = next(
                (each for each in difflib.get_close_matches(word, alike, 1, 0.82) if stem(each) != stem(word)), word
            )
        if word in written or not question[1:].islower():
            return word
        return names.get(word) or (word.title() if word not in vocabulary and specialists.is_name(word) else word)

    return re.sub(
        r"(?<![\w./-])[a-z]{3,20}(?![\w-]|\.\w)", mend, re.sub(r"(?i)\b(what|who|where|how)s\b", r"\1's", question)
    )


def bare(question: str) -> str:
    """Without the files that it names, which scope has seen to."""
    return re.sub(rf"(?i) (?:in|from|according to|per) {FILE.pattern.removeprefix('(?i)')}", "", question)


def asks_for_a_fact(question: str) -> bool:
    """The reader was trained on these alone. Of how-to, yes-or-no and keyword questions it knows little."""
    return bool(_FACT.search(question)) and not _ADVICE.search(question)


def absent_keywords(question: str, text: str) -> list[str]:
    """An abbreviation such as EPS is there if its words are."""
    known, initials = _known(text)
    spelled_out = {each.lower() for each in re.findall(r"\b[A-Z]{3,6}\b", question) if each.lower() in initials}
    return [word for word in keywords(question) if stem(word) not in known and word not in spelled_out]


@lru_cache(maxsize=1024)
def _known(text: str) -> tuple[set[str], str]:
    return stems(text.replace("_", " ")) | stems(text), "".join(
        word[0] if word not in STOPWORDS else " " for word in words(text)
    )


def coverage(question: str, text: str) -> float:
    """The share of the question's keywords that `text` holds. Rare words count for more."""
    lacking, whole = (
        sum(0.5 + rarity(word) for word in found) for found in (absent_keywords(question, text), keywords(question))
    )
    return 1 - lacking / whole if whole else 0.0


def rarity(word: str) -> float:
    """Near 0 for the commonest words, and 1 from about the 8,000th on."""
    rank = _rank(word)
    return 1.0 if rank is None else min(math.log(max(rank / _FIRST_WORD, 1.1), 5), 1.0)


@lru_cache(maxsize=20_000)
def _rank(word: str) -> int | None:
    ids = load(DEFAULT_EMBEDDER, "states").encode(word).ids[1:-1]
    return ids[0] if len(ids) == 1 else None
