"""Plain text: paragraphs, list items, records and underlined headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selfrag.ingest.outline import Outline
from selfrag.text.clean import normalise

LIST_ITEM = re.compile(r"\s*(?:[-*+•◦▪‣●○■–]|\(?(?:\d{1,3}|[a-z])\)|\d{1,3}\.)\s+\S")
_RULE = re.compile(r"\s*([-=~^*#_+])\1{2,}\s*")
_FIELD = re.compile(r"\s*[^\s:=][^:=]{0,30}(?::\s|=)")
_STAMP = re.compile(r"\s*\[?\d{1,4}[-/.:]\d\d?[-/.:]\d")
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
    """Lines of one shape: log entries, settings, tabbed columns or a sentence each."""
    return (
        all(_STAMP.match(line) for line in lines)
        or all(_FIELD.match(line) for line in lines)
        or all("\t" in line.strip() for line in lines)
        or all(SENTENCE_END.search(line) for line in lines)
        or (
            len(lines) > 3
            and not any(line.lstrip()[0].islower() or ". " in line for line in lines)
            and _all_cased(lines)
        )
    )


def _all_cased(lines: list[str]) -> bool:
    return all(line.lstrip()[0].isascii() for line in lines)


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Join a line to the one before if its first word would not have fitted there."""
    # A long address overflows the margin, so it says nothing about where the margin is.
    width = max((len(line) for line in lines if " " in line.strip()), default=0)
    block = lines[:1]
    for before, line in pairwise(lines):
        word = line.split()[0]
        is_full = _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH and len(before) + 1 + len(word) > 0.85 * width
        runs_on = word[0].islower() and width >= _MIN_WRAP_WIDTH and not SENTENCE_END.search(before)
        if LIST_ITEM.match(line) or not (is_full or runs_on):
            yield " ".join(block)
            block = []
        block.append(line)
    yield " ".join(block)
