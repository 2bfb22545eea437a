"""A grid as CSV or XLSX. No text, whether a document's or a question's, can become a formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from selfrag.grids.cells import GridCell, GridRow
from selfrag.index.naming import short_names
from selfrag.records import Citation
from selfrag.text.clean import printable, squeeze

Lines = list[list[str]]

MAX_CELL_CHARACTERS = 32_000  # Excel holds 32,767
COLUMN_WIDTH = 40
_NOT_IN_XML = re.compile("[\ufffe\uffff]")
# Just before "=1+1" or "@SUM(A1)". After a semicolon too, where Excel starts a new cell in much of Europe.
_BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=;))(?=[ "]*[-=+@－＝＋＠])')
_GUARD = re.compile(r"""(?:^|(?<=;))'(?=[ "]*[-=+@－＝＋＠])""")  # the apostrophe that `as_csv` puts there


def lines_of(rows: Sequence[GridRow]) -> Lines:
    """A header, then a line for each row."""
    sources = set()
    for row in rows:
        sources.update([row["source"], *row["amendments"]])
    names = dict(zip(sorted(sources), short_names(sources), strict=True))

    header = ["Document", "Title", "Amendments"]
    for cell in rows[0]["cells"]:
        question = cell["question"]
        header += [question, f"Quote: {question}", f"Page: {question}", f"Note: {question}"]
    lines = [header]
    for row in rows:
        line = [names[row["source"]], row["title"], "\n".join(names[source] for source in row["amendments"])]
        for cell in row["cells"]:
            quotes = [citation["quote"] for citation in cell["citations"]]
            places = [_place(citation, row, names) for citation in cell["citations"]]
            line += [cell["answer"], _numbered(quotes), _numbered(places), _note(cell)]
        lines.append(line)
    return lines


def _place(citation: Citation, row: GridRow, names: Mapping[str, str]) -> str:
    """`page 3, Termination`, as far as the file has pages and headings. Where there are amendments, its name leads."""
    parts = []
    if row["amendments"]:
        parts.append(names[str(citation["source"])])
    if citation["page"]:
        parts.append(f"page {citation['page']}")
    if citation["section"]:
        parts.append(citation["section"].rpartition(" > ")[2])
    return ", ".join(parts)


def _numbered(texts: Sequence[str]) -> str:
    """Several are numbered, so that each quote can be matched with its page."""
    if len(texts) == 1 or not any(texts):
        return "".join(texts)
    return "\n".join(f"[{number}] {text}" for number, text in enumerate(texts, 1))


def _note(cell: GridCell) -> str:
    missing = [f"Not answered: {cell['missing']}"] if cell["missing"] else []
    return "\n".join(missing + cell["notes"])


def _fit_for_a_cell(text: str) -> str:
    text = _NOT_IN_XML.sub("\ufffd", printable(text))
    return text if len(text) <= MAX_CELL_CHARACTERS else text[:MAX_CELL_CHARACTERS] + "…"


def as_csv(lines: Lines) -> bytes:
    """Each cell is on one line, and an apostrophe comes before what could be a formula: '=1+1."""
    file = io.StringIO()
    writer = csv.writer(file)
    for line in lines:
        writer.writerow(_BEFORE_A_FORMULA.sub("'", squeeze(_fit_for_a_cell(text))) for text in line)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for the system's code page


def unguarded(cell: str) -> str:
    """A cell of `as_csv` as it was given: '=1+1 is =1+1."""
    return _GUARD.sub("", cell)


def as_xlsx(lines: Lines) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Grid"
    for row, line in enumerate(lines, 1):
        for column, text in enumerate(line, 1):
            if not text:
                continue
            cell = sheet.cell(row, column, _fit_for_a_cell(text))
            cell.data_type = "s"  # else "=1+1" is stored as a formula
            cell.quotePrefix = True  # and it stays text when someone edits the cell
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            cell.font = Font(name="Calibri", size=11, bold=row == 1)
    for column in range(1, len(lines[0]) + 1):
        sheet.column_dimensions[get_column_letter(column)].width = COLUMN_WIDTH
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = sheet.dimensions
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


FORMATS = {".csv": as_csv, ".xlsx": as_xlsx}
