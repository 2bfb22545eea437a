"""Passages as the small models read them: headings first, and each table row with its column names."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from selfrag.records import Passage, short_source
from selfrag.text.clean import normalise
from selfrag.text.quotes import without_footnotes
from selfrag.text.units import Unit, units
from selfrag.text.words import keywords, stem, stems

DISAGREEMENT = "The sources differ. "  # the only words that the local writer adds


class View(NamedTuple):
    heading: str
    text: str
    units: tuple[Unit, ...]
    starts: tuple[int, ...]  # of each unit in `text`

    def unit_at(self, position: int) -> int:
        return max(sum(start <= position for start in self.starts) - 1, 0)

    def alone(self, number: int) -> str:
        return f"{self.heading}: {plain(self.units[number])}".lstrip(": ")


def view(passage: Passage) -> View:
    name = re.sub(r"[-_]", " ", re.sub(r"\.\w{1,5}$", "", short_source(passage).rpartition("/")[2]))
    is_an_id = sum(map(str.isdigit, name)) > 4
    return _view(passage["section"] or ("" if is_an_id else name), passage["text"])


def with_named_files(question: str, passages: Sequence[Passage]) -> list[Passage]:
    """Where the question names a passage's file or folder, as in `acme/contract.txt`, its heading gets those words."""
    asked = stems(question)

    def labelled(passage: Passage) -> Passage:
        path = re.sub(r"\.\w{1,5}$", "", short_source(passage)).replace("_", " ")
        shown = stems(view(passage).text)
        named = [word.title() for word in keywords(path) if stem(word) in asked - shown]
        return (
            {**passage, "section": " ".join([*named, passage["section"] or view(passage).heading]).strip()}
            if named
            else passage
        )

    return list(map(labelled, passages))


def joined(passages: Sequence[Passage]) -> str:
    return " ".join(view(passage).text for passage in passages)


def plain(unit: Unit) -> str:
    return normalise(" ".join(unit.reading.strip("`").split()) if unit.kind == "code" else unit.reading)


def quoted(seen: View, number: int, with_term: bool) -> str:
    """A unit as the answer shows it. "The default is five minutes" needs the term that it stands under."""
    unit = seen.units[number]
    text = unit.reading if unit.kind == "code" else without_footnotes(unit.reading)
    term = seen.heading.rsplit(", ", 1)[-1]
    is_keywords = re.match("[A-Z]{2,} [A-Z]{2,}", term) and seen.heading.count(", ") > 1  # as in SQL; not a chapter
    is_term = len(term) <= 80 and (is_keywords or re.search(r"\w_\w|^[a-z]+\.[a-z<]|^[-\\]\S|\w\(", term))
    if with_term and is_term and term.split()[0] not in text and unit.kind != "code":
        return f"{term}: {text}"
    return text


@lru_cache(maxsize=256)
def _view(section: str, text: str) -> View:
    parts = [re.sub(r"^[A-Z]?[\d.]+\. ", "", part) for part in section.split(" > ")]
    heading = ", ".join(parts if len(parts) <= 3 else [parts[0], *parts[-2:]])
    shown = f"{heading}: " if heading else ""
    quotable = tuple(unit for unit in units(text) if unit.kind != "header")
    starts = []
    for unit in quotable:
        starts.append(len(shown))
        shown += plain(unit) + (". " if unit.kind == "row" else " ")
    return View(heading, shown.rstrip(), quotable, tuple(starts))
