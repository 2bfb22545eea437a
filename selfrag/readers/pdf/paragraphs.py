"""Rebuilds headings, paragraphs and code from lines, and carries them over from one column or page to the next."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from selfrag.readers.grid import is_header
from selfrag.readers.outline import Outline
from selfrag.readers.pdf.spans import Span, spaces
from selfrag.readers.plain import LIST_ITEM, SENTENCE_END, starts_item
from selfrag.text.clean import normalise

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(r"(\w+)[-‐]$")
_FIRST_SENTENCE = re.compile(r".*?[.!?][\"'”’)]*(?= [^a-z]|$)|.*")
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
        self.lines: list[tuple[Span, int]] = []  # of the open paragraph, each with its page
        self.last_table: tuple[list[str], int] | None = None  # its header and width, while nothing has followed it

    def add_column(self, spans: Iterable[Span], page: int) -> None:
        lines = list(spans)
        steps = Counter(
            round((b.baseline - a.baseline) / (b.size or 1), 1) for a, b in pairwise(lines) if _runs_on(a, b)
        )
        leading = max(steps, key=steps.__getitem__, default=1.3)
        right = max((line.right for line in lines if line.text and line.size > 1), default=0)
        for index, line in enumerate(lines):
            if line.cells:
                self._add_table(line.cells, page, is_first=index == 0)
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
            self.outline.heading(level, text)
        elif self.has_code and all(line.fixed for line in lines):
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

    def _add_table(self, cells: list[list[str]], page: int, *, is_first: bool) -> None:
        self.flush()
        self.outline.page = page
        if is_first and self.last_table and self.last_table[1] == len(cells[0]):  # it goes on from the page before
            header = self.last_table[0]
        else:
            header = cells[0] if is_header(cells[0]) else []
        self.outline.table(header, cells[1:] if cells[0] == header else cells)
        self.last_table = (header, len(cells[0]))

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
        if line.bold != before.bold and not _runs_on(before, line):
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
        if len(text) > _MAX_HEADING or not any(map(str.isalpha, text)):
            return None
        if lines[0].size > _HEADING_SCALE * self.body_size:
            return max(_BOLD_LEVEL - round(lines[0].size), 1) if len(text) < 60 or text[-1] != "." else None
        is_bold = len(lines) == 1 and lines[0].bold and not lines[0].fixed and lines[0].size > 0.95 * self.body_size
        return _BOLD_LEVEL if is_bold and text[-1] not in ".,;:" else None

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
    return line.text[:1].islower() and bool(before.text) and not SENTENCE_END.search(before.text)
