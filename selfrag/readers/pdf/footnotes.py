"""Finds a page's footnotes, takes them off the page, and gives each back where its mark stands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selfrag.readers.notes import cited
from selfrag.readers.pdf.hyphens import Vocabulary
from selfrag.readers.pdf.spans import Line, Span, join, lines_of
from selfrag.readers.tables import VALUE, YEAR, Bold, Rows

_SIGNS = r"\*{1,3}|[†‡]{1,2}"
_PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", "^")
# After a word or its punctuation: "million.^1", "sales^2,3", "sales²" or "sales*"
_MARKS = re.compile(rf"(?<=[^\s*†‡⁰¹²³⁴-⁹])(?:\^\d{{1,3}}(?:,\d{{1,3}})*|[⁰¹²³⁴-⁹]{{1,3}}|{_SIGNS})(?![\w*])")
_HAS_MARK = re.compile(r"[\^*†‡⁰¹²³⁴-⁹]")  # only a quick way out
_NOTE = re.compile(rf"(?P<mark>\d{{1,3}}(?![\d,%]|\.\d)|[⁰¹²³⁴-⁹]+|{_SIGNS})(?P<stop>[.)])? ?(?=[^\s*])")
_BEFORE_A_POWER = re.compile(r"(?:\b10|(?<![^\W\d])(?:[kcm]?m|ft|[a-zA-Z]))$")  # 10^2, 40 m^2, x^2
_SMALL_SCALE = 0.95  # of the size of the text that cites it
_NEXT_LINE_EMS = 1.6
_SET_OFF_EMS = 2.5  # above notes that are as large as the text
_MAX_NOTE_IN_ROW = 200  # characters
# A mark is replaced by one character of Unicode's last private area, which takes as little room on its line.
_FIRST_TOKEN, _LAST_TOKEN = 0x100000, 0x10FFFD
_TOKEN = re.compile(f"[{chr(_FIRST_TOKEN)}-{chr(_LAST_TOKEN)}]")


class _Note(NamedTuple):
    mark: str
    text: str


class _Citation(NamedTuple):
    span: Span
    found: re.Match[str]

    @property
    def marks(self) -> list[str]:
        return self.found[0].translate(_PLAIN_DIGITS).split(",")

    @property
    def may_be_a_power(self) -> bool:
        return self.marks[0].isdecimal() and bool(_BEFORE_A_POWER.search(self.found.string[: self.found.start()]))


class Footnotes:
    """Those of one document."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._by_token: dict[str, _Note] = {}

    def take_from(self, columns: list[list[Span]]) -> list[list[Span]]:
        """A page's columns without the notes that it cites. A token stands in the place of each of their marks."""
        citations = list(_citations(columns))
        if not citations or _FIRST_TOKEN + len(self._by_token) + len(citations) > _LAST_TOKEN:
            return columns
        tokens: dict[str, str] = {}
        kept = []
        for column in columns:
            taken: set[Span] = set()
            for mark, lines in _notes_in(lines_of(column), citations):
                if mark not in tokens:
                    tokens[mark] = self._token_for(mark, lines)
                    taken.update(*lines)
            kept.append([span for span in column if span not in taken])
        _put_tokens(citations, tokens)
        return [column for column in kept if column]

    def in_text(self, text: str) -> str:
        return _TOKEN.sub(lambda token: cited(self._note(token[0]).text), text)

    def beside_heading(self, text: str) -> tuple[str, list[str]]:
        """A heading without its marks, and its notes, which become its first paragraphs."""
        return _TOKEN.sub("", text), [self._note(token).text for token in _TOKEN.findall(text)]

    def in_table(self, rows: Rows) -> tuple[Rows, list[str]]:
        """A figure's note goes with the label of its row, and names the figure. A long note follows the table."""
        written, below = [], []
        for row in rows:
            cells = [_like(cell, _TOKEN.sub("", cell)) for cell in row]
            for column, cell in enumerate(row):
                for note in map(self._note, _TOKEN.findall(cell)):
                    text = note.text
                    if len(text) > _MAX_NOTE_IN_ROW:
                        below.append(f"Note {note.mark}: {text}")
                        text = f"note {note.mark}"
                    if column and VALUE.fullmatch(cells[column]) and not YEAR.fullmatch(cells[column]):
                        cells[0] = _like(cells[0], cells[0] + cited(f"{cells[column]}: {text}"))
                    else:
                        cells[column] = _like(cell, cells[column] + cited(text))
            written.append(cells)
        return written, list(dict.fromkeys(below))

    def _note(self, token: str) -> _Note:
        return self._by_token.get(token, _Note("", ""))

    def _token_for(self, mark: str, lines: list[Line]) -> str:
        text = self._vocabulary.unwrap([join(line) for line in lines])
        token = chr(_FIRST_TOKEN + len(self._by_token))
        self._by_token[token] = _Note(mark, _NOTE.sub("", text, count=1))
        return token


def _like(cell: str, text: str) -> str:
    return Bold(text) if isinstance(cell, Bold) else text


def _citations(columns: list[list[Span]]) -> Iterator[_Citation]:
    for column in columns:
        for span in column:
            for text in _texts_of(span):
                if not span.fixed and _HAS_MARK.search(text):
                    yield from (_Citation(span, found) for found in _MARKS.finditer(text))


def _texts_of(span: Span) -> Iterator[str]:
    yield span.text
    for row in span.cells or ():
        yield from row


def _notes_in(lines: list[Line], citations: list[_Citation]) -> Iterator[tuple[str, list[Line]]]:
    """Each note's mark and lines. It starts with a mark that is cited above, in smaller print or apart at the foot."""
    at, is_at_foot = 0, False
    while at < len(lines):
        first = join(lines[at])
        start = _NOTE.match(first.text)
        mark = start["mark"].translate(_PLAIN_DIGITS) if start and any(map(str.isalpha, first.text)) else ""
        citing = [each.span for each in citations if mark in each.marks and each.span.baseline < first.baseline - 1]
        if not start or not citing or len(lines[at]) > 2:
            at, is_at_foot = at + 1, False
            continue
        end = at + 1
        while end < len(lines) and _goes_on(lines[end - 1], lines[end], citations):
            end += 1
        is_set_off = at > 0 and first.baseline - lines[at - 1][0].baseline > _SET_OFF_EMS * first.size
        is_last = end == len(lines) or bool(_NOTE.match(lines[end][0].text + " note"))
        is_at_foot = (is_at_foot or is_set_off) and is_last and not start["stop"] and not first.bold
        if is_at_foot or first.size < _SMALL_SCALE * max(span.size for span in citing):
            yield mark, lines[at:end]
        at = end


def _goes_on(above: Line, line: Line, citations: list[_Citation]) -> bool:
    """Whether a line is more of the note above: close below, as large, and not the start of the next."""
    upper, lower = join(above), join(line)
    start = _NOTE.match(lower.text)
    if start:
        mark = start["mark"].translate(_PLAIN_DIGITS)
        touches_its_text = not start[0].endswith(" ")
        if (
            not mark.isdecimal()
            or touches_its_text
            or upper.text.endswith(".")
            or any(mark in each.marks for each in citations)
        ):
            return False
    is_close = lower.baseline - upper.baseline < _NEXT_LINE_EMS * upper.size
    return is_close and not lower.cells and abs(lower.size - upper.size) < 0.5


def _put_tokens(citations: list[_Citation], tokens: dict[str, str]) -> None:
    """The 2 of "40 m²" cites note 2 only if nothing else on the page does."""
    surely_cited: set[str] = set()
    for citation in citations:
        if not citation.may_be_a_power:
            surely_cited.update(citation.marks)
    for span in dict.fromkeys(citation.span for citation in citations):

        def token(found: re.Match[str], span: Span = span) -> str:
            citation = _Citation(span, found)
            is_power = citation.may_be_a_power and citation.marks[0] in surely_cited
            if is_power or not any(mark in tokens for mark in citation.marks):
                return found[0]
            return "".join(tokens.get(mark, f"^{mark}") for mark in citation.marks)

        span.text = _MARKS.sub(token, span.text)
        for row in span.cells or ():
            row[:] = [_like(cell, _MARKS.sub(token, cell)) for cell in row]
