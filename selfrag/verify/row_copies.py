"""Some cells of a row, copied under their own headers. They are as sure as a quote of the whole row."""

from collections.abc import Sequence

from selfrag.records import Passage
from selfrag.roles import Cell, Sentence
from selfrag.units import Unit, read_row, units_of
from selfrag.verify.marks import without_footnotes

EMPTY = "(empty)"


def cells_of(row: Unit) -> dict[int, Cell]:
    """By column, each under all its headers. A piece of a wide row lacks those that other pieces show."""
    cells: dict[int, Cell] = {}
    for column, (header, shown, held) in enumerate(zip(headers_of(row), row.cells, row.whole_row, strict=False)):
        if shown or not held:
            cells[column] = {"column": without_footnotes(header), "text": without_footnotes(shown) or EMPTY}
    return cells


def headers_of(row: Unit) -> list[str]:
    """Such as "Revenue 2024". The first has the unit line too, "(in millions)", if that might else not be shown."""
    headers = [" ".join(column["path"]) or column["name"] for column in row.columns]
    unit_line = row.table["unit_line"] if row.table else ""
    if not headers or unit_line in " ".join([headers[0], *(lead.reading for lead in row.lead)]):
        return headers
    if not all(unit_line in header for header in headers[1:]):
        headers[0] = f"{headers[0]} {unit_line}".strip()
    return headers


def read_cells(cells: Sequence[Cell]) -> str:
    """ "City: Oslo; Staff: 12"."""
    return read_row([cell["column"] for cell in cells], [cell["text"] for cell in cells])


def copied_row(sentence: Sentence, passages: Sequence[Passage]) -> Unit | None:
    """The row that has every cell of the sentence, if the sentence says nothing else and keeps the row's label."""
    written = sentence.get("cells")
    if not written or sentence["text"] != read_cells(written):
        return None
    for passage in passages:
        for unit in units_of(passage):
            own = list(cells_of(unit).values()) if unit.kind == "row" else []
            if written[:1] == own[:1] and all(cell in own for cell in written):
                return unit
    return None
