"""Cut a paragraph into its sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from selfrag.text.clean import encodable

_ITEM_NUMBER = re.compile(r"\s*\d{1,3}[.)]\s+(?=\S)")  # "2. " or "2) "
_OPENING_MARK = re.compile(r"""(?<![\w.!?,])["'“‘`(\[]""")  # a quotation mark or bracket before a word
_QUESTION = re.compile(r"(?:Q\d*|Question)[.:] .*|[^.]*\?")  # "Q3: Parking" or "Where can I park?"
_LONG_SENTENCE = 300  # characters
_LONGEST_QUESTION = 250


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence of one paragraph starts and ends. A list item's number is part of its first."""
    number = _ITEM_NUMBER.match(text)
    skipped = number.end() if number else 0
    later_starts = [skipped + start for start in _starts(text[skipped:])[1:]]
    for start, end in pairwise([0, *later_starts, len(text)]):
        sentence = text[start:end].lstrip()
        if sentence:
            first = end - len(sentence)
            yield first, first + len(sentence.rstrip())


def last_sentence(text: str) -> str:
    starts = [start for start, _ in sentence_spans(text)]
    return text[max(starts, default=0) :]


def is_question(paragraph: str) -> bool:
    """Whether a paragraph is the question of an FAQ, which what follows answers."""
    return len(paragraph) < _LONGEST_QUESTION and bool(_QUESTION.fullmatch(paragraph))


def _starts(text: str) -> list[int]:
    """The library keeps a quotation or a bracket whole, so a long one is cut again with its opening mark hidden."""
    starts = []
    for found in get_sentence_boundaries("en", encodable(text)):
        start = found["start_index"]
        starts.append(start)
        if len(found["text"]) > _LONG_SENTENCE:
            inner = get_sentence_boundaries("en", _OPENING_MARK.sub("*", found["text"]))[1:]
            starts += [start + each["start_index"] for each in inner if each["text"][:1].isupper()]
    return starts
