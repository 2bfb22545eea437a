"""Which rows may be quoted for a question that is not plain enough to be worked out."""

from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local.asks import asks_for_all
from selfrag.models.local.tables.found import FoundTable, lists_records
from selfrag.models.local.tables.operations import COMPARISONS, Cue, cues_in
from selfrag.models.local.tables.rows import Row, rows_of
from selfrag.models.local.tables.words import is_among, terms, tokens
from selfrag.models.local.view import View
from selfrag.records import Passage
from selfrag.text.dates import dates_in
from selfrag.text.words import STOPWORDS, stem
from selfrag.units.cells import read_figure

MOST_ROWS = 25
TOO_MANY_ROWS = f"These are only {MOST_ROWS} of the rows that match."
PART_OF_THE_TABLE = "This is from a part of the table; other rows may match too."


class Selection(NamedTuple):
    rows: Sequence[Row] = ()  # none if the question cannot be answered by quoting rows
    shortfall: str = ""  # what the rows leave out, for the user


def select(best: Row, passages: Sequence[Passage]) -> Selection:
    """The likeliest row, with those that the question fits just as well: "Who works in Hull?"."""
    if needs_working_out(best) or best.is_beside_the_point or best.lacks_the_value:
        return Selection()
    if not lists_records(best.unit):
        return Selection([best])
    table = FoundTable(best.unit, passages)
    if not best.named_cells and not best.label_share and len(table.data) > 1 and not asks_for_all(best.question):
        return Selection()
    every: list[Row] = []
    for part in table.parts:
        every += rows_of(best.question, View(part))
    if best.is_a_total and any(_names_more(row, best) for row in every):
        return Selection()  # "the total for Finance" is not that of all
    rows = [row for row in every if _is_alike(row, best)]
    if len(rows) < 2:
        return Selection([best])
    if any(cue.operation in ("count", "sum") for cue in cues_in(best.question)):
        return Selection()  # the answer is their number or their sum
    return limited(rows, "" if table.is_whole else PART_OF_THE_TABLE)


def limited(rows: Sequence[Row], shortfall: str = "") -> Selection:
    return Selection(rows[:MOST_ROWS], TOO_MANY_ROWS if len(rows) > MOST_ROWS else shortfall)


def needs_working_out(row: Row) -> bool:
    """The question asks for a count, a comparison, an order or a difference, and the row does not itself state it."""
    stated = {stem(word) for word in tokens(" ".join([row.caption, *row.unit.whole_row, *row.headers_in_play]))}
    if is_among("chang", row.asked) and is_among("chang", stated):
        return False  # a column of changes has compared the periods already
    words = tokens(row.question)
    for cue in cues_in(row.question):
        word = stem(words[cue.positions[-1]])
        is_stated = cue.operation != "count" and not stated.isdisjoint([word, word.removesuffix("est")])  # "High"
        if not is_stated and not _is_a_look_up(cue, row):
            return True
    return False


def _is_a_look_up(cue: Cue, row: Row) -> bool:
    """Whether the cue is only a manner of speaking: "How many seats has the Team plan?", "revenue last year"."""
    words = tokens(row.question)
    word, following = words[cue.positions[-1]], words[cue.positions.stop :]
    is_named = row.label_share >= 0.5
    is_of_a_statement = not lists_records(row.unit)
    if cue.operation == "how much":
        return True
    if cue.operation == "count":
        return is_of_a_statement or _states_how_many(row, following)
    if cue.operation == "sum" or word in ("maximum", "minimum"):
        return is_named or (is_of_a_statement and cue.operation == "sum")
    if cue.operation == "order":
        return is_of_a_statement or following[:1] in [("quarter",), ("half",), ("name",)]
    if cue.operation == "change":  # not that of "How do I change my plan?"
        return word != "difference" and not any(map(read_figure, row.unit.whole_row))
    if cue.operation in COMPARISONS:  # "shipping for a kayak over 5 kg", "covered under the Gold plan"
        has_a_figure = any(each[0].isdecimal() for each in following[:1])
        return is_named if has_a_figure else word in ("over", "under", "since", "to")
    return False


def _states_how_many(row: Row, following: Sequence[str]) -> bool:
    """It has a number of the thing that is counted; or any number, if the row or that column is named."""
    counted = next((stem(word) for word in following if word not in STOPWORDS), "")
    for column, cell in enumerate(row.unit.whole_row):
        if column == 0 or dates_in(cell) == [cell] or not any(word[0].isdecimal() for word in tokens(cell)[:1]):
            continue
        is_of_the_thing = is_among(counted, terms(f"{row.unit.cells[0]} {row.headers[column]} {cell}"))
        if is_of_the_thing or (read_figure(cell) and (column in row.asked_columns or row.label_share == 1)):
            return True
    return False


def _names_more(row: Row, best: Row) -> bool:
    """It has a cell that the question gives in full, with a word that the best row lacks."""
    for column, named in row.named_cells.items():
        if named == terms(row.unit.cells[column]).keys() and not named.isdisjoint(best.strange_terms):
            return True
    return False


def _is_alike(row: Row, best: Row) -> bool:
    """It has the same words of the question in the same columns, and is named no worse."""
    is_of_its_table = row.unit.names == best.unit.names and row.unit.role == best.unit.role
    if not is_of_its_table or row.named_cells != best.named_cells or row.lacks_the_value:
        return False
    return row.label_share >= best.label_share or best.label_share < 1
