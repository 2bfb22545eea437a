"""Answers that code works out from a whole table: by a query to the index, or from its rows if all were found."""

from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local.plans import can_read_more
from selfrag.models.local.question import absent_keywords
from selfrag.models.local.tables.form import row_sentences
from selfrag.models.local.tables.found import FoundTable, lists_records
from selfrag.models.local.tables.likeliest import answering_rows
from selfrag.models.local.tables.operations import cues_in
from selfrag.models.local.tables.plain import query_for
from selfrag.models.local.tables.query import EMPTY_CELLS, TableQuery
from selfrag.models.local.tables.rows import Row, rows_of
from selfrag.models.local.tables.selection import limited
from selfrag.models.local.tables.words import tokens
from selfrag.models.local.view import View
from selfrag.records import Passage, parts_of
from selfrag.roles import Inquiry, Relevance, Sentence
from selfrag.units import Unit

_MOST_TABLES = 3
_SUM_OF_NOTHING = ["(none)", "0"]  # the result, where no row meets the conditions
_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".json", ".jsonl", ".ndjson")


class Worked(NamedTuple):
    sentences: list[Sentence]  # none if no row meets the conditions
    shortfall: str  # what they leave out, for the user


def verdict_on_results(passages: Sequence[Passage]) -> Relevance | None:
    """The results of our own queries need no grading."""
    results = [number for number, passage in enumerate(passages, 1) if "query" in passage]
    return {"relevant": results, "verdict": "sufficient", "reason": "a query was run"} if results else None


def verdict_to_compute(
    inquiry: Inquiry, question: str, likely: Sequence[Passage], passages: Sequence[Passage]
) -> Relevance | None:
    """If the question is plain on one of the first `likely` passages, or on any sheet there, and is no look-up."""
    queries = [query for query in _queries(question, likely, passages) if not query.is_a_look_up]
    if not queries or any(_states_it(question, passage) for passage in likely[:_MOST_TABLES]):
        return None
    relevant = [passages.index(part) + 1 for part in queries[0].table.parts]
    verdict: Relevance = {"relevant": relevant, "verdict": "sufficient", "reason": "it is plain", "question": question}
    if len(queries) == 1 and not queries[0].needs_the_index:
        return verdict
    stored = [query for query in queries if query.table.passage["source"] and "fallback" not in query.table.passage]
    if not stored or not can_read_more(inquiry):
        return None
    return {**verdict, "verdict": "insufficient", "plan": [query.reading() for query in stored]}


def says_it_in_prose(question: str, passage: Passage) -> bool:
    """With all the question's words, as "The maximum load is 900 kg" has. Then no table's maximum is meant."""
    view = View(passage)
    return not view.has_rows and not absent_keywords(question, view.text)


def worked_out(question: str, view: View, passages: Sequence[Passage]) -> Worked | None:
    """The answer from a query's result, or from a table that was found whole. None if this passage is neither."""
    if "query" in view.passage:
        return _results(question, passages)
    query = _query_on(question, view.passage, passages)
    if not query or query.needs_the_index or (query.is_a_look_up and not (query.named and query.rows())):
        return None
    selection = limited([Row(question, View(unit.passage), unit) for unit in query.rows()])
    if len(selection.rows) == 1 and selection.rows[0].lacks_the_value:
        return None
    return Worked(row_sentences(selection.rows, passages, query.shown), selection.shortfall)


def _states_it(question: str, passage: Passage) -> bool:
    """Its table has a row with the very words of the operation, such as "Number of employees"."""
    rows = answering_rows(question, View(passage))
    if not rows or rows[0].label_share < 1 or rows[0].strange_terms or rows[0].unit.role == "total":
        return False
    cued = {tokens(question)[cue.positions.start] for cue in cues_in(question)}
    return not cued.isdisjoint(tokens(rows[0].label))


def _queries(question: str, likely: Sequence[Passage], passages: Sequence[Passage]) -> list[TableQuery]:
    """One for each table on which the question is plain, as it may be on the invoices of two years."""
    queries: list[TableQuery] = []
    tried: list[Passage] = []
    for passage in likely:
        is_a_sheet = (passage["source"] or "").lower().endswith(_SHEETS)
        if passage in tried or not (is_a_sheet or passage in likely[:_MOST_TABLES]):
            continue
        tried += parts_of(passage, passages)
        if query := _query_on(question, passage, passages):
            queries.append(query)
    return queries[:_MOST_TABLES]


def _query_on(question: str, passage: Passage, passages: Sequence[Passage]) -> TableQuery | None:
    firsts: dict[int, Unit] = {}  # a row of each of its tables
    for row in rows_of(question, View(passage)):
        if row.unit.table and lists_records(row.unit):
            firsts.setdefault(row.unit.table["id"], row.unit)
    queries = [query_for(question, FoundTable(row, passages)) for row in firsts.values()]
    return next(filter(None, queries), None)


def _results(question: str, passages: Sequence[Passage]) -> Worked:
    """Each result's rows. If there are several results, each comes after the sentence that names its table."""
    results = [View(passage) for passage in passages if "query" in passage]
    sentences: list[Sentence] = []
    shortfall = ""
    for view in results:
        selection = limited([Row(question, view, unit) for unit in view.units if unit.kind == "row"])
        if not selection.rows or selection.rows[0].unit.cells == _SUM_OF_NOTHING:
            continue
        opening = view.units[:1] if len(results) > 1 else []
        cites = [passages.index(view.passage) + 1]
        sentences += [{"text": unit.reading, "cites": cites} for unit in opening + _units_of_measure(view)]
        sentences += row_sentences(selection.rows, passages, _telling_columns(selection.rows), with_caption=False)
        shortfall = shortfall or selection.shortfall
    return Worked(sentences, shortfall)


def _units_of_measure(result: View) -> list[Unit]:
    """Its sentences such as "Amount is in £ thousands.", but none for a header that has its own: "Amount (£)"."""
    measures = result.passage["query"]["measures"]
    needed = [f"{column} is {measure}." for column, measure in measures.items() if "(" not in column]
    return [unit for unit in result.units if unit.reading in needed]


def _telling_columns(rows: Sequence[Row]) -> list[int]:
    """All of a result's, but not the number of empty cells where there are none."""
    columns = list(range(len(rows[0].headers)))
    has_no_gaps = rows[0].headers[-1] == EMPTY_CELLS and all(row.unit.cells[-1] == "0" for row in rows)
    return columns[:-1] if has_no_gaps else columns
