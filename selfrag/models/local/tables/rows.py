"""A row as it bears on a question: how well it matches, and which of its columns are asked for."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from selfrag.models.local.question import rarity
from selfrag.models.local.tables.words import IDLE, is_among, terms, tokens, without_asides, worded_as
from selfrag.models.local.view import View, identity
from selfrag.text.dates import dates_in
from selfrag.units import Unit, read_row
from selfrag.units.cells import read_figure
from selfrag.verify.row_copies import headers_of

_MOST_FIGURES = 2
_MISMATCH = 0.3
_IN_ORDER = 0.1
_BY_ITS_HEAD = 0.8
_BY_KIN = 0.7  # what a word counts for where only one of its kin is there
# Each makes another figure of a row's plain one: a part of the year's, a share, or a change.
_QUALIFIERS = ("quarter", "half", "percent", "chang")


@dataclass(frozen=True)
class Row:
    """A row, as it bears on one question."""

    question: str
    view: View
    unit: Unit

    @property
    def label(self) -> str:
        """Without the groups that it stands under, or its asides: "Fuel" of "Costs > Fuel (in £m) (a)"."""
        return without_asides(self.unit.cells[self.label_columns[-1]].rpartition(" > ")[2])

    @cached_property
    def label_columns(self) -> list[int]:
        """Its first column; and its first of words too, where the rows begin with a number or a date."""
        for column, cell in enumerate(self.unit.whole_row):
            if cell and self.unit.values[column] is None and not read_figure(cell):
                return sorted({0, column})
        return [0]

    @cached_property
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
    def asked(self) -> dict[str, str]:
        """The question's terms."""
        return terms(self.question)

    @cached_property
    def named_cells(self) -> dict[int, set[str]]:
        """By column, the question's terms that its cell has."""
        named = {}
        for column, cell in enumerate(self.unit.cells):
            if shared := self.asked.keys() & terms(worded_as(cell, self.question)):
                named[column] = shared
        return named

    @cached_property
    def asked_columns(self) -> list[int]:
        """Those whose header the question names best. One whose cell it gives is not: "Who sits on floor 3?"."""
        alike: dict[frozenset[str], list[int]] = {}
        for column, header in enumerate(self.headers):
            cell = terms(self.unit.whole_row[column]).keys()
            is_given = bool(cell) and cell <= self.asked.keys()
            named = named_in(header, self.question)
            if column > 0 and named and not is_given:
                alike.setdefault(named, []).append(column)
        asked: list[int] = []
        for named, columns in alike.items():
            if not any(named < other for other in alike):  # "Q3 2024" beats "Q2 2024"
                least = min(map(self._objections, columns))
                asked += [column for column in columns if self._objections(column) == least]
        return sorted(asked)

    def _objections(self, column: int) -> tuple[bool, int]:
        """Of columns that are named alike, one is less likely meant if it is empty, or is a share or a change."""
        cell = self.unit.whole_row[column]
        return not cell, len(_qualifiers(f"{self.headers[column]} {cell}") - _qualifiers(self.question))

    @cached_property
    def focused(self) -> str:
        """With its caption, and of its figures only a few, those asked for first."""
        cells = list(self.unit.cells)
        figures = [column for column in range(1, len(cells)) if read_figure(cells[column])]
        figures.sort(key=lambda column: column in self.asked_columns or column in self.named_cells, reverse=True)
        for column in figures[_MOST_FIGURES:]:
            cells[column] = ""
        return f"{self.caption} {read_row(self.headers, cells)}".strip()

    @cached_property
    def label_share(self) -> float:
        """How much of its label the question has: half of "Net sales", for "the cost of sales".

        What follows a comma matters less, as in "Receivables, less allowances".
        """
        whole, head = self._telling_terms(self.label), self._telling_terms(self.label.partition(", ")[0])
        return max(_share(whole, self.asked), _BY_ITS_HEAD * _share(head, self.asked))

    def _telling_terms(self, label: str) -> dict[str, str]:
        """Without "total", "net" and the words of the document's name, which a question has for another reason."""
        every = terms(worded_as(label, self.question))
        idle = {"total", "net", *terms(identity(self.view.passage))}
        telling = {term: word for term, word in every.items() if term not in idle}
        return every if not telling and self.is_a_total else telling

    @property
    def is_a_total(self) -> bool:
        return self.unit.role == "total" or tokens(self.label)[:1] == ("total",)

    @cached_property
    def own_share(self) -> float:
        """How much of the question its own cells and the headers asked for have."""
        cells = [cell.rpartition(" > ")[2] for cell in self.unit.cells]
        return _share(self.asked, self._terms([identity(self.view.passage), *cells, *self.headers_in_play]))

    @cached_property
    def whole_share(self) -> float:
        """Likewise, with all that stands above it."""
        return _share(self.asked, self._all_terms)

    @cached_property
    def strange_terms(self) -> list[str]:
        """Those of the question that are neither in the row, nor above it, nor in its document's name."""
        return [term for term, word in self.asked.items() if word not in IDLE and not is_among(term, self._all_terms)]

    @cached_property
    def mismatches(self) -> int:
        """How many qualifiers only one side has, as when "revenue" is asked of a row "Revenue growth"."""
        columns = self.asked_columns or range(1, len(self.headers))
        counts = []
        for column in columns:
            said = f"{self.label} {self.headers[column]} {self.unit.cells[column]}"
            above = f"{self.caption} {self.unit.cells[0]} {self.headers[0]}"
            unasked = _qualifiers(said) - _qualifiers(self.question)
            unmet = _qualifiers(self.question) - _qualifiers(f"{said} {above}")
            counts.append(len(unasked) + len(unmet))
        return min(counts, default=0)

    @cached_property
    def match(self) -> float:
        """From 0 to about 2. The question's words count for more in the row itself than above it."""
        shares = self.whole_share + (self.own_share + self.label_share) / 2
        return shares + (_IN_ORDER if self._is_named_in_order else 0) - _MISMATCH * self.mismatches

    @property
    def _is_named_in_order(self) -> bool:
        """The question has its label word for word: "passenger revenue" is not "Revenue passengers"."""
        return self.label_share == 1 and f" {' '.join(terms(self.label))} " in f" {' '.join(self.asked)} "

    @property
    def figures(self) -> set[str]:
        """Those of the columns that are asked for, without their signs and marks."""
        cells = [self.unit.cells[column] for column in self.asked_columns]
        return {" ".join(tokens(cell)) for cell in cells if read_figure(cell)}

    @property
    def is_beside_the_point(self) -> bool:
        """It shares with the question only what its neighbours do too: the document, the year, the caption."""
        shared = self._terms([identity(self.view.passage), self.caption, *self.headers])
        names_a_row = any(term.isalpha() and term not in shared for term in self.asked)
        return names_a_row and not self.named_cells and not self.label_share

    @property
    def lacks_the_value(self) -> bool:
        """It shows no cell in the columns that are asked for; or none but its label, if no column is."""
        wanted = self.asked_columns or range(1, len(self.unit.cells))
        return bool(wanted) and not any(self.unit.cells[column] for column in wanted)

    @property
    def headers_in_play(self) -> list[str]:
        """Those of its label, and of the columns that the question names by their header or by their cell."""
        return [self.headers[column] for column in {0, *self.asked_columns, *self.named_cells}]

    @cached_property
    def _all_terms(self) -> set[str]:
        return self._terms([identity(self.view.passage), self.caption, *self.unit.cells, *self.headers_in_play])

    def _terms(self, texts: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for text in texts:
            found.update(terms(text), terms(worded_as(text, self.question)))
        return found


def rows_of(question: str, view: View) -> list[Row]:
    """Not those that are further lines of the header."""
    return [
        Row(question, view, unit) for unit in view.units if unit.kind == "row" and unit.cells and unit.role != "header"
    ]


@lru_cache(maxsize=4096)
def named_in(header: str, question: str) -> frozenset[str]:
    """The question's terms that a header has. Fiscal 2022 may be the year that ends early in 2023."""
    held = {*terms(header), *terms(worded_as(header, question))}
    if any(token.startswith(("fiscal", "fy")) for token in tokens(question)):
        held.update(str(int(date[:4]) - 1) for date in dates_in(header) if date[5:7] in ("01", "02", "03"))
    return frozenset(term for term in terms(question) if is_among(term, held))


@lru_cache(maxsize=8192)
def _qualifiers(text: str) -> frozenset[str]:
    return frozenset(qualifier for qualifier in _QUALIFIERS if is_among(qualifier, terms(text)))


def _share(wanted: dict[str, str], held: Collection[str]) -> float:
    """Of the terms `wanted`. Rare words count for more."""
    whole = found = 0.0
    for term, word in wanted.items():
        if word in IDLE and term not in held:
            continue
        weight = 0.5 + rarity(word)
        whole += weight
        if term in held:
            found += weight
        elif is_among(term, held):
            found += _BY_KIN * weight
    return found / whole if whole else 0.0
