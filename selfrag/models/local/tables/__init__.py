"""All that the local writer and judges need to know of tables.

A question is answered from a table in one of two ways, and `form` shows the rows in both.

- Worked out: `mentions` accounts for every word of it by a `found` table, `plain` makes a `query` of that, and
  `computing` has it run. Such an answer is sure.
- Looked up: `rows` matches each row's `words`, `likeliest` ranks them, and `selection` takes the best, unless the
  question asks for one of the `operations`. The models then judge it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local.quotation import shown
from selfrag.models.local.tables.computing import worked_out
from selfrag.models.local.tables.form import as_text, columns_to_show, layout_of, row_sentences
from selfrag.models.local.tables.likeliest import answering_rows
from selfrag.models.local.tables.rows import Row, rows_of
from selfrag.models.local.tables.selection import needs_working_out, select
from selfrag.models.local.tables.words import terms
from selfrag.models.local.view import View
from selfrag.records import Passage
from selfrag.roles import Draft, Sentence
from selfrag.units.cells import read_figure
from selfrag.verify.row_copies import copied_row

_AS_LIKELY = 0.1  # of two rows' matches
_FINDING_WORDS = 60
_FINDING_ROWS = 5
_MOST_COMPARED = 8  # passages
_NAMES = ("row_label", "row_own_words", "row_mismatches", "row_behind", "row_rivals")
NO_ROW_SIGNALS = dict.fromkeys(_NAMES, 0.0)  # of an answer from prose
_NOT_PLAIN = (
    "The local models count, add up and compare rows only where the question names the table's columns and values, "
    "and they do not order rows or work out differences. Use the table's own words, or --model."
)


class TableAnswer(NamedTuple):
    """What is known of an answer that comes from a table."""

    text: str  # for the models to judge
    signals: dict[str, float]  # with the keys of `NO_ROW_SIGNALS`
    is_computed: bool  # code worked it out from the whole table, so no model need judge it
    shortfall: str  # what it leaves out, for the user


def is_answered_by_rows(question: str, view: View) -> bool:
    """False if the passage has no table, or if its prose is likelier to answer."""
    return "query" in view.passage or bool(answering_rows(question, view))


def row_draft(question: str, view: View, passages: Sequence[Passage]) -> list[Sentence]:
    """The answer from a passage's table, if it has one."""
    if worked := worked_out(question, view, passages):
        return worked.sentences
    likely = answering_rows(question, view)
    if not likely or any("query" in passage for passage in passages):  # a query has looked at more than these rows
        return []
    rows = select(likely[0], passages).rows
    return row_sentences(rows, passages) if rows else []


def table_answer(question: str, sentences: Sequence[Sentence], passages: Sequence[Passage]) -> TableAnswer | None:
    """None if the sentences come from prose. A chat model's answer is taken to come from the likeliest row."""
    view = View(passages[sentences[0]["cites"][0] - 1])
    worked = worked_out(question, view, passages)
    if worked and ("query" in view.passage or _texts(sentences) == _texts(worked.sentences)):
        return TableAnswer(view.text, NO_ROW_SIGNALS, is_computed=True, shortfall=worked.shortfall)
    likely = answering_rows(question, view)
    if not likely:
        return None
    row = _first_quoted(likely, sentences) or likely[0]
    shortfall = select(row, passages).shortfall
    return TableAnswer(row.focused, _signals(row, passages), is_computed=False, shortfall=shortfall)


def laid_out(sentences: list[Sentence]) -> Draft:
    """The draft of any sentences, whether or not they show rows."""
    if any("cells" in sentence for sentence in sentences):
        return {"sentences": sentences, "layout": layout_of(sentences)}
    return {"sentences": sentences}


def short_form(question: str, passage: Passage) -> str | None:
    """For a finding: the likeliest few rows in the table's order, as an answer would show them. None for prose."""
    view = View(passage)
    rows = answering_rows(question, view)
    if rows is None:
        return None
    rows = rows or rows_of(question, view)  # none is of the period asked for
    if not rows:
        return None
    best = rows[0]
    neighbours = [row for row in rows if row.headers == best.headers and row.unit.role != "group"][:_FINDING_ROWS]
    for size in range(len(neighbours), 1, -1):
        in_order = sorted(neighbours[:size], key=lambda row: row.unit.number)
        text = as_text(row_sentences(in_order, [passage], columns_to_show(best)))
        if len(text.split()) <= _FINDING_WORDS:
            return text
    return as_text(row_sentences([best], [passage]))


def notes_on_no_answer(question: str, passages: Sequence[Passage]) -> list[str]:
    """Why the best passage's table gave no answer, if the user can be told more than that."""
    if not passages:
        return []
    if worked_out(question, View(passages[0]), passages):
        return ["No row of the table meets the question's conditions."]
    likely = answering_rows(question, View(passages[0]))
    if not likely:
        return []
    row = likely[0]
    if needs_working_out(row):
        return [_NOT_PLAIN]
    empty = [row.headers[column] for column in row.asked_columns if not row.unit.whole_row[column]]
    if empty and row.lacks_the_value and row.label_share == 1:
        return [f"The cell under {empty[0]} is empty for {row.label}."]
    return []


def _texts(sentences: Sequence[Sentence]) -> list[str]:
    return [sentence["text"] for sentence in sentences]


def _first_quoted(rows: Sequence[Row], sentences: Sequence[Sentence]) -> Row | None:
    for sentence in sentences:
        copied = copied_row(sentence, [rows[0].view.passage])
        for row in rows:
            if row.unit == copied or sentence["text"].endswith(shown([row.unit])):
                return row
    return None


def _signals(row: Row, passages: Sequence[Passage]) -> dict[str, float]:
    """Each is near 0 for a middling answer, and spans about 1."""
    others: list[Row] = []
    for passage in passages[:_MOST_COMPARED]:
        others += answering_rows(row.question, View(passage)) or []
    best = max(each.match for each in [row, *others])
    alike = [each for each in others if each.match >= row.match - _AS_LIKELY]
    rivals = [each for each in alike if each.figures and row.figures.isdisjoint(each.figures)]
    return {
        "row_label": 1.0 if _is_singled_out(row) else 2 * row.label_share - 1,
        "row_own_words": 3 * row.own_share - 2,
        "row_mismatches": row.mismatches,
        "row_behind": min(4 * (best - row.match), 2),
        "row_rivals": len(rivals) / max(len(alike), 1) * 2,
    }


def _is_singled_out(row: Row) -> bool:
    """The question gives the whole of one of its cells of words, and no other row of the passage has that cell."""
    others = [each.unit for each in rows_of(row.question, row.view) if each.unit.number != row.unit.number]
    for column, named in row.named_cells.items():
        cell = row.unit.cells[column]
        is_given = column > 0 and named == terms(cell).keys() and not read_figure(cell)
        if is_given and not any(cell in other.cells for other in others):
            return True
    return False
