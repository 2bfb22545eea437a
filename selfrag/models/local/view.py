"""A passage as the small models read it: its heading, then its units as plain sentences."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from selfrag.records import Passage, short_source
from selfrag.text.clean import normalise, squeeze
from selfrag.text.dates import MONTHS
from selfrag.units import Unit, units_of

_MAX_TERM = 80  # characters
_MOST_DIGITS_IN_A_TITLE = 8  # with more, it is an id
_EXTENSION = re.compile(r"\.\w{1,5}$")
_NUMBERING = re.compile(r"^[A-Z]?[\d.]+\. ")  # "20.3. " or "F.1. "
_LONG_ARGUMENTS = re.compile(r"(?<=\w\().{20,}(?=\))")  # those of "send(to, body, *, port=None)"
_CODE_NAME = re.compile(
    r"""\w_\w                                  # max_size
      | \w\(                                   # send(to)
      | ^[-\\]\S                               # --port, \timing
      | ^(?:[a-z]+[ ])?[a-z]\w+\.[A-Za-z<]     # exception mail.Refused
      | ^\S*[a-z][A-Z]\S*(?:[ ]\w+)?$          # MailPort Directive
      | ^[a-z][\w-]+$                          # npm-install
    """,
    re.VERBOSE,
)
_SQL_COMMAND = re.compile(r"[A-Z]{2,} [A-Z]{2,}")  # CREATE TABLE


class View:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.units = [unit for unit in units_of(passage) if unit.kind != "header"]  # a row names its own columns

    @cached_property
    def heading(self) -> str:
        """The title with its date, then the two innermost headings: "Handbook (March 2024), Leave, Sick days"."""
        section, title, date = self.passage["section"] or "", self._title(), self.passage.get("date")
        names = list(self.headings)
        if title and title not in section:
            names.insert(0, title)
        if names and date:
            names[0] += f" ({_in_words(date)})"
        return ", ".join(names[:1] + names[1:][-2:])

    @cached_property
    def term(self) -> str:
        """The headings that are names in code, such as "idle_timeout": the text may only say "The default is 5"."""
        terms = []
        for depth, heading in enumerate(self.headings):
            is_page_title = depth == 0 and len(self.headings) > 1
            is_code = _CODE_NAME.search(heading) or (depth > 1 and _SQL_COMMAND.match(heading))
            if is_code and not is_page_title and len(heading) <= _MAX_TERM:
                terms.append(heading)
        return ", ".join(terms[-2:])

    @property
    def headings(self) -> tuple[str, ...]:
        """From the outermost, without their numbering."""
        return _short_headings(self.passage["section"] or "")

    @cached_property
    def text(self) -> str:
        return self.alone(*self.units)

    @property
    def has_rows(self) -> bool:
        return any(unit.kind == "row" for unit in self.units)

    def alone(self, *units: Unit) -> str:
        """These units under the heading: "Leave, Sick days: Tell your manager by ten."."""
        return f"{self.heading}: {' '.join(map(plain, units))}".lstrip(": ")

    def list_around(self, position: int) -> range:
        """The positions of all the items of its list. Empty if the unit there is no item."""
        if not self.units[position].is_item:
            return range(0)
        first = last = position
        while first > 0 and self.units[first - 1].is_item:
            first -= 1
        while last + 1 < len(self.units) and self.units[last + 1].is_item:
            last += 1
        return range(first, last + 1)

    def _title(self) -> str:
        """The file's name stands in where there is neither a title nor a heading."""
        title = self.passage.get("title") or ""
        if not title and not self.passage["section"]:
            name = _EXTENSION.sub("", short_source(self.passage).rpartition("/")[2])
            title = name.replace("-", " ").replace("_", " ")
        digits = [character for character in title if character.isdigit()]
        return title if len(digits) <= _MOST_DIGITS_IN_A_TITLE else ""


def plain(unit: Unit) -> str:
    """As one sentence: code without its fence, and a row with a full stop."""
    if unit.kind == "code":
        return normalise(squeeze(unit.reading.strip("`")))
    if unit.kind == "row":
        return normalise(f"{unit.reading}.")
    return normalise(unit.reading)


def joined(passages: Sequence[Passage]) -> str:
    return " ".join(View(passage).text for passage in passages)


def identity(passage: Passage) -> str:
    """What its document is called, as words: "acme annual report . Annual Report . 2024"."""
    name = _EXTENSION.sub("", short_source(passage)).replace("_", " ").replace("/", " ")
    return f"{name} . {passage.get('title') or ''} . {passage.get('date') or ''}"


def innermost_heading(passage: Passage) -> str:
    return (passage["section"] or "").rpartition(" > ")[2]


@lru_cache(maxsize=512)
def _short_headings(section: str) -> tuple[str, ...]:
    """Without numbering, and without long lists of arguments or aliases, which drown a sentence for the models."""
    headings = []
    for heading in filter(None, section.split(" > ")):
        heading = _LONG_ARGUMENTS.sub("...", _NUMBERING.sub("", heading))
        headings.append(heading if len(heading) <= _MAX_TERM else heading.partition(", ")[0])
    return tuple(headings)


def _in_words(date: str) -> str:
    """ "2024-03-12" is "March 2024", and "2024" stays."""
    year, *month_and_day = date.split("-")
    return f"{MONTHS[int(month_and_day[0]) - 1].title()} {year}" if month_and_day else year
