"""Which row of a passage's table a question is about."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from selfrag.models.local.question import absent_keywords, coverage
from selfrag.models.local.scope.periods import dates_asked_for
from selfrag.models.local.view import View, identity
from selfrag.records import Passage
from selfrag.text.words import keywords, overlap, stems
from selfrag.units import Unit, read_row
from selfrag.units.cells import read_figure
from selfrag.verify.row_copies import headers_of

_MOST_FIGURES = 2
_LABEL_WEIGHT = 0.3
_LONGEST_CAPTION = 2  # units
# Each makes another figure of a row's plain one: a quarter's, a share, or a change.
_QUALIFIERS = (
    re.compile(r"(?i)quarter|three months|13 weeks|\bq[1-4]|\b[1-4]q"),
    re.compile(r"(?i)percent|%|margin|factor"),
    re.compile(r"(?i)change|increase|decrease|\brise|\bgr[eo]w"),
)


class Gist(NamedTuple):
    """What the models are to read of a passage."""

    passage: Passage
    text: str  # of a table, only its likeliest row; empty if no row is of the period asked for


@dataclass(frozen=True)
class Row:
    view: View
    unit: Unit

    @property
    def label(self) -> str:
        """Its first cell, without the groups that it stands under: "Fuel" of "Costs > Fuel"."""
        return self.unit.cells[0].rpartition(" > ")[2]

    @property
    def caption(self) -> str:
        """With the passage's heading."""
        return self.view.alone(*self.unit.lead)

    @cached_property
    def headers(self) -> list[str]:
        return headers_of(self.unit)

    @property
    def has_headers(self) -> bool:
        """In a table of names and values, "Scope: | server" only looks like a header."""
        return any(self.unit.names[1:]) or (len(self.headers) > 2 and any(self.headers[1:]))

    @property
    def label_columns(self) -> list[int]:
        """Its first column; and its first of text too, where the rows begin with a number or a date."""
        texts = [position for position, column in enumerate(self.unit.columns) if column["type"] == "text"]
        return sorted({0, *texts[:1]})

    def named_cells(self, question: str) -> list[int]:
        """The columns whose cell has a word of the question that the label and the headers lack."""
        labels = [self.unit.cells[column] for column in self.label_columns]
        asked = stems(question) - stems(" ".join([*labels, *self.headers]))
        return [column for column, cell in enumerate(self.unit.cells) if asked & stems(cell)]

    def asked_columns(self, question: str) -> list[int]:
        """Those whose header the question names, unless it names another's better: "Q3 2024" beats "Q2 2024".

        One whose cell the question gives is not asked for: Floor, in "Who sits on floor 3?".
        """
        asked = stems(question)
        shared = {}
        for column, (header, cell) in enumerate(zip(self.headers, self.unit.whole_row, strict=False)):
            is_given = bool(stems(cell)) and stems(cell) <= asked
            if column > 0 and asked & stems(header) and not is_given:
                shared[column] = asked & stems(header)
        return [column for column, found in shared.items() if not any(found < other for other in shared.values())]

    def strange_words(self, question: str) -> list[str]:
        """The question's keywords that are neither in the row, nor above it, nor in its document's name."""
        known = [identity(self.view.passage), self.caption, *self.headers, *self.unit.whole_row]
        return absent_keywords(question, " ".join(known))

    def focused(self, question: str) -> str:
        """With its caption, and with only the figures whose columns are most like the question."""
        cells, names, asked = list(self.unit.cells), self.unit.names, stems(question)
        figures = [column for column in range(1, len(cells)) if read_figure(cells[column])]
        figures.sort(key=lambda column: len(asked & stems(names[column])), reverse=True)
        for column in figures[_MOST_FIGURES:]:
            cells[column] = ""
        return f"{self.caption} {read_row(names, cells)}".strip()

    def match(self, question: str) -> float:
        """How much of the question the row holds, and how much of the row's label the question does."""
        return coverage(question, self.focused(question)) + _LABEL_WEIGHT * overlap(self.label, question)

    def mismatches(self, question: str) -> int:
        """How many qualifiers only one side has, as when "revenue" is asked of a row "Revenue growth"."""
        said = self.focused(question).removeprefix(self.view.heading)
        one_sided = [each for each in _QUALIFIERS if bool(each.search(question)) != bool(each.search(said))]
        return len(one_sided)

    def is_beside_the_point(self, question: str) -> bool:
        """It shares with the question only what its neighbours do too: the document, the year, the caption."""
        shared = " ".join([identity(self.view.passage), self.caption, *self.unit.names])
        names_a_row = any(map(str.isalpha, absent_keywords(question, shared)))
        return names_a_row and absent_keywords(question, " ".join(self.unit.cells)) == keywords(question)

    def lacks_the_value(self, question: str) -> bool:
        """It shows no cell in the columns that are asked for; or none but its label, if no column is."""
        wanted = self.asked_columns(question) or range(1, len(self.unit.cells))
        return bool(wanted) and not any(self.unit.cells[column] for column in wanted)


def rows_of(view: View) -> list[Row]:
    return [Row(view, unit) for unit in view.units if unit.kind == "row" and unit.cells]


def answering_rows(question: str, view: View) -> list[Row] | None:
    """The rows of the period asked for, likeliest first. None if the passage's prose is likelier to answer."""
    if not view.has_rows:
        return None
    rows = sorted(_of_the_period(question, view), key=lambda row: row.match(question), reverse=True)
    prose = [unit for unit in view.units if unit.kind != "row"]
    if len(prose) <= _LONGEST_CAPTION:
        return rows
    if not rows or coverage(question, view.alone(*prose)) > coverage(question, rows[0].focused(question)):
        return None
    return rows


def gist_of(question: str, passage: Passage) -> Gist:
    view = View(passage)
    rows = answering_rows(question, view)
    if rows is None:
        return Gist(passage, view.text)
    return Gist(passage, rows[0].focused(question) if rows else "")


def _of_the_period(question: str, view: View) -> list[Row]:
    dates = dates_asked_for(question)
    rows = []
    for row in rows_of(view):
        labels = " | ".join([row.caption, *row.unit.names, row.unit.cells[0]])
        if not dates.choices or dates.agrees_with_row(view.passage, labels):
            rows.append(row)
    return rows
