"""Turns the lines of an unruled table into rows. A row may take several lines, since its cells wrap."""

from selfrag.readers.pdf.bands import Band, column_of
from selfrag.readers.pdf.figures import has_figures
from selfrag.readers.pdf.spans import Line, Span, cell_text
from selfrag.readers.plain import dangles
from selfrag.readers.tables import Bold, Rows

NEXT_LINE_EMS = 1.5  # a baseline less than this below another follows it with no space between
_INDENT_POINTS = 4  # one level of indentation
_FULL_SHARE, _FULL_LENGTH = 0.8, 40  # a label fills its column if it has this much of its width, and this many letters


def body_rows(lines: list[Line], bands: list[Band]) -> Rows:
    """The rows, with each label indented by spaces as it is on the page."""
    margin = min(line[0].left for line in lines)
    rows: Rows = []
    bare_label: Span | None = None  # the label on the line above, if its row has no values yet
    for at, line in enumerate(lines):
        row = _cells(line, bands)
        label = line[0] if row[0] else None
        is_close = at > 0 and line[0].baseline - lines[at - 1][0].baseline < NEXT_LINE_EMS * line[0].size
        if is_close and (_completes(bare_label, label, bands[0]) or _is_overflow(line, label, rows[-1])):
            rows[-1] = _joined(rows[-1], row)
        else:
            if label:
                row[0] = _indented(row[0], label.left - margin)
            rows.append(row)
        has_values = len(line) > 1 or any(rows[-1][1:])
        bare_label = None if has_values else label
    return rows


def _cells(line: Line, bands: list[Band]) -> list[str]:
    """The text that the line has in each column."""
    row = [""] * len(bands)
    for span in line:
        column = column_of(span, bands)
        row[column] = cell_text([span], before=row[column])
    return row


def _completes(bare_label: Span | None, label: Span | None, column: Band) -> bool:
    """Whether a line that has this label, or none, finishes the row that a label with no values began above it.

    "Net cash provided by" goes on with "operating activities  1,200". "Revenue:" does not go on with "Pumps  900".
    """
    if bare_label is None:
        return False
    if label is None:
        return True
    if bare_label.text.endswith(":") or bare_label.bold != label.bold:
        return False
    reaches_far = bare_label.right > column.left + _FULL_SHARE * (column.right - column.left)
    fills_column = reaches_far and len(bare_label.text) > _FULL_LENGTH
    return fills_column or not label.text[0].isupper()


def _is_overflow(line: Line, label: Span | None, row_above: list[str]) -> bool:
    """Whether a line only holds words that did not fit in the row above: few cells, no figure and no new label."""
    if len(line) > len(row_above) / 2 or has_figures(line):
        return False
    return label is None or label.text[0].islower() or dangles(row_above[0])


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """One row of two, cell by cell."""
    return [f"{first} {second}".rstrip() if first else second for first, second in zip(upper, lower, strict=True)]


def _indented(label: str, points: float) -> str:
    text = "  " * round(points / _INDENT_POINTS) + label
    return Bold(text) if isinstance(label, Bold) else text
