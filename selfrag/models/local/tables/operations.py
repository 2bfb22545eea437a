"""The words by which a question asks to have something worked out from a table, and not just looked up."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from selfrag.models.local.tables.words import tokens
from selfrag.text.words import STOPWORDS

Comparison = Literal[">", ">=", "<", "<="]
Operation = Literal["count", "how much", "sum", "average", "greatest", "least", "order", "change", "other"] | Comparison

# Nothing is computed for the last three. They are here so that no row is quoted for them.
_PHRASES: dict[Operation, str] = {
    "count": "how many, number of, count of",
    "how much": "how much",
    "sum": "total, sum, combined, altogether, overall",
    "average": "average",
    "greatest": "most, maximum, highest, largest, biggest, greatest, longest, heaviest, tallest, dearest, priciest, "
    "oldest, latest, newest, most recent, most recently",
    "least": "least, minimum, lowest, smallest, fewest, shortest, lightest, cheapest, youngest, earliest",
    ">": "more than, greater than, higher than, larger than, over, above, exceeding, after",
    ">=": "at least, or more, since",
    "<": "less than, fewer than, lower than, smaller than, under, below, before",
    "<=": "at most, or less, or fewer, up to",
    "order": "first, second, third, last, next, previous, prior, preceding, following, consecutive, top, bottom, "
    "earlier, later",
    "change": "change, increase, decrease, rise, fall, grow, growth, difference",
    "other": "not, never, without, except, excluding, outside, besides, aside from, apart from, than, same, more, "
    "less, fewer, higher, lower, larger, smaller, longer, older, younger, best, worst, fastest, slowest, median",
}
COMPARISONS: tuple[Comparison, ...] = (">", ">=", "<", "<=")
_LONGEST_PHRASE = 2  # words


class Cue(NamedTuple):
    operation: Operation
    positions: range  # among the question's tokens


@lru_cache(maxsize=256)
def cues_in(question: str) -> tuple[Cue, ...]:
    """In order. The longer phrase wins, so "at least" is no "least"."""
    words, cues, start = tokens(question), [], 0
    while start < len(words):
        size = _LONGEST_PHRASE if words[start : start + _LONGEST_PHRASE] in _operations() else 1
        phrase = words[start : start + size]
        if phrase in _operations() and not _is_a_kind_of_number(words, start):
            cues.append(Cue(_operations()[phrase], range(start, start + len(phrase))))
        start += size
    return tuple(cues)


def _is_a_kind_of_number(words: Sequence[str], position: int) -> bool:
    """As in "the phone number of Ann", which is no count."""
    if words[position] != "number" or position == 0:
        return False
    before = words[position - 1]
    return before not in STOPWORDS and (before,) not in _operations()


@lru_cache(maxsize=1)
def _operations() -> dict[tuple[str, ...], Operation]:
    by_phrase = {}
    for operation, phrases in _PHRASES.items():
        for phrase in phrases.split(", "):
            by_phrase[tuple(phrase.split())] = operation
    return by_phrase
