"""Cut a passage into what can be quoted: sentences, code blocks and table rows."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from sentencex import get_sentence_boundaries

from selfrag.text.clean import encodable, squeeze

_BULLET = r"(?:[-*+•]|\d{1,3}[.)])[ \t]"
_BLOCK = re.compile(
    rf"""(?P<code>^(?P<fence>`{{3,}})[^`\n]*\n[\s\S]*?^(?P=fence)[ \t]*$)
       | (?P<row>^\|.*\|[ \t]*$)
       | (?P<prose>^\#+[ ].*|\S.*(?:\n(?![ \t]*(?:$|\||```|\#+[ ]|{_BULLET})).*)*)""",
    re.MULTILINE | re.VERBOSE,
)
_OPENING_MARK = re.compile(r"""(?<![\w.!?,])["'“‘`(\[]""")
_LONG_SENTENCE = 300  # characters
_RULE = re.compile(r"\|[-:| ]+\|")


class Unit(NamedTuple):
    kind: Literal["sentence", "code", "header", "row"]
    start: int
    end: int
    reading: str  # how it reads alone: a row names its columns
    is_item: bool = False  # of a list
    columns: tuple[str, ...] = ()  # a row's header


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence of one paragraph starts and ends. A list item's number is part of its first."""
    skipped = number.end() if (number := re.match(r"\s*\d{1,3}[.)]\s+(?=\S)", text)) else 0
    starts = [skipped + start for start in _starts(text[skipped:])[1:]]
    for start, end in pairwise([0, *starts, len(text)]):
        if sentence := text[start:end].lstrip():
            yield end - len(sentence), end - len(sentence) + len(sentence.rstrip())


def _starts(text: str) -> list[int]:
    """The library keeps a quotation or a bracket whole, so a long one is cut again with its opening mark hidden."""
    starts = []
    for found in get_sentence_boundaries("en", encodable(text)):
        starts.append(start := found["start_index"])
        if len(found["text"]) > _LONG_SENTENCE:
            inner = get_sentence_boundaries("en", _OPENING_MARK.sub("*", found["text"]))[1:]
            starts += [start + each["start_index"] for each in inner if each["text"][:1].isupper()]
    return starts


@lru_cache(maxsize=256)
def units(text: str) -> tuple[Unit, ...]:
    found: list[Unit] = []
    header: list[str] = []
    for block in _BLOCK.finditer(text):
        if block["row"] and _RULE.fullmatch(block[0].strip()):
            if found and found[-1].kind == "row":
                found[-1] = found[-1]._replace(kind="header")
                header = row_cells(text[found[-1].start : found[-1].end])
        elif block["row"]:
            if text[max(block.start() - 2, 0) : block.start()] == "\n\n":  # another table
                header = []
            found.append(Unit("row", *block.span(), read_row(header, row_cells(block[0])), columns=tuple(header)))
        elif block["code"]:
            found.append(Unit("code", *block.span(), block[0]))
        else:
            bullet = re.match(r"[-*+•][ \t]+", block[0])
            offset = block.start() + (bullet.end() if bullet else 0)
            for start, end in sentence_spans(text[offset : block.end()]):
                span = offset + start, offset + end
                found.append(Unit("sentence", *span, squeeze(text[slice(*span)]), bool(re.match(_BULLET, block[0]))))
    return tuple(found)


def is_question(paragraph: str) -> bool:
    """Whether a paragraph is the question of an FAQ, which what follows answers."""
    return len(paragraph) < 250 and bool(re.fullmatch(r"(?:Q\d*|Question)[.:] .*|[^.]*\?", paragraph))


def row_cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row.strip())[1:-1]]


def read_row(header: list[str], cells: list[str]) -> str:
    names = header + [""] * len(cells)
    named = [f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell]
    return "; ".join(named).replace(":; ", ": ")  # a cell such as "Default:" names the next
