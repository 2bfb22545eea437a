"""`diff`: code aligns two editions by their headings, and writes a passage for what was changed, added or removed."""

import re
from collections import Counter
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from selfrag.errors import FailedReading
from selfrag.plan import DiffReading
from selfrag.reading.outcome import Outcome, as_many_as_fit, written_by_code
from selfrag.records import Passage, short_source
from selfrag.roles import Library
from selfrag.text.clean import count
from selfrag.text.words import words
from selfrag.units import units_of

MAX_PASSAGES = 2000  # of each edition
MAX_CHARACTERS = 60_000
_PIECE_CHARACTERS = 1500
_SAME_SECTION = 0.5  # the share of their words at which two sections with different headings are one, renamed
# "3.2 ", "(b) ", "IV. " or "Section 4: ": a new section renumbers all that follow, which changes nothing.
_NUMBERING = re.compile(r"^(?:\w+ \d[\d.]*[:.]|\d+(?:\.\d+)+\.?|\(?(?:\d+|[a-z]|[IVX]+)[.)])\s+")


@dataclass(eq=False)
class _Section:
    heading: str  # with those above it
    sentences: dict[str, tuple[str, Passage]] = field(default_factory=dict)  # by the sentence without its number

    @property
    def name(self) -> str:
        """Its own heading, without its number."""
        own = self.heading.rpartition(" > ")[2]
        return _NUMBERING.sub("", own).lstrip("0123456789. ").casefold()

    @property
    def vocabulary(self) -> set[str]:
        return set(words(" ".join(self.sentences)))


@dataclass
class _Edition:
    file: str
    first: Passage
    sections: list[_Section]


def compare(reading: DiffReading, library: Library, room: int | None) -> Outcome:
    old, new = _edition(reading["old"], library), _edition(reading["new"], library)
    if old.first["source"] == new.first["source"]:
        raise FailedReading("both names are of one file")
    counterparts = _aligned(old.sections, new.sections)
    changes: list[Passage] = []
    tally: Counter[str] = Counter()
    for section in new.sections:
        if section in counterparts:
            found = _changes(counterparts[section], section, old, new)
            tally["changed" if found else "the same"] += 1
        else:
            found = _whole(section, f"Added: this section is in {new.file}, and was not in {old.file}.")
            tally["added"] += 1
        changes += found
    for section in old.sections:
        if section not in counterparts.values():
            changes += _whole(section, f"Removed: this section was in {old.file}, and is not in {new.file}.")
            tally["removed"] += 1

    counts = ", ".join(f"{tally[kind]} {kind}" for kind in ("changed", "added", "removed", "the same"))
    extent = f"{count(tally.total(), 'section')} of {old.file} and {new.file} were compared: {counts}."
    summary = written_by_code(extent, new.first, "Comparison")
    passages = as_many_as_fit([summary, *changes], min(room or MAX_CHARACTERS, MAX_CHARACTERS))
    unread = 1 + len(changes) - len(passages)
    gaps = [f"{unread} of {len(changes)} differences were not read."] if unread else []
    return Outcome(passages, " ".join([extent, *gaps]), gaps)


def _edition(name: str, library: Library) -> _Edition:
    excerpt = library.read(name, None, MAX_PASSAGES)
    if excerpt is None:
        raise FailedReading(f"no one file has the name {name}")
    if excerpt.total > MAX_PASSAGES:
        raise FailedReading(f"{name} is too long to compare; read the same section of each")
    sections: dict[str, _Section] = {}
    for passage in excerpt.passages:
        for unit in units_of(passage):
            if unit.kind != "header":
                section = sections.setdefault(unit.section or "", _Section(unit.section or ""))
                section.sentences.setdefault(_NUMBERING.sub("", unit.reading), (unit.reading, passage))
    return _Edition(short_source(excerpt.passages[0]), excerpt.passages[0], list(sections.values()))


def _aligned(old: list[_Section], new: list[_Section]) -> dict[_Section, _Section]:
    """For each new section, the old one: first those with the same heading, and then those with like words."""
    vocabulary = {section: section.vocabulary for section in old + new}

    def likeness(one: _Section, other: _Section) -> float:
        return len(vocabulary[one] & vocabulary[other]) / max(len(vocabulary[one] | vocabulary[other]), 1)

    counterparts: dict[_Section, _Section] = {}
    unmatched = list(old)
    for by_heading in (True, False):
        pairs = []
        for section in new:
            candidates = [each for each in unmatched if each.name == section.name] if by_heading else unmatched
            if section not in counterparts:
                pairs += [(likeness(section, each), section, each) for each in candidates]
        for alike, section, earlier in sorted(pairs, key=lambda pair: -pair[0]):
            if (by_heading or alike >= _SAME_SECTION) and section not in counterparts and earlier in unmatched:
                counterparts[section] = earlier
                unmatched.remove(earlier)
    return counterparts


def _changes(before: _Section, after: _Section, old: _Edition, new: _Edition) -> list[Passage]:
    """Each run of sentences that differs. A sentence that only stands elsewhere in its section is the same."""
    old_keys, new_keys = list(before.sentences), list(after.sentences)
    found = []
    for kind, *span in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        gone = [before.sentences[key] for key in old_keys[span[0] : span[1]] if key not in after.sentences]
        come = [after.sentences[key] for key in new_keys[span[2] : span[3]] if key not in before.sentences]
        if kind == "equal" or not (gone or come):
            continue
        paragraphs = []
        if gone:
            opening = f"Before, only in {old.file}:" if come else f"Removed, in {old.file} and not in {new.file}:"
            paragraphs += [opening, *(text for text, _ in gone)]
        if come:
            opening = f"Now, only in {new.file}:" if gone else f"Added, in {new.file} and not in {old.file}:"
            paragraphs += [opening, *(text for text, _ in come)]
        _, at = (come or gone)[0]
        found.append(written_by_code("\n\n".join(paragraphs), at, at["section"]))
    if before.name != after.name and " > " in after.heading:  # the top heading is the title, which names the edition
        _, at = next(iter(after.sentences.values()))
        renamed = f'Renamed: "{before.heading}" in {old.file} is "{after.heading}" in {new.file}.'
        found.append(written_by_code(renamed, at, after.heading))
    return found


def _whole(section: _Section, opening: str) -> list[Passage]:
    """The section in pieces, each under the same opening."""
    pieces: list[tuple[list[str], Passage]] = []
    for text, passage in section.sentences.values():
        if not pieces or sum(map(len, pieces[-1][0])) > _PIECE_CHARACTERS:
            pieces.append(([opening], passage))
        pieces[-1][0].append(text)
    return [written_by_code("\n\n".join(texts), at, section.heading or None) for texts, at in pieces]
