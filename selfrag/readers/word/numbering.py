"""Word stores no list's numbers, only the rules by which it counts. ECMA-376, part 1, 17.9 has them.

A paragraph names a list (`num`) and a depth (`ilvl`). The list follows a scheme (`abstractNum`), which has a level
(`lvl`) for each depth, with a format such as lowerLetter and a template such as "%1.%2)".
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from selfrag.readers.numerals import in_words, numeral, ordinal, ordinal_in_words
from selfrag.readers.office import Element, attribute, find, is_on, value
from selfrag.readers.package import choose_alternatives
from selfrag.readers.word.styles import Style, Styles

BULLET = "-"
_PLACEHOLDER = re.compile(r"%([1-9])")  # "%2" stands for the count at the second level
_SERIES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


@dataclass
class _List:
    scheme_id: str
    levels: dict[int, Element]  # by depth
    starts: dict[int, int]  # by depth, where the list overrides its scheme's
    restarts: set[int]  # the depths at which its first item is still to come, and will take that start

    def first_number(self, depth: int) -> int:
        if depth in self.starts:
            return self.starts[depth]
        return int(value(self.levels[depth], "start") or 0) if depth in self.levels else 1

    def restarts_after(self, depth: int, higher_depth: int) -> bool:
        """Whether an item at a higher level starts this depth afresh, as all do unless the level names the lowest."""
        lowest = value(self.levels[depth], "lvlRestart") if depth in self.levels else None
        return not lowest or higher_depth < int(lowest)


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        choose_alternatives(root)
        self._styles = styles
        self._schemes = {attribute(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
        self._definitions = {attribute(each, "numId"): each for each in root.iterfind("{*}num")}
        self._lists = {list_id: self._list(definition) for list_id, definition in self._definitions.items()}
        # The last number at each depth. The lists of one scheme count together.
        self._counts_by_scheme: dict[str, dict[int, int]] = defaultdict(dict)

    def depth_of_style(self, list_id: str, style: Style) -> int | None:
        """The level that is tied to a style, as the second often is to "Heading 2"."""
        levels = self._lists[list_id].levels if list_id in self._lists else {}
        for style_id in style.ids:
            for depth, level in levels.items():
                if value(level, "pStyle") == style_id:
                    return depth
        return None

    def next_mark(self, list_id: str, depth: int) -> str:
        """Count one more item of a list, and give its mark, such as "2.1" or "(b)"."""
        numbered = self._lists.get(list_id)
        if numbered is None or depth not in numbered.levels:
            return BULLET
        level = numbered.levels[depth]
        counts = self._count_item(numbered, depth)
        if value(level, "numFmt") == "bullet":
            return BULLET

        def spell_placeholder(placeholder: re.Match[str]) -> str:
            its_depth = int(placeholder[1]) - 1
            its_level = numbered.levels.get(its_depth, level)
            number = counts.get(its_depth, numbered.first_number(its_depth))
            # Legal numbering is all in digits: section 2.01 of article II.
            if is_on(level, "isLgl") and value(its_level, "numFmt") != "decimalZero":
                return str(number)
            return _spell(number, its_level)

        return _PLACEHOLDER.sub(spell_placeholder, value(level, "lvlText") or "")

    def _list(self, definition: Element) -> _List:
        scheme_id = self._scheme_behind(value(definition, "abstractNumId") or "")
        levels = _levels(self._schemes[scheme_id]) if scheme_id in self._schemes else {}
        starts = {}
        for override in definition.iterfind("{*}lvlOverride"):
            start = value(override, "startOverride")
            if start:
                starts[int(attribute(override, "ilvl") or 0)] = int(start)
        return _List(scheme_id, levels | _levels(definition), starts, restarts=set(starts))

    def _scheme_behind(self, scheme_id: str) -> str:
        """A scheme may have no levels, and only name a numbering style. The scheme of that style has them."""
        style_id = value(self._schemes[scheme_id], "numStyleLink") if scheme_id in self._schemes else None
        if not style_id:
            return scheme_id
        for other_id, other in self._schemes.items():
            if value(other, "styleLink") == style_id:
                return other_id
        for style in self._styles.with_id(style_id).definitions:
            definition = self._definitions.get(value(style, "pPr/numPr/numId") or "")
            if definition is not None:
                return value(definition, "abstractNumId") or scheme_id
        return scheme_id

    def _count_item(self, numbered: _List, depth: int) -> dict[int, int]:
        """Add one at this depth, and start the deeper ones afresh. Return the number at each depth."""
        counts = self._counts_by_scheme[numbered.scheme_id]
        for higher in range(depth):  # a level that was skipped is taken to have had its first item
            counts.setdefault(higher, numbered.first_number(higher))
        if depth in counts and depth not in numbered.restarts:
            counts[depth] += 1
        else:
            counts[depth] = numbered.first_number(depth)
        numbered.restarts.discard(depth)
        for deeper in list(counts):
            if deeper > depth and numbered.restarts_after(deeper, depth):
                del counts[deeper]
        return counts


def _levels(definition: Element) -> dict[int, Element]:
    return {int(attribute(level, "ilvl") or 0): level for level in definition.iter("{*}lvl")}


def _spell(number: int, level: Element) -> str:
    """4 is "d" as lowerLetter, "04" as decimalZero and "Fourth" as ordinalText. Other scripts' numerals are digits."""
    setting = find(level, "numFmt")
    if setting is None:
        return str(number)
    match attribute(setting, "val"):
        case "none" | "bullet":
            return ""
        case "decimalZero":
            return f"{number:02}"
        case "custom" if attribute(setting, "format").startswith("0"):  # "001, 002, 003, ..."
            return str(number).zfill(len(attribute(setting, "format").partition(",")[0]))
        case "decimalEnclosedParen":
            return f"({number})"
        case "ordinal":
            return ordinal(number)
        case "cardinalText":
            return in_words(number).capitalize()
        case "ordinalText":
            return ordinal_in_words(number).capitalize()
        case name:
            return numeral(number, _SERIES.get(name, "1"), repeats_letter=True)
