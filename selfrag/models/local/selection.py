"""Which rows of a whole table answer: one, every matching one, or the greatest of a column."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from selfrag.models.local.asks import asks_for_all, asks_for_an_extreme
from selfrag.models.local.rows import Row, rows_of
from selfrag.models.local.view import View
from selfrag.records import Passage, is_whole, parts_of
from selfrag.text.words import overlap, stems

MOST_ROWS = 25
_RANK_OR_LIMIT = re.compile(
    r"""(?ix)\b(?:
        (?:top|bottom)\ (?:\d+|two|three|five|ten)\b                    # top 3
      | (?:second|third|next|\d+[a-z]{2})[ -](?:\w+est|most|least)      # second highest
      | (?:(?:more|less|fewer|greater|higher|lower)\ than|above|below|over|under|at\ (?:least|most))
        \ \W?(?!(?:19|20)\d\d\b)\d+                                     # above $300, but not "over 2023"
    )"""
)
_EXCLUSION = re.compile(r"(?i)\b(?:not|outside|except|excluding|other than|apart from)\b|n['’]t\b")  # not in Spain

Hits = dict[int, set[str]]  # by column, the stems of the question that a row's cell has


class Selection(NamedTuple):
    rows: Sequence[Row] = ()  # none if the question cannot be answered from these passages
    shortfall: str = ""  # what the rows leave out, for the user
    is_computed: bool = False  # code chose them from the whole table


def select(question: str, best: Row, passages: Sequence[Passage]) -> Selection:
    """`best` is the likeliest row. It shows which table is meant, and which of its cells the question names."""
    parts = parts_of(best.view.passage, passages)
    hits = _hits(question, best)
    alike = _rows_alike(question, best, hits, parts)
    names_a_row = 0 in hits
    names_a_group = bool(hits) and not names_a_row and len(_showing(hits, alike)) > 1  # "Who works in Hull?"
    is_of_many = names_a_group or asks_for_all(question) or bool(asks_for_an_extreme(question))

    # Rows are matched by their words, so they would answer "not in Spain" with Spain's.
    if is_of_many and _has_unmet(_EXCLUSION, question, best):
        return Selection()
    # "Shipping over 5 kg" may well be answered by the row of one product.
    if (is_of_many or not names_a_row) and _has_unmet(_RANK_OR_LIMIT, question, best):
        return Selection()
    if extreme := asks_for_an_extreme(question, named_in=best.view.alone(best.unit)):
        return _extreme(question, extreme, alike) if is_whole(parts) else Selection()
    if names_a_group or (asks_for_all(question) and any(best.unit.names)):
        return _every(_showing(hits, alike), is_whole(parts))
    if best.is_beside_the_point(question) or best.lacks_the_value(question):
        return Selection()
    return Selection([best])


def has_a_condition(question: str) -> bool:
    return bool(_RANK_OR_LIMIT.search(question) or _EXCLUSION.search(question))


def _has_unmet(condition: re.Pattern[str], question: str, row: Row) -> bool:
    """The question has such a condition, and the table has no such words of its own, as a band "over 5 kg" would."""
    return bool(condition.search(question)) and not condition.search(row.view.text)


def _hits(question: str, row: Row) -> Hits:
    asked = stems(question)
    shared = {column: asked & stems(cell) for column, cell in enumerate(row.unit.whole_row)}
    return {column: found for column, found in shared.items() if found}


def _rows_alike(question: str, best: Row, hits: Hits, parts: Sequence[Passage]) -> list[Row]:
    """The rows of its table that the question asks for in each column where it asks for `best`."""
    asked = stems(question)
    alike = []
    for part in parts:
        for row in rows_of(View(part)):
            if row.unit.names != best.unit.names:
                continue
            cells = row.unit.whole_row
            if all(_is_asked_for(stems(cells[column]), asked, found) for column, found in hits.items()):
                alike.append(row)
    return alike


def _is_asked_for(cell: set[str], asked: set[str], found_in_best: set[str]) -> bool:
    """By the same words as the best row's cell, or by its own whole name: Italy, of "in Spain or Italy"."""
    if found_in_best <= cell:
        return True
    is_a_name = bool(cell) and not any(map(str.isdigit, "".join(cell)))
    return is_a_name and cell <= asked


def _showing(hits: Hits, rows: Sequence[Row]) -> list[Row]:
    """Of a row too wide for one passage, only the piece with the last cell that is asked about."""
    return [row for row in rows if not hits or row.unit.cells[max(hits)]]


def _every(rows: Sequence[Row], has_whole_table: bool) -> Selection:
    shortfall = ""
    if len(rows) > MOST_ROWS:
        shortfall = f"These are only {MOST_ROWS} of the rows that match."
    elif not has_whole_table:
        shortfall = "This is from a part of the table; other rows may match too."
    return Selection(rows[:MOST_ROWS], shortfall, is_computed=len(rows) > 1)


def _extreme(question: str, extreme: Literal["greatest", "least"], rows: Sequence[Row]) -> Selection:
    """The rows with the greatest or least value in the column that the question names. A total is no rival."""
    data = [row for row in rows if row.unit.role == "data"]
    column = _named_column(question, data)
    if column is None:
        return Selection(is_computed=True)
    values = [row.unit.values[column] for row in data]
    numbers = [value for value in values if isinstance(value, int | float)]
    winner = max(numbers) if extreme == "greatest" else min(numbers)
    # Each piece of a wide row has all its values, and one of them shows this cell.
    winners = [row for row in data if row.unit.values[column] == winner and row.unit.cells[column]]
    return Selection(winners[:MOST_ROWS], is_computed=True)


def _named_column(question: str, rows: Sequence[Row]) -> int | None:
    """The column of numbers whose name has most of the question's words. None if there is none, or a tie."""
    if not rows:
        return None
    shares = {}
    for column, name in enumerate(rows[0].unit.names):
        if column > 0 and overlap(question, name) > 0 and _holds_numbers(column, rows):
            shares[column] = overlap(question, name)
    likeliest = [column for column, share in shares.items() if share == max(shares.values())]
    return likeliest[0] if len(likeliest) == 1 else None


def _holds_numbers(column: int, rows: Sequence[Row]) -> bool:
    filled = [row.unit for row in rows if row.unit.whole_row[column]]
    is_typed = all(unit.columns[column]["type"] == "number" for unit in filled)
    return is_typed and any(unit.values[column] is not None for unit in filled)
