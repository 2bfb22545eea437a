"""Hands the paragraphs and tables of a Word document to the outline."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selfrag.readers.drawing import add_graphics
from selfrag.readers.limits import bounded
from selfrag.readers.notes import as_quotation
from selfrag.readers.office import Element, attribute, find, is_on, name_of, value
from selfrag.readers.outline import Outline
from selfrag.readers.package import Part
from selfrag.readers.tables import Bold, Rows, add_table, on_one_line, spanning
from selfrag.readers.word.numbering import BULLET, Numbering
from selfrag.readers.word.styles import Style, Styles
from selfrag.readers.word.text import References, text_of

_CODE_STYLES = {"code", "html preformatted", "source code"}
_HEADING_STYLE = re.compile(r"heading (\d)")  # "heading 2"
_NESTED_LIST_STYLE = re.compile(r"list \w+ (\d)")  # "list bullet 2"
_BODY_TEXT_LEVEL = "9"  # the outline level of what is no heading
_NO_LIST = "0"  # the list of a paragraph that turns off its style's numbering
_DEEPEST_LEVEL = 8
_MAX_SPAN = 100
_MAX_FRAME_ROWS = 2


class _Item(NamedTuple):
    """A paragraph's place in a list."""

    mark: str  # its number or bullet; empty if it is in no list
    depth: int

    def numbered(self, text: str) -> str:
        """The text after its number, for a heading or a cell. There a bullet says nothing."""
        return f"{self.mark.strip(BULLET)} {text}"


class Document:
    def __init__(
        self,
        outline: Outline,
        main: Part,
        styles: Styles,
        numbering: Numbering,
        references: References,
        comments: Element,
    ) -> None:
        self._outline, self._styles, self._numbering, self._references = outline, styles, numbering, references
        self._main = main
        self._comments = {attribute(comment, "id"): comment for comment in comments}
        self._code_lines: list[str] = []  # paragraphs in a code style, which are gathered into one block

    def add(self, container: Element) -> None:
        """Add the paragraphs and tables of the body, of a text box or of a frame."""
        for block in self._with_captions_above(list(_within(container, "p", "tbl"))):
            if name_of(block) == "p":
                self._add_paragraph(block)
                self._add_anchored(block)
                continue
            self._end_code()
            rows = _rows_of(block)
            if _is_frame(rows):
                for row in rows:
                    self.add(row)
            else:
                add_table(self._outline, self._texts(rows), _count_header_rows(rows))
                self._add_anchored(block)
        self._end_code()

    def _add_anchored(self, block: Element) -> None:
        """Add the text boxes, charts and comments of a paragraph or table. A cell's text box is read with its cell."""
        if next(block.iter("{*}drawing", "{*}pict", "{*}txbxContent", "{*}commentReference"), None) is None:
            return
        for anchored in list(_within(block, "txbxContent", "chart", "relIds", "commentReference")):
            name = name_of(anchored)
            if name == "commentReference":
                self._add_comment(anchored)
            elif name != "txbxContent":
                add_graphics(anchored, self._main, self._outline)
            elif name_of(block) == "p":
                self.add(anchored)

    def _add_comment(self, reference: Element) -> None:
        comment = self._comments.pop(attribute(reference, "id"), None)
        if comment is not None:
            text = " ".join(text_of(paragraph, References()) for paragraph in comment.iter("{*}p"))
            beside = text_of(next(reference.iterancestors("{*}p"), reference), References())
            self._outline.comment(text, attribute(comment, "author"), as_quotation(beside))

    def _with_captions_above(self, blocks: list[Element]) -> list[Element]:
        """Move each caption that is under its table to above it, where it is not taken for the next table's."""
        for at in range(len(blocks) - 1):
            if name_of(blocks[at]) != "tbl":
                continue
            has_caption_above = at > 0 and self._is_caption(blocks[at - 1])
            if not has_caption_above and self._is_caption(blocks[at + 1]):
                blocks[at], blocks[at + 1] = blocks[at + 1], blocks[at]
        return blocks

    def _is_caption(self, block: Element) -> bool:
        return "caption" in self._styles.of(block).names

    def _add_paragraph(self, paragraph: Element) -> None:
        """Add a paragraph as code, a heading, an item or prose. Lines of a table of contents are left out."""
        style, text = self._styles.of(paragraph), text_of(paragraph, self._references)
        if _CODE_STYLES.intersection(style.names):
            self._code_lines.append(text)
            return
        self._end_code()
        item = self._count_item(paragraph, style)  # an empty item takes a number too
        if not text.strip() or any(name.startswith("toc ") for name in style.names):
            return
        level = _heading_level(paragraph, style)
        if level is not None:
            self._outline.heading(level, item.numbered(text))
        elif item.mark:
            self._outline.item(f"{item.mark} {text}", item.depth)
        else:
            self._outline.prose(text)

    def _end_code(self) -> None:
        if self._code_lines:
            self._outline.code("\n".join(self._code_lines))
            self._code_lines = []

    def _count_item(self, paragraph: Element, style: Style) -> _Item:
        """Give the paragraph the next mark of its list, if it is in one."""
        list_id = style.setting(paragraph, "numPr/numId")
        if list_id is None or list_id == _NO_LIST:
            return _Item(mark="", depth=0)
        depth = None if value(paragraph, "pPr/numPr/ilvl") else self._numbering.depth_of_style(list_id, style)
        if depth is None:
            depth = min(int(style.setting(paragraph, "numPr/ilvl") or 0), _DEEPEST_LEVEL)
        return _Item(self._numbering.next_mark(list_id, depth), depth + _depth_of_style(style))

    def _texts(self, rows: list[Element]) -> Rows:
        return list(bounded(self._rows_of_text(rows)))

    def _rows_of_text(self, rows: list[Element]) -> Iterator[list[str]]:
        """A text for each column of each row. A cell that spans is repeated, so that every row stands alone."""
        above: list[str] = []
        for row in rows:
            skipped_columns = min(int(value(row, "trPr/gridBefore") or 0), _MAX_SPAN)
            texts = [""] * skipped_columns
            cells = list(_within(row, "tc"))
            for cell in cells:
                properties = {name_of(each): attribute(each, "val") for each in cell.iterfind("{*}tcPr/*")}
                column = len(texts)
                continues_cell_above = properties.get("vMerge", "restart") != "restart" and column < len(above)
                text = above[column] if continues_cell_above else self._cell_text(cell)
                texts += [text] * min(int(properties.get("gridSpan") or 1), _MAX_SPAN)
            if len(cells) == 1 and len(texts) > 1 and texts[0]:
                texts = spanning(texts[0], len(texts))
            yield texts
            above = texts

    def _cell_text(self, cell: Element) -> str:
        """The cell's paragraphs on one line, each with its number. `Bold` if all of its text is."""
        parts = []
        for block in _within(cell, "p", "tbl"):
            if name_of(block) == "tbl":
                rows = _rows_of(block)
                parts.append(on_one_line(self._texts(rows), _count_header_rows(rows)))
                continue
            text = text_of(block, self._references)
            has_properties = len(block) > 0 and name_of(block[0]) == "pPr"
            if has_properties:  # most have none, and a large table is read much faster for not looking further
                text = self._count_item(block, self._styles.of(block)).numbered(text)
            parts.append(text.strip())
            parts += map(self._cell_text, _text_boxes(block))
        line = " ".join(parts)
        return Bold(line) if _is_bold(cell) else line


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The nearest descendants of these names, through content controls and tracked insertions."""
    for child in element:
        name = name_of(child)
        if name in names:
            yield child
        elif name not in ("del", "moveFrom") and not name.endswith("Pr"):
            yield from _within(child, *names)


def _rows_of(table: Element) -> list[Element]:
    return [row for row in _within(table, "tr") if find(row, "trPr/del") is None]


def _text_boxes(paragraph: Element) -> Iterator[Element]:
    if next(paragraph.iter("{*}txbxContent"), None) is not None:  # far quicker than the walk
        yield from _within(paragraph, "txbxContent")


def _heading_level(paragraph: Element, style: Style) -> int | None:
    """0 for the title and 1 to 9 for a heading, by the style's name or else the outline level. None for body text."""
    for name in style.names:
        if name == "title":
            return 0
        heading = _HEADING_STYLE.fullmatch(name)
        if heading:
            return int(heading[1])
    level = style.setting(paragraph, "outlineLvl")  # which counts from 0
    if level is None or level == _BODY_TEXT_LEVEL:
        return None
    return int(level) + 1


def _depth_of_style(style: Style) -> int:
    """The style "List Bullet 2" looks nested one deep, though Word counts it as the top level of another list."""
    nested = _NESTED_LIST_STYLE.fullmatch(style.names[0]) if style.names else None
    return int(nested[1]) - 1 if nested else 0


def _is_frame(rows: list[Element]) -> bool:
    """Whether a table only places things: one column and a row or two, or one row that holds other tables."""
    if len(rows) == 1 and next(rows[0].iter("{*}tbl"), None) is not None:
        return True
    if len(rows) > _MAX_FRAME_ROWS:
        return False
    return all(len(list(_within(row, "tc"))) <= 1 for row in rows)


def _count_header_rows(rows: list[Element]) -> int | None:
    """How many rows are marked to repeat on each page. None if no row is, or all are: then the marks say nothing."""
    for count, row in enumerate(rows):
        if not is_on(row, "trPr/tblHeader"):
            return count or None
    return None


def _is_bold(cell: Element) -> bool:
    """Whether the cell sets bold somewhere, and every run that has text is bold."""
    if next(cell.iter("{*}b"), None) is None:
        return False
    return all(is_on(run, "rPr/b") for run in cell.iter("{*}r") if (run.findtext("{*}t") or "").strip())
