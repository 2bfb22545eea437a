"""The cells of an HTML table, by row and column."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from selfrag.readers.html_text import flat, number_of
from selfrag.readers.limits import bounded
from selfrag.readers.outline import Outline
from selfrag.readers.tables import VALUE, Bold, add_table, is_bold, spanning

_MAX_SPAN = 100
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)")
_PADDING = re.compile(r"(?:padding|margin)-left\s*:\s*([1-9]\d?)")


def is_layout(table: HtmlElement) -> bool:
    """Whether the table only places things on the page. One with a header row holds data, whatever is in its cells."""
    rows = _rows(table)
    if rows and len(rows[0].findall("th")) > 1:
        return False
    return sum(map(len, rows)) < 2 or next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None


def read_table(table: HtmlElement, outline: Outline) -> None:
    for caption in table.findall("caption"):
        outline.prose(flat(caption))
    rows = sorted(_rows(table), key=lambda row: row.getparent().tag == "tfoot")
    cells = list(bounded(_cells(rows)))
    heads = 0
    while heads < len(rows) and (rows[heads].getparent().tag == "thead" or rows[heads].find("td") is None):
        if heads and rows[heads].getparent().tag != "thead" and len(rows[heads]) == 1 < len(rows[heads - 1]):
            break  # a group's row
        heads += 1
    if heads == len(rows) > 1:  # every cell is a <th>, for the look of it
        heads = 1
    # Two unmarked columns of words are more often names and values than a table with a header.
    are_pairs = all(len(row) < 3 for row in cells) and not all(
        VALUE.fullmatch(row[-1].strip()) for row in cells[1:] if row
    )
    add_table(outline, cells, heads or (0 if are_pairs and not any(map(is_bold, cells[:2])) else None))


def _rows(table: HtmlElement) -> list[HtmlElement]:
    return [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]


def _cells(rows: list[HtmlElement]) -> Iterator[list[str]]:
    """A cell that spans is repeated, so that every row and column stands alone."""
    carried: dict[int, tuple[str, int]] = {}
    for row in rows:
        line = {column: text for column, (text, _) in carried.items()}
        carried = {column: (text, left - 1) for column, (text, left) in carried.items() if left > 1}
        column, own = 0, list(row.iterchildren("td", "th"))
        if not line and not any("span" in name for cell in own for name in cell.keys()):  # noqa: SIM118
            yield list(map(_text, own))
            continue
        for cell in own:
            text, down = _text(cell), number_of(cell, "rowspan", 1) - 1
            for _ in range(min(max(number_of(cell, "colspan", 1), 1), _MAX_SPAN)):
                while column in line:
                    column += 1
                line[column] = text
                if down > 0:
                    carried[column] = (text, down)
        cells = [line.get(column, "") for column in range(max(line, default=-1) + 1)]
        yield spanning(cells[0], len(cells)) if len(own) == 1 < len(cells) and len(set(cells)) == 1 else cells


def _text(cell: HtmlElement) -> str:
    written = flat(cell) if len(cell) else cell.text or ""
    text, style = written.strip(), cell.get("style", "")
    if written == text and cell.tag == "td" and not (style or len(cell)):
        return text
    padding = _PADDING.search(style) if style else None
    depth = int(padding[1]) if padding else written[: written.find(text)].count("\u00a0")
    marked = [flat(each) for each in cell.iterdescendants() if _is_bold(each)] if len(cell) else []
    is_set_apart = cell.tag == "th" or (style and _is_bold(cell)) or text in map(str.strip, marked)
    return (Bold if is_set_apart else str)(" " * depth + text if text else "")


def _is_bold(element: HtmlElement) -> bool:
    return element.tag in ("b", "strong") or bool(_BOLD_STYLE.search(element.get("style", "")))
