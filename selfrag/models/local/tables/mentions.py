"""Account for each word of a question: as an operation, a column's name, a cell's value or the table's name."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, TypeVar

from selfrag.models.local.tables.found import FoundTable
from selfrag.models.local.tables.operations import COMPARISONS, Comparison, cues_in
from selfrag.models.local.tables.query import Condition, Limit, OneOf, Period
from selfrag.models.local.tables.words import IDLE, is_among, terms, tokens, without_asides
from selfrag.text.dates import MONTHS, written_dates
from selfrag.text.words import STOPWORDS, stem, word_set
from selfrag.units.builder import LONG_CELL

# These stopwords do tell: "How can I claim?" and "Why not?" are no questions for a query.
_TELLING = word_set(
    "no nor other else between until again off out or one once how why can could may might must shall should would"
)
_IDLE = (IDLE | STOPWORDS) - _TELLING
_BEFORE_A_TIME = word_set("in for during from since before after")
_HAS_A_FIGURE = word_set("win won score scored earn earned")
_SMALL_NUMBERS = {"no": "0", "one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "ten": "10"}
_YES, _NO = word_set("yes y true"), word_set("no n false")
_NEAR = 3  # words between a number and the name of its column
Choice = TypeVar("Choice")


class Unclear(Exception):
    """The question can be read in several ways on this table, or in none."""


class Mentions:
    """Raises `Unclear` unless every word is accounted for. A position is a word's, in the question."""

    def __init__(self, question: str, table: FoundTable) -> None:
        self._question, self._table = question, table
        self.words = tokens(question)
        self._stems = _stems_of(question)
        self._headers = [_stems_of(without_asides(table.header(column))) for column in range(len(table.columns))]
        self._open = set(range(len(self.words)))  # not yet accounted for
        self.cues = list(cues_in(question))
        self.columns: dict[int, set[int]] = {}  # the positions that name each
        self.values: dict[int, set[int]] = defaultdict(set)  # by column, the positions that give its cell
        self.conditions: list[Condition] = []
        self.namesakes: dict[int, set[str]] = {}  # by column, cells that hold a value and more: Senior Engineer
        self.is_exact = True  # the rows that were found show every cell that a value can mean
        self._cells: dict[int, list[set[str]]] = defaultdict(list)  # by column, the cells that each value may be

        self._read_whole_headers()
        self._read_dates()
        self._read_whole_cells()
        self._read_columns()
        self._read_ticks()
        self._read_numbers()
        self._read_parts_of_cells()
        self._join_cells()

    def is_idle(self, position: int) -> bool:
        is_polite = self.words[position + 1 : position + 2] == ("you",)  # "Can you list them?"
        return self.words[position] in _IDLE or (is_polite and self.words[position] in STOPWORDS)

    def names_the_table(self, position: int) -> bool:
        return is_among(self._stems[position], self._table.name_terms)

    @property
    def speaks_of_the_table(self) -> bool:
        """It has a word of the table's name, such as the "invoices" of invoices.csv."""
        return any(self.names_the_table(position) and not self.is_idle(position) for position in self._open)

    def _read_whole_headers(self) -> None:
        """These go first, so that the "total" of a column Total Goals is no sum."""
        for column, header in enumerate(self._headers):
            if len(header) > 1 and (positions := self._find(header)):
                self.columns[column] = positions
        for positions in self.columns.values():
            self._take(positions)

    def _read_dates(self) -> None:
        """A date, a month or a year is a condition on the table's column of dates."""
        dated = list(filter(self._table.is_of_dates, self._table.times))
        if not dated:
            return
        for date in written_dates(self._question):
            positions = self._find(_stems_of(self._question[date.start : date.end]))
            if positions and (len(positions) > 1 or self._follows_a_word_of_time(min(positions))):
                self._add_period(dated, date.iso, positions)
        for position in sorted(self._open):
            if self.words[position] in MONTHS and self._follows_a_word_of_time(position):
                years = {str(row.values[dated[0]])[:4] for row in self._table.data if row.values[dated[0]]}
                month = MONTHS.index(self.words[position]) + 1
                self._add_period(dated, f"{only(years)}-{month:02}", {position})

    def _add_period(self, dated: list[int], iso: str, positions: set[int]) -> None:
        named = [column for column in dated if terms(self._table.header(column)).keys() & set(self._stems) - {"date"}]
        self.conditions.append(Period(only(named or dated), self._comparison_at(positions), iso))
        self._take(positions)

    def _read_whole_cells(self) -> None:
        """Also the start of one, "Ashgrove Print". The longest go first, so that "New York" is not read as York."""
        found: dict[tuple[int, ...], dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        for column in self._text_columns():
            for cell in set(self._table.cells(column)):
                if run := self._run_for(cell):
                    found[run][column].add(cell)
        for run in sorted(found, key=len, reverse=True):
            if self._open.issuperset(run):
                column = only([each for each in found[run] if self._is_named_before(each, run[0])] or found[run])
                if [self._stems[position] for position in run] in self._headers:
                    raise Unclear  # "manager" may be a cell under Role, or the column Manager
                holding = self._cells_with(column, {self._stems[position] for position in run})
                exact = {cell for cell in found[run][column] if len(tokens(cell)) == len(run)}
                if exact and holding > exact:
                    self.namesakes[column] = holding - exact
                self._add_value(column, exact or holding, set(run))

    def _is_named_before(self, column: int, position: int) -> bool:
        """In "sent to Hull", the value is that of the column To, and not of From."""
        header = self._headers[column]
        return self._stems[max(position - len(header), 0) : position] == header

    def _run_for(self, cell: str) -> tuple[int, ...]:
        """The positions of the whole cell, or of at least its first two words that tell anything."""
        stems = _stems_of(cell)
        if whole := self._find(stems):
            is_written_so = cell.isupper() and f" {cell} " in f"{self._question.rstrip('?.')} "  # IT, not "it"
            return tuple(sorted(whole)) if is_written_so or self._telling(whole) else ()
        for size in range(min(len(stems) - 1, len(self.words)), 1, -1):
            start = self._find(stems[:size])
            if len(self._telling(start)) > 1:
                return tuple(sorted(start))
        return ()

    def _telling(self, positions: set[int]) -> list[int]:
        return [position for position in positions if not self.is_idle_or_a_cue(position)]

    def _read_columns(self) -> None:
        """A word goes to the header that has it, or else one of its kin; of several, to that which is named best."""
        headers = [terms(self._table.header(column)) for column in range(len(self._table.columns))]
        counting = [cue.positions.start for cue in self.cues if cue.operation == "count"]  # "number of" is no column
        named: dict[int, set[int]] = defaultdict(set)
        for position in self._open:
            term = self._stems[position]
            if (
                self.words[position] in STOPWORDS
                or self.words[position] in ("highest", "lowest")
                or position in counting
            ):
                continue
            having = [column for column, header in enumerate(headers) if term in header]
            if term == "total":  # alone, it does not name Total Goals
                having = [column for column in having if len(headers[column]) == 1]
            if not having and not self.is_idle(position):
                having = [column for column, header in enumerate(headers) if is_among(term, header)]
            for column in having:
                named[column].add(position)

        def merit(column: int) -> tuple[int, int]:
            return len(named[column]), -len(self._headers[column])

        for column, positions in named.items():
            if merit(column) == max(merit(other) for other in named if named[other] >= positions):
                self.columns[column] = self.columns.get(column, set()) | positions
        for positions in self.columns.values():
            self._open -= positions

    def _read_ticks(self) -> None:
        """To name a column of yes and no is to ask for its yes: "the paid invoices"."""
        for column, positions in self.columns.items():
            cells = set(self._table.cells(column))
            ticked = {cell for cell in cells if cell.lower() in _YES}
            if ticked and all(cell.lower() in _NO for cell in cells - ticked):
                self._add_value(column, ticked, positions)

    def _read_numbers(self) -> None:
        """ "A load above 300", "8 floors", "no goals", "in 1984"."""
        for position in sorted(self._open):
            number = self.words[position]
            if any(position + 1 in self.columns.get(column, ()) for column in self._table.measures):
                number = _SMALL_NUMBERS.get(number, number)
            if not number.lstrip("-").replace(".", "", 1).isdecimal():
                continue
            comparison = self._comparison_at({position})
            years = [column for column in self._table.times if not self._table.is_of_dates(column)]
            columns = self._numbers_named_near(position)
            if written_dates(number) and (not columns or self._follows_a_word_of_time(position)):
                columns = [column for column in years if column in self.columns] or years
            if not columns and comparison != "=" and not self._follows_a_word_of_time(position):
                columns = self._table.measures
            if columns or comparison != "=":
                column = only(columns)
                if "scale" in self._table.columns[column]:  # is "over 500" in thousands too?
                    raise Unclear
                self.conditions.append(Limit(column, comparison, number))
                self._take({position})

    def _read_parts_of_cells(self) -> None:
        """What is left must be a part of cells: Ashgrove, of "Ashgrove Print Ltd"."""
        for position in sorted(self._open):
            if self.is_idle_or_a_cue(position) or self.names_the_table(position) or self._is_a_unit(position):
                continue
            found = {column: self._cells_with(column, {self._stems[position]}) for column in self._text_columns()}
            holding = [column for column, cells in found.items() if cells]
            if not holding and self._only_links_a_figure(position):
                continue
            column = only([column for column in holding if position - 1 in self.values.get(column, ())] or holding)
            ends = [{_stems_of(cell)[0], _stems_of(cell)[-1]} for cell in found[column]]
            if len(ends) > 1 and not all(self._stems[position] in each for each in ends):
                raise Unclear  # it is a common word, which several cells happen to have
            self._add_value(column, found[column], {position})

    def _join_cells(self) -> None:
        """Two values of one column are words of the same cell, or else alternatives: "in Cork or Brest"."""
        has_alternatives = False
        for column, values in self._cells.items():
            cells = set.intersection(*values)
            if not cells and {"or", "and"}.isdisjoint(self.words):
                raise Unclear
            if len(cells) > 1 and not self._table.is_whole:  # then other rows may have yet other cells with the word
                self.is_exact = False
            has_alternatives |= not cells
            self.conditions.append(OneOf(column, sorted(cells or set.union(*values))))
        if not has_alternatives and any(self.words[position] == "or" for position in self._open):
            raise Unclear

    def _add_value(self, column: int, cells: set[str], positions: set[int]) -> None:
        self._cells[column].append(cells)
        self.values[column] |= positions
        self._take(positions)

    def _take(self, positions: set[int]) -> None:
        """These words are accounted for, and are no cue, whatever they say."""
        self._open -= positions
        self.cues = [cue for cue in self.cues if not positions.issuperset(cue.positions)]

    def _find(self, stems: list[str]) -> set[int]:
        """The positions of these words, if the question has them in a run that is still open."""
        if not stems or stems[0] not in self._stems:
            return set()
        for start in range(len(self._stems)):
            positions = set(range(start, start + len(stems)))
            if self._stems[start : start + len(stems)] == stems and positions <= self._open:
                return positions
        return set()

    def _comparison_at(self, positions: set[int]) -> Comparison | Literal["="]:
        """That of the cue beside a number or a date, which is then used up: "over 5", "5 or more"."""
        for cue in self.cues:
            is_before = cue.positions.stop == min(positions)
            is_after = cue.positions.start == max(positions) + 1 and self.words[cue.positions.start] == "or"
            for comparison in COMPARISONS:
                if cue.operation == comparison and (is_before or is_after):
                    self._take(set(cue.positions))
                    return comparison
        return "="

    def _numbers_named_near(self, position: int) -> list[int]:
        """The columns of numbers whose names stand nearest to this word, if any stands near."""
        distances = {}
        for column, positions in self.columns.items():
            if self._table.columns[column]["type"] == "number":
                distances[column] = min(abs(position - each) for each in positions)
        least = min([*distances.values(), _NEAR + 1])
        return [column for column, distance in distances.items() if distance == least]

    def _follows_a_word_of_time(self, position: int) -> bool:
        """The 2000 of "in 2000" is a year, and that of "over 2000" is not."""
        return position > 0 and self.words[position - 1] in _BEFORE_A_TIME

    def _text_columns(self) -> list[int]:
        """But none with long notes, of which the rows that were found hold only the start."""
        columns = [column for column, described in enumerate(self._table.columns) if described["type"] == "text"]
        return [column for column in columns if all(len(cell) < LONG_CELL // 2 for cell in self._table.cells(column))]

    def _cells_with(self, column: int, stems: set[str]) -> set[str]:
        return {cell for cell in set(self._table.cells(column)) if stems <= set(_stems_of(cell))}

    def is_idle_or_a_cue(self, position: int) -> bool:
        is_a_cue = any(position in cue.positions for cue in self.cues)
        return is_a_cue or self.is_idle(position) or self.words[position] == "or"

    def _is_a_unit(self, position: int) -> bool:
        """The kg of "over 5 kg", or what a column of numbers counts: the medals of "gold medals"."""
        units = {tokens(column.get("unit", "")) for column in self._table.columns}
        follows_a_measure = any(position - 1 in self.columns.get(column, ()) for column in self._table.measures)
        return (self.words[position],) in units or (follows_a_measure and self.words[position].endswith("s"))

    def _only_links_a_figure(self, position: int) -> bool:
        """The verb of "won the most points"; but in "games won" it is a condition."""
        names_a_measure = not self.columns.keys().isdisjoint(self._table.measures)
        return names_a_measure and self.words[position] in _HAS_A_FIGURE


def _stems_of(text: str) -> list[str]:
    return [stem(word) for word in tokens(text)]


def only(choices: Collection[Choice]) -> Choice:
    if len(choices) != 1:
        raise Unclear
    return next(iter(choices))
