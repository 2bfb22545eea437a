"""Answer by quoting the fewest whole units that answer: a sentence or two, the steps or the row."""

from collections.abc import Iterator, Sequence

from selfrag.models.local import editions, fitted, hops, tables
from selfrag.models.local.asks import asks_for_a_fact
from selfrag.models.local.excerpt import PARAGRAPH, excerpt
from selfrag.models.local.question import bare
from selfrag.models.local.quotation import DISAGREEMENT, OLDER, Quotation, as_of
from selfrag.models.local.signals import Answer, signals
from selfrag.models.local.small_talk import kinds_of
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.spotting import chances_of, margins_of
from selfrag.models.local.view import View, plain
from selfrag.records import Passage
from selfrag.roles import Draft, Inquiry, Rejection, Sentence
from selfrag.text.clean import squeeze
from selfrag.text.words import is_english
from selfrag.verify.marks import without_footnotes

MORE_UNITS = 5  # for "tell me more"
_ONE_UNIT = 0.0  # as the chance that is enough


class LocalWriter:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        if not is_english(inquiry.question):  # the models would be as sure of any passage
            return {"sentences": []}
        question = bare(inquiry.question, passages)
        drafter = _Drafter(self._specialists, question, passages)
        quotable = _quotable(passages)
        if inquiry.conflicting and len(quotable) > 1:
            sentences = drafter.both_sides(quotable[0], quotable[1])
        elif not inquiry.continuing:
            sentences = drafter.corrected(drafter.best(fitted.ENOUGH_CHANCE))
        elif "shorten" in kinds_of(inquiry.asked):
            sentences = drafter.corrected(drafter.best(_ONE_UNIT))
        else:
            sentences = drafter.sentences(_not_yet_said(inquiry, quotable))
        if not sentences:
            inquiry.notes.extend(tables.notes_on_no_answer(question, passages))
        failed = {sentence["text"] for sentence in rejected}
        return tables.laid_out([sentence for sentence in sentences if sentence["text"] not in failed])


class _Drafter:
    """Drafts answers to one question from its passages. `enough` is the chance that a quote must hold the answer."""

    def __init__(self, specialists: Specialists, question: str, passages: Sequence[Passage]) -> None:
        self._specialists, self._question, self._passages = specialists, question, passages

    def best(self, enough: float) -> list[Sentence]:
        """The first draft that is surely right, or else the likeliest."""
        best: list[Sentence] = []
        best_chance = 0.0
        for draft in self._drafts(enough):
            if not draft or draft[-1]["text"].endswith(":"):  # it leads in to nothing
                continue
            chance = signals(self._specialists, self._question, Answer(draft, self._passages)).chance
            if chance >= fitted.SURE_CHANCE:
                return draft
            if chance > best_chance:
                best, best_chance = draft, chance
        return best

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
        if change := editions.change_to(self._question, first.passage, second.passage):
            # It may change another part of the clause, or none, so the two are not said to differ.
            return _opened(self.sentences([change]), as_of(second.passage)) + self._side(first, as_of(first.passage))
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
        return _opened(self._from(view, fitted.ENOUGH_CHANCE, PARAGRAPH // 2), opening)

    def _drafts(self, enough: float) -> Iterator[list[Sentence]]:
        """From each relevant table, and from the best of the prose, alone and with each of its partners.

        The reader is slow, and prose that ranks second is seldom surely right. So that is read only for a fact
        that the reader does not find in the first.
        """
        views = _quotable(self._passages[: fitted.MAX_RELEVANT])
        prose = [view for view in views if not tables.is_answered_by_rows(self._question, view)]
        for view in views:
            if view not in prose[1:]:
                yield self._from(view, enough, PARAGRAPH)
        if not prose:
            return
        partners = hops.partners(self._question, prose[0].passage, self._passages)
        for partner in partners:
            yield self._from_both([prose[0], View(partner)], enough)
        if prose[1:] and not partners and asks_for_a_fact(self._question):
            [margins] = margins_of(self._specialists, self._question, prose[:1])
            if max(margins) < 0:
                yield self._from(prose[1], enough, PARAGRAPH)

    def _from(self, view: View, enough: float, room: int) -> list[Sentence]:
        if tables.is_answered_by_rows(self._question, view):
            return tables.row_draft(self._question, view, self._passages)
        [margins] = margins_of(self._specialists, self._question, [view])
        return self.sentences([excerpt(self._question, view, chances_of(self._question, view, margins), enough, room)])

    def _from_both(self, views: Sequence[View], enough: float) -> list[Sentence]:
        """Two hops: from one passage the answer, and from the other the one unit that links it to the question."""
        all_margins = margins_of(self._specialists, self._question, views)
        best_margin = max(map(max, all_margins))
        quotations = []
        for view, margins in zip(views, all_margins, strict=True):
            chances = chances_of(self._question, view, margins)
            needed = enough if best_margin in margins else _ONE_UNIT
            quotations.append(excerpt(self._question, view, chances, needed, PARAGRAPH // 2))
        return self.sentences(quotations)


def _quotable(passages: Sequence[Passage]) -> list[View]:
    return [view for view in map(View, passages) if view.units]


def _opened(sentences: list[Sentence], opening: str) -> list[Sentence]:
    if sentences:
        sentences[0]["text"] = opening + sentences[0]["text"]
    return sentences


def _not_yet_said(inquiry: Inquiry, views: Sequence[View]) -> list[Quotation]:
    """The first units that the conversation does not hold, of the first passage that has any."""
    said = squeeze(" ".join(utterance["content"] for utterance in inquiry.history))
    for view in views:
        new = [unit for unit in view.units if without_footnotes(plain(unit)).rstrip(".") not in said]
        if new:
            return [Quotation(view, new[:MORE_UNITS], with_heading=True)]
    return []
