"""Which rows of a passage, and which of several tables, a question is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from selfrag.models.local.question import coverage
from selfrag.models.local.scope.periods import dates_asked_for
from selfrag.models.local.tables.rows import Row, named_in, rows_of
from selfrag.models.local.tables.words import terms
from selfrag.models.local.view import View
from selfrag.records import Passage
from selfrag.text.dates import dates_in

_LONGEST_CAPTION = 2  # units
_FAR_BEHIND = 0.8  # a table whose best row matches so much worse than another's is not read
_LOGITS_A_MATCH = 10


class Gist(NamedTuple):
    """What the models are to read of a passage."""

    passage: Passage
    text: str  # of a table, only its likeliest row
    handicap: float = 0.0  # in logits, for a row that matches the question's words worse than another table's


def answering_rows(question: str, view: View) -> list[Row] | None:
    """The rows of the period asked for, likeliest first. None if the passage's prose is likelier to answer."""
    return _answering_rows(question, _Same(view.passage)) if view.has_rows else None


@dataclass(frozen=True, eq=False)
class _Same:
    """Makes a key of a passage, which only that very object matches: a copy may belong to another file."""

    passage: Passage

    def __hash__(self) -> int:
        return id(self.passage)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.passage is self.passage


@lru_cache(maxsize=64)
def _answering_rows(question: str, same: _Same) -> list[Row] | None:
    """Remembered, since the grader, the writer and the judge all ask."""
    view = View(same.passage)
    rows = _ranked(_of_the_period(question, view))
    prose = [unit for unit in view.units if unit.kind != "row"]
    if len(prose) <= _LONGEST_CAPTION:
        return rows
    if not rows or coverage(question, view.alone(*prose)) > coverage(question, rows[0].focused):
        return None
    return rows


def gists_of(question: str, passages: Sequence[Passage]) -> list[Gist]:
    """Of those that may answer. The models alone like "Net sales" as much as "Cost of sales", so words count too."""
    views = list(map(View, passages))
    ranked = [answering_rows(question, view) for view in views]
    best = max((rows[0].match for rows in ranked if rows), default=0.0)
    gists = []
    for view, rows in zip(views, ranked, strict=True):
        if rows is None and view.text:
            gists.append(Gist(view.passage, view.text))
        elif rows and best - rows[0].match < _FAR_BEHIND:
            gists.append(Gist(view.passage, rows[0].focused, _LOGITS_A_MATCH * (best - rows[0].match)))
    return gists


def _ranked(rows: list[Row]) -> list[Row]:
    """A total leads where no row is named, and gives way to one that is: "the operating expense on fuel"."""
    ranked = sorted(rows, key=lambda row: (row.match, row.is_a_total), reverse=True)
    if ranked and ranked[0].is_a_total and "total" not in ranked[0].asked:
        for row in ranked[1:]:
            adds_a_word = bool(terms(row.label).keys() - terms(ranked[0].label))
            if row.label_share == 1 and adds_a_word and not row.is_a_total:
                return [row, *(other for other in ranked if other is not row)]
    return ranked


def _of_the_period(question: str, view: View) -> list[Row]:
    dates = dates_asked_for(question)
    rows = []
    for row in rows_of(question, view):
        cells = zip(row.unit.whole_row, row.unit.values, strict=False)
        dated = [cell for cell, value in cells if isinstance(value, str)]
        own = " | ".join([*row.headers, row.unit.cells[0], *dated])
        has_the_year = any(date[:4] in named_in(own, question) for date in dates.choices if len(date) == 4)
        labels = own if dates_in(own) else f"{row.caption} | {own}"  # a heading may give the year of the report
        if not dates.choices or has_the_year or dates.agrees_with_row(view.passage, labels):
            rows.append(row)
    return rows
