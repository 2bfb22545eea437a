"""Questions about a table: one row, every matching row, or the greatest of a column."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local.asks import EXTREME, asks_for_all
from selfrag.models.local.question import absent_keywords, coverage
from selfrag.models.local.scope import Scope, identity
from selfrag.models.local.view import view
from selfrag.records import Passage, is_whole, parts_of
from selfrag.text.units import read_row, row_cells
from selfrag.text.words import keywords, overlap, stems
from selfrag.verify.quantities import quantities

MOST_ROWS = 25
_MOST_FIGURES = 2
_RANK_OR_LIMIT = re.compile(
    r"(?i)\b(?:(?:top|bottom) (?:\d+|two|three|five|ten)\b|(?:second|third|next|\d+[a-z]{2})[ -](?:\w+est|most|least)"
    r"|(?:(?:more|less|fewer|greater|higher|lower) than|above|below|over|under|at (?:least|most))"
    r" \W?(?!(?:19|20)\d\d\b)\d+)"
)
_EXCLUSION = re.compile(r"(?i)\b(?:not|outside|except|excluding|other than|apart from)\b|n['’]t\b")
_QUALIFIERS = [
    re.compile(each, re.IGNORECASE)
    for each in (
        r"quarter|three months|13 weeks|\bq[1-4]|\b[1-4]q",
        r"percent|%|margin|factor",
        r"change|increase|decrease|\brise|\bgr[eo]w",
    )
]


class Row(NamedTuple):
    passage: Passage
    number: int  # among its passage's units

    @property
    def cells(self) -> list[str]:
        unit = view(self.passage).units[self.number]
        return row_cells(self.passage["text"][unit.start : unit.end])

    @property
    def columns(self) -> list[str]:
        return [*view(self.passage).units[self.number].columns, *[""] * len(self.cells)]

    def lead(self) -> list[int]:
        """The caption and the unit line: the sentences just above the table."""
        above = view(self.passage).units[: self.number]
        end = max((n + 1 for n, unit in enumerate(above) if unit.kind != "row"), default=0)
        return [n for n in range(max(end - 2, 0), end) if n == end - 1 or not above[n].reading.endswith(".")]

    def focused(self, question: str) -> str:
        """With its headings and caption, and only the figures whose columns are most like the question."""
        cells, columns = self.cells, self.columns
        figures = sorted(
            (n for n in range(1, len(cells)) if _value(cells[n]) is not None),
            key=lambda n: -len(stems(question) & stems(columns[n])),
        )
        kept = ["" if n in figures[_MOST_FIGURES:] else cell for n, cell in enumerate(cells)]
        return f"{view(self.passage).alone(*self.lead())} {read_row(columns, kept)}".strip()

    def mismatches(self, question: str) -> int:
        """A quarter's figure, a share or a change, where only one of the question and the row speaks of it."""
        said = self.focused(question).removeprefix(view(self.passage).heading)
        return sum(bool(each.search(question)) != bool(each.search(said)) for each in _QUALIFIERS)

    def is_beside_the_point(self, question: str) -> bool:
        """It shares with the question only what its neighbours do too: the document, the year, the caption."""
        around = " ".join([identity(self.passage), view(self.passage).alone(*self.lead()), *self.columns])
        is_sought = any(map(str.isalpha, absent_keywords(question, around)))
        return is_sought and len(absent_keywords(question, " ".join(self.cells))) == len(keywords(question))

    def match(self, question: str) -> float:
        """How much of the question the row holds, and how much of the row's label the question does."""
        label = self.cells[0].rpartition(" > ")[2]
        return coverage(question, self.focused(question)) + 0.3 * overlap(label, question)


def likeliest_rows(question: str, passage: Passage) -> list[Row]:
    """The rows in scope, those with most of the question's words first."""
    seen, scope = view(passage), Scope(question, [passage])
    scope.pins = [pin for pin in scope.pins if pin.kind == "date"]
    rows = [Row(passage, n) for n, unit in enumerate(seen.units) if unit.kind == "row"]
    rows = [
        row for row in rows if scope.holds(passage, " | ".join([seen.alone(*row.lead()), *row.columns, row.cells[0]]))
    ]
    return sorted(rows, key=lambda row: -row.match(question))


def answering_rows(question: str, passage: Passage) -> list[Row] | None:
    """None if the passage is prose, or if its prose has more of the question than any row."""
    seen, rows = view(passage), likeliest_rows(question, passage)
    prose = [n for n, unit in enumerate(seen.units) if unit.kind != "row"]
    best = coverage(question, rows[0].focused(question)) if rows else -1
    is_no_caption = len(prose) > 2 or (prose and rows and rows[0].is_beside_the_point(question))
    is_prose = len(prose) == len(seen.units) or (is_no_caption and coverage(question, seen.alone(*prose)) > best)
    return None if is_prose else rows


def gist(question: str, passage: Passage) -> str:
    """What the models are to read: of a table, only its likeliest row; nothing if no row is in scope."""
    rows = answering_rows(question, passage)
    return view(passage).text if rows is None else "".join(row.focused(question) for row in rows[:1])


class Selection(NamedTuple):
    rows: list[Row]  # none if the question cannot be answered from these passages
    shortfall: str = ""
    is_computed: bool = False


def selection(question: str, best: Row, passages: Sequence[Passage]) -> Selection:
    """All the rows that answer as `best` does, or the greatest of them; or a word on what they leave out."""
    parts, asked = parts_of(best.passage, passages), stems(question)
    table = [Row(each, n) for each in parts for n, unit in enumerate(view(each).units) if unit.kind == "row"]
    hits = {n: found for n, cell in enumerate(best.cells) if (found := asked & stems(cell))}
    alike = [
        row
        for row in table
        if row.columns == best.columns
        and all(_is_asked_for(stems(" ".join(row.cells[n : n + 1])), asked, found) for n, found in hits.items())
    ]
    is_a_group = len(alike) > 1 and hits and 0 not in hits  # the question names a value that rows share, and no row
    extreme, wants_all = EXTREME.search(question), asks_for_all(question)
    is_of_many = is_a_group or wants_all or extreme
    # "Shipping over 5 kg" may well be answered by the row of one product, or by a band.
    is_open = is_of_many or 0 not in hits
    if (is_open and _asks_beyond(question, best, _RANK_OR_LIMIT)) or (
        is_of_many and _asks_beyond(question, best, _EXCLUSION)
    ):
        return Selection([])
    if extreme and extreme[0].lower() not in view(best.passage).alone(best.number).lower():
        return _extreme(question, bool(extreme["least"]), alike) if is_whole(parts) else Selection([])
    if not (is_a_group or (wants_all and any(best.columns))):
        return Selection([] if best.is_beside_the_point(question) else [best])
    if len(alike) > MOST_ROWS:
        return Selection(alike[:MOST_ROWS], f"These are only {MOST_ROWS} of the rows that match.", True)
    return Selection(
        alike, "" if is_whole(parts) else "This is from a part of the table; other rows may match too.", len(alike) > 1
    )


def _is_asked_for(cell: set[str], asked: set[str], found: set[str]) -> bool:
    """As the best row's cell is, or by its own whole name: "in Spain or Italy"."""
    return asked & cell >= found or (bool(cell) and cell <= asked and not any(map(str.isdigit, "".join(cell))))


def has_a_condition(question: str) -> bool:
    return bool(_RANK_OR_LIMIT.search(question) or _EXCLUSION.search(question))


def _asks_beyond(question: str, row: Row, condition: re.Pattern[str]) -> bool:
    """Rows are matched by their words, so they would answer "not in Spain" with Spain's."""
    return bool(condition.search(question)) and not condition.search(view(row.passage).text)


def _extreme(question: str, is_least: bool, rows: list[Row]) -> Selection:
    rows = [row for row in rows if not re.search(r"(?i)\btotal\b", row.cells[0])]
    numeric = [
        n
        for n in range(1, min((len(row.cells) for row in rows), default=0))
        if all(_value(row.cells[n]) is not None for row in rows if row.cells[n])
    ]
    named = [n for n in numeric if stems(rows[0].columns[n]) & stems(question)]
    if len(named) > 1:
        named = [
            n
            for n in named
            if overlap(question, rows[0].columns[n]) == max(overlap(question, rows[0].columns[m]) for m in named)
        ]
    values = [_value(row.cells[named[0]]) for row in rows] if len(named) == 1 else []
    winner = (min if is_least else max)((each for each in values if each is not None), default=None)
    return Selection(
        [row for row, value in zip(rows, values, strict=False) if value == winner][:MOST_ROWS], is_computed=True
    )


def _value(cell: str) -> float | None:
    found = quantities(cell) if re.fullmatch(r"\W{0,3}\d[\d,. ]*(?:\w{1,7})?\W{0,2}", cell) else ()
    return float(found[0].values[0]) * (-1 if found[0].sign in ("-", "(") else 1) if len(found) == 1 else None
