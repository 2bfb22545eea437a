"""Rebuilds headings, paragraphs and code from lines, and carries them over from one column or page to the next."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from selfrag.readers.outline import LIST_ITEM, Outline
from selfrag.readers.pdf.spans import Span, spaces
from selfrag.readers.plain import SENTENCE_END, dangles, starts_item
from selfrag.readers.tables import UNIT_LINE, Rows, add_table, count_heads, is_bold
from selfrag.text.clean import normalise

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(r"(\w+)[-‐]$")
_FIRST_SENTENCE = re.compile(r".*?[.!?][\"'”’)]*(?= [^a-z]|$)|.*")
# "Section 4. Term of Employment." is a heading in spite of its full stop; "4. Close the valve." is not.
_CLAUSE_TITLE = re.compile(r"(?:[A-Z]\w+ )?\d[\d.]*[A-Z]?\.?(?: [A-Z][a-z]\S*| [a-z]{1,4})* [A-Z][a-z]+\.")
_HYPHENATED_STARTS = {"first", "full", "half", "high", "long", "low", "non", "part", "self", "short", "third", "well"}
_HEADING_SCALE = 1.12
_MAX_HEADING = 150
_BOLD_LEVEL = 10_000  # a bold line in the body's size is below every larger heading


class Writer:
    def __init__(self, outline: Outline, spans: list[Span], body_size: float) -> None:
        self.outline, self.body_size = outline, body_size
        # In a typewritten file, a fixed width does not mean code.
        self.has_code = sum(len(span.text) for span in spans if span.fixed) < 0.8 * sum(len(s.text) for s in spans)
        self.words: set[str] = set()
        for before, span in pairwise([*spans[:1], *spans]):
            words = _WORD.findall(normalise(span.text).lower())
            self.words.update(words[before.text.endswith("-") : len(words) - span.text.endswith("-")])
        self.centre = 0.0  # of the column
        self.bare_level: float | None = None  # of the last heading, while nothing has followed it
        self.lines: list[tuple[Span, int]] = []  # of the open paragraph, each with its page
        self.last_table: tuple[list[str], Rows] | None = None  # a row and its header, while nothing has followed it

    def add_column(self, spans: Iterable[Span], page: int) -> None:
        lines = list(spans)
        steps = Counter(
            round((b.baseline - a.baseline) / (b.size or 1), 1) for a, b in pairwise(lines) if _runs_on(a, b)
        )
        leading = max(steps, key=steps.__getitem__, default=1.3)
        right = max((line.right for line in lines if line.text and line.size > 1), default=0)
        self.centre = (
            min((line.left for line in lines), default=0) + max((line.right for line in lines), default=0)
        ) / 2
        for index, line in enumerate(lines):
            if line.cells:
                self._add_table(line, page, is_first=index == 0)
                continue
            if self.lines:
                before = self.lines[-1][0]
                if not (self._continues(before, line, leading, right) if index else self._carries_over(before, line)):
                    self.flush()
            self.lines.append((line, page))
            self.last_table = None

    def flush(self) -> None:
        held, self.lines = self.lines, []
        if not held:
            return
        lines, self.outline.page = [line for line, _ in held], held[0][1]
        text = self._unwrap(lines)
        if level := self._level(lines, text):
            # A title of several lines is one heading. A line that follows at once would end it, and leave it bare.
            is_further = self.bare_level is not None and level <= self.bare_level < level + 0.5
            self.bare_level = (self.bare_level or 0) + 0.01 if is_further else level
            self.outline.heading(self.bare_level, text)
            return
        self.bare_level = None
        if self.has_code and all(line.fixed for line in lines):
            margin = min(line.left for line in lines)
            indents = [spaces(line.left - margin, line) if line.left > margin + 1 else 0 for line in lines]
            self.outline.code("\n".join(" " * indent + line.text for indent, line in zip(indents, lines, strict=True)))
        else:
            self._add_prose(text, held)

    def _add_prose(self, text: str, held: list[tuple[Span, int]]) -> None:
        """Each sentence goes to the page on which it starts."""
        done = 0
        for index, ((_, page), (_, following)) in enumerate(pairwise(held), 1):
            if following != page:
                turn = len(self._unwrap([line for line, _ in held[:index]]))
                if turn > done and (sentence := _FIRST_SENTENCE.match(text, turn)):
                    self.outline.prose(text[done : sentence.end()])
                    done = sentence.end()
                self.outline.page = following
        self.outline.prose(text[done:])

    def _add_table(self, table: Span, page: int, *, is_first: bool) -> None:
        self.flush()
        self.outline.page = page
        self.bare_level = None
        cells, heads = table.cells or [], table.heads
        above, header = self.last_table or ([], [])
        repeats = cells[: len(header)] == header
        goes_on = is_first and len(cells[0]) == len(above) and (repeats or not (heads or is_bold(cells[0])))
        if not goes_on:
            header = cells[: heads or count_heads(cells)]
        add_table(self.outline, cells if repeats or not goes_on else header + cells, len(header), continues=goes_on)
        self.last_table = (cells[0], header)

    def _continues(self, before: Span, line: Span, leading: float, right: float) -> bool:
        step = (line.baseline - before.baseline) / (line.size or 1)
        if abs(line.size - before.size) > 0.1 * line.size:
            return False
        if self.has_code and line.fixed and all(held.fixed for held, _ in self.lines):
            return step < 2.8
        if step > 1.2 * leading:
            return False
        if line.size > _HEADING_SCALE * self.body_size:
            return not line.text[0].isdigit()
        if (line.bold != before.bold or UNIT_LINE.fullmatch(line.text)) and not _runs_on(before, line):
            return False
        word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
        is_full = before.right + word > right - 2 * line.size
        if starts_item(line.text, before.text, is_full=is_full, in_list=self._in_list()):
            return False
        if SENTENCE_END.search(before.text):
            is_indented = line.left > before.left + line.size / 2 and not self._in_list()
            return is_full and not is_indented
        is_code = self.has_code and line.fixed != before.fixed
        return is_full or (_runs_on(before, line) and not is_code)

    def _in_list(self) -> bool:
        return bool(LIST_ITEM.match(self.lines[0][0].text))

    def _carries_over(self, before: Span, line: Span) -> bool:
        is_unfinished = (
            len(self.lines) > 1 and before.text[-1].isalpha() and not (line.bold or LIST_ITEM.match(line.text))
        )
        is_text = not (self.has_code and (before.fixed or line.fixed)) and abs(before.size - line.size) < 0.5
        return is_text and (_runs_on(before, line) or (is_unfinished and before.right >= self.lines[-2][0].right - 1))

    def _level(self, lines: list[Span], text: str) -> int | None:
        if (
            len(text) > _MAX_HEADING
            or not any(map(str.isalpha, text))
            or UNIT_LINE.fullmatch(text)
            or text[0] + text[-1] == "()"
        ):
            return None
        if lines[0].size > _HEADING_SCALE * self.body_size:
            return max(_BOLD_LEVEL - round(lines[0].size), 1) if len(text) < 60 or text[-1] != "." else None
        first = lines[0]
        is_placed = first.size > 0.95 * self.body_size or abs((first.left + first.right) / 2 - self.centre) < first.size
        stands_out = is_placed and len(lines) < 4 and all(line.bold and not line.fixed for line in lines)
        return _BOLD_LEVEL if stands_out and (text[-1] not in ".,;:" or _CLAUSE_TITLE.fullmatch(text)) else None

    def _unwrap(self, lines: list[Span]) -> str:
        parts = [lines[0].text]
        for line in lines[1:]:
            broken, rest = _BROKEN_WORD.search(parts[-1][-60:]), _WORD.match(line.text)
            if broken and rest and self._is_one_word(normalise(broken[1]).lower(), normalise(rest[0])):
                parts[-1] = parts[-1][:-1]
            parts += [line.text] if broken or parts[-1].endswith("\u00ad") else [" ", line.text]
        return "".join(parts)

    def _is_one_word(self, start: str, end: str) -> bool:
        """Whether a hyphen at the end of a line is only the typesetter's. The document is the dictionary."""
        if start + end.lower() in self.words:
            return True
        are_words = min(len(start), len(end)) > 2 and {start, end} <= self.words
        is_compound = are_words or f"{start}-{end}" in self.words or start in _HYPHENATED_STARTS
        return start.isalpha() and end[:1].islower() and not is_compound


def _runs_on(before: Span, line: Span) -> bool:
    if _BROKEN_WORD.search(before.text[-2:]):
        return line.text[:1].isalnum()
    return (
        (line.text[:1].islower() or dangles(before.text)) and bool(before.text) and not SENTENCE_END.search(before.text)
    )
