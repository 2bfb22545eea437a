"""Lists that are not marked as lists: typed by hand, or laid out in a table with the numbers in a column."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

# "2.", "2.1", "(b)", "b)", "(iv)", "A." or a bullet. A bare "2" too, though it may be data.
_MARK = re.compile(r"\d{1,3}(?:\.\d{1,3})*\.?|\(?(?:\d{1,3}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})[.)]|[•◦▪●○■]")
_MAX_MARKS = 3  # in one row: "2." | "(a)" | "(i)"


class Clause(NamedTuple):
    mark: str  # empty for a further paragraph, or a line between two lists
    text: str
    depth: int


def shape_of(mark: str, earlier: Sequence[str]) -> str:
    """What the marks of one level have in common: "(a)" for "(c)", and "1.1" for "4.12".

    "(i)" is a letter if "(h)" is among the `earlier` marks that are still open, and else a Roman number.
    """
    count = mark.strip("().")
    if count and not count.lower().strip("ivx"):
        letter_before = mark.replace(count, chr(ord(count[0]) - 1))
        if len(count) > 1 or letter_before not in earlier:
            return mark.replace(count, "I" if count.isupper() else "i")
    if count.isalpha():
        return mark.replace(count, "A" if count.isupper() else "a")
    return re.sub(r"\d+", "1", mark)


class Levels:
    """Gives each mark in turn its depth. A new shape stands under the last mark, and a known one at its own level."""

    def __init__(self) -> None:
        self._marks: list[str] = []  # the last at each depth
        self._shapes: list[str] = []

    def depth_of(self, mark: str, *, may_nest: bool = True) -> int:
        shape = shape_of(mark, self._marks)
        depth = len(self._shapes) if may_nest else 0
        if shape in self._shapes:
            depth = self._shapes.index(shape)
        self._marks[depth:], self._shapes[depth:] = [mark], [shape]
        return depth


def clauses_in(rows: Sequence[Sequence[str]]) -> list[Clause]:
    """The rows as a list, if each has only marks and one text, as contracts are often set. None of them otherwise.

    Marks that are all of one level and could be data, such as 1, 2, 3 or versions, leave it a table.
    """
    levels = Levels()
    clauses = []
    for number, row in enumerate(rows):
        cells = [cell for cell, _ in groupby(filter(None, map(str.strip, row)))]  # one that spans is repeated
        if not cells:
            continue
        *marks, text = cells
        if not marks:
            marks, text = _typed_mark(text)
        if len(marks) > _MAX_MARKS or not all(map(_MARK.fullmatch, marks)) or not any(map(str.isalpha, text)):
            if number > 0 or len(cells) != 2:
                return []
            clauses.append(Clause("", " ".join(cells), 0))  # a header, such as "Clause | Condition"
            continue
        depths = [levels.depth_of(mark) for mark in marks]
        clauses.append(Clause(" ".join(marks), text, min(depths, default=0)))
    marked = [clause for clause in clauses if clause.mark]
    is_nested = any(clause.depth for clause in marked)
    is_plainly_a_list = len(marked) == len(clauses) and not any(clause.mark[-1].isdigit() for clause in marked)
    return clauses if len(marked) > len(clauses) / 2 and (is_nested or is_plainly_a_list) else []


def _typed_mark(text: str) -> tuple[list[str], str]:
    """A mark that shares its cell with the text: "(a) sell alcohol"."""
    first, _, rest = text.partition(" ")
    if _MARK.fullmatch(first) and not first.isdecimal() and rest:
        return [first], rest
    return [], text
