"""Make each row of a table stand alone: with its whole header path and its group. Every format comes through here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from selfrag.readers.clauses import Clause, clauses_in
from selfrag.readers.outline import Outline

Rows = list[list[str]]

VALUE = re.compile(r"[-+−($€£¥ ]*\d[-\d.,:/' ]*[%)$€£¥ ]*")  # a number, date or time: "$(1,200)", "31/01/2024", "9:30"
YEAR = re.compile(r"(19|20)\d\d")
UNIT_LINE = re.compile(r"(?i)\(?(?:\W?\w* ){0,3}?in (?:thousand|million|billion)s\b.*")  # "(Dollars in millions)"
_GROUP_END = re.compile(r"(?i)\s*(?:sub-?)?total\b|\s*net cash\b")  # "Total assets", "Net cash used in investing"
_TICKS = {**dict.fromkeys("✓✔✅☑🗸\uf0fc", "yes"), **dict.fromkeys("✗✘❌✕✖🗴\uf0fb", "no")}
_SIGNS = {"$", "€", "£", "¥", ")", "%", ")%"}  # which typeset reports put in columns of their own
_MOST_HEADER_ROWS = 4
_MOST_GROUPS = 4  # that one row stands under
_WIDEST_TYPESET_TABLE = 99  # columns


class Bold(str):
    """A cell that is set apart as a header is."""

    __slots__ = ()


class Stacked(Bold):
    """A column's name that was made of several cells, one above another: "Q1 Plan"."""

    path: list[str]

    @classmethod
    def of(cls, *cells: str) -> "Stacked":
        path = list(dict.fromkeys(name for cell in cells for name in _path_of(cell)))
        stacked = cls(" ".join(path))
        stacked.path = path
        return stacked


def _path_of(cell: str) -> list[str]:
    if isinstance(cell, Stacked):
        return cell.path
    return [cell.strip()] if cell.strip() else []


def add_table(outline: Outline, rows: Rows, heads: int | None = None, *, continues: bool = False) -> None:
    """`heads` is how many rows the header has, if the format says. A spanning cell is repeated in each place.

    White space before a row's first cell is its indentation.
    """
    rows = [row.copy() for number, row in enumerate(rows) if number < (heads or 0) or any(map(str.strip, row))]
    clauses = clauses_in(rows)
    if clauses:
        _add_clauses(outline, clauses)
        return
    while _starts_with_a_title(rows, heads):
        outline.prose(rows.pop(0)[0])
        if heads:
            heads -= 1
    if heads is None:
        heads = count_heads(rows)
    while 0 < heads < len(rows) and _is_a_unit_line(rows[heads]):
        heads += 1

    unit_lines = _unit_lines(rows[:heads])
    if not continues:
        for line in unit_lines:
            outline.prose(line)
    header, body = _column_names(rows[:heads], unit_lines), rows[heads:]
    _join_layout_columns(header, body)
    paths = [name.path for name in header]
    outline.table(header, map(_with_ticks_spelt, _with_groups(body)), paths=paths, continues=continues)


def _add_clauses(outline: Outline, clauses: Sequence[Clause]) -> None:
    for clause in clauses:
        if clause.mark:
            outline.item(f"{clause.mark} {clause.text}", clause.depth)
        else:
            outline.prose(clause.text)


def on_one_line(rows: Rows, heads: int | None = None) -> str:
    """A table within a cell, with a sentence for each row: "Size: S, Price: 4. Size: L, Price: 6."."""
    rows = [row for row in rows if any(map(str.strip, row))]
    if heads is None:
        heads = count_heads(rows)
    heads = min(heads, len(rows) - 1)
    names = _column_names(rows[:heads], unit_lines=())
    sentences = []
    for row in rows[heads:]:
        fields = []
        for column, cell in enumerate(map(str.strip, _with_ticks_spelt(row))):
            if cell:
                fields.append(f"{names[column]}: {cell}" if _cell(names, column) else cell)
        sentences.append(", ".join(fields).removesuffix(".") + ".")
    return " ".join(sentences)


def is_header(row: Sequence[str]) -> bool:
    """Whether a first row names the columns. Names are seldom numbers, though years, dates and sizes often are."""
    if is_bold(row):
        return True
    values = [cell for cell in map(str.strip, row) if VALUE.fullmatch(cell) and not YEAR.fullmatch(cell)]
    if not values:
        return not row[0].rstrip().endswith(":")  # "Owner:" is a label beside its value
    if len(values) == 1 or VALUE.fullmatch(row[0]):
        return False
    are_dates = all(map(YEAR.search, values))
    has_empty_corner = not row[0].strip()
    are_sizes = len(values) == len(row) - 1 and _is_a_rising_series(values)
    return are_dates or has_empty_corner or are_sizes


def _is_a_rising_series(values: Sequence[str]) -> bool:
    """Three whole numbers or more, as the sizes 36, 38, 40."""
    if len(values) < 3 or not all(value.isdecimal() and len(value) < 30 for value in values):
        return False
    return all(int(smaller) < int(larger) for smaller, larger in pairwise(values))


def is_bold(row: Sequence[str]) -> bool:
    filled = [cell for cell in row if cell.strip()]
    return len(filled) > 1 and all(isinstance(cell, Bold) for cell in filled)


def spanning(text: str, width: int) -> list[str]:
    """The row of a cell that runs across the table."""
    return [Bold(text), *[""] * (width - 1)]


def count_heads(rows: Rows) -> int:
    """How many rows the header has, by their look."""
    if len(rows) < 2 or not rows[0] or not is_header(rows[0]):
        return 0
    if len(rows[0]) == 2 and all(row and isinstance(row[0], Bold) and not is_bold(row) for row in rows):
        return 0  # labels beside their values
    heads = 1
    while heads < min(len(rows) - 1, _MOST_HEADER_ROWS) and _extends_header(rows, heads):
        heads += 1
    return heads


def _extends_header(rows: Rows, number: int) -> bool:
    """A further row of names stands under a cell that spans, or is bold where the table's last row is not."""
    above, row = rows[number - 1], rows[number]
    if not is_header(row) or _has_only_a_label(row):
        return False
    if any(left.strip() and left == right for left, right in pairwise(above)):
        return True
    return is_bold(row) and not is_bold(rows[-1]) and row[0] in ("", above[0])


def _has_only_a_label(row: Sequence[str]) -> bool:
    return len(row) > 1 and bool(row[0].strip()) and not any(map(str.strip, row[1:]))


def _starts_with_a_title(rows: Rows, heads: int | None) -> bool:
    """One cell alone in the first row, with the header still to come."""
    if len(rows) <= 2 or not _has_only_a_label(rows[0]) or len(rows[1]) <= 1:
        return False
    if heads:
        return heads > 1
    return is_header(rows[1]) and not _has_only_a_label(rows[1])


def _is_a_unit_line(row: Sequence[str]) -> bool:
    return bool(UNIT_LINE.fullmatch(" ".join(dict.fromkeys(row)).strip()))


def _unit_lines(header_rows: Rows) -> list[str]:
    lines = []
    for row in header_rows:
        lines += [cell for cell in map(str.strip, row) if UNIT_LINE.fullmatch(cell)]
    return list(dict.fromkeys(lines))


def _column_names(header_rows: Rows, unit_lines: Sequence[str]) -> list[Stacked]:
    names = []
    for column in range(max(map(len, header_rows), default=0)):
        cells = [_cell(row, column) for row in header_rows]
        names.append(Stacked.of(*(cell for cell in cells if cell.strip() not in unit_lines)))
    return names


def _cell(row: Sequence[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _join_layout_columns(header: list[Stacked], rows: Rows) -> None:
    """Join neighbours under one name that never hold two things: a spacer, or the "$" and ")" of a figure."""
    if len(header) > _WIDEST_TYPESET_TABLE:
        return
    for right in range(len(header) - 1, 0, -1):
        left = right - 1
        has_one_name = (
            header[left] == header[right] or _is_spacer(header, rows, left) or _is_spacer(header, rows, right)
        )
        if has_one_name and not any(_are_two_things(_cell(row, left), _cell(row, right)) for row in rows):
            header[left : right + 1] = [header[left] or header[right]]
            for row in rows:
                row[left : right + 1] = [_joined(_cell(row, left), _cell(row, right))]


def _is_spacer(header: Sequence[str], rows: Rows, column: int) -> bool:
    return not header[column] and not any(_cell(row, column).strip() for row in rows)


def _are_two_things(left: str, right: str) -> bool:
    return len({left.strip(), right.strip()} - {""} - _SIGNS) == 2


def _joined(left: str, right: str) -> str:
    """A cell that spans both columns was repeated, and is kept once."""
    return left if right.strip() in ("", left.strip()) else left.rstrip() + right.strip()


def _with_ticks_spelt(row: Sequence[str]) -> list[str]:
    return [_TICKS.get(cell.strip(" \ufe0f"), cell) for cell in row]


class _Group(NamedTuple):
    label: str
    indent: int
    is_indented: bool  # its rows are, further than its label; so it ends where they go back


@dataclass
class _Groups:
    """The groups that the next row stands under, the outermost first."""

    open: list[_Group]

    def close_at(self, indent: int) -> None:
        while self.open and self.open[-1].is_indented and indent <= self.open[-1].indent:
            self.open.pop()

    def close_unindented(self) -> None:
        """Such a group lasts until its total, or until the next group."""
        if self.open and not self.open[-1].is_indented:
            self.open.pop()

    def start(self, group: _Group) -> None:
        self.open = [*self.open, group][-_MOST_GROUPS:]

    def labelled(self, row: list[str]) -> list[str]:
        if not self.open:
            return row
        path = [*(group.label for group in self.open), _label(row)]
        return [" > ".join(path).rstrip("> "), *row[1:]]


def _with_groups(rows: Rows) -> Iterator[list[str]]:
    """A row with only a label goes before the label of each row under it: "Oslo > Engineer"."""
    groups, is_in_groups = _Groups([]), bool(rows) and _is_in_groups(rows)
    for number, row in enumerate(rows):
        groups.close_at(_indent(row))
        if _starts_group(rows, number, is_in_groups):
            is_subgroup = number > 0 and _has_only_a_label(rows[number - 1])
            if not is_subgroup:
                groups.close_unindented()
            groups.start(_Group(_label(row).rstrip(":"), _indent(row), _indent(rows[number + 1]) > _indent(row)))
            continue
        if number == len(rows) - 1 and _ends_with_the_total_of_all_groups(rows):
            groups.open = []
        yield groups.labelled(row)
        if _GROUP_END.match(_label(row)):
            groups.close_unindented()


def _starts_group(rows: Rows, number: int, is_in_groups: bool) -> bool:
    """A row with only a label may just lack its values, so there must be some further sign."""
    row = rows[number]
    if number + 1 == len(rows) or not _has_only_a_label(row) or _GROUP_END.match(rows[number + 1][0]):
        return False
    is_set_apart = isinstance(row[0], Bold) or _label(row).endswith(":") or _indent(rows[number + 1]) > _indent(row)
    return is_set_apart or is_in_groups


def _is_in_groups(rows: Rows) -> bool:
    """Whether the first row names a group. It does not if no row has values, or if just its one value is missing."""
    if not _has_only_a_label(rows[0]) or all(map(_has_only_a_label, rows[: _MOST_GROUPS + 1])):
        return False
    return len(rows[0]) > 2 or any(map(_has_only_a_label, rows[1:-1]))


def _ends_with_the_total_of_all_groups(rows: Rows) -> bool:
    """Several groups, and a single "Total" after the last."""
    if _label(rows[-1]).lower() not in ("total", "grand total"):
        return False
    has_other_totals = any(_GROUP_END.match(row[0]) for row in rows[:-1])
    return not has_other_totals and sum(map(_has_only_a_label, rows)) > 1


def _label(row: Sequence[str]) -> str:
    return _cell(row, 0).strip()


def _indent(row: Sequence[str]) -> int:
    """In steps of two spaces, since one space is a slip."""
    if not _label(row):
        return 0
    return (len(row[0]) - len(row[0].lstrip())) // 2
