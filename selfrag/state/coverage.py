"""How much was read, and what an answer therefore leaves open. Code says this, whatever the judges do."""

from collections import Counter
from typing import NamedTuple

from selfrag.records import Passage, is_whole, parts_of, short_source
from selfrag.state import Candidate, Coverage, State
from selfrag.state.progress import supported
from selfrag.text.clean import count
from selfrag.text.words import stems
from selfrag.units import Unit, units_in, units_of


class Tally(NamedTuple):
    """Of the documents that an `each` reading read."""

    matching: int
    not_matching: int
    unknown: int

    def __str__(self) -> str:
        checked = count(sum(self), "document")
        return f"{checked} checked: {self.matching} match, {self.not_matching} do not, {self.unknown} unknown."


def gaps_in_reading(state: State, candidate: Candidate | None = None) -> list[str]:
    """What the readings left out; with a candidate, only those that it rests on."""
    gaps = []
    for coverage in _used_by(state, candidate) if candidate else state.get("coverage", []):
        gaps += coverage["gaps"]
    return gaps


def gaps_in_answer(state: State, candidate: Candidate) -> list[str]:
    gaps = gaps_in_reading(state, candidate) + _cut_tables(state, candidate)
    if left_out := candidate.get("left_out"):
        gaps.append(f"{left_out} of {len(candidate['passages'])} relevant passages did not fit the model's window.")
    if (counted := tally(state, candidate)) and counted.unknown:
        gaps.append(f"It is not known for {count(counted.unknown, 'document')}.")
    return list(dict.fromkeys(gaps))


def extent(state: State, candidate: Candidate) -> str | None:
    """What the readings behind an answer covered. A search is only a sample, and covers nothing."""
    return " ".join(coverage["extent"] for coverage in _used_by(state, candidate)) or None


def tally(state: State, candidate: Candidate) -> Tally | None:
    """The writer sorts the documents. One matches only if a sentence that passed its check quotes it."""
    documents = next((each["documents"] for each in reversed(_used_by(state, candidate)) if each["documents"]), None)
    if not documents:
        return None
    quoted, denied = _quoted_ids(candidate), set(candidate.get("not_matching", []))
    affirmed = set(candidate["matching"]) if "matching" in candidate else quoted - denied
    verdicts: Counter[str] = Counter()
    for ids in documents:
        is_affirmed, is_denied = not affirmed.isdisjoint(ids), not denied.isdisjoint(ids)
        if is_affirmed and not is_denied and not quoted.isdisjoint(ids):
            verdicts["matching"] += 1
        elif is_denied and not is_affirmed:
            verdicts["not matching"] += 1
        else:
            verdicts["unknown"] += 1
    return Tally(verdicts["matching"], verdicts["not matching"], verdicts["unknown"])


def _used_by(state: State, candidate: Candidate) -> list[Coverage]:
    quoted = _quoted_ids(candidate)
    return [coverage for coverage in state.get("coverage", []) if not quoted.isdisjoint(coverage["passages"])]


def _quoted_ids(candidate: Candidate) -> set[str]:
    return {passage["id"] for passage, _ in _quotes(candidate)}


def _quotes(candidate: Candidate) -> list[tuple[Passage, str]]:
    found = []
    for sentence in supported(candidate):
        found += [(candidate["passages"][quote["passage"] - 1], quote["text"]) for quote in sentence["quotes"]]
    return found


def _cut_tables(state: State, candidate: Candidate) -> list[str]:
    """An answer from some rows of a table may be wrong of the whole, unless the question asks for those very rows."""
    gaps, asked = [], stems(state["routing"]["question"])
    for passage, quote in _quotes(candidate):
        parts = parts_of(passage, candidate["passages"])
        if "part" not in passage or passage["part"]["of"] != "table" or is_whole(parts):
            continue
        shown = _rows(parts_of(passage, state["passages"]))
        quoted = [unit for unit in units_in(passage, quote) if unit.kind == "row"]
        if not all(_is_asked_for(row, shown, asked) for row in quoted):
            read, total = len({row.row for row in _rows(parts)}), passage["part"]["total"]
            gaps.append(f"This rests on {read} of the {total:,} rows of a table in {short_source(passage)}.")
    return gaps


def _rows(parts: list[Passage]) -> list[Unit]:
    rows: list[Unit] = []
    for part in parts:
        rows += [unit for unit in units_of(part) if unit.kind == "row" and unit.table == _table_of(part)]
    return rows


def _table_of(part: Passage) -> object:
    return next((table for table in part.get("tables", []) if table["id"] == part["part"]["whole"]), None)


def _is_asked_for(row: Unit, shown: list[Unit], asked: set[str]) -> bool:
    """Whether no other row has the words of the question that this one has: "N-104" in "Who sent invoice N-104?"."""
    named = asked & stems(" ".join(row.whole_row))
    return bool(named) and not any(each.row != row.row and named <= stems(" ".join(each.whole_row)) for each in shown)
