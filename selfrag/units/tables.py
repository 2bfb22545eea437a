"""Describe a table for code that computes on it: its columns' types, units and scales, and which rows are data."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.records import Column, Row, RowRole, Table, Value
from selfrag.units.cells import is_blank, read_date, read_figure
from selfrag.units.columns import NO_HABITS, Habits, Reading, read_columns
from selfrag.units.measures import Measure, is_currency, is_only_a_measure, measure_in, nearest_measure
from selfrag.units.totals import find_totals, may_be_total

Cells = list[str]

_MOST_HEADER_ROWS = 6
_ROWS_SAMPLED = 20
_YEAR = re.compile(r"(?:FY ?)?(?:19|20)\d\d(?: ?\(\w\)|\*+)?")  # 2019, FY2019, 2019 (1)
_PER_UNIT = re.compile(r"(?i)\bper[- ](?:\w+ )?(?:share|unit)\b|\bEPS\b")  # never in the millions of the other columns


class DescribedTable(NamedTuple):
    table: Table
    rows: list[Row]
    warnings: list[str]  # about each column that can be read in two ways
    habits: Habits  # those that its own cells prove


def describe_table(
    number: int,
    paths: Sequence[Sequence[str]],
    body: Sequence[Cells],
    caption: Sequence[str] = (),
    headings: Sequence[str] = (),
    *,
    names: Sequence[str] = (),
    habits: Habits = NO_HABITS,
) -> DescribedTable:
    """`paths` has each column's headers from the top down, and `caption` the lines above the table.

    `names` are the columns' names as the text shows them, where those are not simply their paths.
    """
    width = max([len(paths), *map(len, body)])
    own_paths = [[name for name in path if name] for path in paths] + [[] for _ in range(width - len(paths))]
    names = [*names, *(" ".join(path) for path in own_paths[len(names) :])]
    heads = _count_further_headers(names, body)
    for row in body[:heads]:
        for path, cell in zip(own_paths, row, strict=False):
            if cell and cell not in path:
                path.append(cell)

    roles: list[RowRole] = ["header"] * heads
    roles += [_role_by_its_look(row, names) for row in body[heads:]]
    readings, proven = read_columns(_deciding_cells(body, roles, width), habits)
    groups = [row[0] for row, role in zip(body, roles, strict=True) if role == "group" and row]
    speaks_for_all = len(groups) == 1 and roles[heads] == "group"  # as "Revenue (in thousands):" over every row does
    unit_line = _unit_line(own_paths, readings, [*caption, *groups] if speaks_for_all else caption, headings)
    columns = [
        _describe_column(name, path, reading, unit_line)
        for name, path, reading in zip(names, own_paths, readings, strict=True)
    ]

    has_figures = any(reading.has_figures for reading in readings[1:])
    rows = []
    for position, (cells, role) in enumerate(zip(body, roles, strict=True), 1):
        if role == "group" and not has_figures:
            role = "data"
        values = _values(cells, readings, columns) if role == "data" else []
        rows.append(Row(position, cells, values, role))
    for position in find_totals(rows):
        rows[position] = rows[position]._replace(role="total")

    table: Table = {
        "id": number,
        "caption": " ".join(line for line in caption if not is_only_a_measure(line)),
        "unit_line": unit_line,
        "columns": columns,
        "rows": len(rows),
    }
    return DescribedTable(table, rows, _warnings(names, readings), proven)


def column_names(columns: Sequence[Column]) -> list[str]:
    """As a query knows them. A column with no header is `column_3`, and a repeated one gets its number: `Amount_2`."""
    names: list[str] = []
    taken = {"rowid"}
    for number, column in enumerate(columns, 1):
        name = " ".join(column["name"].split()) or f"column_{number}"
        while name.casefold() in taken:
            name = f"{name}_{number}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _deciding_cells(body: Sequence[Cells], roles: Sequence[RowRole], width: int) -> list[Cells]:
    """For each column, the cells that decide its type. The word "Total" does not make text of a column of dates."""
    columns: list[Cells] = [[] for _ in range(width)]
    for row, role in zip(body, roles, strict=True):
        if role != "data":
            continue
        only_figures = may_be_total(row)
        for column, cell in zip(columns, row, strict=False):
            if not only_figures or any(map(str.isdecimal, cell)):
                column.append(cell)
    return columns


def _count_further_headers(names: Cells, body: Sequence[Cells]) -> int:
    """Markdown and CSV have one header row, so a second one stands among the data: "| | 2019 | 2018 |".

    A row with no label counts whatever it holds ("| | 53 weeks |"), if a row of units follows it.
    """
    count = 0
    is_named = all(names[1:])
    for number, row in enumerate(body[: min(_MOST_HEADER_ROWS, len(body) - 1)]):
        below = body[number + 1 : number + 1 + _ROWS_SAMPLED]
        if _is_row_of_units(row, below) or (number == count and _is_row_of_names(row, below, is_named)):
            count = number + 1
            is_named = is_named or all(row[1:])
        elif any(row[:1]) and any(row[1:]):
            break
    return count


def _is_row_of_units(row: Cells, below: Sequence[Cells]) -> bool:
    """Such as `| | kg | £m |`, `| Unit | kg | % |` or `| (In thousands) | | |`."""
    if row and is_only_a_measure(row[0]) and _states_a_scale(row[0]):
        return True
    filled = [position for position in range(1, len(row)) if row[position].strip("-–—")]
    return all(is_only_a_measure(row[position]) for position in filled) and _stands_over_figures(filled, below)


def _is_row_of_names(row: Cells, below: Sequence[Cells], is_named: bool) -> bool:
    """Words or years over figures. Under a header that `is_named` in full, only if the row has no label of its own."""
    filled = [position for position in range(1, len(row)) if not is_blank(row[position])]
    if not filled or any(_is_an_amount(row[position]) for position in filled):
        return False
    has_label = bool(row[0]) and not measure_in(row[0]).is_stated
    are_years = len(filled) > 1 and all(_YEAR.fullmatch(row[position]) for position in filled)
    if has_label and is_named and not are_years:
        return False
    return _stands_over_figures(filled, below)


def _stands_over_figures(positions: Sequence[int], below: Sequence[Cells]) -> bool:
    """Whether most of these columns have amounts further down."""
    with_amounts = set()
    for row in below:
        with_amounts |= {position for position in positions if position < len(row) and _is_an_amount(row[position])}
    return len(with_amounts) > len(positions) / 2


def _states_a_scale(label: str) -> bool:
    return measure_in(label).scale > 1


def _is_an_amount(cell: str) -> bool:
    return bool(read_figure(cell)) and not _YEAR.fullmatch(cell) and not read_date(cell)


def _role_by_its_look(row: Cells, names: Cells) -> RowRole:
    if len(row) > 1 and row == names:  # repeated, as at the top of each printed page
        return "header"
    if len(row) > 1 and all(is_only_a_measure(cell) for cell in row if cell) and any(map(_states_a_scale, row)):
        return "header"
    if len(names) > 1 and not any(row[1:]):
        return "group"
    return "data"


def _unit_line(
    paths: Sequence[Cells], readings: Sequence[Reading], caption: Sequence[str], headings: Sequence[str]
) -> str:
    """The nearest label that speaks for the whole table. One with a scale goes before one with only a unit."""
    labels = []
    for path in paths[1:]:
        # "(In thousands)" is centred over all the figures, and lands in one column. "£m" is that column's own.
        labels += [name for name in path if is_only_a_measure(name) and "in" in re.split(r"\W", name.lower())]
    if paths and not readings[0].has_figures:
        labels += paths[0]  # the corner
    labels += [*reversed(caption), *headings[-1:]]
    for label in labels:
        if _states_a_scale(label):
            return label
    for label in labels:
        if is_currency(measure_in(label).unit) or is_only_a_measure(label):
            return label
    return ""


def _describe_column(name: str, path: Cells, reading: Reading, unit_line: str) -> Column:
    column: Column = {"name": name, "path": path, "type": reading.type}
    if reading.has_figures:
        measure = _measure_of(path, reading, unit_line)
        if measure.unit:
            column["unit"] = measure.unit
        if measure.scale > 1:
            column["scale"] = measure.scale
    return column


def _measure_of(path: Cells, reading: Reading, unit_line: str) -> Measure:
    """What its cells say, else its headers, else the table's unit line, which is not meant for rates or years."""
    own, shared = nearest_measure(reversed(path)), measure_in(unit_line)
    unit = reading.unit or own.unit
    if unit == "%":
        return Measure(unit)
    are_years = bool(reading.values) and all(map(_YEAR.fullmatch, reading.values))
    is_another_kind = bool(unit) and unit != shared.unit and not is_currency(unit)
    if are_years or is_another_kind or (own.scale > 1 and unit_line not in path):
        return Measure(unit, own.scale)
    if any(map(_PER_UNIT.search, path)):
        return Measure(unit or shared.unit)
    return Measure(unit or shared.unit, shared.scale)


def _values(cells: Cells, readings: Sequence[Reading], columns: Sequence[Column]) -> list[Value]:
    values = [
        reading.value(cell, column.get("scale", 1))
        for cell, reading, column in zip(cells, readings, columns, strict=False)
    ]
    return values if any(value is not None for value in values) else []


def _warnings(names: Cells, readings: Sequence[Reading]) -> list[str]:
    warnings = []
    for position, (name, reading) in enumerate(zip(names, readings, strict=True), 1):
        if reading.doubt:
            column = repr(name) if name else position
            fix = "write its numbers as 1234.5" if reading.has_figures else "write its dates as 2024-01-31"
            warnings.append(f"column {column} is kept as text, since {reading.doubt}; {fix}")
    return warnings
