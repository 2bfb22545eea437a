"""What a passage is made of: sentences, headings, code blocks and table rows, each of which can be quoted.

A passage carries them as plain JSON. `units_of` reads them, and `with_units` gives them to text from outside.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from selfrag.records import Column, Passage, RowRole, Table, UnitKind, UnitRecord, Value
from selfrag.text.clean import squeeze
from selfrag.units.markdown import find_units
from selfrag.units.measures import Measure, is_only_a_measure, measure_in


@dataclass(frozen=True, slots=True)
class Unit:
    passage: Passage
    number: int  # its position among the passage's units, from 0

    @property
    def _record(self) -> UnitRecord:
        return self.passage["units"][self.number]

    @property
    def kind(self) -> UnitKind:
        return self._record["kind"]

    @property
    def start(self) -> int:
        return self._record["start"]

    @property
    def end(self) -> int:
        return self._record["end"]

    @property
    def text(self) -> str:
        """Verbatim, as the passage shows it."""
        return self.passage["text"][self.start : self.end]

    @property
    def reading(self) -> str:
        """How it reads alone. A row names its columns: "City: Oslo; Staff: 12"."""
        if self.kind == "code":
            return self.text
        if self.kind == "header":
            return read_row([], self.names)
        if self.kind == "row":
            return read_row(self.names, self.cells)
        return squeeze(self.text)

    @property
    def page(self) -> int | None:
        return self._record.get("page", self.passage["page"])

    @property
    def section(self) -> str | None:
        return self._record.get("section", self.passage["section"])

    @property
    def depth(self) -> int | None:
        """Of a list item, from 0."""
        return self._record.get("depth")

    @property
    def is_item(self) -> bool:
        return "depth" in self._record

    @property
    def lead(self) -> list["Unit"]:
        """What leads in to it: a list's lead-in and the items above, a table's caption, or the sentence before code."""
        return [Unit(self.passage, number) for number in self._record.get("lead", [])]

    @property
    def table(self) -> Table | None:
        for table in self.passage.get("tables", []):
            if table["id"] == self._record.get("table"):
                return table
        return None

    @property
    def columns(self) -> list[Column]:
        """Those of its table. A row has one cell for each."""
        table = self.table
        return table["columns"] if table else []

    @property
    def names(self) -> list[str]:
        return [column["name"] for column in self.columns]

    @property
    def row(self) -> int | None:
        """Its number in its table, from 1. The pieces of a row too wide for one passage share theirs."""
        return self._record.get("row")

    @property
    def role(self) -> RowRole:
        return self._record.get("role", "data")

    @property
    def cells(self) -> list[str]:
        """As typed. In a piece of a wide row, those that only other pieces show are empty."""
        cells = self.whole_row
        if "shows" not in self._record:
            return cells
        shown = set(self._record["shows"])
        return [cell if position in shown else "" for position, cell in enumerate(cells)]

    @property
    def whole_row(self) -> list[str]:
        """All its cells. In a piece of a wide row, a long cell that is shown elsewhere is cut short."""
        cells = self._record.get("cells", [])
        return cells + [""] * (len(self.columns) - len(cells))

    @property
    def values(self) -> list[Value]:
        """For each cell of the whole row: its number in the column's unit and scale, its ISO date, or None."""
        values = self._record.get("values", [])
        return values + [None] * (len(self.columns) - len(values))

    @property
    def label_measure(self) -> Measure:
        """What a row's own label states, as "Weight (kg)" does."""
        return measure_in(self.cells[0]) if self.cells else Measure()


def units_of(passage: Passage) -> list[Unit]:
    return [Unit(passage, number) for number in range(len(passage["units"]))]


def units_in(passage: Passage, quote: str) -> list[Unit]:
    """The units that a verbatim quote is made of. There are none if it quotes the passage's heading."""
    units = units_of(passage)
    for first in units:
        if passage["text"].startswith(quote, first.start):
            quoted = [unit for unit in units[first.number :] if unit.end <= first.start + len(quote)]
            if quoted:
                return quoted
    return []


def page_of(passage: Passage, quote: str) -> int | None:
    """The page that a quote stands on. That of its last unit, since only a lead-in comes from an earlier page."""
    quoted = units_in(passage, quote)
    return quoted[-1].page if quoted else passage["page"]


def scale_stated_near(unit: Unit) -> str:
    """The text that gives the scale of this sentence's or row's figures, such as "(In millions)"; or nothing.

    It is looked for upwards through the passage, then downwards, and last in the heading.
    """
    units = units_of(unit.passage)
    upwards, downwards = reversed(units[: unit.number + 1]), units[unit.number + 1 :]
    labels = []
    for each in [*upwards, *downwards]:
        if each.kind in ("sentence", "heading"):
            labels.append(each.reading)
        elif each.role == "group":
            labels.append(each.cells[0])
        elif each.kind == "row":  # a cell such as "£m" may stand anywhere in a long table, unless it repeats the header
            pairs = zip(each.cells, each.columns, strict=True)
            labels += [cell for cell, column in pairs if is_only_a_measure(cell) and cell not in column["path"]]
    return next((label for label in [*labels, unit.section or ""] if measure_in(label).scale > 1), "")


def with_units(passage: Passage, first_table: int = 1) -> Passage:
    """The way in for text from outside the index, which is read as Markdown. The text itself stays as it is.

    Its tables get ids from `first_table` on. One that the passage is a `part` of keeps its id and its rows' numbers.
    """
    if "units" in passage:
        return passage
    return {**passage, **find_units(passage["text"], passage["section"], first_table, passage.get("part"))}


def passage_from(text: str) -> Passage:
    """Text that has no place, such as an answer that is to be cut into sentences."""
    return with_units({"id": "", "text": text, "source": None, "page": None, "section": None})


def read_row(names: Sequence[str], cells: Sequence[str]) -> str:
    """`["City", "Staff"]` and `["Oslo", "12"]` read "City: Oslo; Staff: 12". Empty cells are left out."""
    fields = []
    for position, cell in enumerate(cells):
        name = names[position] if position < len(names) else ""
        if cell:
            fields.append(f"{name}: {cell}" if name else cell)
    return "; ".join(fields).replace(":; ", ": ")  # a cell such as "Default:" names the next
