"""Questions that take two passages: one names a thing, and the other tells about it."""

import re
from collections.abc import Sequence

from selfrag.models.local.question import absent_keywords, asks_for_a_fact
from selfrag.models.local.view import view
from selfrag.records import Passage
from selfrag.text.words import keywords, overlap, words

_NAMES = re.compile(r"\b[A-Z][\w'-]+(?: (?:of |the |de )?[A-Z][\w'-]+)*")


def partners(question: str, first: Passage, others: Sequence[Passage]) -> list[Passage]:
    """Passages linked to `first` by name, by how many of the question's words they add to it."""
    lacking = " ".join(absent_keywords(question, view(first).text))

    def is_linked(other: Passage) -> bool:
        are_alike = overlap(_title(first), _title(other)) >= 0.5  # "Release 15" names no "Release 16"
        is_named = not are_alike and (_names(first["text"], other) or _names(other["text"], first))
        return _title(other) != _title(first) and (is_named or (_names(question, first) and _names(question, other)))

    linked = [each for each in others if _is_article(first) and _is_article(each) and is_linked(each)]
    gains = {n: overlap(lacking, view(each).text) for n, each in enumerate(linked)}
    wanted = [n for n in gains if gains[n] or (asks_for_a_fact(question) and _names(first["text"], linked[n]))]
    return [linked[n] for n in sorted(wanted, key=lambda n: -gains[n])[:2]]


def next_query(question: str, best: Passage) -> str:
    """What the passage lacks, with the names that it brings. No other second search has been seen to help."""
    lacking, asked = absent_keywords(question, view(best).text), set(keywords(question))
    nearest = sorted(view(best).units, key=lambda unit: -overlap(question, unit.reading))[:2]
    # From the second character, since any word has a capital at the start of a sentence.
    names = [name for unit in nearest for name in _NAMES.findall(unit.reading, 1) if not set(keywords(name)) <= asked]
    is_a_first_hop = _is_article(best) and _names(question, best) and len(asked) > 5 and len(lacking) > 1
    return " ".join([*lacking, *list(dict.fromkeys(names))[:4]]) if names and is_a_first_hop else ""


def _is_article(passage: Passage) -> bool:
    """A manual's pages all name one another."""
    return not view(passage).term and all(unit.kind == "sentence" for unit in view(passage).units)


def _title(passage: Passage) -> str:
    return " ".join(words(re.sub(r"\(.*?\)", "", view(passage).heading).split(", ")[0]))


def _names(text: str, passage: Passage) -> bool:
    return bool(keywords(_title(passage))) and f" {_title(passage)} " in f" {' '.join(words(text))} "
