"""Questions that take two passages: one names a thing, and the other tells about it."""

import re
from collections.abc import Sequence

from selfrag.models.local.asks import asks_for_a_fact
from selfrag.models.local.question import absent_keywords
from selfrag.models.local.view import View
from selfrag.records import Passage
from selfrag.text.words import keywords, overlap, words

_NAME = re.compile(r"\b[A-Z][\w'-]+(?: (?:of |the |de )?[A-Z][\w'-]+)*")  # Heron Labs, Bank of England
_IN_BRACKETS = re.compile(r"\([^()]*\)")
_MOST_PARTNERS = 2
_MOST_NAMES = 4
_LONG_QUESTION = 6  # keywords; a shorter one seldom takes two hops


def partners(question: str, first: Passage, others: Sequence[Passage]) -> list[Passage]:
    """Articles linked to `first` by name. Those that add most of the question's words come first."""
    ours = View(first)
    if not _is_article(ours):
        return []
    lacking = " ".join(absent_keywords(question, ours.text))
    wanted = []
    for theirs in map(View, others):
        if "later_than" in theirs.passage or not _is_article(theirs) or not _are_linked(question, ours, theirs):
            continue
        adds_words = overlap(lacking, theirs.text) > 0
        if adds_words or (asks_for_a_fact(question) and _names(first["text"], theirs)):
            wanted.append(theirs)
    wanted.sort(key=lambda theirs: overlap(lacking, theirs.text), reverse=True)
    return [theirs.passage for theirs in wanted[:_MOST_PARTNERS]]


def next_query(question: str, best: Passage) -> str:
    """For a likely second hop: the words that the passage lacks, and the names that it brings. Else nothing."""
    view, asked = View(best), set(keywords(question))
    lacking = absent_keywords(question, view.text)
    if not (_is_article(view) and _names(question, view) and len(asked) >= _LONG_QUESTION and len(lacking) > 1):
        return ""
    nearest = sorted(view.units, key=lambda unit: overlap(question, unit.reading), reverse=True)[:2]
    names = []
    for unit in nearest:
        # From the second character, since any word has a capital at the start of a sentence.
        for name in _NAME.findall(unit.reading, pos=1):
            if name not in names and not asked.issuperset(keywords(name)):
                names.append(name)
    return " ".join(lacking + names[:_MOST_NAMES]) if names else ""


def _are_linked(question: str, ours: View, theirs: View) -> bool:
    """The question names both, or one names the other."""
    if _title(ours) == _title(theirs):
        return False
    if _names(question, ours) and _names(question, theirs):
        return True
    return _names(ours.passage["text"], theirs) or _names(theirs.passage["text"], ours)


def _is_article(view: View) -> bool:
    """Plain prose, and not from a manual, whose pages all name one another."""
    return not view.term and all(unit.kind in ("sentence", "heading") for unit in view.units)


def _title(view: View) -> str:
    """In lower case: "heron labs" for the heading "Heron Labs (company), History"."""
    return " ".join(words(_IN_BRACKETS.sub("", view.heading).split(", ")[0]))


def _names(text: str, view: View) -> bool:
    """Whether `text` holds the passage's title."""
    title = _title(view)
    return bool(keywords(title)) and f" {title} " in f" {' '.join(words(text))} "
