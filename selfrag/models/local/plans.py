"""The local roles' plans: a summary needs its file, and a list, a total or a maximum its whole table."""

from collections.abc import Sequence

from selfrag.models.local.asks import asks_for_a_summary, needs_whole_table
from selfrag.models.local.question import FILE
from selfrag.plan import Reading, ReadReading
from selfrag.records import Passage, is_piece, is_whole, parts_of
from selfrag.roles import Inquiry

_SHEETS = (".csv", ".xlsx")
_TABLES_CONSIDERED = 3


def first_plan(question: str) -> list[Reading]:
    """For a question that names its file: "Summarise review.pdf", "Which van in vans.csv is the largest?"."""
    files = FILE.findall(question)
    if asks_for_a_summary(question):
        return [{"kind": "read", "source": file} for file in files]
    sheets = [file for file in files if file.lower().endswith(_SHEETS)]
    if not sheets or not needs_whole_table(question):
        return []
    reads: list[Reading] = [{"kind": "read", "source": sheet} for sheet in sheets]
    return [{"kind": "search", "query": question}, *reads]  # the search puts the likeliest rows first


def second_plan(inquiry: Inquiry, best: Sequence[Passage], found: Sequence[Passage]) -> list[Reading]:
    """Once a search has shown which file or table is meant. `best` are the likeliest of the passages `found`."""
    if inquiry.round > 1 or inquiry.reads or not inquiry.files:
        return []
    if asks_for_a_summary(inquiry.question):
        return _read(best[0], whole_file=True) if best else []
    if needs_whole_table(inquiry.question):
        for passage in best[:_TABLES_CONSIDERED]:
            if not is_piece(passage) and not is_whole(parts_of(passage, found)):
                return _read(passage, whole_file=False)
    return []


def _read(passage: Passage, *, whole_file: bool) -> list[Reading]:
    if not passage["source"]:
        return []
    reading: ReadReading = {"kind": "read", "source": passage["source"]}
    if passage["section"] and not whole_file:
        reading["section"] = passage["section"]
    return [reading]
