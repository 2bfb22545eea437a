"""Word stores no list's numbers, only the rules by which it counts.

A paragraph names a list (`num`) and a depth (`ilvl`). The list follows a scheme (`abstractNum`), which has a level
(`lvl`) for each depth, with a format such as lowerLetter and a template such as "%1.%2)".
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from selfrag.readers.office import Element, attribute, value

BULLET = "-"
_PLACEHOLDER = re.compile(r"%(\d)")  # "%2" stands for the count at the second level
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_MAX_SPELLED = 399  # a larger number is written in digits


@dataclass
class _List:
    scheme_id: str
    levels: dict[str, Element]  # by depth
    overrides: list[Element]  # which may restart the count; emptied once the list has begun


class Numbering:
    def __init__(self, root: Element) -> None:
        schemes = {attribute(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
        self._lists: dict[str, _List] = {}
        for definition in root.iterfind("{*}num"):
            scheme_id = value(definition, "abstractNumId") or ""
            if scheme_id in schemes:
                levels = _levels(schemes[scheme_id]) | _levels(definition)
                overrides = definition.findall("{*}lvlOverride")
                self._lists[attribute(definition, "numId")] = _List(scheme_id, levels, overrides)
        # The last number at each depth. The lists of one scheme count together.
        self._counts_by_scheme: dict[str, dict[int, int]] = defaultdict(dict)

    def next_mark(self, list_id: str, depth: int) -> str:
        """Count one more item of a list, and give its mark, such as "2.1" or "(b)"."""
        numbered = self._lists.get(list_id)
        if numbered is None:
            return BULLET
        level = numbered.levels.get(str(depth))
        if level is None or value(level, "numFmt") == "bullet":
            return BULLET
        counts = self._count_item(numbered, depth, first_number=int(value(level, "start") or 1))

        def spell_placeholder(placeholder: re.Match[str]) -> str:
            its_depth = int(placeholder[1]) - 1
            its_level = numbered.levels.get(str(its_depth), level)
            return _spell(counts.get(its_depth, 1), value(its_level, "numFmt") or "")

        return _PLACEHOLDER.sub(spell_placeholder, value(level, "lvlText") or "")

    def _count_item(self, numbered: _List, depth: int, first_number: int) -> dict[int, int]:
        """Add one at this depth, and start the deeper ones afresh. Return the number at each depth."""
        counts = self._counts_by_scheme[numbered.scheme_id]
        for override in numbered.overrides:
            restart_at = value(override, "startOverride")
            if restart_at:
                counts[int(attribute(override, "ilvl") or 0)] = int(restart_at) - 1
        numbered.overrides = []
        counts[depth] = counts[depth] + 1 if depth in counts else first_number
        for other_depth in list(counts):
            if other_depth > depth:
                del counts[other_depth]
        return counts


def _levels(definition: Element) -> dict[str, Element]:
    return {attribute(level, "ilvl"): level for level in definition.iter("{*}lvl")}


def _spell(number: int, number_format: str) -> str:
    """4 is "d" as lowerLetter, "IV" as upperRoman, nothing as none, and "4" in any other format."""
    if number_format == "none":
        return ""
    if not 1 <= number <= _MAX_SPELLED:
        return str(number)
    if number_format.endswith("Letter"):
        text = _letters(number)
    elif number_format.endswith("Roman"):
        text = _roman(number)
    else:
        text = str(number)
    return text.upper() if number_format.startswith("upper") else text


def _letters(number: int) -> str:
    """Word counts a to z, then aa, bb, cc."""
    rounds, position = divmod(number - 1, len(_ALPHABET))
    return _ALPHABET[position] * (rounds + 1)


def _roman(number: int) -> str:
    text = ""
    for size, letters in _ROMAN:
        times, number = divmod(number, size)
        text += letters * times
    return text
