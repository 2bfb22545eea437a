"""A document's blocks as a passage would show them, which is shorter to compare than their cells."""

from typing import NamedTuple

from selfrag.index.chunking.fields import named_fields
from selfrag.readers import read
from selfrag.text.clean import between_bars


class Shown(NamedTuple):
    kind: str
    section: tuple
    page: int | None
    lead: str
    header: str
    text: str


def as_shown(block):
    table, header, text = block.table, "", block.text
    if table and table.is_of_records:
        text = named_fields(block, table).text
    elif table:
        header, text = between_bars(table.names) if table.names else "", between_bars(block.cells)
    return Shown(block.kind, block.section, block.page, "\n\n".join(line.text for line in block.lead), header, text)


def blocks_of(path):
    return [as_shown(block) for block in read(path).blocks()]


def texts_of(path):
    return [block.text for block in blocks_of(path)]


def warnings_of(path):
    return read(path).warnings
