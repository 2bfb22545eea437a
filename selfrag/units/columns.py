"""Decide each column's type from all of its cells, and read their values."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple, TypeVar

from selfrag.records import ColumnType, Value
from selfrag.units.cells import DateOrder, DecimalMark, Figure, is_blank, read_date, read_figure
from selfrag.units.measures import is_currency

_Style = TypeVar("_Style", DecimalMark, DateOrder)

_LEAST_SHARE = 0.75  # of a column's filled cells; the others, such as "pending", get no value
_LARGEST_INTEGER = 2**63 - 1


class Habits(NamedTuple):
    """What is known of how a document writes numbers and dates."""

    marks: frozenset[DecimalMark] = frozenset()
    orders: frozenset[DateOrder] = frozenset()
    may_have_decimal_commas: bool = False  # as a CSV with semicolons may, which proves nothing

    def joined(self, other: "Habits") -> "Habits":
        suspected = self.may_have_decimal_commas or other.may_have_decimal_commas
        return Habits(self.marks | other.marks, self.orders | other.orders, suspected)


NO_HABITS = Habits()
DECIMAL_POINTS = Habits(marks=frozenset(["point"]))  # of numbers that a program wrote, as in JSON and Excel


@dataclass
class Reading:
    """What a column turned out to hold."""

    type: ColumnType = "text"
    values: dict[str, Decimal | str] = field(default_factory=dict)  # by cell
    scales: dict[str, int] = field(default_factory=dict)  # of the cells that state their own, as "£1.2m" does
    unit: str = ""  # which its cells state
    has_figures: bool = False  # true also of text that mixes sums with rates
    doubt: str = ""  # why it stays text, if it can be read in two ways

    def value(self, cell: str, scale: int = 1) -> Value:
        """A number is given in the column's `scale`: "£1.2m" is 1200 under "£'000"."""
        value = self.values.get(cell)
        if not isinstance(value, Decimal):
            return value
        if cell in self.scales:
            value = value * self.scales[cell] / scale
        is_integer = value == value.to_integral_value() and abs(value) <= _LARGEST_INTEGER
        return int(value) if is_integer else float(value)


class _Cells:
    """The distinct cells of one column, each read in every way that it can be."""

    def __init__(self, cells: Iterable[str]) -> None:
        counts = Counter(cell for cell in cells if not is_blank(cell))
        self.figures: dict[str, Figure] = {}
        self.dates: dict[str, dict[DateOrder, str]] = {}
        most_words = counts.total() * (1 - _LEAST_SHARE)
        words = 0
        for cell, count in counts.items():
            if date := read_date(cell):
                self.dates[cell] = date
            elif figure := read_figure(cell):
                self.figures[cell] = figure
            else:
                words += count
            if words > most_words:
                break
        least = counts.total() * _LEAST_SHARE
        if sum(counts[cell] for cell in self.figures) < least or any(map(_is_a_code, counts)):
            self.figures = {}
        if sum(counts[cell] for cell in self.dates) < least:
            self.dates = {}
        self.marks = _styles_that_fit([figure.readings for figure in self.figures.values()])
        self.orders = _styles_that_fit(self.dates.values())


def read_columns(columns: Sequence[Iterable[str]], known: Habits) -> tuple[list[Reading], Habits]:
    """Each column's reading, and the habits that the columns prove.

    Where a column's own cells leave it open, the others decide: "2,5" beside "1.234" makes that 1234.
    """
    every = [_Cells(cells) for cells in columns]
    proven = NO_HABITS
    for cells in every:
        if len(cells.marks) == 1:
            proven = proven.joined(Habits(marks=cells.marks))
        if len(cells.orders) == 1:
            proven = proven.joined(Habits(orders=cells.orders))
    habits = known.joined(proven)
    readings = []
    for cells in every:
        if cells.figures:
            readings.append(_as_numbers(cells, habits))
        elif cells.dates:
            readings.append(_as_dates(cells, habits))
        else:
            readings.append(Reading())
    return readings, proven


def _is_a_code(cell: str) -> bool:
    """One "01234" shows that the "10115" below it is a postcode too."""
    return len(cell) > 1 and cell.startswith("0") and cell.isdecimal()


def _styles_that_fit(readings: Collection[Mapping[_Style, object]]) -> frozenset[_Style]:
    """Those in which every cell can be read."""
    return frozenset.intersection(*map(frozenset, readings)) if readings else frozenset()


def _as_numbers(cells: _Cells, habits: Habits) -> Reading:
    unit = _shared_unit(cells.figures.values())
    if unit is None:
        return Reading(has_figures=True)
    if not cells.marks:
        return Reading(unit=unit, has_figures=True, doubt="it has both decimal points and decimal commas")
    marks = cells.marks & habits.marks or cells.marks
    open_cell = _cell_with_two_values(cells.figures, habits) if len(marks) > 1 else None
    if open_cell:
        return Reading(unit=unit, has_figures=True, doubt=f"the mark in {open_cell} may set off decimals or thousands")
    mark: DecimalMark = "point" if "point" in marks else "comma"
    return Reading(
        "number",
        values={cell: figure.readings[mark] for cell, figure in cells.figures.items()},
        scales={cell: figure.scale for cell, figure in cells.figures.items() if figure.scale > 1},
        unit=unit,
        has_figures=True,
    )


def _cell_with_two_values(figures: Mapping[str, Figure], habits: Habits) -> str | None:
    """Such as "1.234". With no sign of decimal commas in the document, "1,234" is taken as English."""
    doubts_commas = habits.may_have_decimal_commas or "comma" in habits.marks
    for cell, figure in figures.items():
        if figure.readings["point"] != figure.readings["comma"] and (doubts_commas or "," not in cell):
            return cell
    return None


def _shared_unit(figures: Collection[Figure]) -> str | None:
    """None if they differ, as "12 kg" and "500 g" do. Accounts put the currency on only some of their rows."""
    units = {figure.unit for figure in figures if figure.unit}
    plurals = {f"{unit}s" for unit in units if len(unit) > 2}
    units = {unit for unit in units if f"{unit}s" not in units & plurals}  # "1 day" beside "5 days"
    if len(units) > 1:
        return None
    unit = units.pop() if units else ""
    bare = [figure for figure in figures if not figure.unit and any(figure.readings.values())]
    return None if unit and bare and not is_currency(unit) else unit


def _as_dates(cells: _Cells, habits: Habits) -> Reading:
    if not cells.orders:
        return Reading(doubt="some of its dates have the day first, and some the month")
    orders = cells.orders & habits.orders or cells.orders
    if len(orders) > 1:
        for cell, readings in cells.dates.items():
            if readings["day first"] != readings["month first"]:
                return Reading(doubt=f"{cell} may have the day or the month first")
    order = min(orders)
    return Reading("date", values={cell: readings[order] for cell, readings in cells.dates.items()})
