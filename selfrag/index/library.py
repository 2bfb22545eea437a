"""What a chat model's plan can ask of an index, beyond a search."""

from collections.abc import Callable, Sequence
from itertools import chain

from selfrag.extracts import BestOfOne, Glimpse, Survey
from selfrag.index.kin import Document, Kin
from selfrag.index.sheets import Sheet, is_a_data_file, sheets_in
from selfrag.index.view import View
from selfrag.records import Passage, short_source
from selfrag.text.clean import shorten

Search = Callable[[View, int], list[Passage]]  # the best passages of a view, for a query that is already embedded

_GLIMPSED_PASSAGES = 12
_GLIMPSED_TABLES = 5
_SHORT_DOCUMENT = 4  # passages. It comes whole: "in clause 12, 90 is replaced by 45" has no word of any question.
_DOCUMENTS_FOLLOWED = 4
_LATER_DOCUMENTS = 3  # for each of those


def glimpse(view: View, search: Search) -> Glimpse:
    """The documents that a first search finds; and the tables that a query could be about, the likeliest first."""
    found = search(view, _GLIMPSED_PASSAGES)
    firsts: dict[str, Passage] = {}
    for passage in found:
        if passage["source"]:
            firsts.setdefault(passage["source"], passage)
    documents = []
    for passage in firsts.values():
        about = filter(None, [shorten(passage.get("title") or "", 60), passage.get("date")])
        documents.append(f"{short_source(passage)} ({', '.join(about)})")
    sheets = _likely_sheets(sheets_in(view), found)[:_GLIMPSED_TABLES]
    return {"documents": documents, "tables": [sheet.describe(view) for sheet in sheets]}


def best_of_each(view: View, kin: Kin, search: Search, within: set[str] | None, passages: int, most: int) -> Survey:
    """`within` are the sources to read; their amendments come along wherever they lie."""
    families = [each for each in kin.families() if within is None or each.source in within]
    rank: dict[str | None, int] = {}
    for position, passage in enumerate(search(view, 10 * most)):
        rank.setdefault(passage["source"], position)
    families.sort(key=lambda family: rank.get(family.source, 10 * most))
    documents = []
    for family in families[:most]:
        own = search(view.only(kin.documents[family.source].passage_ids), passages)
        amending = []
        for source in family.amendments:
            amending += _labelled(_best_of(kin.documents[source], view, search), own[0])
        documents.append(BestOfOne(own, amending))
    return Survey(documents, len(families))


def later_passages(
    view: View, kin: Kin, search: Search, found: Sequence[Passage], only_amendments: bool
) -> list[Passage]:
    """From the documents that follow the first few among `found`."""
    firsts: dict[str, Passage] = {}
    for passage in found:
        firsts.setdefault(passage["source"] or "", passage)
    later: dict[str, list[Passage]] = {}
    for source in list(firsts)[:_DOCUMENTS_FOLLOWED]:
        for document in kin.later_than(source, only_amendments=only_amendments)[:_LATER_DOCUMENTS]:
            if document.source not in later:
                later[document.source] = _labelled(_best_of(document, view, search), firsts[source])
    return list(chain(*later.values()))


def _best_of(document: Document, view: View, search: Search) -> list[Passage]:
    if len(document.passage_ids) <= _SHORT_DOCUMENT:
        return view.passages(document.passage_ids)
    return search(view.only(document.passage_ids), _SHORT_DOCUMENT if document.is_an_amendment else 1)


def _labelled(passages: list[Passage], earlier: Passage) -> list[Passage]:
    return [{**passage, "later_than": short_source(earlier)} for passage in passages]


def _likely_sheets(sheets: list[Sheet], found: Sequence[Passage]) -> list[Sheet]:
    """Those that were found, and then other spreadsheets. A report's table that fits one passage is simply read."""
    by_place = {(sheet.source, sheet.table["id"]): sheet for sheet in sheets}
    spreadsheets = [sheet for sheet in sheets if is_a_data_file(sheet.source)]
    likely: dict[str, Sheet] = {}
    for passage in found:
        for table in passage.get("tables", []):
            sheet = by_place.get((passage["source"] or "", table["id"]))
            if sheet and ("part" in passage or sheet in spreadsheets):
                likely.setdefault(sheet.name, sheet)
    for sheet in sorted(spreadsheets, key=lambda each: -each.table["rows"]):
        likely.setdefault(sheet.name, sheet)
    return list(likely.values())
