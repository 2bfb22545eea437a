"""A sort of thing that is not there: "study leave", where the headings have "Sick leave" and "Parental leave"."""

from collections import defaultdict
from collections.abc import Sequence

from selfrag.models.local.scope.pin import Pin, all_text, every_stem
from selfrag.models.local.view import innermost_heading
from selfrag.records import Passage
from selfrag.text.words import STOPWORDS, stem, words

_BEFORE_A_VERB = {"i", "we", "you", "they", "to", "can", "not", "who"}  # "I book leave" names no sort of leave


class AbsentSort(Pin):
    def agrees(self, passage: Passage) -> bool:
        return False

    def others(self, passages: Sequence[Passage], nearest: int) -> set[str]:
        return _sorts_by_thing(passages)[self.choices[0].split()[-1]]


def absent_sorts(question: str, passages: Sequence[Passage]) -> list[AbsentSort]:
    """Each pair of words whose second has several sorts in the headings, and whose first is nowhere."""
    asked, sorts = words(question), _sorts_by_thing(passages)
    pins = []
    for before, sort, thing in zip(["the", *asked], asked, asked[1:], strict=False):
        if before in _BEFORE_A_VERB or not sort.isalpha() or sort in STOPWORDS or thing in STOPWORDS:
            continue
        if len(sorts[thing]) < 2:
            continue
        if any(stem(sort) in every_stem(all_text(passage)) for passage in passages):
            continue
        is_of_two_words = before not in STOPWORDS and not any(before in words(each["text"]) for each in passages)
        pins.append(AbsentSort((f"{before} {sort} {thing}" if is_of_two_words else f"{sort} {thing}",)))  # jury duty
    return pins


def _sorts_by_thing(passages: Sequence[Passage]) -> defaultdict[str, set[str]]:
    """The headings of two words, by their second: {"leave": {"sick leave", "parental leave"}}."""
    sorts = defaultdict(set)
    for passage in passages:
        heading = words(innermost_heading(passage))
        if len(heading) == 2 and heading[0] not in STOPWORDS:
            sorts[heading[1]].add(" ".join(heading))
    return sorts
