"""Questions that take two passages: one names a thing, and the other tells about it."""

import re
from collections.abc import Sequence

from selfrag.models.local.question import absent_keywords, asks_for_a_fact
from selfrag.models.local.view import view
from selfrag.records import Passage
from selfrag.text.words import keywords, overlap, words

MAX_NAMES = 4
_NAMES = re.compile(r"\b[A-Z][\w'-]+(?: (?:of |the |de )?[A-Z][\w'-]+)*")


def title(passage: Passage) -> str:
    return " ".join(words(re.sub(r"\(.*?\)", "", view(passage).heading).split(", ")[0]))


def names(text: str, passage: Passage) -> bool:
    """Whether `text` mentions what `passage` is about."""
    return bool(keywords(title(passage))) and f" {title(passage)} " in f" {' '.join(words(text))} "


def partners(question: str, first: Passage, others: Sequence[Passage]) -> list[Passage]:
    """Passages linked to `first`, by how many of the question's words they add to it."""
    lacking = " ".join(absent_keywords(question, view(first).text))

    def is_linked(other: Passage) -> bool:
        if any(view(each).terms or "```" in each["text"] for each in (first, other)):
            return False  # a manual's pages all name one another
        both_asked_about = names(question, first) and names(question, other)
        are_alike = overlap(title(first), title(other)) >= 0.5  # "Release 15" names no "Release 16", nor the reverse
        return both_asked_about or (not are_alike and (names(first["text"], other) or names(other["text"], first)))

    linked = [other for other in others if title(other) != title(first) and is_linked(other)]
    gains = [(overlap(lacking, view(other).text), other) for other in linked]
    return [
        other
        for gain, other in sorted(gains, key=lambda pair: -pair[0])
        if gain or (asks_for_a_fact(question) and names(first["text"], other))
    ]


def next_query(question: str, best: Passage) -> str:
    """What the best passage lacks, with the names that it brings; or else the bare keywords under its heading."""
    seen = view(best)
    lacking = absent_keywords(question, seen.text)
    asked = set(keywords(question))
    ranked = sorted(seen.units, key=lambda unit: -overlap(question, unit.reading))
    # From the second character, since any word has a capital at the start of a sentence.
    found = [
        name for unit in ranked[:2] for name in _NAMES.findall(unit.reading, 1) if not set(keywords(name)) <= asked
    ]
    if lacking and found:
        return " ".join([*lacking, *list(dict.fromkeys(found))[:MAX_NAMES]])
    return keyword_query(f"{question} {seen.heading.rsplit(', ', 1)[-1]}")


def keyword_query(question: str) -> str:
    return " ".join(keywords(question))
