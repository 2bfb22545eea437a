"""Texts that say the same thing for different dates, or say it differently."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local import fitted
from selfrag.models.local.excerpt import PARAGRAPH, excerpt
from selfrag.models.local.question import coverage
from selfrag.models.local.quotation import Quotation
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.tables.likeliest import Gist
from selfrag.models.local.view import View, identity, innermost_heading
from selfrag.records import QUOTED_MESSAGE, Passage, is_piece, parts_of, short_source
from selfrag.text.dates import dates_in
from selfrag.text.words import overlap, stems
from selfrag.verify.agreement import figures_beyond

_SAME_WORDS = 0.6  # the share of a sentence's keywords that a copy of it has
_CLAUSE_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_CLAUSE_NAMED = re.compile(r"(?i)\b(?:clause|section|article|paragraph) (\d+(?:\.\d+)*)")
_OF_ONE_EDITION = re.compile(r"\([^()]*\)|(?<!\S)[^\s\d]*\d\S*")  # in a heading: "(March 2024)", "v2.1"
_CORRECTS = re.compile(  # "Returns are now accepted for 30 days."
    r"(?i)\b(?:now|no longer|instead|(?:updat|chang|amend|revis|extend|reduc|rais|supersed|replac)(?:e|es|ed)"
    r"|correction|amendment)\b"
)


class Age(NamedTuple):
    """Later ones compare as greater."""

    date: str  # ISO; empty if unknown
    version: list[int]  # [2, 1] for "v2.1"; empty if unknown

    @property
    def is_known(self) -> bool:
        return bool(self.date or self.version)

    def differs_from(self, other: "Age") -> bool:
        """In something that both know."""
        dates_differ = bool(self.date and other.date) and self.date != other.date
        versions_differ = bool(self.version and other.version) and self.version != other.version
        return dates_differ or versions_differ


def age_of(passage: Passage) -> Age:
    """By its document, or else by the last day that its prose names."""
    date = passage.get("date") or ""
    if not date and not View(passage).has_rows:
        days = [found for found in dates_in(passage["text"]) if len(found) == len("2024-03-12")]
        date = max(days, default="")
    return Age(date, [int(number) for number in re.findall(r"\d{1,9}", passage.get("version", ""))])


def rival(question: str, best: Gist, others: Sequence[Gist], specialists: Specialists) -> Passage | None:
    """The newest passage of another file that is on the same subject, and says otherwise."""
    rivals = []
    for other in others:
        ours, theirs = best.passage, other.passage
        if theirs["source"] == ours["source"] or stems(ours["text"]) == stems(theirs["text"]):
            continue
        is_alike = _is_another_edition(ours, theirs) or _is_a_changed_copy(question, View(ours), View(theirs))
        if is_alike and specialists.similarity(best.text, other.text) >= fitted.SAME_SUBJECT:
            rivals.append(theirs)
    return max(rivals, key=age_of, default=None)


def is_a_reply_to(reply: Passage, earlier: Passage) -> bool:
    """Whether `earlier` is a message that `reply` quotes below its own text."""
    subject, is_quoted, _ = (earlier["section"] or "").partition(QUOTED_MESSAGE)
    is_its_email = reply["source"] == earlier["source"] and (reply["section"] or "") == subject.removesuffix(" > ")
    return bool(is_quoted) and is_its_email


def overruling_reply(best: Passage, likely: Sequence[Passage]) -> Passage | None:
    """The email that quotes the `best` passage, if it has other figures: "It has moved to 21 May."

    A reply seldom repeats its subject, so the message that it answers fits a question better.
    """
    for passage in likely:
        if is_a_reply_to(passage, best) and figures_beyond(passage["text"], best["text"]):
            return passage
    return None


def amendment_of(question: str, best: Passage, passages: Sequence[Passage]) -> Passage | None:
    """A passage that changes the `best` one, of the newest amendment to its document that has such."""
    return next((each for each in passages if change_to(question, best, each)), None)


def change_to(question: str, clause: Passage, amendment: Passage) -> Quotation | None:
    """The sentences of an amendment that name a clause, by its number or its heading, or that are about the question.

    "In clause 2 (Payment), the period is extended to 45 days" shares no word with "When is an invoice due?".
    """
    if amendment.get("later_than") != short_source(clause):
        return None
    view, names = View(amendment), stems(identity(clause))
    number = _CLAUSE_NUMBER.match(innermost_heading(clause))
    heading = stems(" ".join(View(clause).headings[-1:])) - names
    asked = stems(question) - names
    changes = []
    for unit in view.units:
        said = stems(unit.reading)
        by_number = number is not None and number[0] in _CLAUSE_NAMED.findall(unit.reading)
        by_heading = bool(heading) and heading <= said
        by_question = 2 * len(asked & said) > len(asked) and bool(figures_beyond(unit.reading, clause["text"]))
        if by_number or by_heading or by_question:
            changes.append(unit)
    if not changes:
        return None
    return excerpt(question, view, [float(unit in changes) for unit in view.units], len(changes), PARAGRAPH // 2)


def correction(question: str, said: str, passage: Passage, passages: Sequence[Passage]) -> Quotation | None:
    """The last sentence of a long document that changes a figure of what was `said`: "It is now 30 days."

    The models see such a document a piece at a time, and are as sure of the old figure as of the new.
    """
    if not is_piece(passage):
        return None
    subject = stems(f"{question} {said}")
    for piece in reversed(parts_of(passage, passages)):
        view = View(piece)
        for unit in reversed(view.units):
            if unit.kind != "sentence" or not _CORRECTS.search(unit.reading) or unit.reading in said:
                continue
            own_words = {word for word in stems(_CORRECTS.sub("", unit.reading)) if word.isalpha()}
            is_on_the_subject = len(own_words & subject) >= max(len(own_words - subject), 1)
            if is_on_the_subject and figures_beyond(unit.reading, said) and figures_beyond(said, ""):
                return Quotation(view, [unit])
    return None


def _is_another_edition(ours: Passage, theirs: Passage) -> bool:
    """It stands under the same heading, in a document of another date or version."""
    return age_of(ours).differs_from(age_of(theirs)) and _place(ours) == _place(theirs)


def _is_a_changed_copy(question: str, ours: View, theirs: View) -> bool:
    """Nearly the same sentence with another figure: "Probation is four months", "Probation lasts six months"."""
    if ours.has_rows:  # tables share their words anyway
        return False
    we_say, they_say = _nearest_unit(question, ours), _nearest_unit(question, theirs)
    if overlap(we_say, they_say) < _SAME_WORDS:
        return False
    return bool(figures_beyond(they_say, ours.passage["text"]) and figures_beyond(we_say, theirs.passage["text"]))


def _nearest_unit(question: str, view: View) -> str:
    return max((unit.reading for unit in view.units), key=lambda text: coverage(question, text), default="")


def _place(passage: Passage) -> set[str]:
    """The stems of its innermost heading, and one of its title's, less what changes from one edition to the next."""
    names = View(passage).heading.split(", ")
    title = stems(_OF_ONE_EDITION.sub("", names[0]))
    return stems(_OF_ONE_EDITION.sub("", names[-1])) | set(sorted(title)[:1])
