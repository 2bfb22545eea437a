"""Make each row of a table stand alone: with its whole header path and its group. Every format comes through here."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from selfrag.readers.outline import Outline

Rows = list[list[str]]

VALUE = re.compile(r"[-+−($€£¥ ]*\d[-\d.,:/' ]*[%)$€£¥ ]*")
YEAR = re.compile(r"(19|20)\d\d")
UNIT_LINE = re.compile(r"(?i)\(?(?:\W?\w* ){0,3}?in (?:thousand|million|billion)s\b.*")
_TOTAL = re.compile(r"(?i)\s*(?:sub-?)?total\b|\s*net cash\b")
_TICKS = {**dict.fromkeys("✓✔✅☑🗸\uf0fc", "yes"), **dict.fromkeys("✗✘❌✕✖🗴\uf0fb", "no")}
_SIGNS = {"$", "€", "£", "¥", ")", "%", ")%"}


class Bold(str):
    """A cell that is set apart as a header is."""

    __slots__ = ()


def is_header(row: Sequence[str]) -> bool:
    """Whether a first row names the columns. Names are seldom numbers, though years, dates and sizes often are."""
    values = [cell for cell in map(str.strip, row) if VALUE.fullmatch(cell) and not YEAR.fullmatch(cell)]
    if not values or is_bold(row):
        return not row[0].rstrip().endswith(":") or is_bold(row)
    rises = all(map(str.isdecimal, values)) and all(int(a[:30]) < int(b[:30]) for a, b in pairwise(values))
    is_series = all(map(YEAR.search, values)) or not row[0].strip() or (rises and len(values) == len(row) - 1 > 2)
    return len(values) > 1 and is_series and not VALUE.fullmatch(row[0])


def is_bold(row: Sequence[str]) -> bool:
    filled = [cell for cell in row if cell.strip()]
    return len(filled) > 1 and all(isinstance(cell, Bold) for cell in filled)


def spanning(text: str, width: int) -> list[str]:
    """The row of a cell that runs across the table."""
    return [Bold(text), *[""] * (width - 1)]


def add_table(outline: Outline, rows: Rows, heads: int | None = None, *, continues: bool = False) -> None:
    """`heads` is how many rows the header has, if the format says. A spanning cell is repeated in each place.

    White space before a row's first cell is its indentation.
    """
    rows = [row.copy() for number, row in enumerate(rows) if number < (heads or 0) or any(map(str.strip, row))]
    while len(rows) > 2 and _is_lone(rows[0]) and len(rows[1]) > 1 and (heads > 1 if heads else _is_title(rows)):
        outline.prose(rows.pop(0)[0])
        heads = heads and heads - 1
    heads = count_heads(rows) if heads is None else heads
    while heads and heads < len(rows) and UNIT_LINE.fullmatch(" ".join(dict.fromkeys(rows[heads])).strip()):
        heads += 1
    units = dict.fromkeys(cell.strip() for row in rows[:heads] for cell in row if UNIT_LINE.fullmatch(cell.strip()))
    for line in units if not continues else []:
        outline.prose(line)
    header = [
        " ".join(
            dict.fromkeys(name for row in rows[:heads] if (name := "".join(row[at : at + 1]).strip()) not in units)
        )
        for at in range(max(map(len, rows[:heads]), default=0))
    ]
    header, body = _without_layout_columns([name.strip() for name in header], rows[heads:])
    ticked = ([_TICKS.get(cell.strip(" \ufe0f"), cell) for cell in row] for row in _with_groups(body))
    outline.table(header, ticked, continues=continues)


def _is_lone(row: Sequence[str]) -> bool:
    return len(row) > 1 and bool(row[0].strip()) and not any(map(str.strip, row[1:]))


def _is_title(rows: Rows) -> bool:
    return is_header(rows[1]) and not _is_lone(rows[1])


def count_heads(rows: Rows) -> int:
    if len(rows) < 2 or not rows[0] or not is_header(rows[0]):
        return 0
    if len(rows[0]) == 2 and all(row and isinstance(row[0], Bold) and not is_bold(row) for row in rows):
        return 0  # labels beside their values
    heads = 1
    while heads < min(len(rows) - 1, 4) and is_header(rows[heads]) and not _is_lone(rows[heads]):
        above, row = rows[heads - 1], rows[heads]
        spans = any(left.strip() and left == right for left, right in pairwise(above))
        if not spans and not (is_bold(row) and not is_bold(rows[-1]) and row[0] in ("", above[0])):
            break
        heads += 1
    return heads


def _without_layout_columns(header: list[str], rows: Rows) -> tuple[list[str], Rows]:
    """Join neighbours under one name that never hold two things: a spacer, or the "$" and ")" of a figure."""
    for at in range(len(header) - 1, 0, -1) if len(header) < 100 else []:
        pairs = ({cell.strip() for cell in row[at - 1 : at + 1]} - {""} - _SIGNS for row in rows)
        is_spacer = any(
            not header[n] and not any("".join(row[n : n + 1]).strip() for row in rows) for n in (at - 1, at)
        )
        if (header[at] == header[at - 1] or is_spacer) and all(len(pair) < 2 for pair in pairs):
            header[at - 1 : at + 1] = [header[at - 1] or header[at]]
            for row in rows:
                left, right, *_ = *row[at - 1 : at + 1], "", ""
                row[at - 1 : at + 1] = [left if right.strip() in ("", left.strip()) else left.rstrip() + right.strip()]
    return header, rows


def _with_groups(rows: Rows) -> Iterator[list[str]]:
    """A row with only a label goes before the label of each row under it: "Oslo > Engineer"."""
    groups: list[tuple[int, str, bool]] = []  # indentation, label, and whether its rows are indented further
    has_groups = bool(rows) and _is_lone(rows[0])  # else such a row may only lack its values
    for number, row in enumerate(rows):
        label, depth = "".join(row[:1]).strip(), _indent(row)
        below = rows[number + 1] if number + 1 < len(rows) else None
        while groups and groups[-1][2] and depth <= groups[-1][0]:
            groups.pop()
        if below and _is_lone(row) and not _TOTAL.match(below[0]):
            is_above = _indent(below) > depth
            if has_groups or is_above or isinstance(row[0], Bold) or label.endswith(":"):
                is_stacked = number and _is_lone(rows[number - 1])
                groups = groups[: -1 if groups and not groups[-1][2] and not is_stacked else None][-3:]
                groups.append((depth, label.rstrip(":"), is_above))
                continue
        if (
            not below
            and label.lower() in ("total", "grand total")
            and not any(_TOTAL.match(each[0]) for each in rows[:-1])
        ):
            groups = groups * (sum(map(_is_lone, rows)) < 2)  # the only total is that of every group
        yield [" > ".join([*(name for _, name, _ in groups), label]).rstrip("> "), *row[1:]] if groups else row
        if groups and not groups[-1][2] and _TOTAL.match(label):
            groups.pop()


def _indent(row: Sequence[str]) -> int:
    """One space is a slip."""
    return (len(row[0]) - len(row[0].lstrip())) // 2 if row and row[0].strip() else 0
