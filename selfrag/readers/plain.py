"""Plain text: paragraphs, list items, records and underlined headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selfrag.readers.outline import LIST_ITEM, Outline
from selfrag.readers.speakers import turn_in
from selfrag.readers.tables import Rows, add_table
from selfrag.text.clean import normalise

SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*$")
_RULE = re.compile(r"\s*(?P<mark>[-=~^*#_+])(?P=mark){2,}\s*")  # "=====" or "-----"
_TABLE_RULE = re.compile(r"[-=+|: ]*[-=]{3}[-=+|: ]*")  # "+-----+---+"
_FIELD = re.compile(r"\s*[^\s:=][^:=]{0,30}(?::\s|=)")  # "owner: Ann" or "port=80"
_STAMP = re.compile(r"\s*\[?\d{1,4}[-/.:]\d\d?[-/.:]\d")  # the date or time that starts a line of a log
_COLUMNS = re.compile(r"\S(?:\t| {3}| \| )")  # a tab, a wide gap or a bar after some text
_GAP = re.compile(r"\S  +\S")
_PHRASE = re.compile(r"\S+(?: \S+)*")  # words with single spaces between them
_NAME = re.compile(r"\s*[A-Z0-9](?:[^.]|\.\S)*+")  # capitalised, with no sentence ending in it: "Ann Lee", "Node.js"
_DANGLING = {
    *("a", "an", "the", "and", "or", "than", "is", "are"),
    *("at", "by", "for", "from", "in", "of", "to", "with", "within"),
}
_MIN_WRAP_WIDTH = 30
_MAX_WRAP_WIDTH = 132
_TYPED_DEPTHS = 10  # an indented item is deeper than any that only its mark puts under another
_MAX_HEADING = 100
_MAX_TABLE_WIDTH = 400


def read_text(text: str, outline: Outline) -> None:
    underlines: list[str] = []  # the marks under headings, in the order met, which gives their levels
    for paragraph in re.split(r"\n\s*\n", normalise(text)):
        lines: list[str] = []
        for line in map(str.rstrip, paragraph.split("\n")):
            rule = _RULE.fullmatch(line)
            if not rule:
                if line and not _TABLE_RULE.fullmatch(line):
                    lines.append(line)
            elif len(lines) == 1 and _is_heading(lines[0].strip(), line.strip()):
                if rule["mark"] not in underlines:
                    underlines.append(rule["mark"])
                outline.heading(underlines.index(rule["mark"]) + 1, lines.pop())
            elif len(lines) != 1 or not _COLUMNS.search(lines[0]):  # else it only rules off a table's header
                _add(lines, outline)
                lines = []
        _add(lines, outline)


def read_source(text: str, outline: Outline) -> None:
    """Source code and configuration, which read as they are written."""
    outline.code(text)


def _is_heading(line: str, underline: str) -> bool:
    """A sentence above a rule is none, unless the rule has just its length."""
    if len(line) > _MAX_HEADING or _COLUMNS.search(line):
        return False
    return not line.endswith(".") or len(line) == len(underline)


def _add(lines: list[str], outline: Outline) -> None:
    rows = _table_in(lines)
    if rows:
        add_table(outline, rows)
        return
    blocks = lines if _are_records(lines) else _unwrapped(lines)
    for block in blocks:
        if LIST_ITEM.match(block) and block[0].isspace():
            outline.item(block, depth=_TYPED_DEPTHS + len(block) - len(block.lstrip()))
        else:
            outline.prose(block)


def _table_in(lines: list[str]) -> Rows:
    """The cells, if tabs, bars or aligned gaps make a table of the lines. A blank cell keeps its place."""
    if len(lines) < 2 or LIST_ITEM.match(lines[0]) or _STAMP.match(lines[0]):
        return []
    tabs_only_pad = "\t\t" in lines[0]
    if not tabs_only_pad and all("\t" in line for line in lines):
        return [_cells(line, "\t") for line in lines]
    if all("|" in line for line in lines):
        return [_cells(line.strip().strip("|"), "|") for line in lines]
    return _aligned_cells([line.expandtabs() for line in lines])


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in line.split(separator)]


def _aligned_cells(lines: list[str]) -> Rows:
    """A column starts after each gap that runs down through all the lines. Two by two cells may be chance."""
    starts_with_a_label = lines[0].split()[0].endswith(":")
    if starts_with_a_label or not _GAP.search(lines[0]) or max(map(len, lines)) > _MAX_TABLE_WIDTH:
        return []
    inked: set[int] = set()
    for line in lines:
        for phrase in _PHRASE.finditer(line):
            inked.update(range(*phrase.span()))
    starts = [position for position in sorted(inked) if position - 1 not in inked]
    if len(starts) < 2 or len(starts) == len(lines) == 2:
        return []
    return [_cut_at(line, starts) for line in lines]


def _cut_at(line: str, starts: list[int]) -> list[str]:
    return [line[start:end].strip() for start, end in pairwise([*starts, len(line)])]


def _are_records(lines: list[str]) -> bool:
    """Lines of one shape: log entries, settings, columns, a sentence each, names, or with one first word."""
    for has_shape in (_STAMP.match, _FIELD.match, _COLUMNS.search, SENTENCE_END.search):
        if all(map(has_shape, lines)):
            return True
    if len(lines) <= 3:
        return False
    are_names = all(map(_NAME.fullmatch, lines)) and not SENTENCE_END.search(lines[-1])
    return are_names or len({line.split()[0] for line in lines}) == 1


def dangles(line: str) -> bool:
    """No sentence or item ends in "of" or "the"."""
    return line.rpartition(" ")[2] in _DANGLING


def starts_item(line: str, before: str, *, is_full: bool, in_list: bool) -> bool:
    """Wrapping can bring a dash, or the number that ends a sentence, to the start of a line: "on day" / "8. Then".

    `is_full` says that the line `before` reaches the margin.
    """
    if not LIST_ITEM.match(line):
        return False
    if in_list or line.lstrip().startswith(("•", "1.")):
        return True
    was_wrapped = (is_full or dangles(before)) and before[-1].isalnum()
    return not was_wrapped


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Join a line to the one before if its first word would not have fitted there, or its sentence goes on."""
    # A long address overflows the margin, so it says nothing about where the margin is.
    width = max((len(line) for line in lines if " " in line.strip()), default=0)
    block = lines[:1]
    for before, line in pairwise(lines):
        word = line.split()[0]
        is_full = _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH and len(before) + 1 + len(word) > 0.85 * width
        goes_on = is_full or dangles(before) or (width >= _MIN_WRAP_WIDTH and _continues_sentence(word, before))
        starts_turn = SENTENCE_END.search(before) and turn_in(line)
        if (
            not goes_on
            or starts_turn
            or starts_item(line, before, is_full=is_full, in_list=bool(LIST_ITEM.match(block[0])))
        ):
            yield " ".join(block)
            block = []
        block.append(line)
    yield " ".join(block)


def _continues_sentence(word: str, before: str) -> bool:
    """A word in lower case does, and so does a figure after such a word: "it costs" / "$40"."""
    if SENTENCE_END.search(before):
        return False
    is_a_figure = word.lstrip("$€£")[:1].isdigit()
    return word[0].islower() or (is_a_figure and before.rpartition(" ")[2].islower())
