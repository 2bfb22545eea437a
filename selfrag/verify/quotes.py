"""Find a judge's quote in a passage."""

import re

from selfrag.text.clean import squeeze
from selfrag.text.units import Unit, units
from selfrag.text.words import keywords, overlap

# Models retype curly quotes and dashes, and prompts show the "<" of our own tags as "‹".
_TYPOGRAPHY = str.maketrans("‘’“”–—−‹", "''\"\"---<")


def locate(quote: str, passage: str, claim: str) -> str | None:
    """The whole sentences, rows or code blocks of `passage` that hold `quote`, verbatim.

    Case, spacing and typography may differ. Of several places, the one most like `claim` is taken.
    """
    quote = squeeze(quote).translate(_TYPOGRAPHY)
    text = passage.translate(_TYPOGRAPHY)
    if not keywords(quote) and quote != squeeze(text) and all(quote != unit.reading for unit in units(text)):
        return None  # "the" is in every passage
    places = []
    for pattern in (_pattern(quote), ".{0,400}?".join(map(_pattern, _parts(quote)))):
        for match in re.finditer(pattern, text, re.IGNORECASE | re.DOTALL):
            touched = [unit for unit in units(passage) if unit.start < match.end() and match.start() < unit.end]
            if touched:
                places.append(passage[touched[0].start : touched[-1].end])
        if places:
            return max(dict.fromkeys(places), key=lambda place: overlap(claim, place))
    return None


def _parts(quote: str) -> list[str]:
    """The pieces around an ellipsis. Few, because each one multiplies the search."""
    return [part for piece in re.split(r"\.\.\.|…", quote, maxsplit=2) if (part := piece.strip(" .,;:\"'"))]


def _pattern(quote: str) -> str:
    letter = "[A-Za-z0-9]"  # not \w: Chinese has no spaces between its words
    before = f"(?<!{letter})" if re.match(letter, quote) else ""
    after = f"(?!{letter})" if re.match(letter, quote[-1:]) else ""
    return before + r"\s+".join(map(re.escape, quote.split())) + after


def units_of(quote: str, passage: str) -> list[Unit]:
    """None if the quote is the passage's heading."""
    start = passage.find(quote)
    return [unit for unit in units(passage) if 0 <= start <= unit.start and unit.end <= start + len(quote)]
