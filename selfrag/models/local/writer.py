"""Answer by quoting whole units: the passage, the steps or the row. The reader narrows a fact where it is sure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selfrag.models.local import editions, fitted, hops, tables
from selfrag.models.local.excerpt import excerpt
from selfrag.models.local.question import bare
from selfrag.models.local.quotation import DISAGREEMENT, OLDER, Quotation, as_of
from selfrag.models.local.relevance import MAX_RELEVANT
from selfrag.models.local.signals import Answer, Signals, signals
from selfrag.models.local.small_talk import kinds_of
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import View, plain
from selfrag.records import Passage
from selfrag.roles import Draft, Inquiry, Rejection, Sentence
from selfrag.text.clean import squeeze
from selfrag.verify.marks import without_footnotes

MAX_WORDS = 117
MAX_ROW_WORDS = 78
WORDS_A_SIDE = MAX_WORDS // 2 - 6  # of a disagreement, less those that open it
MAX_READ = 2  # passages of prose
MORE_UNITS = 5  # for "tell me more"


class _Rated(NamedTuple):
    sentences: list[Sentence]
    signals: Signals


class LocalWriter:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        question = bare(inquiry.question)
        drafter = _Drafter(self._specialists, question, passages)
        quotable = _quotable(passages)
        if inquiry.conflicting and len(quotable) > 1:
            sentences = drafter.both_sides(quotable[0], quotable[1])
        elif not inquiry.continuing:
            sentences = drafter.corrected(drafter.best(MAX_WORDS))
        elif "shorten" in kinds_of(inquiry.asked):
            sentences = drafter.corrected(drafter.best(budget=0))
        else:
            sentences = drafter.sentences(_not_yet_said(inquiry, quotable))
        if not sentences:
            inquiry.notes.extend(tables.notes_on_no_answer(question, passages))
        failed = {sentence["text"] for sentence in rejected}
        return tables.laid_out([sentence for sentence in sentences if sentence["text"] not in failed])


class _Drafter:
    """Drafts answers to one question from its passages. A `budget` is in words."""

    def __init__(self, specialists: Specialists, question: str, passages: Sequence[Passage]) -> None:
        self._specialists, self._question, self._passages = specialists, question, passages

    def best(self, budget: int) -> list[Sentence]:
        """The first draft that is surely right; else the likeliest, with any that are nearly as likely."""
        rated = []
        for draft in self._drafts(budget):
            if draft[-1]["text"].endswith(":"):  # it leads in to nothing
                continue
            found = signals(self._specialists, self._question, Answer(draft, self._passages))
            if found.chance >= fitted.SURE_CHANCE:
                return draft
            rated.append(_Rated(draft, found))
        rated.sort(key=lambda each: each.signals.chance, reverse=True)
        return _with_close_seconds(rated[0], rated[1:], budget) if rated else []

    def corrected(self, draft: list[Sentence]) -> list[Sentence]:
        """With the sentence of its document that corrects it, if there is one."""
        if not draft:
            return draft
        answer = Answer(draft, self._passages)
        correction = editions.correction(self._question, answer.text, answer.cited[0].passage, self._passages)
        return draft + self.sentences([correction]) if correction else draft

    def both_sides(self, first: View, second: View) -> list[Sentence]:
        """Quote two passages that disagree. If their ages differ, the newer leads."""
        if editions.is_a_reply_to(second.passage, first.passage):  # each quoted sentence has its writer and date
            return self._side(second, "") + self._side(first, "")
        first_age, second_age = editions.age_of(first.passage), editions.age_of(second.passage)
        if not (first_age.is_known and second_age.is_known) or first_age == second_age:
            return self._side(first, DISAGREEMENT) + self._side(second, "")
        newer, older = (first, second) if first_age > second_age else (second, first)
        return self._side(newer, as_of(newer.passage)) + self._side(older, OLDER + as_of(older.passage))

    def sentences(self, quotations: Sequence[Quotation]) -> list[Sentence]:
        sentences: list[Sentence] = []
        for quotation in quotations:
            number = self._passages.index(quotation.view.passage) + 1
            sentences += [{"text": text, "cites": [number]} for text in quotation.texts()]
        return sentences

    def _side(self, view: View, opening: str) -> list[Sentence]:
        sentences = self._choices(view, WORDS_A_SIDE)[0]
        if sentences:
            sentences[0]["text"] = opening + sentences[0]["text"]
        return sentences

    def _drafts(self, budget: int) -> Iterator[list[Sentence]]:
        """From the best passage; from it with each of its partners; then from the next best ones."""
        views = self._worth_reading()
        if not views:
            return
        first, *others = views
        yield from filter(None, self._choices(first, budget))
        for partner in hops.partners(self._question, first.passage, self._passages):
            yield self._choices(first, budget // 2)[0] + self._choices(View(partner), budget // 2)[0]
        for view in others:
            yield from filter(None, self._choices(view, budget))

    def _worth_reading(self) -> list[View]:
        """Each relevant table, and the best of the prose, which costs more to read."""
        views = _quotable(self._passages[:MAX_RELEVANT])
        prose = [view for view in views if not tables.is_answered_by_rows(self._question, view)]
        return [view for view in views if view not in prose[MAX_READ:]]

    def _choices(self, view: View, budget: int) -> list[list[Sentence]]:
        """The ways to answer from one passage: an excerpt of its prose, or each of its likeliest rows."""
        if tables.is_answered_by_rows(self._question, view):
            return tables.row_drafts(self._specialists, self._question, view, self._passages) or [[]]
        return [self.sentences([excerpt(self._specialists, self._question, view, budget)])]


def _quotable(passages: Sequence[Passage]) -> list[View]:
    return [view for view in map(View, passages) if view.units]


def _with_close_seconds(best: _Rated, others: Sequence[_Rated], budget: int) -> list[Sentence]:
    """A draft that is nearly as likely as the best is not hidden, if it says something new and there is room."""
    sentences = list(best.sentences)
    for other in others:
        is_close = other.signals.chance >= fitted.CLOSE_SECOND * best.signals.chance
        is_new = all(sentence["text"] != other.sentences[-1]["text"] for sentence in sentences)
        length = sum(len(sentence["text"].split()) for sentence in sentences + other.sentences)
        room = MAX_ROW_WORDS if other.signals.kind == "row" else budget
        if is_close and is_new and length <= room:
            sentences += [sentence for sentence in other.sentences if sentence not in sentences]
    return sentences


def _not_yet_said(inquiry: Inquiry, views: Sequence[View]) -> list[Quotation]:
    """The first units that the conversation does not hold, of the first passage that has any."""
    said = squeeze(" ".join(utterance["content"] for utterance in inquiry.history))
    for view in views:
        new = [unit for unit in view.units if without_footnotes(plain(unit)).rstrip(".") not in said]
        if new:
            return [Quotation(view, new[:MORE_UNITS])]
    return []
