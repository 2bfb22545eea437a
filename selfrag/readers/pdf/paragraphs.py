"""Hands lines to the outline as headings, paragraphs, code and tables, which may go on in the next column or page."""

import re
from typing import NamedTuple

from selfrag.readers.outline import Outline
from selfrag.readers.pdf.breaks import Column, Fonts, carries_over, continues
from selfrag.readers.pdf.footnotes import Footnotes
from selfrag.readers.pdf.headings import heading_level
from selfrag.readers.pdf.hyphens import Vocabulary
from selfrag.readers.pdf.spans import Span, spaces_to_fill
from selfrag.readers.tables import Rows, add_table, count_heads, is_bold

# Up to the first stop that no lower-case word follows, or else everything: "first frost." of "first frost. Then open"
_REST_OF_SENTENCE = re.compile(r".*?[.!?][\"'”’)]*(?= [^a-z]|$)|.*")
_TITLE_LINE_STEP = 0.01  # how much deeper each further line of a title is put
_MAX_TITLE_DEPTH = 0.5  # of all those steps together, so that they never reach the next level


class _OpenTable(NamedTuple):
    """A table that nothing has followed yet, so that the next column may hold more of it."""

    width: int
    header: Rows

    def header_is_repeated(self, rows: Rows) -> bool:
        return rows[: len(self.header)] == self.header

    def goes_on_with(self, rows: Rows, heads: int) -> bool:
        """Whether the rows have as many columns, and either the same header or none."""
        has_header = heads > 0 or is_bold(rows[0])
        return len(rows[0]) == self.width and (self.header_is_repeated(rows) or not has_header)


class Writer:
    def __init__(self, outline: Outline, fonts: Fonts, vocabulary: Vocabulary, footnotes: Footnotes) -> None:
        self._outline, self._fonts, self._vocabulary, self._footnotes = outline, fonts, vocabulary, footnotes
        self._column = Column.of([])
        self._lines: list[Span] = []  # of the open paragraph
        self._centre = 0.0  # of the column in which it starts
        self._pages: list[int] = []  # of each of those lines
        self._open_heading: float | None = None  # the level of the last heading, while nothing has followed it
        self._open_table: _OpenTable | None = None

    def add_column(self, lines: list[Span], page: int) -> None:
        """Add a column's lines and tables. Its last paragraph stays open, since the next column may carry it on."""
        self._column = Column.of(lines)
        for index, line in enumerate(lines):
            starts_column = index == 0
            if line.cells:
                self.end_paragraph()
                self._outline.page = page
                self._add_table(line.cells, line.heads, starts_column)
                continue
            if self._lines and not self._is_in_open_paragraph(line, starts_column):
                self.end_paragraph()
            if not self._lines:
                self._centre = self._column.centre
            self._lines.append(line)
            self._pages.append(page)
            self._open_table = None

    def end_paragraph(self) -> None:
        """Write the open paragraph to the outline, as a heading, code or prose."""
        lines, pages = self._lines, self._pages
        if not lines:
            return
        self._lines, self._pages = [], []
        self._outline.page = pages[0]
        text = self._vocabulary.unwrap(lines)
        if lines[0].is_field:
            self._add_field(self._footnotes.in_text(text))
            return
        title, notes = self._footnotes.beside_heading(text)
        level = heading_level(lines, title, self._fonts, self._centre)
        if level is not None:
            self._add_heading(level, title)
            for note in notes:
                self._outline.prose(note)
            return
        self._open_heading = None
        if all(map(self._fonts.is_code, lines)):
            self._outline.code(_with_indentation(lines))
        else:
            self._add_prose(text, lines, pages)

    def _is_in_open_paragraph(self, line: Span, starts_column: bool) -> bool:
        if line.is_field or self._lines[-1].is_field:
            return False
        if starts_column:
            return carries_over(self._lines, line, self._fonts)
        return continues(self._lines, line, self._column, self._fonts)

    def _add_field(self, text: str) -> None:
        """Ticks are a list, so that each keeps the question above them."""
        self._open_heading = None
        self._outline.prose(f"- {text}" if text.startswith(("[x]", "[ ]")) else text)

    def _add_heading(self, level: float, text: str) -> None:
        """Add a heading. Right after one of its own level it is a title's next line, so it goes under that one."""
        if self._open_heading is not None and level <= self._open_heading < level + _MAX_TITLE_DEPTH:
            level = self._open_heading + _TITLE_LINE_STEP
        self._open_heading = level
        self._outline.heading(level, text)

    def _add_prose(self, text: str, lines: list[Span], pages: list[int]) -> None:
        """Add a paragraph. One that runs over a page is cut so that each sentence is on the page where it starts."""
        written = 0  # characters of the text
        for at in range(1, len(lines)):
            if pages[at] == pages[at - 1]:
                continue
            page_break = len(self._vocabulary.unwrap(lines[:at]))
            rest = _REST_OF_SENTENCE.match(text, page_break)
            if rest and page_break > written:
                self._outline.prose(self._footnotes.in_text(text[written : rest.end()]))
                written = rest.end()
            self._outline.page = pages[at]
        self._outline.prose(self._footnotes.in_text(text[written:]))

    def _add_table(self, rows: Rows, heads: int, starts_column: bool) -> None:
        """Add a table, or more rows of the one that ended the column before, under that one's header."""
        self._open_heading = None
        rows, notes = self._footnotes.in_table(rows)
        earlier = self._open_table
        if starts_column and earlier and earlier.goes_on_with(rows, heads):
            if not earlier.header_is_repeated(rows):
                rows = earlier.header + rows
            add_table(self._outline, rows, len(earlier.header), continues=True)
        else:
            header = rows[: heads or count_heads(rows)]
            add_table(self._outline, rows, len(header))
            self._open_table = _OpenTable(len(rows[0]), header)
        for note in notes:
            self._outline.prose(note)


def _with_indentation(lines: list[Span]) -> str:
    """The lines of a piece of code, each after as many spaces as it is indented on the page."""
    margin = min(line.left for line in lines)
    indented = []
    for line in lines:
        indent = spaces_to_fill(line.left - margin, line) if line.left > margin + 1 else ""
        indented.append(indent + line.text)
    return "\n".join(indented)
