"""What a conversation is about: the place of its last answer, and the words that the user has used for it."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from selfrag.models.local.follow_up import AFTER_A_SUBJECT, Exchange, is_an_ellipsis, points_back, tokens
from selfrag.models.local.question import rarity
from selfrag.models.local.view import View, identity
from selfrag.records import Passage, describe_place
from selfrag.text.words import keywords, overlap, stem, stems, words

_LONGEST_NAME = 4  # keywords
_QUOTED = 0.6  # the share of an answer's keywords that its passage has
_WEIGHT_OF_HEADINGS = 0.25


class Subject(NamedTuple):
    place: Passage  # where the last answer came from
    name: str  # such as "sick leave"

    def takes_in(self, passage: Passage) -> bool:
        """Whether a follow-up may be answered from it: it is in the same document, or on the subject."""
        return self.is_in_its_document(passage) or self.is_that_of(passage)

    def is_in_its_document(self, passage: Passage) -> bool:
        return bool(passage["source"]) and passage["source"] == self.place["source"]

    def is_that_of(self, passage: Passage) -> bool:
        """Whether it is in the same section, or has all the subject's words.

        In the same document one word in its headings will do: "Health insurance" is beside "travel insurance".
        """
        if self.is_in_its_section(passage) or stems(self.name) <= _stems_of(passage):
            return True
        return self.is_in_its_document(passage) and overlap(self.name, View(passage).heading) > 0

    def is_a_twin(self, passage: Passage) -> bool:
        """Whether it is from another document of the same title, such as another customer's terms."""
        return self._has_its_title(passage) and not self.takes_in(passage)

    def gives_way_to(self, passage: Passage, question: str) -> bool:
        """Whether that is a twin which the question names: "What is Globex's fee?", after Acme's."""
        own_names = stems(identity(passage)) - stems(identity(self.place))
        return self._has_its_title(passage) and not own_names.isdisjoint(stems(question))

    def _has_its_title(self, passage: Passage) -> bool:
        return bool(passage.get("title")) and passage.get("title") == self.place.get("title")

    def is_in_its_section(self, passage: Passage) -> bool:
        """Or in a subsection. Text with no headings is a section to itself."""
        if not self.place["section"]:
            return passage["id"] == self.place["id"]
        is_under = f"{passage['section']} > ".startswith(f"{self.place['section']} > ")
        return is_under and passage["source"] == self.place["source"]

    @property
    def is_a_section(self) -> bool:
        """Of "Insurance > Travel insurance", "travel insurance" names the section, and "insurance" the document."""
        *outer, innermost = (self.place["section"] or "").split(" > ")
        own_words = stems(innermost) - stems(" ".join([identity(self.place), *outer]))
        return not stems(self.name).isdisjoint(own_words)


def place_shown_in(last: Exchange, found: Sequence[Passage]) -> Passage | None:
    """The passage that a reply comes from.

    A thread's replies list their places, as in `[1] hr/leave.md, Leave: "..."`, and the first counts, even
    if it was only the closest passage. Bare text is told by its words.
    """
    listed = [each for each in found if each["source"] and describe_place(each) in last.answer]
    if listed:
        # "leave.md, Leave" is also the start of "leave.md, Leave > Sick days", so the longer goes first.
        return min(listed, key=lambda each: (last.answer.index(describe_place(each)), -len(describe_place(each))))

    def fit(passage: Passage) -> float:
        """Two documents may say the same, and then the question tells which is meant."""
        return overlap(quote, View(passage).text) + _WEIGHT_OF_HEADINGS * overlap(last.question, _headings(passage))

    quote = last.answer.partition("[1]")[0]
    holders = [each for each in found if overlap(quote, View(each).text) >= _QUOTED]
    return max(holders, key=fit, default=None)


def names_something_else(question: str, on_the_subject: Sequence[Passage]) -> bool:
    """As "When is Labor Day?" does, if nothing on the subject has that name. "Is it paid in Spain?" does not."""
    known = set[str]().union(*map(_stems_of, on_the_subject))
    return not points_back(question) and not stems(" ".join(_names_in(question))) <= known


def name_for(place: Passage, earlier: Sequence[Exchange], question: str) -> str:
    """What the user has called the subject, such as "sick leave" or "van V7". Empty if `question` names it itself."""
    questions = [exchange.question for exchange in earlier]
    asked = list(filter(None, map(_naming_part, questions))) or questions
    phrases = _phrases_in_headings(place, asked) or [_words_in_text(place, asked)]
    if not stems(" ".join(phrases)).isdisjoint(stems(question)):
        return ""
    if _particulars(question, place):  # "2023" takes the place of "2022", and "V9" that of "V7"
        phrases = [phrase for phrase in phrases if not _is_a_figure(phrase)]
    else:
        phrases += [word for word in _particulars(asked[-1], place) if stems(word) <= stems(place["text"])]
    kept: list[str] = []
    for phrase in sorted(phrases, key=len, reverse=True):  # so that "sick leave" makes "leave" idle
        if not stems(phrase) <= stems(" ".join(kept)):
            kept.append(phrase)
    return " ".join(sorted(kept, key=phrases.index))


def _naming_part(question: str) -> str:
    """What may name a subject: the "sabbatical" of "sabbatical: Is it paid?", and nothing of "Is it paid?".

    An ellipsis narrows its subject, so all of "insurance: What about dental?" counts.
    """
    opening, _, follow_up = question.partition(AFTER_A_SUBJECT)
    if is_an_ellipsis(follow_up):
        return question
    return "" if points_back(opening) else opening


def _phrases_in_headings(place: Passage, asked: Sequence[str]) -> list[str]:
    """The runs of the questions' words that the passage's headings or its document's name have too."""
    named = set(map(stem, words(_headings(place))))
    phrases = []
    for question in asked:
        for is_named, run in groupby(words(question), key=lambda word: stem(word) in named):
            phrase = " ".join(run)
            if is_named and keywords(phrase):
                phrases.append(phrase)
    return phrases


def _words_in_text(place: Passage, asked: Sequence[str]) -> str:
    """The keywords that the passage has, of the question that shares the most with it; else the last question's."""
    known = stems(place["text"])
    shared = []
    for question in reversed(asked):
        shared.append([word for word in keywords(question) if stem(word) in known])
    most = max(shared, key=lambda found: sum(map(rarity, found)))
    return " ".join((most or keywords(asked[-1]))[:_LONGEST_NAME])


def _particulars(question: str, place: Passage) -> list[str]:
    """The words that pick one thing among many: a name, a figure, or the label of one of the passage's rows."""
    labels = stems(" ".join(unit.cells[0] for unit in View(place).units if unit.kind == "row"))
    names, found = _names_in(question), []
    for word in filter(keywords, tokens(question)):
        if word in names or _is_a_figure(word) or stems(word) <= labels:
            found.append(word)
    return found


def _names_in(question: str) -> list[str]:
    return [word for word in tokens(question)[1:] if word[0].isupper() and keywords(word)]


def _is_a_figure(text: str) -> bool:
    return any(map(str.isdigit, text))


def _headings(passage: Passage) -> str:
    """With the name of its document."""
    return f"{identity(passage)} {passage['section'] or ''}"


def _stems_of(passage: Passage) -> set[str]:
    return stems(f"{identity(passage)} {View(passage).text}")
