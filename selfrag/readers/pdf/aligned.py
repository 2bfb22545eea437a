"""Finds tables by the gaps that run down between their columns, as in a financial statement."""

import re
from dataclasses import replace
from typing import NamedTuple

from selfrag.readers.pdf.aligned_header import count_header_lines, header_row, lines_above
from selfrag.readers.pdf.aligned_rows import NEXT_LINE_EMS, body_rows
from selfrag.readers.pdf.bands import Band, bands_of, column_of, merged
from selfrag.readers.pdf.figures import has_figures, with_whole_figures
from selfrag.readers.pdf.row_spans import with_centred_cells_repeated
from selfrag.readers.pdf.spans import GUTTER_EMS, Box, Line, Span, join, lines_of
from selfrag.readers.tables import VALUE, Rows

_LIST_MARK = re.compile(r"\W|\(?\w{1,2}[.)]|\[\w+\]|\d+(\.\d+)+\.?")  # "•", "(a)", "12.", "[Lee20]" or "4.1.2"
_CONTENTS_LINE = re.compile(r"(?:\. ?){5}\s*(?:\d{1,4}|[ivx]+)$")  # the end of "Preface . . . . . . vii"
_MAX_LABEL_LINES = 4  # between two rows
_MAX_ROW_STEP_EMS = 3.5  # from one baseline down to the next
_MAX_SIZE_CHANGE = 0.2  # from one row to the next, as a share of the font's size
_MAX_SIZE_CHANGE_AFTER_FIRST = 0.3  # the first row may be a header
_WIDE_GAP_EMS = 2


class _Body(NamedTuple):
    """Lines that keep to the same columns."""

    lines: list[Line]
    bands: list[Band]


def with_aligned_tables(spans: list[Span], rules: list[Box]) -> list[Span]:
    """One span for each line of a page's column, or for each run of lines that is a table. Contents lines go."""
    lines = [with_whole_figures(line) for line in lines_of(spans) if not _CONTENTS_LINE.search(line[-1].text)]
    # Figures show the columns best, so their tables are found first.
    lines = _with_tables(lines, rules, of_figures=True)
    lines = _with_tables(lines, rules, of_figures=False)
    return [join(line) for line in lines]


def _with_tables(lines: list[Line], rules: list[Box], *, of_figures: bool) -> list[Line]:
    """Replace the lines of each table by one span that holds its cells.

    A table of figures is found from its first row of figures, and takes its header back from the lines already passed.
    Any other is found from its first line with a gap.
    """
    passed: list[Line] = []
    at = 0
    while at < len(lines):
        may_start_table = has_figures(lines[at]) if of_figures else len(lines[at]) > 1
        if may_start_table:
            body = _body_from(lines, at)
            above = lines_above(passed, lines[at], body.bands) if of_figures else []
            table = _table(above, body, rules)
            if table:
                del passed[len(passed) - len(above) :]
                passed.append([table])
                at += len(body.lines)
                continue
        passed.append(lines[at])
        at += 1
    return passed


def _body_from(lines: list[Line], start: int) -> _Body:
    """Take lines from `start` for as long as they keep to the same columns, which widen to hold them.

    A label that stands alone, such as "Expenses:", is taken only if another row follows, or if it ends the last label.
    """
    bands, end = bands_of(lines[start]), start + 1
    for at in range(start + 1, len(lines)):
        line, first, above = lines[at], lines[at][0], lines[at - 1][0]
        is_second = at == start + 1
        if _breaks_off(above, first, is_second) or at - end > _MAX_LABEL_LINES:
            break
        step = first.baseline - above.baseline
        if len(line) == 1 and first.left < bands[0].right + first.size:
            is_prose = first.right > bands[1].right - first.size and not first.bold
            if is_prose:
                break
            if at == end and step < NEXT_LINE_EMS * first.size and first.text[0].islower():
                end += 1
            continue
        widened = merged(bands + bands_of(line), gap=GUTTER_EMS * first.size / 4)
        if len(widened) < len(bands) or not _has_one_span_a_column(line, widened):
            break
        starts_next_table = not is_second and _is_header(line, bands) and has_figures(lines[start])
        is_stray_text = len(line) == 1 and step > NEXT_LINE_EMS * first.size and not VALUE.fullmatch(first.text)
        if starts_next_table or is_stray_text:
            break
        bands, end = widened, at + 1
    return _Body(lines[start:end], bands)


def _breaks_off(above: Span, span: Span, is_second_line: bool) -> bool:
    """Whether a line cannot be in the table above it: it is a table itself, far below, or in another size."""
    max_change = _MAX_SIZE_CHANGE_AFTER_FIRST if is_second_line else _MAX_SIZE_CHANGE
    is_resized = abs(span.size - above.size) > max_change * span.size
    is_far = span.baseline - above.baseline > _MAX_ROW_STEP_EMS * span.size
    return bool(span.cells) or is_resized or is_far


def _has_one_span_a_column(line: Line, bands: list[Band]) -> bool:
    return len({column_of(span, bands) for span in line}) == len(line)


def _is_header(line: Line, bands: list[Band]) -> bool:
    """Whether a line names columns: it has several spans and no figure, and is bold or has no label."""
    return len(line) > 1 and not has_figures(line) and (line[0].left > bands[0].right or line[-1].bold)


def _table(above: list[Line], body: _Body, rules: list[Box]) -> Span | None:
    """One span with the cells of all these lines, unless they turn out to be no table."""
    bands = body.bands
    heads = count_header_lines(above, bands)
    header = [header_row(line, bands, rules) for line in above[:heads]]
    cells = header + body_rows(with_centred_cells_repeated(above[heads:] + body.lines), bands)
    if _is_too_small(cells, body.lines) or _is_list(cells) or _is_code(body.lines):
        return None
    top_line = join((above + body.lines)[0])
    return replace(top_line, text="", left=bands[0].left, right=bands[-1].right, cells=cells, heads=heads)


def _is_too_small(cells: Rows, lines: list[Line]) -> bool:
    """One row is no table, and two rows of two cells may line up by chance, unless their gaps are wide."""
    if len(cells) == 2 and len(cells[0]) == 2:
        return not all(map(_has_wide_gap, lines))
    return len(cells) < 2


def _has_wide_gap(line: Line) -> bool:
    return len(line) > 1 and line[1].left - line[0].right > _WIDE_GAP_EMS * line[0].size


def _is_list(cells: Rows) -> bool:
    """Whether there are two columns, and the first holds only marks such as "(a)"."""
    return len(cells[0]) == 2 and all(_LIST_MARK.fullmatch(row[0].strip()) for row in cells if all(row))


def _is_code(lines: list[Line]) -> bool:
    return all(join(line).fixed for line in lines)
