"""The cells of an HTML table, by row and column."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

from selfrag.readers.html_text import flat, number_of, replace
from selfrag.readers.limits import bounded
from selfrag.readers.outline import Outline
from selfrag.readers.tables import VALUE, Bold, Rows, add_table, is_bold, on_one_line, spanning

_MAX_SPAN = 100
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)")
_PADDING = re.compile(r"(?:padding|margin)-left\s*:\s*([1-9]\d?)")  # "padding-left: 20px"


class _Hanging(NamedTuple):
    """A cell that reaches down into further rows."""

    text: str
    rows_left: int


def is_layout(table: HtmlElement) -> bool:
    """Whether the table only places things on the page. One with a header row holds data, whatever is in its cells."""
    rows = _rows(table)
    if rows and len(rows[0]) > 1 and _is_marked_as_header(rows[0]):
        return False
    holds_a_page = next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None
    return holds_a_page or sum(map(len, rows)) < 2


def _is_marked_as_header(row: HtmlElement) -> bool:
    if len(row.findall("th")) > 1 or row.getparent().tag == "thead":
        return True
    return row.find(".//table") is None and is_bold([_text(cell) for cell in row])


def read_table(table: HtmlElement, outline: Outline) -> None:
    for caption in table.findall("caption"):
        outline.prose(flat(caption))
    for inner in reversed(list(table.iterdescendants("table"))):  # the innermost first
        inner_rows = _rows(inner)
        if not is_layout(inner):
            cells = list(bounded(_cells(inner_rows)))
            captions = "".join(f"{flat(caption)}: " for caption in inner.findall("caption"))
            heads = _marked_header_rows(inner_rows) or (0 if _are_labels_and_values(cells) else None)
            replace(inner, f" {captions}{on_one_line(cells, heads)} ")
    rows = sorted(_rows(table), key=lambda row: row.getparent().tag == "tfoot")
    cells = list(bounded(_cells(rows)))
    heads = _marked_header_rows(rows)
    if heads or _are_labels_and_values(cells):
        add_table(outline, cells, heads)
    else:
        add_table(outline, cells)


def _rows(table: HtmlElement) -> list[HtmlElement]:
    """Its own, without those of a table within it."""
    return [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]


def _marked_header_rows(rows: list[HtmlElement]) -> int:
    """How many of the first rows stand in a <thead>, or have only <th> cells."""
    for number, row in enumerate(rows):
        if row.getparent().tag == "thead":
            continue
        names_a_group = number > 0 and len(row) == 1 and len(rows[number - 1]) > 1
        if names_a_group or row.find("td") is not None:
            return number
    return min(len(rows), 1)  # every cell is a <th>, for the look of it


def _are_labels_and_values(rows: Rows) -> bool:
    """Two unmarked columns of words, as in "Owner | Ann", are more often that than a table with a header."""
    if any(len(row) > 2 for row in rows) or any(map(is_bold, rows[:2])):
        return False
    return not all(VALUE.fullmatch(row[-1].strip()) for row in rows[1:] if row)


def _cells(rows: list[HtmlElement]) -> Iterator[list[str]]:
    """A cell that spans is repeated, so that every row and column stands alone."""
    hanging: dict[int, _Hanging] = {}  # by column
    for row in rows:
        own = list(row.iterchildren("td", "th"))
        if not hanging and not any(map(_spans, own)):
            yield list(map(_text, own))
            continue
        cells = _placed(own, hanging)
        runs_across = len(own) == 1 and len(cells) > 1 and len(set(cells)) == 1
        yield spanning(cells[0], len(cells)) if runs_across else cells


def _spans(cell: HtmlElement) -> bool:
    return "colspan" in cell.attrib or "rowspan" in cell.attrib


def _placed(own: list[HtmlElement], hanging: dict[int, _Hanging]) -> list[str]:
    """One row: the cells that hang from above, and its own in the places between. `hanging` moves on to the next."""
    line = {column: above.text for column, above in hanging.items()}
    for column, above in list(hanging.items()):
        if above.rows_left > 1:
            hanging[column] = _Hanging(above.text, above.rows_left - 1)
        else:
            del hanging[column]
    column = 0
    for cell in own:
        text, height = _text(cell), number_of(cell, "rowspan", 1)
        width = min(max(number_of(cell, "colspan", 1), 1), _MAX_SPAN)
        for _ in range(width):
            while column in line:
                column += 1
            line[column] = text
            if height > 1:
                hanging[column] = _Hanging(text, height - 1)
    return [line.get(column, "") for column in range(max(line, default=-1) + 1)]


def _text(cell: HtmlElement) -> str:
    """With its indentation as spaces, and as `Bold` if it is set apart."""
    written = flat(cell) if len(cell) else cell.text or ""
    text = written.strip()
    is_plain = written == text and cell.tag == "td" and not len(cell) and not cell.get("style")
    if is_plain:  # as most are
        return text
    indented = " " * _indent(cell, written) + text if text else ""
    return Bold(indented) if _is_set_apart(cell, text) else indented


def _indent(cell: HtmlElement, written: str) -> int:
    """Its padding, or else the no-break spaces before its text."""
    padding = _PADDING.search(cell.get("style", ""))
    if padding:
        return int(padding[1])
    return written.removesuffix(written.lstrip()).count("\u00a0")


def _is_set_apart(cell: HtmlElement, text: str) -> bool:
    if cell.tag == "th" or _is_bold(cell):
        return True
    return any(_is_bold(inner) and flat(inner).strip() == text for inner in cell.iterdescendants())


def _is_bold(element: HtmlElement) -> bool:
    return element.tag in ("b", "strong") or bool(_BOLD_STYLE.search(element.get("style", "")))
