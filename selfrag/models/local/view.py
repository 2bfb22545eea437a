"""A passage as the small models read it: its headings first, then each table row with its column names."""

import re
from functools import lru_cache
from typing import NamedTuple

from selfrag.records import Passage, file_name
from selfrag.text.units import Unit, units


class View(NamedTuple):
    heading: str
    text: str
    units: tuple[Unit, ...]
    starts: tuple[int, ...]  # of each unit in `text`

    def touched(self, start: int, end: int) -> list[int]:
        return [n for n, unit in enumerate(self.units) if self.starts[n] < end and start < self.starts[n] + len(_plain(unit))]


def view(passage: Passage) -> View:
    title = re.sub(r"\.\w{1,5}$", "", file_name(passage)).replace("_", " ").replace("-", " ")
    # A name that is mostly an id says nothing of the subject.
    return _view(passage["section"] or ("" if re.search(r"\d.*\d.*\d.*\d.*\d", title) else title), passage["text"])


@lru_cache(maxsize=256)
def _view(section: str, text: str) -> View:
    heading = ", ".join(re.sub(r"^(?:[A-Z]?[\d.]+\.) ", "", part) for part in section.split(" > ")[-3:])
    shown = f"{heading}: " if heading else ""
    quotable = tuple(unit for unit in units(text) if unit.kind != "header")
    starts = []
    for unit in quotable:
        starts.append(len(shown))
        shown += _plain(unit) + (". " if unit.kind == "row" else " ")
    return View(heading, shown.rstrip(), quotable, tuple(starts))


def _plain(unit: Unit) -> str:
    return " ".join(unit.reading.strip("`").split()) if unit.kind == "code" else unit.reading
