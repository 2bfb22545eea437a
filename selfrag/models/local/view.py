"""Passages as the small models read them: headings first, and each table row with its column names."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from selfrag.models.local.terms import headings, name_in, terms
from selfrag.records import Passage, short_source
from selfrag.text.clean import normalise
from selfrag.text.units import Unit, units
from selfrag.text.words import keywords, stem, stems
from selfrag.verify.marks import without_footnotes

DISAGREEMENT = "The sources differ. "  # the only words that the local writer adds


class View(NamedTuple):
    heading: str
    terms: tuple[str, ...]
    text: str
    units: tuple[Unit, ...]
    starts: tuple[int, ...]  # of each unit in `text`

    @property
    def is_technical(self) -> bool:
        """Unlike the web and Wikipedia text that the models were trained on."""
        return bool(self.terms) or any(unit.kind != "sentence" for unit in self.units)

    def unit_at(self, position: int) -> int:
        return max(sum(start <= position for start in self.starts) - 1, 0)

    def alone(self, number: int) -> str:
        return f"{self.heading}: {plain(self.units[number])}".lstrip(": ")


def view(passage: Passage) -> View:
    name = re.sub(r"[-_]", " ", re.sub(r"\.\w{1,5}$", "", short_source(passage).rpartition("/")[2]))
    is_an_id = sum(map(str.isdigit, name)) > 4
    return _view(passage["section"] or ("" if is_an_id else name), passage["text"], bool(passage["section"]))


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
    """A unit as the answer shows it, maybe after the term that it stands under."""
    unit = seen.units[number]
    text = unit.reading if unit.kind == "code" else without_footnotes(unit.reading)
    if with_term and seen.terms and unit.kind != "code" and name_in(seen.terms[-1]) not in text:
        return f"{', '.join(seen.terms)}: {text}"
    return text


@lru_cache(maxsize=256)
def _view(section: str, text: str, is_titled: bool) -> View:
    parts = headings(section)
    heading = ", ".join(parts if len(parts) <= 3 else [parts[0], *parts[-2:]])
    shown = f"{heading}: " if heading else ""
    quotable = tuple(unit for unit in units(text) if unit.kind != "header")
    starts = []
    for unit in quotable:
        starts.append(len(shown))
        shown += plain(unit) + (". " if unit.kind == "row" else " ")
    return View(heading, tuple(terms(section)) if is_titled else (), shown.rstrip(), quotable, tuple(starts))
