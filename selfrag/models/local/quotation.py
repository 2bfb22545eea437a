"""Units as an answer shows them. A heading, a date and a word on a disagreement are all that is ever added."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, pairwise

from selfrag.models.local import fitted
from selfrag.models.local.novelty import novelty
from selfrag.models.local.view import View
from selfrag.records import Passage
from selfrag.text.clean import squeeze
from selfrag.text.words import keywords, stem, stems, word_set, words
from selfrag.units import Unit
from selfrag.verify.marks import without_footnotes

DISAGREEMENT = "The sources differ. "
OLDER = "An older document differs. "
_FORBIDDING = word_set("no not never don avoid banned forbidden prohibited excluded exclusions myths")


@dataclass(frozen=True)
class Quotation:
    view: View
    units: Sequence[Unit]  # in order
    with_heading: bool = False  # a name in code is shown even without

    def texts(self) -> list[str]:
        """One for each run of sentences, each row and each code block."""
        texts = [shown(run) for run in _runs(self.units)]
        if texts and self.units[0].kind != "code":
            texts[0] = _label(self._subject(" ".join(texts)), self.units[0]) + texts[0]
        return texts

    def _subject(self, said: str) -> str:
        """The headings that give the units their sense, but for those that add nothing to what is `said`.

        "idle_timeout" goes before "The default is 5", and "Not allowed" before "2. Tow a trailer".
        """
        view = self.view
        if view.term:  # by its last name: "send" for "mail.send(to, body)"
            name = view.term.rpartition(", ")[2].partition("(")[0].rpartition(".")[2]
            return "" if name and name in said else view.term
        if not self.with_heading:
            return ""
        is_a_bare_list = self.units[0].is_item and len(view.headings) == 1
        needed = []
        for heading in view.headings:
            # A title names the document, as the citation does. But it may be all that says what a list is.
            is_only_a_title = heading == view.passage.get("title") and not is_a_bare_list
            if _forbids(heading) or (not is_only_a_title and _adds_to(heading, said)):
                needed.append(heading)
        return ", ".join(needed)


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
    subjects = [view.term]
    for number in range(1, len(view.headings) + 1):
        subjects += map(", ".join, combinations([each for each in view.headings if each in rest], number))
    present = [position for position, unit in enumerate(view.units) if shown([unit]) in claim]
    for first, last in combinations_with_replacement(present, 2):
        run = view.units[first : last + 1]
        labels = ["", *(_label(subject, run[0]) for subject in subjects)]
        if len(_runs(run)) == 1 and any(rest == label + shown(run) for label in labels):
            return passage["text"][run[0].start : run[-1].end]
    return None


def _forbids(heading: str) -> bool:
    return not _FORBIDDING.isdisjoint(words(heading))


def _adds_to(heading: str, said: str) -> bool:
    """By a figure or a word with no synonym: "Interns" adds to "Wages are paid", and "Pay" does not."""
    known = stems(said)
    for word in keywords(heading):
        if stem(word) not in known and (not word.isalpha() or novelty([word], heading, said) >= fitted.A_SYNONYM):
            return True
    return False


def _label(subject: str, first: Unit) -> str:
    """ "Sick days: " or "Who pays? ", to go before the `first` unit. A list starts on the next line."""
    if not subject:
        return ""
    closed = subject if subject.endswith((":", "?", ".", "!")) else f"{subject}:"
    return f"{closed}\n" if first.is_item else f"{closed} "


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
