"""A figure of a table must be given for its own row and its own year."""

import re
from collections.abc import Sequence

from selfrag.records import Passage
from selfrag.text.dates import dates_in
from selfrag.text.units import Unit, row_cells, units
from selfrag.text.words import stems
from selfrag.verify.figures import figures_in

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# Such a sentence may well speak of a year or a row that it does not name.
_REACHES_FURTHER = re.compile(
    r"(?i)\b(?:from|by|than|prior|previous|earlier|before|after|later|compar\w+|fiscal)\b|=|FY"
)


def misplaced(claim: str, quoted: Sequence[tuple[Passage, Sequence[Unit]]]) -> str | None:
    """Why the claim gives a cell to another row or year, if it plainly does by every quote that has its figures."""
    stated = {value for each in figures_in(claim) if not _YEAR.fullmatch(each.text) for value in _digits(each.text)}
    slips = [
        _slip(claim, stated, passage["text"]) if unit.kind == "row" else None
        for passage, found in quoted
        for unit in found
        if stated & _digits(unit.reading)
    ]
    return slips[0] if slips and all(slips) and not _REACHES_FURTHER.search(claim) else None


def _slip(claim: str, stated: set[str], passage: str) -> str | None:
    rows = [(each, row_cells(passage[each.start : each.end])) for each in units(passage) if each.kind == "row"]
    hits = [(unit, cells, at) for unit, cells in rows for at in range(1, len(cells)) if stated & _digits(cells[at])]
    if not hits:
        return None
    said, labels = stems(claim) - {"total"}, [stems(cells[0]) for _, cells, _ in hits]
    named = [cells[0] for _, cells in rows if (label := stems(cells[0])) and label <= said and not _digits(cells[0])]
    if named and all(label and label.isdisjoint(said) for label in labels):
        return f"the table gives that figure for {hits[0][1][0]}, not for {named[0]}"
    years, own = set(_YEAR.findall(claim)), [dates_in(" ".join(unit.columns[at : at + 1])) for unit, _, at in hits]
    others = {each for unit, _, _ in hits for column in unit.columns for each in dates_in(column)}
    if (
        len(years) == 1
        and years <= others
        and all(each and years.isdisjoint(date[:4] for date in each) for each in own)
    ):
        return f"the table gives that figure for {own[0][0]}, not for {min(years)}"
    return None


def _digits(text: str) -> set[str]:
    return {each.replace(",", "") for each in re.findall(r"\d[\d,]*(?:\.\d+)?(?<!,)", text)}
