"""Counts that no passage states, but that code can make from what is quoted: so many rows, items or documents."""

import re
from collections.abc import Sequence

from selfrag.records import Passage, short_source
from selfrag.text.words import STOPWORDS, stem, stems, words
from selfrag.units import Unit
from selfrag.verify.computed import is_computed, rows_of_result
from selfrag.verify.dimensions import BARE, THINGS
from selfrag.verify.quantities import Quantity, quantities
from selfrag.verify.spelling import respelled

_FILES = stems("document file amendment edition version letter")
_PARTS = stems("change difference section clause")
_OTHER_PLURALS = {"people", "staff", "children", "men", "women", "criteria"}
_MOST_ROWS_QUOTED = 10  # of a longer table, a judge quotes the first row and the last
_OUT_OF = re.compile(r" (?:out )?of (?:the |these |all )?(?:\d+ )?")  # "2[ of the 6 ]contracts"
_IS_A_WHOLE = re.compile(r"\b(?:of|all|across|among)(?: the| these)? $")  # "2 [of the ]6 contracts"
_COLUMN = re.compile(r"(?i)(?:^|; )((?:number of \w+|\w+ count|count|\w+s)): $")  # "Region: North; [Invoices: ]3"


def confirmed_counts(claim: str, quoted: Sequence[Unit], passages: Sequence[Passage]) -> list[Quantity]:
    """Those figures of the claim that count what is quoted. `passages` are the ones that the quotes are from."""
    text = respelled(claim)
    confirmed = []
    for figure in quantities(claim):
        if figure.measure not in (BARE, THINGS) or figure.sign:
            continue
        counted = _what_is_counted(figure, text)
        is_a_whole = bool(_IS_A_WHOLE.search(text[: figure.span[0]]))
        if not counted or (_is_counted_already(counted, quoted) and not is_a_whole):
            continue
        counts = _of_rows_and_items(quoted, is_a_whole=is_a_whole) | _of_documents(counted, passages)
        counts |= _of_its_own_list(text[figure.span[1] :], quoted)
        if text[: figure.span[0]].lower().endswith(("these ", "those ")):  # "across these two teams" points back
            counts |= {len(passages), len(quoted)}
        for result in filter(is_computed, passages):
            counts |= rows_of_result(result, is_a_whole=is_a_whole)
        if figure.values[0] in counts:
            confirmed.append(figure)
    return confirmed


def _what_is_counted(figure: Quantity, text: str) -> set[str]:
    """The stems of the few words that follow it, up to a plural: "late" and "invoice", of "3 late invoices are"."""
    start, end = figure.span
    if column := _COLUMN.search(text[:start]):
        return stems(column[1])
    out_of = _OUT_OF.match(text, end)
    following = re.match(r" ?[^\W\d][\w -]*", text[out_of.end() if out_of else end :])
    counted = set()
    for word in words(following[0])[:3] if following else []:
        if word in STOPWORDS:
            break
        counted.add(stem(word))
        if word.endswith("s") or word in _OTHER_PLURALS:
            return counted
    return counted if figure.values[0] == 1 else set()


def _is_counted_already(counted: set[str], quoted: Sequence[Unit]) -> bool:
    """Where a quote says "three warnings", or has a column of warnings, two quoted items do not make two warnings."""
    for unit in quoted:
        for column in unit.columns[1:]:
            if column["type"] == "number" and stems(column["name"]) & counted:
                return True
        text = respelled(unit.reading)
        if any(_what_is_counted(each, text) & counted for each in quantities(unit.reading) if each.measure == THINGS):
            return True
    return False


def _of_rows_and_items(quoted: Sequence[Unit], *, is_a_whole: bool) -> set[int]:
    """A table's own size counts where it is quoted as a whole, or is named as the whole: "2 of the 60 invoices"."""
    quoted = [unit for unit in quoted if not (is_computed(unit.passage) and unit.table and unit.table["rows"] == 1)]
    rows = {_identity(unit): unit for unit in quoted if unit.kind == "row" and unit.role == "data"}
    lines = {(unit.passage["id"], unit.passage["text"].count("\n", 0, unit.start)) for unit in quoted if unit.is_item}
    counts = {len(rows), len(lines)}
    numbers = {unit.row for unit in rows.values()}
    for unit in quoted:
        size = unit.table["rows"] if unit.table else 0
        if is_a_whole or not rows or (size > _MOST_ROWS_QUOTED and {1, size} <= numbers):
            counts.add(size)
    return counts - {0}


def _of_its_own_list(rest_of_claim: str, quoted: Sequence[Unit]) -> set[int]:
    """3, for "three areas: pay, travel and leave", if each of them is named in a quote or its heading."""
    before, _, listed = rest_of_claim.partition(": ")
    if quantities(before):  # the list may be of that figure
        return set()
    *items, last = re.split(r"[,;] ", listed)
    items += [last] if last.startswith("and ") else last.split(" and ", 1)
    named = stems(" ".join(f"{unit.section or ''} {unit.reading}" for unit in quoted))
    return {len(items)} if len(items) > 1 and all(stems(item) & named for item in items) else set()


def _identity(row: Unit) -> tuple[object, ...]:
    """The pieces of a wide row are one row."""
    return row.passage["source"] or row.passage["id"], row.table and row.table["id"], row.row


def _of_documents(counted: set[str], passages: Sequence[Passage]) -> set[int]:
    """A contract and its amendment are two documents, but one contract."""
    files = {short_source(each) if each["source"] else each["id"]: each for each in passages}
    counts = {len({each.get("later_than", name) for name, each in files.items()})}
    if counted & _FILES:
        counts.add(len(files))
    if counted & _PARTS:
        counts.add(len(passages))
    names = " ".join(f"{each['source'] or ''} {each.get('title') or ''}" for each in passages)
    is_about_documents = counted & (_FILES | stems(f"{names} contract agreement"))
    return counts if is_about_documents else counts - {1}  # any quote is from one document
