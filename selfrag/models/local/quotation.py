"""Units as an answer shows them. A heading, a date and a word on a disagreement are all that is ever added."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise

from selfrag.models.local.view import View, innermost_heading
from selfrag.records import Passage
from selfrag.text.clean import squeeze
from selfrag.units import Unit
from selfrag.verify.marks import without_footnotes

DISAGREEMENT = "The sources differ. "
OLDER = "An older document differs. "


@dataclass(frozen=True)
class Quotation:
    view: View
    units: Sequence[Unit]  # in order
    with_heading: bool = False  # since the heading may hold the fact

    @property
    def opening(self) -> str:
        """What names the subject: "idle_timeout: " before "The default is 5"."""
        if self.view.term:
            return _label(self.view.term)
        return _label(innermost_heading(self.view.passage)) if self.with_heading else ""

    def texts(self) -> list[str]:
        """One for each run of sentences, each row and each code block."""
        texts = [shown(run) for run in _runs(self.units)]
        if texts and self.units[0].kind != "code" and not self._names_its_term(texts[0]):
            texts[0] = self.opening + texts[0]
        return texts

    def _names_its_term(self, text: str) -> bool:
        """By its last name: "send" for "mail.send(to, body)"."""
        name = self.view.term.rpartition(", ")[2].partition("(")[0].rpartition(".")[2]
        return bool(name) and name in text


def as_of(passage: Passage) -> str:
    """ "As of 2024-03: ", or nothing if its document has no date."""
    date = passage.get("date")
    return f"As of {date}: " if date else ""


def shown(run: Sequence[Unit]) -> str:
    """A code block, a row with its column names, or neighbouring sentences with their lines and list marks."""
    first = run[0]
    if first.kind == "code":
        return first.reading
    if first.kind == "row":
        return without_footnotes(first.reading)
    source = first.passage["text"]
    text = f"- {first.reading}" if first.is_item and source.endswith("- ", 0, first.start) else first.reading
    for before, unit in pairwise(run):
        text += _separator(source[before.end : unit.start], unit) + unit.reading
    return without_footnotes(text)


def verbatim(claim: str, passage: Passage) -> str | None:
    """The passage's own text, if the claim quotes whole units of it. A piece of one can say the opposite."""
    view = View(passage)
    rest = claim.removeprefix(DISAGREEMENT).removeprefix(OLDER).removeprefix(as_of(passage))
    unopened = {rest, rest.removeprefix(_label(view.term)), rest.removeprefix(_label(innermost_heading(passage)))}
    present = [position for position, unit in enumerate(view.units) if shown([unit]) in claim]
    for first, last in combinations_with_replacement(present, 2):
        run = view.units[first : last + 1]
        if len(_runs(run)) == 1 and shown(run) in unopened:
            return passage["text"][run[0].start : run[-1].end]
    return None


def _label(name: str) -> str:
    return f"{name}: " if name else ""


def _runs(units: Sequence[Unit]) -> list[list[Unit]]:
    """Neighbouring sentences form a run. A row or a code block is a run of its own."""
    runs: list[list[Unit]] = []
    for unit in units:
        last = runs[-1][-1] if runs else None
        if last and last.number + 1 == unit.number and {last.kind, unit.kind}.isdisjoint(["row", "code"]):
            runs[-1].append(unit)
        else:
            runs.append([unit])
    return runs


def _separator(gap: str, unit: Unit) -> str:
    """A paragraph or an item starts a line, with its indent and bullet. A line that was only wrapped does not."""
    line_breaks = gap.count("\n")
    if line_breaks > 1 or (line_breaks and unit.is_item):
        margin = gap.rpartition("\n")[2]
        indent = " " * (len(margin) - len(margin.lstrip(" ")))
        return f"\n{indent}{squeeze(margin)} " if margin.strip() else f"\n{indent}"
    return " " if gap else ""
