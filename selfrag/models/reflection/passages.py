"""A passage as the model is shown it, and the quotes that the model itself never names."""

from collections.abc import Sequence

from selfrag.models.reflection import form
from selfrag.records import Passage
from selfrag.text.words import stems
from selfrag.units import Unit, units_of

_MOST_QUOTES = 3
_LEAST_BACKED = 0.6  # the share of a sentence's keywords that its quotes must hold


def title_of(passage: Passage) -> str:
    """Such as "Handbook > Leave": the document's title, unless the headings already begin with it."""
    title, section = passage.get("title") or "", passage["section"] or ""
    return section if title in section else " > ".join(filter(None, [title, section]))


def shown(passages: Sequence[Passage]) -> str:
    """The paper has one passage at a time, so those that a sentence cites together are shown as one."""
    return form.retrieved(title_of(passages[0]), "\n\n".join(passage["text"] for passage in passages))


def quotes_for(sentence: str, passages: Sequence[Passage]) -> list[str]:
    """The few units that hold the sentence's keywords, the closest first. There are none if many are missing.

    Words that it takes from a heading need no quote: "Leave" in "Leave is 25 days.".
    """
    units: list[Unit] = []
    for passage in passages:
        units += units_of(passage)
    keywords = stems(sentence)
    lacking = set(keywords)
    quotes: list[str] = []
    while units and len(quotes) < _MOST_QUOTES:
        best = max(units, key=lambda unit: len(lacking & stems(unit.reading)))
        if lacking.isdisjoint(stems(best.reading)):
            break
        quotes.append(best.text)
        lacking -= stems(best.reading)
    in_headings = stems(" ".join(map(title_of, passages)))
    is_backed = len(lacking - in_headings) <= (1 - _LEAST_BACKED) * len(keywords - in_headings)
    return quotes if is_backed else []
