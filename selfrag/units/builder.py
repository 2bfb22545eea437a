"""Record the units of one passage, in the order of its text, and what leads in to each."""

from collections.abc import Sequence

from typing_extensions import TypedDict

from selfrag.records import Row, Table, UnitKind, UnitRecord
from selfrag.text.clean import shorten
from selfrag.text.sentences import sentence_spans

LONG_CELL = 200  # characters
_CAPTION_SENTENCES = 3


class Structure(TypedDict):
    """The keys of a passage that describe its text."""

    units: list[UnitRecord]
    tables: list[Table]


def abridged_cells(cells: Sequence[str]) -> list[str]:
    """Every piece of a wide row carries all its cells, so the long ones are cut short."""
    return [cell if len(cell) <= LONG_CELL else shorten(cell[: LONG_CELL + 1], LONG_CELL) for cell in cells]


class UnitsBuilder:
    """Set `page` and `section` while adding units whose own differ from the passage's."""

    def __init__(self, text: str) -> None:
        self.page: int | None = None
        self.section: str | None = None
        self._text = text
        self._units: list[UnitRecord] = []
        self._tables: dict[int, Table] = {}
        self._prose: list[int] = []  # the sentences since the last list, table, heading or code
        self._list_lead: list[int] | None = None  # None outside a list
        self._open_items: dict[int, int] = {}  # by depth, the first sentence of the last item and of those above it
        self._captions: dict[int, list[int]] = {}  # by table

    def structure(self) -> Structure:
        return {"units": self._units, "tables": list(self._tables.values())}

    def paragraph(self, start: int, end: int, *, is_within_list: bool = False) -> None:
        """One `is_within_list`, such as a note between two steps, does not lead in to the items after it."""
        if is_within_list:
            self._enter_list()
        else:
            self._leave_list()
        for first, last in sentence_spans(self._text[start:end]):
            self._prose.append(len(self._units))
            self._add("sentence", start + first, start + last)

    def item(self, start: int, end: int, depth: int) -> None:
        """The span leaves out a bullet, and holds a number."""
        lead_in = self._enter_list()
        above = {level: number for level, number in self._open_items.items() if level < depth}
        self._open_items = above | {depth: len(self._units)}
        self._prose = []
        for first, last in sentence_spans(self._text[start:end]):
            unit = self._add("sentence", start + first, start + last, [*lead_in, *above.values()])
            unit["depth"] = depth

    def heading(self, start: int, end: int) -> None:
        self._add("heading", start, end)
        self._prose = []
        self._leave_list()

    def code(self, start: int, end: int) -> None:
        follows_a_sentence = bool(self._units) and self._units[-1]["kind"] == "sentence"
        self._add("code", start, end, [len(self._units) - 1] if follows_a_sentence else [])
        self._prose = []

    def caption(self) -> list[str]:
        """The sentences that would be the caption of a table added now."""
        return [self._text_of(number) for number in self._caption_units()]

    def header(self, start: int, end: int, table: Table) -> None:
        self._add_to_table("header", start, end, table)

    def row(self, start: int, end: int, table: Table, row: Row, shows: list[int] | None = None) -> None:
        """`shows` names the columns in this span, if it is only a piece of the row."""
        unit = self._add_to_table("row", start, end, table)
        unit["row"] = row.number
        unit["cells"] = row.cells
        if row.values:
            unit["values"] = row.values
        if row.role != "data":
            unit["role"] = row.role
        if shows is not None:
            unit["shows"] = shows

    def sentence_of_cell(self, start: int, end: int) -> None:
        """A further sentence of a long cell. The piece of its row that was added last leads in to it."""
        rows = [number for number, unit in enumerate(self._units) if unit["kind"] == "row"]
        self._add("sentence", start, end, rows[-1:])

    def _enter_list(self) -> list[int]:
        """The lead-in of the list that is open, or that starts here."""
        if self._list_lead is None:
            self._list_lead = self._prose[-1:]
        return self._list_lead

    def _leave_list(self) -> None:
        self._list_lead, self._open_items = None, {}

    def _add_to_table(self, kind: UnitKind, start: int, end: int, table: Table) -> UnitRecord:
        if table["id"] not in self._tables:
            self._tables[table["id"]] = table
            self._captions[table["id"]] = self._caption_units()
        self._prose = []
        self._leave_list()
        unit = self._add(kind, start, end, self._captions[table["id"]])
        unit["table"] = table["id"]
        return unit

    def _caption_units(self) -> list[int]:
        """The sentence just above a table, and before it any lines with no full stop, such as a title."""
        caption = self._prose[-1:]
        for number in reversed(self._prose[-_CAPTION_SENTENCES:-1]):
            if self._text_of(number).endswith("."):
                break
            caption.insert(0, number)
        return caption

    def _text_of(self, number: int) -> str:
        return self._text[self._units[number]["start"] : self._units[number]["end"]]

    def _add(self, kind: UnitKind, start: int, end: int, lead: Sequence[int] = ()) -> UnitRecord:
        unit: UnitRecord = {"kind": kind, "start": start, "end": end}
        if self.page is not None:
            unit["page"] = self.page
        if self.section is not None:
            unit["section"] = self.section
        if lead:
            unit["lead"] = list(lead)
        self._units.append(unit)
        return unit
