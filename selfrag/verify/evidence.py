"""The quantities that quoted units give, each with the unit, scale and period that its place lends it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from selfrag.records import Column, Passage, Value, short_source
from selfrag.units import Unit, scale_stated_near
from selfrag.units.measures import measure_in
from selfrag.verify.change import period_named, with_changes
from selfrag.verify.computed import given_by_result, is_computed
from selfrag.verify.dimensions import BARE, NOT_MONEY, PERCENT, Measure, measure_named
from selfrag.verify.literals import without_literals
from selfrag.verify.marks import without_footnotes
from selfrag.verify.quantities import SPEAKS_OF_VERSIONS, YEAR, Direction, Quantity, quantities
from selfrag.verify.references import years_of_files_in

_ESCAPES_THE_SCALE = re.compile(r"(?i)\b(?:except|per)\b")  # "in millions, except per share"; "Price per tonne"
_DASH = re.compile(r"[$€£]? ?[-–—]+ ?%?")  # an accountant's zero: "—", "$ -"
_NAMES_A_CHANGE = re.compile(r"(?i)\b(?:change|growth)\b")  # a column's header: "% change"


def figures_in(text: str) -> tuple[Quantity, ...]:
    """The quantities of a text, but for the digits of its links, codes and footnote marks."""
    return quantities(without_literals(without_footnotes(text)))


def given_by(passage: Passage, quoted: Sequence[Unit]) -> list[Quantity]:
    """The quantities of some units of a passage, and of the headings, headers and caption that they stand under."""
    known = list(figures_in(passage["section"] or ""))
    for unit in quoted:
        known += figures_in(unit.section or "")
        if unit.kind == "row" and is_computed(passage):
            known += given_by_result(unit)
        elif unit.kind == "row":
            known += _of_row(unit)
        elif unit.kind == "sentence":
            known += _of_sentence(unit)
        else:
            known += figures_in(unit.reading)
    if not any(figure.is_year for figure in known):  # else the year in the file's name could stand in for another
        known += _years_in(short_source(passage))
    return [*known, *_years_in(" ".join(years_of_files_in(passage)))]


def _years_in(text: str) -> tuple[Quantity, ...]:
    return quantities(" | ".join(YEAR.findall(text)))


def _of_sentence(unit: Unit) -> list[Quantity]:
    """As they are written, and under a unit line also scaled, since a table may have come as plain lines."""
    written = with_changes(without_literals(without_footnotes(unit.reading)))
    known = list(written)
    if written and (unit_line := scale_stated_near(unit)):
        stated = measure_in(unit_line)
        for figure in written:
            known += _readings_under(figure, _measure_of(stated.unit), stated.scale)
    return known


def _of_row(row: Unit) -> list[Quantity]:
    known = list(_years_in(row.passage["text"]))  # a group row or a note may date the row
    for caption in row.lead:
        known += figures_in(caption.reading)
    for position, column in enumerate(row.columns):
        known += figures_in(" ".join(column["path"]))
        if row.cells[position]:
            known += _of_cell(row, position)
    return known


def _of_cell(row: Unit, position: int) -> list[Quantity]:
    """In a row "Plant", under "2023" and "$ million", the cell 2,018 is $2,018 million, of the period 2023."""
    column, label = row.columns[position], row.cells[0]
    header = " ".join(column["path"])
    is_label = position == 0 and column["type"] != "number"
    if is_label or row.role == "header":
        return list(figures_in(row.cells[position]))

    unit_line = (row.table and row.table["unit_line"]) or scale_stated_near(row)
    measure, scale = _measure_and_scale(row, column, unit_line)
    known = []
    for figure in _as_typed(row.cells[position], row.values[position]):
        figure = replace(
            figure,
            period=period_named(header) or period_named(label),
            direction=_direction_of(figure, header),
            is_version=figure.is_version or bool(SPEAKS_OF_VERSIONS.search(f"{header} {label}")),
        )
        known += _readings_under(figure, measure, scale)
        if scale > 1 and _ESCAPES_THE_SCALE.search(f"{unit_line} {label}"):
            known += _readings_under(figure, measure, 1)
    return known


def _as_typed(cell: str, value: Value) -> Sequence[Quantity]:
    """A cell's figures. Where its column has decided on its value, as for "1.234" or "1 234,5", that value holds."""
    figures = figures_in("0" if _DASH.fullmatch(cell) else cell)
    if not isinstance(value, int | float) or not figures or figures[0].scale > 1:
        return figures
    figure = replace(figures[0], values=(abs(Fraction(str(value))),))
    return [replace(figure, sign="-") if value < 0 and not figure.is_negative else figure]


def _measure_and_scale(row: Unit, column: Column, unit_line: str) -> tuple[Measure, int]:
    """Those of the row's own label, such as "Margin (%)", else of the column. A column of percentages stays one."""
    of_column, own = _measure_of(column.get("unit", "")), row.label_measure
    measure = _measure_of(own.unit) if own.unit and of_column != PERCENT else of_column
    if own.scale > 1:
        return measure, own.scale
    if column["type"] == "number" and row.table and row.table["unit_line"]:  # the column has taken from it what applies
        return measure, column.get("scale", 1)
    return measure, column.get("scale", measure_in(unit_line).scale)


def _measure_of(unit: str) -> Measure:
    """Of a column's unit. "S$" is read as "$" and "km/h" as "km", as they are in a sentence."""
    return measure_named("$" if unit.endswith("$") else unit.partition("/")[0])


def _direction_of(figure: Quantity, header: str) -> Direction | None:
    """By its sign, in a column of changes."""
    if not _NAMES_A_CHANGE.search(header):
        return None
    return "fall" if figure.is_negative else "rise"


def _readings_under(figure: Quantity, measure: Measure, scale: int) -> list[Quantity]:
    """Under "$ million", 2,018 is $2,018 million. It may also be a count, so it backs "2,018", but not "$2,018"."""
    labelled = replace(figure, measure=measure) if figure.measure == BARE else figure
    if figure.scale == 1 and labelled.measure != PERCENT:
        labelled = labelled.scaled(scale)
    if figure.measure == BARE and (scale > 1 or measure.is_money):
        return [labelled, replace(figure, measure=NOT_MONEY)]
    return [labelled]
