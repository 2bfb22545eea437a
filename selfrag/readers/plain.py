"""Plain text: paragraphs, list items, records and underlined headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selfrag.readers.outline import LIST_ITEM, Outline
from selfrag.readers.tables import Rows, add_table
from selfrag.text.clean import normalise

_RULE = re.compile(r"\s*([-=~^*#_+])\1{2,}\s*")
_TABLE_RULE = re.compile(r"[-=+|: ]*[-=]{3}[-=+|: ]*")
_FIELD = re.compile(r"\s*[^\s:=][^:=]{0,30}(?::\s|=)")
_STAMP = re.compile(r"\s*\[?\d{1,4}[-/.:]\d\d?[-/.:]\d")
_COLUMNS = re.compile(r"\S(?:\t| {3}| \| )")
_NAME = re.compile(r"\s*[A-Z0-9](?:[^.]|\.\S)*+")
SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*$")
_DANGLING = {
    "a",
    "an",
    "and",
    "are",
    "at",
    "by",
    "for",
    "from",
    "in",
    "is",
    "of",
    "or",
    "than",
    "the",
    "to",
    "with",
    "within",
}
_MIN_WRAP_WIDTH = 30
_MAX_WRAP_WIDTH = 132
_MAX_HEADING = 100
_MAX_TABLE_WIDTH = 400


def read_text(text: str, outline: Outline) -> None:
    underlines: list[str] = []  # in the order met, which gives their levels
    for paragraph in re.split(r"\n\s*\n", normalise(text)):
        lines: list[str] = []
        for line in map(str.rstrip, paragraph.split("\n")):
            if not (rule := _RULE.fullmatch(line)):
                lines += [line] if line and not _TABLE_RULE.fullmatch(line) else []
                continue
            if len(lines) == 1 and _is_heading(lines[0].strip(), line.strip()):
                if rule[1] not in underlines:
                    underlines.append(rule[1])
                outline.heading(underlines.index(rule[1]) + 1, lines.pop())
            if len(lines) != 1 or not _COLUMNS.search(lines[0]):  # else it rules off a table's header
                _add(lines, outline)
                lines = []
        _add(lines, outline)


def read_source(text: str, outline: Outline) -> None:
    """Source code and configuration, which read as they are written."""
    outline.code(text)


def _is_heading(line: str, underline: str) -> bool:
    return (
        len(line) <= _MAX_HEADING
        and not _COLUMNS.search(line)
        and (not line.endswith(".") or len(line) == len(underline))
    )


def _add(lines: list[str], outline: Outline) -> None:
    if rows := _columns(lines):
        add_table(outline, rows)
        return
    for block in lines if _are_records(lines) else _unwrapped(lines):
        if LIST_ITEM.match(block):
            outline.item(block, len(block) - len(block.lstrip()))
        else:
            outline.prose(block)


def _columns(lines: list[str]) -> Rows:
    """The cells, if tabs, bars or aligned gaps make a table of the lines. A blank cell keeps its place."""
    if len(lines) < 2 or LIST_ITEM.match(lines[0]) or _STAMP.match(lines[0]):
        return []
    for separator in ("\t", "|"):
        if all(separator in line.strip() or line.startswith(separator) for line in lines):
            cells = [line.strip().strip("|").split("|") if separator == "|" else line.split("\t") for line in lines]
            if separator == "|" or "\t\t" not in lines[0]:  # else the tabs only pad
                return [[cell.strip() for cell in row] for row in cells]
    padded = [line.expandtabs() for line in lines]
    if not re.search(r"\S  +\S", padded[0]) or max(map(len, padded)) > _MAX_TABLE_WIDTH:
        return []
    inked = {at for line in padded for word in re.finditer(r"\S+(?: \S+)*", line) for at in range(*word.span())}
    starts = [at for at in sorted(inked) if at - 1 not in inked]
    rows = [[line[start:end].strip() for start, end in pairwise([*starts, None])] for line in padded]
    return rows if len(starts) > 1 and len(rows) + len(starts) > 4 and not lines[0].split()[0].endswith(":") else []


def _are_records(lines: list[str]) -> bool:
    """Lines of one shape: log entries, settings, columns, a sentence each, or names."""
    shapes = (_STAMP.match, _FIELD.match, _COLUMNS.search, SENTENCE_END.search)
    are_names = len(lines) > 3 and not SENTENCE_END.search(lines[-1]) and all(_NAME.fullmatch(line) for line in lines)
    start_alike = len(lines) > 3 and len({line.split()[0] for line in lines}) == 1
    return are_names or start_alike or any(all(map(shape, lines)) for shape in shapes)


def dangles(line: str) -> bool:
    """No sentence or item ends in "of" or "the"."""
    return line.rpartition(" ")[2] in _DANGLING


def starts_item(line: str, before: str, *, is_full: bool, in_list: bool) -> bool:
    """Wrapping can bring a dash, or the number that ends a sentence, to the start of a line."""
    is_chance = (
        (is_full or dangles(before))
        and not in_list
        and before[-1].isalnum()
        and not line.lstrip().startswith(("•", "1."))
    )
    return bool(LIST_ITEM.match(line)) and not is_chance


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Join a line to the one before if its first word would not have fitted there."""
    # A long address overflows the margin, so it says nothing about where the margin is.
    width = max((len(line) for line in lines if " " in line.strip()), default=0)
    block = lines[:1]
    for before, line in pairwise(lines):
        word = line.split()[0]
        is_full = _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH and len(before) + 1 + len(word) > 0.85 * width
        goes_on = word[0].islower() or (word.lstrip("$€£")[:1].isdigit() and before.rpartition(" ")[2].islower())
        runs_on = dangles(before) or (goes_on and width >= _MIN_WRAP_WIDTH and not SENTENCE_END.search(before))
        in_list = bool(LIST_ITEM.match(block[0]))
        if starts_item(line, before, is_full=is_full, in_list=in_list) or not (is_full or runs_on):
            yield " ".join(block)
            block = []
        block.append(line)
    yield " ".join(block)
