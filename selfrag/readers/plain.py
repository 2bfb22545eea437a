"""Plain text: paragraphs, list items, records and underlined headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selfrag.readers.outline import Outline
from selfrag.text.clean import normalise

LIST_ITEM = re.compile(r"\s*(?:[-*+•◦▪‣●○■–]|\(?(?:\d{1,3}|[a-z])\)|\d{1,3}\.)\s+\S")
_RULE = re.compile(r"\s*([-=~^*#_+])\1{2,}\s*")
_FIELD = re.compile(r"\s*[^\s:=][^:=]{0,30}(?::\s|=)")
_STAMP = re.compile(r"\s*\[?\d{1,4}[-/.:]\d\d?[-/.:]\d")
_COLUMNS = re.compile(r"\S(?:\t| {3}| \| )")
_NAME = re.compile(r"\s*[A-Z0-9](?:[^.]|\.\S)*+")
SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*$")
_MIN_WRAP_WIDTH = 30
_MAX_WRAP_WIDTH = 132
_MAX_HEADING = 100


def read_text(text: str, outline: Outline) -> None:
    underlines: list[str] = []  # in the order met, which gives their levels
    for paragraph in re.split(r"\n\s*\n", normalise(text)):
        lines: list[str] = []
        for line in map(str.rstrip, paragraph.split("\n")):
            if not (rule := _RULE.fullmatch(line)):
                lines += [line] if line else []
                continue
            if len(lines) == 1 and _is_heading(lines[0].strip(), line.strip()):
                if rule[1] not in underlines:
                    underlines.append(rule[1])
                outline.heading(underlines.index(rule[1]) + 1, lines.pop())
            _add(lines, outline)
            lines = []
        _add(lines, outline)


def _is_heading(line: str, underline: str) -> bool:
    return len(line) <= _MAX_HEADING and (not line.endswith(".") or len(line) == len(underline))


def _add(lines: list[str], outline: Outline) -> None:
    for block in lines if _are_records(lines) else _unwrapped(lines):
        outline.prose(block)


def _are_records(lines: list[str]) -> bool:
    """Lines of one shape: log entries, settings, columns, a sentence each, or names."""
    shapes = (_STAMP.match, _FIELD.match, _COLUMNS.search, SENTENCE_END.search)
    are_names = len(lines) > 3 and not SENTENCE_END.search(lines[-1]) and all(_NAME.fullmatch(line) for line in lines)
    start_alike = len(lines) > 3 and len({line.split()[0] for line in lines}) == 1
    return are_names or start_alike or any(all(map(shape, lines)) for shape in shapes)


def starts_item(line: str, before: str, *, is_full: bool, in_list: bool) -> bool:
    """Wrapping can bring a dash, or the number that ends a sentence, to the start of a line."""
    is_chance = is_full and not in_list and before[-1].isalnum() and not line.lstrip().startswith(("•", "1."))
    return bool(LIST_ITEM.match(line)) and not is_chance


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Join a line to the one before if its first word would not have fitted there."""
    # A long address overflows the margin, so it says nothing about where the margin is.
    width = max((len(line) for line in lines if " " in line.strip()), default=0)
    block = lines[:1]
    for before, line in pairwise(lines):
        word = line.split()[0]
        is_full = _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH and len(before) + 1 + len(word) > 0.85 * width
        runs_on = word[0].islower() and width >= _MIN_WRAP_WIDTH and not SENTENCE_END.search(before)
        in_list = bool(LIST_ITEM.match(block[0]))
        if starts_item(line, before, is_full=is_full, in_list=in_list) or not (is_full or runs_on):
            yield " ".join(block)
            block = []
        block.append(line)
    yield " ".join(block)
