"""The local roles' plans: a summary needs its file, a count or a maximum a query, and a list its other parts."""

from collections.abc import Sequence

from selfrag.models.local.asks import asks_for_a_summary, asks_for_all
from selfrag.models.local.question import FILE
from selfrag.plan import Reading, ReadReading
from selfrag.records import Passage, is_piece, is_whole, parts_of
from selfrag.roles import Inquiry

_WHOLES_CONSIDERED = 3


def first_plan(question: str) -> list[Reading]:
    """For a summary that names its file: "Summarise review.pdf"."""
    if not asks_for_a_summary(question):
        return []
    return [{"kind": "read", "source": file} for file in FILE.findall(question)]


def second_plan(inquiry: Inquiry, best: Sequence[Passage], found: Sequence[Passage]) -> list[Reading]:
    """Once a search has shown which file, list or table is meant. `best` are the likeliest of the passages `found`."""
    if not can_read_more(inquiry):
        return []
    if asks_for_a_summary(inquiry.question):
        return _read(best[0], whole_file=True) if best else []
    if asks_for_all(inquiry.question):
        for passage in best[:_WHOLES_CONSIDERED]:
            if not is_piece(passage) and not is_whole(parts_of(passage, found)):
                return _read(passage, whole_file=False)
    return []


def can_read_more(inquiry: Inquiry) -> bool:
    """There is a round left, and an index that can do more than search."""
    return inquiry.round <= 1 and not inquiry.reads and bool(inquiry.files)


def _read(passage: Passage, *, whole_file: bool) -> list[Reading]:
    if not passage["source"]:
        return []
    reading: ReadReading = {"kind": "read", "source": passage["source"]}
    if passage["section"] and not whole_file:
        reading["section"] = passage["section"]
    return [reading]
