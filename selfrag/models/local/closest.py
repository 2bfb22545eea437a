"""What a refusal shows in place of an answer: the closest passages, each cut to a paragraph or to a row."""

from collections.abc import Sequence

from selfrag.models.local import tables
from selfrag.models.local.excerpt import excerpt
from selfrag.models.local.quotation import Quotation
from selfrag.models.local.specialists import Specialists
from selfrag.models.local.spotting import chances_of, margins_of
from selfrag.models.local.view import View
from selfrag.records import MAX_FINDINGS, Passage
from selfrag.roles import Close

_ALL_THAT_FITS = 1.0  # as the chance that is enough


def closest(
    question: str, ranked: Sequence[Passage], passages: Sequence[Passage], reader: Specialists | None
) -> list[Close]:
    """The first few of `ranked`, by their numbers in `passages`.

    With a `reader` the first is cut around its answer. That costs nothing, since the writer reads it next.
    """
    found: dict[str, Close] = {}  # by quote, since a manual may have one paragraph on many pages
    for view in map(View, ranked):
        number = passages.index(view.passage) + 1
        if view.units and all(each["passage"] != number for each in found.values()):
            close = _cut(question, view, number, None if found else reader)
            found.setdefault(close["quote"], close)
        if len(found) == MAX_FINDINGS:
            break
    return list(found.values())


def _cut(question: str, view: View, number: int, reader: Specialists | None) -> Close:
    if row := tables.short_form(question, view.passage):
        return {"passage": number, "quote": row, "page": view.units[-1].page}
    margins = margins_of(reader, question, [view])[0] if reader else None
    units = excerpt(question, view, chances_of(question, view, margins), _ALL_THAT_FITS).units
    # A finding's place is shown beside it. Only the items of a list mislead without their heading even so.
    quotation = Quotation(view, units, with_heading=units[0].is_item)
    return {"passage": number, "quote": "\n".join(quotation.texts()), "page": units[-1].page}
