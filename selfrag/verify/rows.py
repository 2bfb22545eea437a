"""A row that a writer wrote: how it reads with its column names, and which passages it can rest on."""

import re
from collections.abc import Sequence

from selfrag.records import Passage, short_source
from selfrag.roles import Cell
from selfrag.text.words import stems
from selfrag.units.measures import is_only_a_measure, measure_in
from selfrag.verify.quantities import SCALES

_BAR = re.compile(r"(?<!\\)\|")  # "\|" is a bar within a cell
_BRACKETS = re.compile(r" ?\(([^()]+)\)$")  # "Amount[ (£m)]"
_BARE_NUMBER = re.compile(r"\d[\d,.]*")
_NUMBERS_THE_ROWS = re.compile(r"(?i)#|no\.?|rank")
_SCALE_WORDS = {1: "", **{scale: f" {word}" for word, scale in SCALES.items()}}


def cells_in(line: str) -> list[str]:
    """Those of "| Oslo | 12 |", or of "Oslo | 12"."""
    cells = [cell.strip() for cell in _BAR.split(line.strip().removeprefix("|"))]
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def named_cells(names: Sequence[str], texts: Sequence[str], position: int) -> list[Cell]:
    """A cell for each column, even an empty one, so that no name goes unchecked. A row's own number is left out."""
    cells = []
    for index in range(max(len(names), len(texts))):
        name = names[index].replace("**", "") if index < len(names) else ""
        text = texts[index].replace("**", "") if index < len(texts) else ""
        if not (_NUMBERS_THE_ROWS.fullmatch(name) and text == str(position)):
            cells.append(_with_its_unit(name, text or "–"))
    return cells


def cites_of_row(label: str, labels: Sequence[str], cites: Sequence[int], passages: Sequence[Passage]) -> list[int]:
    """A table may cite all its passages at once. The row "Alder" does not rest on birch.md, if Birch has a row too."""
    others = stems(" ".join(each for each in labels if each != label))
    own = stems(label) - others
    others -= stems(label)
    kept = []
    for number in cites:
        if 1 <= number <= len(passages):
            passage = passages[number - 1]
            document = stems(f"{short_source(passage).replace('_', ' ')} {passage.get('title') or ''}")
            if own and others & document and own.isdisjoint(document | stems(passage["text"])):
                continue
        kept.append(number)
    return kept or list(cites)


def _with_its_unit(name: str, text: str) -> Cell:
    """Under "Amount (£m)", 1.2 is an Amount of "£1.2 million"."""
    brackets = _BRACKETS.search(name)
    if not brackets or not is_only_a_measure(brackets[1]) or not _BARE_NUMBER.fullmatch(text):
        return {"column": name, "text": text}
    unit, scale = measure_in(brackets[0].strip())
    if scale not in _SCALE_WORDS:
        return {"column": name, "text": text}
    amount = text + _SCALE_WORDS[scale]
    amount = unit + amount if unit.endswith(tuple("$€£¥₹")) else f"{amount} {unit}".strip()
    return {"column": name[: brackets.start()], "text": amount}
