"""A passage as the small models read it, and as an answer shows it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from selfrag.records import Passage, short_source
from selfrag.text.clean import normalise, squeeze
from selfrag.text.dates import MONTHS
from selfrag.text.units import Unit, units
from selfrag.verify.marks import without_footnotes

DISAGREEMENT = "The sources differ. "
OLDER = "An older document differs. "  # these, a date and a heading are all that the local writer adds
_MAX_TERM = 80
_TERM = re.compile(
    r"""\w_\w | \w\( | ^[-\\]\S | ^(?:[a-z]+[ ])?[a-z]\w+\.[A-Za-z<]  # an identifier, a call, a flag, a dotted name
      | ^\S*[a-z][A-Z]\S*(?:[ ]\w+)?$ | ^[a-z][\w-]+$                 # a name in mixed case, or one in lower case""",
    re.VERBOSE,
)


class View(NamedTuple):
    heading: str
    term: str  # in a manual the heading names the thing, and the text says only "The default is five minutes"
    units: tuple[Unit, ...]
    source_text: str

    @property
    def text(self) -> str:
        return self.alone(*range(len(self.units)))

    def alone(self, *numbers: int) -> str:
        return f"{self.heading}: {' '.join(plain(self.units[n]) for n in numbers)}".lstrip(": ")

    def unit_at(self, position: int) -> int:
        """Of a position in `text`; -1 in the heading."""
        return sum(len(self.alone(*range(n))) <= position for n in range(len(self.units))) - 1

    def shown(self, first: int, last: int) -> str:
        """A row with its column names, a code block, or a run of sentences with a list's marks."""
        unit = self.units[first]
        if unit.kind != "sentence":
            return unit.reading if unit.kind == "code" else without_footnotes(unit.reading)
        text = self.source_text[unit.start - 2 * self.source_text.endswith("- ", 0, unit.start) : self.units[last].end]
        lines = re.split(r"\n\s*\n|\n(?=\s*(?:[-*+•]|\d+[.)]) )", without_footnotes(text))
        return "\n".join(" " * (len(line) - len(line.lstrip(" "))) + squeeze(line) for line in lines)  # lists nest


def view(passage: Passage) -> View:
    name = re.sub(r"[-_]", " ", re.sub(r"\.\w{1,5}$", "", short_source(passage).rpartition("/")[2]))
    title = passage.get("title") or ("" if passage["section"] else name)
    return _view(
        "" if sum(map(str.isdigit, title)) > 8 else title,
        passage["section"] or "",
        passage["text"],
        passage.get("date") or "",
    )


def joined(passages: Sequence[Passage]) -> str:
    return " ".join(view(passage).text for passage in passages)


def plain(unit: Unit) -> str:
    return normalise(
        squeeze(unit.reading.strip("`")) if unit.kind == "code" else unit.reading + "." * (unit.kind == "row")
    )


def openings(passage: Passage) -> dict[str, str]:
    """What may stand before a quote."""
    term, last = view(passage).term, (passage["section"] or "").rpartition(" > ")[2]
    found = {"term": term, "heading": last, "date": passage.get("date") and f"As of {passage.get('date')}"}
    return {kind: f"{text}: " if text else "" for kind, text in found.items()}


@lru_cache(maxsize=512)
def _view(title: str, section: str, text: str, date: str) -> View:
    # Numbering and long lists of arguments or aliases drown a sentence for the models.
    parts = [
        re.sub(r"^[A-Z]?[\d.]+\. |(?<=\w\().{20,}(?=\))", lambda old: "..." * (old.start() > 0), each)
        for each in section.split(" > ")
        if each
    ]
    parts = [each if len(each) <= _MAX_TERM else each.partition(", ")[0] for each in parts]
    terms = [
        each
        for depth, each in enumerate(parts)
        if len(each) <= _MAX_TERM and (depth or len(parts) == 1)
        if _TERM.search(each) or (depth > 1 and re.match("[A-Z]{2,} [A-Z]{2,}", each))  # as in SQL
    ]
    parts = [title, *parts] if title and title not in section else parts
    if parts and date:
        parts[0] += f" ({MONTHS[int(date[5:7]) - 1].title()} {date[:4]})" if len(date) > 4 else f" ({date})"
    heading = ", ".join(parts if len(parts) <= 3 else [parts[0], *parts[-2:]])
    return View(heading, ", ".join(terms[-2:]), tuple(each for each in units(text) if each.kind != "header"), text)
