"""Prepare a question for the small models, and weigh its words against a text."""

import difflib
import math
import re
from collections.abc import Sequence
from functools import lru_cache

from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import View, identity
from selfrag.models.onnx.network import load
from selfrag.records import Passage, short_source
from selfrag.settings import DEFAULT_EMBEDDER
from selfrag.text.words import STOPWORDS, keywords, overlap, stem, stems, words

_FILE_NAME = r"(?<![\w./-])[\w./-]*\w\.(?:md|txt|pdf|docx|xlsx|pptx|csv|html?|eml|odt|epub|rst)\b"  # hr/leave.pdf
FILE = re.compile(_FILE_NAME, re.IGNORECASE)
_IN_A_FILE = re.compile(rf" (?:in|from|according to|per) {_FILE_NAME}", re.IGNORECASE)
_LOST_APOSTROPHE = re.compile(r"(?i)\b(what|who|where|how)s\b")  # "whos"
_PLAIN_WORD = re.compile(r"(?<![\w./-])[a-z]{3,20}(?![\w-]|\.\w)")  # in lower case, and no part of a path or a code
_CAPITALISED_MID_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+")  # "Oslo" in "based in Oslo"
_ABBREVIATION = re.compile(r"\b[A-Z]{3,6}\b")
_LEAST_LIKENESS = 0.82  # of a slip and its word, by difflib's ratio
_FIRST_WORD = 2000  # in BERT's vocabulary, which is in order of frequency, the ids below are marks and letters


def prepared(question: str, passages: Sequence[Passage], specialists: Specialists) -> str:
    """Spelled as the passages spell its words: "whos the tresurer of acme" is "who's the treasurer of Acme"."""
    text = " ".join(f"{identity(passage)} {passage['section'] or ''} {passage['text']}" for passage in passages)
    written = set(re.findall(r"[A-Za-z]+", text))
    vocabulary = {word.lower() for word in written}
    names: dict[str, str] = {name.lower(): name for name in _CAPITALISED_MID_SENTENCE.findall(text)}
    has_no_capitals = question[1:].islower()

    def respelled(match: re.Match[str]) -> str:
        word = match[0]
        if word in written or word in STOPWORDS:
            return word
        if word not in vocabulary and _may_be_a_slip(word, specialists):
            word = _nearest(word, vocabulary)
        if word in written or not has_no_capitals:
            return word
        if word not in vocabulary and specialists.is_name(word):
            return word.title()
        return word if specialists.is_word(word) else names.get(word, word)

    question = _PLAIN_WORD.sub(respelled, _LOST_APOSTROPHE.sub(r"\1's", question))
    return _ABBREVIATION.sub(lambda short: _usual_form(short[0], text), question)


def _usual_form(short: str, text: str) -> str:
    """The long form, if `text` defines it, as in "Net Book Value (NBV)", and then uses that more than the short one."""
    before, defined, _ = text.partition(f" ({short})")
    named: list[str] = []
    for word in reversed(before[-200:].split() if defined else []):
        named.insert(0, word)
        initials = "".join(each[0] for each in named if each.lower() not in STOPWORDS)
        if initials.upper() == short:
            long = " ".join(named)
            return long if text.lower().count(long.lower()) > text.count(short) else short
    return short


def _may_be_a_slip(word: str, specialists: Specialists) -> bool:
    """It is long enough to be mended safely, and neither model knows it."""
    return len(word) > 4 and not is_known(word) and not specialists.is_word(word)


def _nearest(slip: str, vocabulary: set[str]) -> str:
    """The word that was meant, or else the slip itself."""
    alike = sorted(word for word in vocabulary if word[0] == slip[0] and abs(len(word) - len(slip)) < 2)
    closest = difflib.get_close_matches(slip, alike, 1, _LEAST_LIKENESS)
    return closest[0] if closest else slip


def bare(question: str, passages: Sequence[Passage]) -> str:
    """Without what only says where to look, which scope has seen to: "in leave.pdf", or a folder's "for Acme".

    The models do not see the path, and would take the text to be about something else.
    """
    question = _IN_A_FILE.sub("", question)
    if not passages:
        return question
    folder, view = short_source(passages[0]).rpartition("/")[0], View(passages[0])
    if not folder or view.has_rows or folder.lower() in view.text.lower():
        return question
    name = re.escape(folder)
    question = re.sub(rf"(?i)\b{name}['’]s ", "the ", question)
    return re.sub(rf"(?i) (?:for|of|at|with) {name}\b|^{name}: ", "", question)


def own_words(question: str, view: View) -> str:
    """Without a subject in front that the heading names too: "Is it paid?" of the follow-up "sabbatical: Is it paid?".

    It would draw the reader to the sentence that repeats the subject.
    """
    subject, _, rest = question.partition(": ")
    return rest if keywords(rest) and overlap(subject, view.heading) == 1 else question


def absent_keywords(question: str, text: str) -> list[str]:
    """The question's keywords that `text` lacks. "EPS" is there if "earnings per share" is."""
    known = _stems_in(text)
    spelled_out = [short.lower() for short in _ABBREVIATION.findall(question) if short.lower() in _initials(text)]
    return [word for word in keywords(question) if stem(word) not in known and word not in spelled_out]


@lru_cache(maxsize=1024)
def _stems_in(text: str) -> set[str]:
    """Those of "max_size" are "max_size", "max" and "size"."""
    return stems(text) | stems(text.replace("_", " "))


@lru_cache(maxsize=1024)
def _initials(text: str) -> str:
    """Each word's first letter, with a gap for a stopword: "the net book value" gives " nbv"."""
    return "".join(" " if word in STOPWORDS else word[0] for word in words(text))


def coverage(question: str, text: str) -> float:
    """The share of the question's keywords that `text` holds. Rare words count for more."""
    whole = _weight(keywords(question))
    return 1 - _weight(absent_keywords(question, text)) / whole if whole else 0.0


def _weight(found: Sequence[str]) -> float:
    return sum(0.5 + rarity(word) for word in found)


def is_known(word: str) -> bool:
    """To the embedder, as one word."""
    return _rank(word) is not None


def rarity(word: str) -> float:
    """Near 0 for the commonest words, and 1 from about the 8,000th on."""
    rank = _rank(word)
    if rank is None:
        return 1.0
    return min(math.log(max(rank / _FIRST_WORD, 1.1), 5), 1.0)


@lru_cache(maxsize=20_000)
def _rank(word: str) -> int | None:
    """Its place in the embedder's vocabulary; None if it is not there as one word."""
    ids = load(DEFAULT_EMBEDDER, "states").encode(word).ids[1:-1]
    return ids[0] if len(ids) == 1 else None
