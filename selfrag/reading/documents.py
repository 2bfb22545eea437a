"""Turn any retriever's documents into passages. Text from outside the index is parsed here, once."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence

from langchain_core.documents import Document

from selfrag.metadata import document_passage, document_place
from selfrag.records import Passage, UnitRecord, describe_place
from selfrag.text.clean import encodable
from selfrag.text.pieces import split_to_fit
from selfrag.text.words import overlap
from selfrag.units import with_units

MAX_PIECE_CHARACTERS = 1600  # what the local models can read at once


def passages_of(document: Document, query: str) -> list[Passage]:
    """One passage; or all the pieces of a long document, those with most of the query's words first."""
    text = encodable(document.page_content)
    if not text.strip():
        return []
    whole = document_passage(document.id or _digest(document, text), text, document.metadata)
    if "units" in whole:  # from an index, which has cut it to size
        return [whole]
    whole = with_units({**whole, "text": text.strip()})
    groups = _in_groups(whole)
    if len(groups) < 2:
        return [whole]

    pieces: list[Passage] = []
    key = zlib.crc32(_digest(document, text).encode())
    for number, group in enumerate(groups, 1):
        piece = _piece(whole, group)
        piece["id"] = f"{whole['id']}#{number}"
        piece["part"] = {"of": "document", "whole": key, "first": number, "last": number, "total": len(groups)}
        pieces.append(piece)
    return sorted(pieces, key=lambda piece: overlap(query, piece["text"]), reverse=True)


def _digest(document: Document, text: str) -> str:
    where = describe_place(document_place(document.metadata), str(document.metadata.get("source")))
    return hashlib.sha256(encodable(f"{where}{text}").encode()).hexdigest()[:16]


_Group = list[tuple[int, UnitRecord]]  # neighbouring units, each with its position in the whole


def _in_groups(whole: Passage) -> list[_Group]:
    """Its units, in runs that fit a piece."""
    groups: list[_Group] = []
    start = 0
    for position, unit in enumerate(whole["units"]):
        for part in _cut_to_size(unit, whole["text"]):
            if not groups or part["end"] - start > MAX_PIECE_CHARACTERS:
                groups.append([])
                start = part["start"]
            groups[-1].append((position, part))
    return groups


def _cut_to_size(unit: UnitRecord, text: str) -> Iterator[UnitRecord]:
    """The unit; or the parts of an endless sentence or code block. A row stays whole, since its cells go with it."""
    if unit["kind"] in ("row", "header") or unit["end"] - unit["start"] <= MAX_PIECE_CHARACTERS:
        yield unit
        return
    end = unit["start"]
    for part in split_to_fit(text[unit["start"] : unit["end"]], len, MAX_PIECE_CHARACTERS, code=unit["kind"] == "code"):
        start = text.index(part, end)
        end = start + len(part)
        yield {**unit, "start": start, "end": end}


def _piece(whole: Passage, group: _Group) -> Passage:
    """The text of these units. Its rows keep their columns, even where the header is in an earlier piece."""
    first, last = group[0][1], group[-1][1]
    start = first["start"]
    if "depth" in first and whole["text"].endswith("- ", 0, start):  # its bullet
        start -= len("- ")
    positions = [position for position, _ in group]
    units = [_moved(unit, start, positions) for _, unit in group]
    tables = [table for table in whole["tables"] if any(unit.get("table") == table["id"] for unit in units)]
    return {**whole, "text": whole["text"][start : last["end"]], "units": units, "tables": tables}


def _moved(unit: UnitRecord, start: int, positions: Sequence[int]) -> UnitRecord:
    """With its span and its lead-in counted within a piece that begins at `start` and has the units at `positions`."""
    moved: UnitRecord = {**unit, "start": unit["start"] - start, "end": unit["end"] - start}
    if "lead" in unit:
        moved["lead"] = [positions.index(lead) for lead in unit["lead"] if lead in positions]
    return moved
