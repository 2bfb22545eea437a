"""The paragraphs and table rows of an RTF file, on their way into the outline."""

from dataclasses import dataclass

from selfrag.readers.limits import MAX_CELLS, too_large
from selfrag.readers.outline import Outline
from selfrag.readers.tables import Rows, add_table


@dataclass
class CellShape:
    right_edge: int = 0
    continues_above: bool = False
    continues_left: bool = False


class Body:
    def __init__(self, outline: Outline) -> None:
        self.text: list[str] = []  # of the open paragraph or cell
        self.mark: list[str] = []  # its bullet or number
        self.shapes = [CellShape()]  # of the open row's cells; the last is still being described
        self._outline = outline
        self._cells: list[str] = []
        self._rows: list[list[tuple[int, str]]] = []  # each cell's right edge and text

    def end_paragraph(self, heading_level: int | None, depth: int) -> None:
        self.end_table()
        mark, text = self._take()
        if heading_level is not None:
            self._outline.heading(heading_level, f"{mark} {text}")
        elif mark:
            is_bullet = not any(map(str.isalnum, mark)) or mark == "o"
            self._outline.item(f"{'-' if is_bullet else mark} {text}", depth)
        else:
            self._outline.prose(text)

    def end_cell(self) -> None:
        self._cells.append(" ".join(self._take()).strip())

    def end_row(self) -> None:
        """A merged cell is repeated in each place that it covers."""
        above = dict(self._rows[-1]) if self._rows else {}
        row: list[tuple[int, str]] = []
        for number, text in enumerate(self._cells):
            edge = row[-1][0] + 1 if row else 0
            shape = self.shapes[number] if number < len(self.shapes) - 1 else CellShape(edge)
            if shape.continues_above:
                text = above.get(shape.right_edge, text)
            elif shape.continues_left and row:
                text = row[-1][1]
            row.append((max(shape.right_edge, edge), text))
        self._rows.append(row)
        self._cells = []

    def end_table(self) -> None:
        if self._cells:
            self.end_row()
        if self._rows:
            add_table(self._outline, self._grid())
        self._rows = []

    def _grid(self) -> Rows:
        """The row with the most cells gives the columns. A wider cell fills each column whose middle it covers."""
        edges = [edge for edge, _ in max(self._rows, key=len)]
        if len(edges) * len(self._rows) > MAX_CELLS:
            raise too_large(f"{MAX_CELLS:,} cells in a table")
        middles = [(left + right) / 2 for left, right in zip([0, *edges], edges, strict=False)]
        grid = []
        for row in self._rows:
            cells: list[str] = []
            for edge, text in row:
                cells.append(text)
                while len(row) < len(edges) and len(cells) < len(edges) and middles[len(cells)] < edge:
                    cells.append(text)
            is_a_title = len(row) == 1
            grid.append(cells[:1] if is_a_title else cells)
        return grid

    def _take(self) -> tuple[str, str]:
        """The open mark and text. RTF gives a character past 65535 as two halves, which are joined here."""
        mark, text = "".join(self.mark).strip(), "".join(self.text)
        self.mark.clear()
        self.text.clear()
        return mark, text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
