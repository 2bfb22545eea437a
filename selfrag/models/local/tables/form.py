"""How rows are shown: a short one as it reads, and else the cells that are asked for, as a small table."""

from collections.abc import Collection, Sequence
from itertools import groupby

from selfrag.models.local.quotation import Quotation
from selfrag.models.local.tables.query import EMPTY_CELLS, MOST_COLUMNS
from selfrag.models.local.tables.rows import Row
from selfrag.records import Passage
from selfrag.roles import Cell, Line, Sentence
from selfrag.text.clean import between_bars, squeeze
from selfrag.verify.row_copies import cells_of, read_cells

_ONE_LINE = 80  # characters
_FEW_CELLS = 3  # a term, its type and its description read well as a line, however long
_SHORT_CELL = 40  # characters


def row_sentences(
    rows: Sequence[Row], passages: Sequence[Passage], asked: Collection[int] | None = None, *, with_caption: bool = True
) -> list[Sentence]:
    """The caption and then the rows, which are of one table. `asked` are the columns, where they are known for sure."""
    if not rows:
        return []
    first = rows[0]
    columns = columns_to_show(first) if asked is None else set(asked)
    is_one_line = len(rows) == 1 and _reads_as_a_line(first, columns)
    as_lines = is_one_line or not (first.has_headers or "query" in first.view.passage)
    opening = first.unit.lead if with_caption else []
    if as_lines:
        opening.append(first.unit)
    cites = [passages.index(first.view.passage) + 1]
    sentences: list[Sentence] = [{"text": text, "cites": cites} for text in Quotation(first.view, opening).texts()]
    for row in rows[1:] if as_lines else rows:
        cites = [passages.index(row.view.passage) + 1]
        if as_lines:
            sentences += [{"text": text, "cites": cites} for text in Quotation(row.view, [row.unit]).texts()]
        else:
            cells = [cell for column, cell in cells_of(row.unit).items() if column in columns]
            sentences.append({"text": read_cells(cells), "cites": cites, "cells": cells})
    return sentences


def layout_of(sentences: Sequence[Sentence]) -> list[Line]:
    """Sentences with the same columns stand under one header."""
    layout: list[Line] = []
    for headers, run in groupby(enumerate(sentences), key=lambda numbered: _headers(numbered[1])):
        if headers:
            rule = "|" + "---|" * len(headers)
            layout.append({"kind": "header", "text": f"{between_bars(headers)}\n{rule}", "gap": "\n\n"})
        for position, sentence in run:
            if headers:
                layout.append({"kind": "row", "text": _piped(sentence["cells"]), "gap": "\n", "sentence": position})
            else:
                layout.append({"kind": "prose", "text": sentence["text"], "gap": "\n", "sentence": position})
    return layout


def as_text(sentences: Sequence[Sentence]) -> str:
    """With no citation marks. A table has a blank line before it, as Markdown needs."""
    lines = [f"\n{line['text']}" if line["kind"] == "header" else line["text"] for line in layout_of(sentences)]
    return "\n".join(lines).lstrip()


def _headers(sentence: Sentence) -> list[str]:
    """None for a single cell, which reads better as "Sum of Amount: 310"."""
    cells = sentence.get("cells", [])
    return [squeeze(cell["column"]) for cell in cells] if len(cells) > 1 else []


def _piped(cells: Sequence[Cell]) -> str:
    return between_bars(squeeze(cell["text"]) for cell in cells)


def columns_to_show(row: Row) -> set[int]:
    """The row's label, and the columns that the question names by their header or by their cell.

    Where it may mean another in other words, as "Where does Ann work?" means Office, the first few others come too.
    """
    cells, asked = cells_of(row.unit), row.asked_columns
    shown = {min(cells, default=0), *row.label_columns, *row.named_cells}
    shown.update(asked[:MOST_COLUMNS])
    if asked and not row.strange_terms:
        return shown
    for column, cell in cells.items():
        is_of_a_period = _has_a_digit(cell["column"])  # the question would have named it
        is_unlikely = bool(asked) and (is_of_a_period or len(cell["text"]) > _SHORT_CELL)
        if len(shown) < MOST_COLUMNS and row.unit.cells[column] and not is_unlikely:
            shown.add(column)
    return shown


def _reads_as_a_line(row: Row, columns: set[int]) -> bool:
    """It is short or has few cells. A line leaves out empty cells and further headers, so it must need none."""
    filled = {column for column, cell in enumerate(row.unit.cells) if cell}
    if row.headers != row.unit.names or not filled.issuperset(columns) or EMPTY_CELLS in row.headers:
        return False
    return len(row.unit.reading) <= _ONE_LINE or (len(filled) <= _FEW_CELLS and filled <= columns)


def _has_a_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))
