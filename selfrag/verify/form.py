"""Part a draft into the sentences that are to be checked, and the layout that gives them back their form.

A writer may give a table or a letter a line at a time, or as one text with line breaks. Both come to the same lines.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from selfrag.records import Passage
from selfrag.roles import Draft, Line, LineKind, Sentence
from selfrag.text.sentences import sentence_spans
from selfrag.units import read_row
from selfrag.verify.marks import split_marks
from selfrag.verify.neutral import Topics
from selfrag.verify.rows import cells_in, cites_of_row, named_cells

_RULE = re.compile(r"(?=.*\|)[|: ]*-[-|: ]*")  # under a header: "|---|:-:|"
_DIVIDER = re.compile(r"[-*_]{3,}")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_HEADING = re.compile(r"(?P<marks>#{1,6}) +(?:\d{1,2}[.)] )?(?P<name>.+)|\*\*(?:\d{1,2}[.)] )?(?P<bold>[^*]+)\*\*:?")
_BOLD_LEVEL = 7  # a line in bold is a heading below any "######"


@dataclass
class _Written:
    """A line as the writer gave it, without its marks."""

    text: str
    cites: list[int]
    gap: str  # before it: " " between two entries of the reply, else one or two line breaks
    indent: str = ""
    is_alone: bool = True  # it is a whole entry


def laid_out(entries: Sequence[Sentence], question: str, passages: Sequence[Passage]) -> Draft:
    """A draft of plain sentences gets no layout."""
    written = _lines(entries, "\n".join(passage["text"] for passage in passages))
    reader = _Reader(Topics(question, passages), passages)
    while written:
        size = _size_of_table(written)
        if size:
            reader.add_table(written[:size])
        else:
            reader.add(written[0], is_last=len(written) == 1)
        written = written[size or 1 :]
    is_plain = all("sentence" in line and line["kind"] == "prose" and line["gap"] == " " for line in reader.layout)
    return {"sentences": reader.sentences} if is_plain else {"sentences": reader.sentences, "layout": reader.layout}


def _lines(entries: Sequence[Sentence], evidence: str) -> list[_Written]:
    """An entry with a code block stays whole. In one of several lines, a line with marks cites only those."""
    lines: list[_Written] = []
    gap = " "
    for entry in entries:
        is_alone = "```" in entry["text"] or "\n" not in entry["text"].strip()
        for position, typed in enumerate([entry["text"]] if "```" in entry["text"] else _unwrapped(entry["text"])):
            text, marks = split_marks(typed, evidence)
            if not text or _DIVIDER.fullmatch(text):
                gap = "\n\n"
                continue
            if position and gap == " ":
                gap = "\n"
            cites = entry["cites"] + marks if is_alone else marks or entry["cites"]
            indent = typed[: len(typed) - len(typed.lstrip(" "))]
            lines.append(_Written(text, list(dict.fromkeys(cites)), gap, indent, is_alone))
            gap = " "
    return lines


def _unwrapped(text: str) -> list[str]:
    """Its lines, but a sentence that only wraps onto the next stays one, so that it keeps its condition."""
    return re.sub(r"(?<=[a-z])\n(?=[a-z][^|\n]*(?:\n|$))", " ", text.replace("\r\n", "\n")).split("\n")


def _size_of_table(lines: Sequence[_Written]) -> int:
    """How many of the lines make the table that the first one heads; 0 if it heads none."""
    if len(lines) < 2 or "|" not in lines[0].text or "\n" in lines[0].text:
        return 0
    first, second = lines[:2]
    may_be_names = not first.cites or not re.search(r"\d", first.text)
    if not _RULE.fullmatch(second.text) and not (first.text[0] == second.text[0] == "|" and may_be_names):
        return 0
    for size in range(2, len(lines)):
        heads_another = size + 1 < len(lines) and _RULE.fullmatch(lines[size + 1].text)
        if "|" not in lines[size].text or "\n" in lines[size].text or heads_another:
            return size
    return len(lines)


class _Reader:
    def __init__(self, topics: Topics, passages: Sequence[Passage]) -> None:
        self._topics, self._passages = topics, passages
        self.sentences: list[Sentence] = []
        self.layout: list[Line] = []
        self._headings: dict[int, str] = {}  # those that stand above the next line, by level
        self._lead_in = ""
        self._is_signed = False

    def add_table(self, lines: Sequence[_Written]) -> None:
        """The header needs no check of its own, since each row is read with it."""
        names = cells_in(lines[0].text)
        rules = [cells_in(line.text) for line in lines if _RULE.fullmatch(line.text)]
        rule = rules[0] if rules and len(rules[0]) == len(names) else ["---"] * len(names)
        self._show("header", f"{_piped(names)}\n{_piped(rule)}", "\n\n")
        rows = [line for line in lines[1:] if not _RULE.fullmatch(line.text)]
        named = [named_cells(names, cells_in(row.text), position) for position, row in enumerate(rows, 1)]
        labels = [cells[0]["text"] if cells else "" for cells in named]
        for row, cells, label in zip(rows, named, labels, strict=True):
            reading = read_row([cell["column"] for cell in cells], [cell["text"] for cell in cells])
            cites = cites_of_row(label, labels, row.cites, self._passages)
            self._claim("row", _piped(cells_in(row.text)), "\n", {"text": reading, "cites": cites, "cells": cells})
        self._lead_in = ""

    def add(self, line: _Written, *, is_last: bool) -> None:
        plain = line.text.replace("**", "")
        heading = _HEADING.fullmatch(line.text)
        if "```" in line.text:
            self._claim("code", line.text, line.gap, {"text": line.text, "cites": line.cites})
        elif _ITEM.match(line.text) or line.text.startswith("|"):
            self._add_item(line)
        elif self._topics.is_opening(plain):
            self._show("opening", line.text, line.gap)
        elif self._topics.is_sign_off(plain):
            self._show("sign-off", line.text, line.gap)
            self._is_signed = True
        elif self._topics.is_placeholder(plain) or (self._is_signed and self._topics.is_label(plain)):
            self._show("name", line.text, line.gap)
        elif heading and (heading["marks"] or not is_last):  # else it is an answer in bold
            self._add_heading(line, heading)
        else:
            self._add_prose(line)

    def _add_heading(self, line: _Written, heading: re.Match[str]) -> None:
        name = heading["name"] or heading["bold"]
        level = len(heading["marks"]) if heading["marks"] else _BOLD_LEVEL
        self._headings = {above: text for above, text in self._headings.items() if above < level}
        self._lead_in = ""
        if self._topics.is_heading(name):
            self._show("heading", line.text, line.gap)
        else:
            self._claim("heading", line.text, line.gap, {"text": name, "cites": line.cites})
        self.layout[-1]["level"] = level
        self._headings[level] = name

    def _add_item(self, line: _Written) -> None:
        """One such as "- **Hotels:**" only leads in to those below it."""
        name = _ITEM.sub("", line.text, count=1).replace("**", "")
        if name.endswith(":") and self._topics.is_heading(name):
            self._show("lead-in", line.indent + line.text, "\n")
            self._lead_in = name
        else:
            self._claim("item", line.indent + line.text, line.gap, {"text": line.text, "cites": line.cites})

    def _add_prose(self, line: _Written) -> None:
        """An entry is one sentence to its writer, and stays so unless a part of it asserts nothing."""
        parts = [line.text[start:end] for start, end in sentence_spans(line.text)]
        is_neutral = [self._topics.is_courtesy(part) or self._topics.is_lead_in(part) for part in parts]
        is_a_letter = any(each["kind"] == "opening" for each in self.layout)
        gap = "\n\n" if is_a_letter and line.is_alone and len(parts) > 1 else line.gap
        if line.is_alone and not any(is_neutral):
            parts = [line.text]
        for part in parts:
            if self.layout and self.layout[-1]["kind"] != "lead-in":
                self._lead_in = ""
            if self._topics.is_courtesy(part):
                self._show("prose", part, gap)
            elif self._topics.is_lead_in(part):
                self._show("lead-in", part, gap)
            else:
                self._claim("prose", part, gap, {"text": part, "cites": line.cites})
            if part.endswith(":") or self.layout[-1]["kind"] == "lead-in":
                self._lead_in = part
            gap = " "

    def _show(self, kind: LineKind, text: str, gap: str) -> None:
        self.layout.append({"kind": kind, "text": text, "gap": gap})

    def _claim(self, kind: LineKind, text: str, gap: str, sentence: Sentence) -> None:
        if under := " > ".join(filter(None, [*self._headings.values(), self._lead_in])):
            sentence["under"] = under
        self.layout.append({"kind": kind, "text": text, "gap": gap, "sentence": len(self.sentences)})
        self.sentences.append(sentence)


def _piped(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
