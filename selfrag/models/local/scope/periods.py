"""A year, a month or a quarter. Text that names none agrees with any."""

import re
from collections.abc import Sequence
from functools import lru_cache

from selfrag.models.local.question import FILE
from selfrag.models.local.scope.pin import Pin, all_text, own_text
from selfrag.records import Passage
from selfrag.text.dates import dates_in

_DECADE = re.compile(r"\d{4}'?s\b")  # the 1990s
_SHORT_YEAR = re.compile(r"(?i)\b(FY ?|[1-4]Q ?|Q[1-4](?='))'?(?:20)?(\d\d)\b")  # FY23, 3Q23, Q3'23
_RANGE = re.compile(r"\b((?:19|20)\d\d) ?(?:[-–]|to|through|until|and) ?((?:19|20)\d\d)\b")  # 2019 to 2023
_ORDINALS = ("first", "second", "third", "fourth")
_OF_A_YEAR = r"[ -](?:fiscal[ ])?(?:quarter|qtr)"
_QUARTER = re.compile(
    rf"""(?ix)(?<![a-z])(?:
        Q(?:tr\.?[ ]?|uarter[ ])?(?P<after>[1-4])(?!\d)                # Q3, Qtr. 3
      | (?<!\d)(?P<before>[1-4])(?:Q|(?:st|nd|rd|th){_OF_A_YEAR})      # 3Q, 3rd quarter
      | (?P<word>{"|".join(_ORDINALS)}){_OF_A_YEAR}                    # third fiscal quarter
    )"""
)


class Dates(Pin):
    """Each choice is ISO, and as exact as it was asked: "2024" or "2024-03"."""

    def agrees(self, passage: Passage) -> bool:
        return self._fit(_dates(all_text(passage)), own_text(passage))

    def agrees_with_row(self, passage: Passage, labels: str) -> bool:
        """`labels` are the row's caption, column names and first cell. Their years outrank those of the document."""
        row: Passage = {**passage, "text": labels}
        return self._fit(_dates(labels) or _dates(all_text(row)), own_text(row))

    def others(self, passages: Sequence[Passage], nearest: int) -> set[str]:
        """The years that there are; or the months, if the year itself is there."""
        text = all_text(*passages[:nearest])
        has_the_year = any(_year(date) in text for date in self.choices)
        return set(map(_month if has_the_year else _year, _dates(text))) - set(self.choices)

    def _fit(self, stated: Sequence[str], text: str) -> bool:
        return not stated or any(_is_covered(date, stated, text) for date in self.choices)


class Quarters(Pin):
    def agrees(self, passage: Passage) -> bool:
        stated = quarters_in(all_text(passage))
        return not stated or any(quarter in stated for quarter in self.choices)

    def others(self, passages: Sequence[Passage], nearest: int) -> set[str]:
        return set(quarters_in(all_text(*passages[:nearest])))


def dates_asked_for(question: str) -> Dates:
    """Not those in a file's name, nor a decade."""
    return Dates(_dates(_DECADE.sub("", FILE.sub("", question))))


def is_dated(passage: Passage) -> bool:
    return bool(_dates(all_text(passage)))


@lru_cache(maxsize=1024)
def quarters_in(text: str) -> tuple[str, ...]:
    """Each once, as "Q3"."""
    quarters = []
    for match in _QUARTER.finditer(text):
        number = match["after"] or match["before"] or _ORDINALS.index(match["word"].lower()) + 1
        quarters.append(f"Q{number}")
    return tuple(dict.fromkeys(quarters))


def _is_covered(asked: str, stated: Sequence[str], text: str) -> bool:
    """By month, where both sides name one; else by year, or by a range of years in the text."""
    that_year = [date for date in stated if _year(date) == _year(asked)]
    months = [_month(date) for date in that_year if date != _year(date)]
    if months and asked != _year(asked):
        return _month(asked) in months
    return bool(that_year) or any(first < _year(asked) < last for first, last in _RANGE.findall(text))


@lru_cache(maxsize=1024)
def _dates(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(dates_in(_SHORT_YEAR.sub(r"\1 20\2", text))))


def _year(date: str) -> str:
    return date[: len("2024")]


def _month(date: str) -> str:
    return date[: len("2024-03")]
