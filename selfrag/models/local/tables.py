"""All that the local writer and judges need to know of tables."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.models.local.quotation import shown
from selfrag.models.local.row_form import layout_of, row_sentences
from selfrag.models.local.rows import Row, answering_rows, rows_of
from selfrag.models.local.selection import has_a_condition, select
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.view import View
from selfrag.records import Passage
from selfrag.roles import Draft, Sentence
from selfrag.text.words import overlap
from selfrag.units import Unit
from selfrag.verify.row_copies import copied_row

ROWS_TRIED = 1
NO_ROW_SIGNALS = {"row_label": 0.0, "row_mismatches": 0.0}  # of an answer from prose
_YEAR = re.compile(r"\d{4}")


class TableAnswer(NamedTuple):
    """What is known of an answer that comes from a table."""

    text: str  # for the models to judge
    signals: dict[str, float]  # with the keys of `NO_ROW_SIGNALS`
    is_computed: bool  # code worked it out from the whole table, so no model need judge it
    shortfall: str  # what it leaves out, for the user


def is_answered_by_rows(question: str, view: View) -> bool:
    """False if the passage has no table, or if its prose is likelier to answer."""
    return bool(answering_rows(question, view))


def row_drafts(
    specialists: Specialists, question: str, view: View, passages: Sequence[Passage]
) -> list[list[Sentence]]:
    """The ways to answer from a passage's table, likeliest first. None if it cannot answer."""
    drafts = []
    for row in (answering_rows(question, view) or [])[:ROWS_TRIED]:
        if rows := select(question, row, passages).rows:
            drafts.append(row_sentences(question, rows, passages))
    return drafts


def table_answer(
    specialists: Specialists, question: str, sentences: Sequence[Sentence], passages: Sequence[Passage]
) -> TableAnswer | None:
    """None if the sentences come from prose. A chat model's answer is taken to come from the likeliest row."""
    likely = answering_rows(question, View(passages[sentences[0]["cites"][0] - 1]))
    if not likely:
        return None
    quoted = _first_quoted(likely, sentences)
    row = quoted or likely[0]
    selection = select(question, row, passages)
    signals = {"row_label": overlap(_YEAR.sub("", row.label), question), "row_mismatches": row.mismatches(question)}
    return TableAnswer(row.focused(question), signals, bool(quoted) and selection.is_computed, selection.shortfall)


def laid_out(sentences: list[Sentence]) -> Draft:
    """The draft of any sentences, whether or not they show rows."""
    if any("cells" in sentence for sentence in sentences):
        return {"sentences": sentences, "layout": layout_of(sentences)}
    return {"sentences": sentences}


def short_form(question: str, passage: Passage, row: Unit | None = None) -> str | None:
    """A row as an answer would show it, for a finding: the one given, or else the likeliest. None for prose."""
    view = View(passage)
    rows = [Row(view, row)] if row else answering_rows(question, view)
    if rows is None:
        return None
    rows = rows or rows_of(view)  # none is of the period asked for
    if not rows:
        return None
    lines = layout_of(row_sentences(question, rows[:1], [passage]))
    return "\n".join(f"\n{line['text']}" if line["kind"] == "header" else line["text"] for line in lines).lstrip()


def notes_on_no_answer(question: str) -> list[str]:
    """What to tell the user when nothing could be drafted."""
    if has_a_condition(question):
        return ["The local models cannot rank, compare or leave out the rows of a table; use --model."]
    return []


def _first_quoted(rows: Sequence[Row], sentences: Sequence[Sentence]) -> Row | None:
    for sentence in sentences:
        copied = copied_row(sentence, [rows[0].view.passage])
        for row in rows:
            if row.unit == copied or sentence["text"].endswith(shown([row.unit])):
                return row
    return None
