"""Find a judge's quote in a passage."""

import re
from collections.abc import Sequence

from selfrag.records import Passage
from selfrag.text.clean import squeeze
from selfrag.text.words import keywords, overlap
from selfrag.units import Unit, units_of

# Models retype curly quotes and dashes, and prompts show the "<" of our own tags as "‹".
_TYPOGRAPHY = str.maketrans("‘’“”–—−‹", "''\"\"---<")
_LETTER = "[A-Za-z0-9]"  # not \w: Chinese has no spaces between its words
_ELLIPSIS = re.compile(r"\.\.\.|…")
_LEFT_OUT = ".{0,400}?"  # what an ellipsis may stand for


def locate(quote: str, passage: Passage, claim: str) -> str | None:
    """The whole sentences, rows or code blocks of `passage` that hold `quote`, verbatim.

    Of several such places, the one most like `claim` is taken.
    """
    units = units_of(passage)
    if not _can_mark_a_place(quote, units):
        return None
    places = []
    for match in _matches(quote, passage["text"]):
        touched = [unit for unit in units if unit.start < match.end() and match.start() < unit.end]
        if touched:
            places.append(passage["text"][touched[0].start : touched[-1].end])
    return max(dict.fromkeys(places), key=lambda place: overlap(claim, place), default=None)


def is_in_heading(quote: str, passage: Passage) -> bool:
    heading = passage["section"] or ""
    return bool(_matches(quote, heading)) and (bool(keywords(quote)) or quote == heading)


def _can_mark_a_place(quote: str, units: Sequence[Unit]) -> bool:
    """Little words alone, such as "of the", are in every passage. They count only as a whole unit: "It is not."."""
    return bool(keywords(quote)) or any(_plain(quote) in (_plain(unit.reading), _plain(unit.text)) for unit in units)


def _plain(text: str) -> str:
    return squeeze(text).translate(_TYPOGRAPHY)


def _matches(quote: str, text: str) -> list[re.Match[str]]:
    """Where the quote stands in the text, whatever its case, spacing and typography, and with words left out at "…"."""
    quote, text = _plain(quote), text.translate(_TYPOGRAPHY)
    if matches := list(re.finditer(_as_whole_words(quote), text, re.IGNORECASE)):
        return matches
    pieces = _ELLIPSIS.split(quote, maxsplit=2)  # few, because each one multiplies the search
    parts = [piece.strip(" .,;:\"'") for piece in pieces]
    pattern = _LEFT_OUT.join(_as_whole_words(part) for part in parts if part)
    return list(re.finditer(pattern, text, re.IGNORECASE | re.DOTALL)) if pattern else []


def _as_whole_words(quote: str) -> str:
    """A pattern by which "paid leave" is not found in "unpaid leave"."""
    pattern = r"\s+".join(map(re.escape, quote.split()))
    if re.match(_LETTER, quote):
        pattern = f"(?<!{_LETTER}){pattern}"
    if re.match(_LETTER, quote[-1:]):
        pattern = f"{pattern}(?!{_LETTER})"
    return pattern
