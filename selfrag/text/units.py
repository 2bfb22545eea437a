"""Cut a passage into what can be quoted: sentences, code blocks and table rows."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from selfrag.text.clean import squeeze
from selfrag.text.sentences import sentence_spans

_BULLET = r"(?:[-*+•]|\d{1,3}[.)])[ \t]"
_BLOCK = re.compile(
    rf"""(?P<code>^(?P<fence>`{{3,}})[^`\n]*\n[\s\S]*?^(?P=fence)[ \t]*$)
       | (?P<row>^\|.*\|[ \t]*$)
       | (?P<prose>^\#+[ ].*|\S.*(?:\n(?![ \t]*(?:$|\||```|\#+[ ]|{_BULLET})).*)*)""",
    re.MULTILINE | re.VERBOSE,
)
_RULE = re.compile(r"\|[-:| ]+\|")


class Unit(NamedTuple):
    kind: Literal["sentence", "code", "header", "row"]
    start: int
    end: int
    reading: str  # how it reads alone: a row names its columns
    is_item: bool = False  # of a list
    columns: tuple[str, ...] = ()  # a row's header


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


def row_cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row.strip())[1:-1]]


def read_row(header: list[str], cells: list[str]) -> str:
    names = header + [""] * len(cells)
    named = [f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell]
    return "; ".join(named).replace(":; ", ": ")  # a cell such as "Default:" names the next
