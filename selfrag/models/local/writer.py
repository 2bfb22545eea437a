"""Answer by quoting whole units: the passage, the steps or the row. The reader narrows a fact where it is sure."""

from collections.abc import Iterator, Sequence
from itertools import chain

from selfrag.models.local import editions, fitted, hops, rows
from selfrag.models.local.excerpt import excerpt, runs
from selfrag.models.local.question import bare
from selfrag.models.local.relevance import MAX_RELEVANT
from selfrag.models.local.router import kinds_of
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.usefulness import chance, signals
from selfrag.models.local.view import DISAGREEMENT, OLDER, openings, plain, view
from selfrag.records import Passage
from selfrag.roles import Draft, Inquiry, Rejection, Sentence
from selfrag.text.clean import squeeze
from selfrag.verify.marks import without_footnotes

Quoted = list[tuple[Passage, list[int]]]  # each passage with the numbers of its units; -1 is its heading

MAX_WORDS = 117
MAX_ROW_WORDS = 78
MAX_READ = 2
ROWS_TRIED = 2


class LocalWriter:
    def __init__(self, specialists: Specialists) -> None:
        self._specialists = specialists

    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft:
        question, quotable = bare(inquiry.question), [each for each in passages if view(each).units]
        if inquiry.conflicting and len(quotable) > 1:
            sentences = self._both(question, quotable[:2], passages)
        elif inquiry.continuing and "shorten" not in kinds_of(inquiry.asked):
            sentences = _sentences(_not_yet_said(inquiry, quotable), passages)
        else:
            sentences = self._best(question, passages, 0 if inquiry.continuing else MAX_WORDS)
        if not sentences and rows.has_a_condition(question):
            inquiry.notes.append("The local models cannot rank, compare or leave out the rows of a table; use --model.")
        return {"sentences": [each for each in sentences if all(each["text"] != old["text"] for old in rejected)]}

    def _best(self, question: str, passages: Sequence[Passage], budget: int) -> list[Sentence]:
        """The likeliest draft. One that is nearly as likely is not hidden, if there is room for it."""
        rated = []
        for draft in (each for each in self.drafts(question, passages, budget) if not each[-1]["text"].endswith(":")):
            kind, found = signals(self._specialists, question, draft, passages)
            rated.append((chance(kind, found)[0], kind, draft))
            if rated[-1][0] >= fitted.SURE_CHANCE:
                return draft
        sentences: list[Sentence] = []
        for likely, kind, draft in sorted(rated, key=lambda each: -each[0]):
            said = [each["text"] for each in sentences]
            length = len(" ".join([*said, *(each["text"] for each in draft)]).split())
            is_close = likely >= fitted.CLOSE_SECOND * max(each[0] for each in rated) and draft[-1]["text"] not in said
            if not sentences or (is_close and length <= (MAX_ROW_WORDS if kind == "row" else budget)):
                sentences += [each for each in draft if each not in sentences]
        return sentences

    def drafts(self, question: str, passages: Sequence[Passage], budget: int) -> Iterator[list[Sentence]]:
        """From each of the best passages, and from the first with each of its partners."""
        quotable = [each for each in passages[:MAX_RELEVANT] if view(each).units]
        prose = [each for each in quotable if rows.answering_rows(question, each) is None]
        readings = [[each] for each in quotable if each not in prose[MAX_READ:]]
        readings[1:1] = [[first, each] for first in quotable[:1] for each in hops.partners(question, first, passages)]
        for reading in readings:
            choices = [self._quotes(question, each, passages, budget // len(reading)) for each in reading]
            yield from filter(None, (_sentences([*chain(*quoted)], passages) for quoted in zip(*choices, strict=False)))

    def _quotes(self, question: str, passage: Passage, passages: Sequence[Passage], budget: int) -> list[Quoted]:
        """One excerpt of prose, or each of the likeliest rows."""
        if not (likely := (rows.answering_rows(question, passage) or [])[:ROWS_TRIED]):
            return [[(passage, excerpt(self._specialists, question, passage, budget))]]
        chosen = [rows.selection(question, best, passages).rows for best in likely]
        return [
            [(row.passage, [*(row.lead() if row is each[0] else []), row.number]) for row in each] for each in chosen
        ]

    def _both(self, question: str, pair: list[Passage], passages: Sequence[Passage]) -> list[Sentence]:
        """The newer first, each with its date."""
        is_dated = all(map(any, map(editions.age_of, pair))) and editions.age_of(pair[0]) != editions.age_of(pair[1])
        sentences: list[Sentence] = []
        for at, passage in enumerate(sorted(pair, key=editions.age_of, reverse=True) if is_dated else pair):
            quoted = _sentences(self._quotes(question, passage, passages, MAX_WORDS // 2 - 6)[0], passages)
            opening = OLDER * at + openings(passage)["date"] if is_dated else DISAGREEMENT * (not at)
            sentences += [{**each, "text": opening * (each is quoted[0]) + each["text"]} for each in quoted]
        return sentences


def _sentences(quoted: Quoted, passages: Sequence[Passage]) -> list[Sentence]:
    sentences: list[Sentence] = []
    for passage, numbers in quoted:
        seen, opening = view(passage), openings(passage)["heading"] if -1 in numbers else ""
        for at, (first, last) in enumerate(runs(seen, [n for n in numbers if n >= 0])):
            text, name = seen.shown(first, last), seen.term.rpartition(", ")[2].partition("(")[0].rpartition(".")[2]
            is_named = at or seen.units[first].kind == "code" or (name and name in text)
            start = "" if is_named else openings(passage)["term"] or opening
            sentences.append({"text": start + text, "cites": [passages.index(passage) + 1]})
    return sentences


def _not_yet_said(inquiry: Inquiry, passages: list[Passage]) -> Quoted:
    said = squeeze(" ".join(each["content"] for each in inquiry.history))
    for passage in passages:
        if new := [
            n for n, unit in enumerate(view(passage).units) if without_footnotes(plain(unit)).rstrip(".") not in said
        ]:
            return [(passage, new[:5])]
    return []
