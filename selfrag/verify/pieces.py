"""Cut a long passage into pieces that a judge can read, each made of whole units that keep what they stand under."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from selfrag.records import Passage, UnitRecord
from selfrag.text.pieces import split_to_fit
from selfrag.units import Unit, units_of
from selfrag.units.measures import scale_line_in

PIECE_CHARACTERS = 1600
_LONGEST_GAP = 200  # characters between two units: white space, a bullet, the rule under a header
_MOST_HEADER_ROWS = 5  # a long table may repeat its header on each printed page


def pieces_of(passage: Passage) -> Iterator[Passage]:
    """A piece of a table has its caption and header, and a piece of a list its lead-in.

    Each has the last line above it that gives a scale, such as a page's "Amounts in millions".
    """
    units = units_of(passage)
    if units and len(passage["text"]) <= PIECE_CHARACTERS:
        yield passage
        return
    headers: dict[int, list[Unit]] = {}  # by table
    for unit in units:
        if unit.table and "header" in (unit.kind, unit.role):
            headers.setdefault(unit.table["id"], []).append(unit)

    scale_lines = [unit for unit in units if unit.kind in ("sentence", "heading") and scale_line_in([unit.reading])]

    for run in _runs(units):
        first = run[0]
        if len(first.text) > PIECE_CHARACTERS:
            yield from _fragments(first)
            continue
        above = first.lead + (headers.get(first.table["id"], [])[:_MOST_HEADER_ROWS] if first.table else [])
        scale_line = [unit for unit in scale_lines if unit.number < first.number][-1:]
        above = [unit for unit in scale_line if unit not in above] + above
        context = [unit for unit in above if unit.number < first.number and len(unit.text) <= PIECE_CHARACTERS]
        yield _piece(passage, sorted(context, key=attrgetter("number")) + run)


def _runs(units: Sequence[Unit]) -> Iterator[list[Unit]]:
    """Neighbouring units that fit one piece together. A unit that fits none is a run of its own."""
    run: list[Unit] = []
    for unit in units:
        if run and unit.end - run[0].start > PIECE_CHARACTERS:
            yield run
            run = []
        run.append(unit)
    if run:
        yield run


def _fragments(unit: Unit) -> Iterator[Passage]:
    """A unit too long for a piece, such as a line of JSON, as several that are each one sentence."""
    for text in split_to_fit(unit.text, len, PIECE_CHARACTERS):
        whole: UnitRecord = {"kind": "sentence", "start": 0, "end": len(text)}
        yield {**unit.passage, "text": text, "units": [whole], "tables": []}


def _piece(passage: Passage, units: Sequence[Unit]) -> Passage:
    """A passage of just these units, each after the line break or bullet that stood before it."""
    positions = {unit.number: position for position, unit in enumerate(units)}
    text = ""
    records: list[UnitRecord] = []
    for unit in units:
        gap_start = passage["units"][unit.number - 1]["end"] if unit.number else 0
        gap = passage["text"][gap_start : unit.start][-_LONGEST_GAP:]
        text += gap if text else gap.lstrip()
        record = passage["units"][unit.number].copy()
        record["start"], record["end"] = len(text), len(text) + len(unit.text)
        record["lead"] = [positions[lead.number] for lead in unit.lead if lead.number in positions]
        records.append(record)
        text += unit.text
    return {**passage, "text": text, "units": records}
