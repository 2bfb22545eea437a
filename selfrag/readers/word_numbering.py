"""Word stores no list's numbers, only the rules by which it counts."""

import re
from collections import defaultdict

from lxml.etree import _Element as Element

from selfrag.readers.office import attribute, value

_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


class Numbering:
    def __init__(self, root: Element) -> None:
        schemes = {attribute(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
        self._lists = {attribute(each, "numId"): each for each in root.iterfind("{*}num")}
        self._levels = {
            name: {attribute(level, "ilvl"): level for part in (scheme, each) for level in part.iter("{*}lvl")}
            for name, each in self._lists.items()
            if (scheme := schemes.get(value(each, "abstractNumId") or "")) is not None
        }
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)  # lists of one scheme count together
        self._begun: set[str] = set()

    def next_mark(self, name: str, depth: int) -> str:
        levels = self._levels.get(name, {})
        if (level := levels.get(str(depth))) is None or value(level, "numFmt") == "bullet":
            return "-"
        counts = self._counts[value(self._lists[name], "abstractNumId")]
        for override in self._lists[name].iterfind("{*}lvlOverride") if name not in self._begun else []:
            if start := value(override, "startOverride"):
                counts[int(attribute(override, "ilvl") or 0)] = int(start) - 1
        self._begun.add(name)
        counts[depth] = counts.get(depth, int(value(level, "start") or 1) - 1) + 1
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]

        def spelled(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            return _spell(counts.get(at, 1), value(levels.get(str(at), level), "numFmt") or "")

        return re.sub(r"%(\d)", spelled, value(level, "lvlText") or "")


def _spell(number: int, style: str) -> str:
    text = str(number) * (style != "none")
    if style.endswith("Letter") and 0 < number < 400:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman") and 0 < number < 400:
        text = ""
        for size, letters in _ROMAN:
            text, number = text + letters * (number // size), number % size
    return text.upper() if style.startswith("upper") else text
