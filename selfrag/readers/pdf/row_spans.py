"""A cell that spans rows, in a table with no upright rules. Its text is copied to each of those rows.

Nothing marks such a cell but the rules that stop short of it, and its place at the top or in the middle of its rows.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from selfrag.readers.pdf.bands import Band, bands_of, merged
from selfrag.readers.pdf.spans import GUTTER_EMS, Box, Line, Span, join, lines_of
from selfrag.readers.tables import VALUE, YEAR

_SAME_HEIGHT_POINTS = 2
_MIN_RULE_POINTS = 100
_MIN_RULES = 3  # above the header, below it, and below the rows
_ROW_STEP_EMS = 1.35  # lines of words that are closer than this are one cell that wraps
_CENTRED_EMS = 0.4
_MAX_LABEL = 80


class _Rule(NamedTuple):
    y: float
    band: Band


class _Cell(NamedTuple):
    spans: list[Span]
    rows: list[float]  # the baselines of those that it reaches
    is_sure: bool = True  # else it may be the one value of a column that is otherwise empty


def with_spanning_cells_repeated(spans: list[Span], boxes: list[Box]) -> list[Span]:
    rules = _level_rules(boxes)
    by_extent: dict[tuple[int, int], list[_Rule]] = defaultdict(list)
    for rule in rules:
        if rule.band.right - rule.band.left > _MIN_RULE_POINTS:
            by_extent[round(rule.band.left / 5), round(rule.band.right / 5)].append(rule)
    for frame in by_extent.values():
        if len(frame) < _MIN_RULES:
            continue
        found = []
        for upper, lower in pairwise(frame[1:]):
            strip = [span for span in spans if upper.y < span.baseline < lower.y and span.text]
            if len(strip) > 2 and all(upper.band.holds(span.centre) for span in strip):
                found += _spanning_cells(strip, [rule for rule in rules if upper.y < rule.y < lower.y])
        spans = _with_copies(spans, [cell for cell in found if cell.is_sure or _recurs(cell, found)])
    return spans


def with_centred_cells_repeated(lines: list[Line]) -> list[Line]:
    """The same for the lines of a table with no rules. There only a text that stands between two rows shows a span."""
    spans = list(chain.from_iterable(lines))
    if len(lines) < 3 or all(len(line) > 1 for line in lines):
        return lines
    cells = _spanning_cells(spans, [])
    if not any(map(_is_between_rows, cells)):
        return lines
    return lines_of(_with_copies(spans, cells))


def _is_between_rows(cell: _Cell) -> bool:
    text = cell.spans[0]
    return len(cell.spans) == 1 and all(abs(row - text.baseline) > _CENTRED_EMS * text.size for row in cell.rows)


def _recurs(cell: _Cell, cells: list[_Cell]) -> bool:
    """Whether another group of rows has such a cell in the same column."""
    own = cell.spans[0]
    others = [other.spans[0] for other in cells if other is not cell]
    return any(other.left < own.right and own.left < other.right for other in others)


def _level_rules(boxes: list[Box]) -> list[_Rule]:
    """From the top down, with those that continue each other made one."""
    by_height: dict[int, list[Band]] = defaultdict(list)
    for box in boxes:
        if box.width > box.height:
            by_height[round(box.top / _SAME_HEIGHT_POINTS)].append(Band(box.left, box.right))
    rules = []
    for height, bands in sorted(by_height.items()):
        rules += [_Rule(height * _SAME_HEIGHT_POINTS, band) for band in merged(bands, gap=_SAME_HEIGHT_POINTS)]
    return rules


def _spanning_cells(strip: list[Span], inner_rules: list[_Rule]) -> list[_Cell]:
    """Those between two rules that run across the table."""
    bands = merged(bands_of(strip), gap=GUTTER_EMS * strip[0].size)
    columns = [lines_of(span for span in strip if band.holds(span.centre)) for band in bands]
    most_lines = max(map(len, columns))
    full = [column for column in columns if len(column) == most_lines]
    if len(full) == len(columns) or not _are_rows(full):
        return []
    rows = [line[0].baseline for line in full[0]]
    cells = []
    for at, (band, column) in enumerate(zip(bands, columns, strict=True)):
        if len(column) == most_lines:
            continue
        ruled_beside = _is_ruled_only_beside(band, rows, inner_rules)
        are_labels = at < columns.index(full[0]) and _are_labels(column)
        borders = [rule.y for rule in inner_rules if rule.band.holds(band.centre)]
        found = []
        for top, bottom in pairwise([rows[0] - strip[0].size, *borders, rows[-1] + strip[0].size]):
            own_rows = [row for row in rows if top < row < bottom]
            own_lines = [line for line in column if top < line[0].baseline < bottom]
            found += _cells(own_lines, own_rows, is_ruled_beside=ruled_beside, may_be_at_top=are_labels)
        found = [cell for cell in found if len(cell.rows) > 1]
        is_sure = ruled_beside or are_labels or any(map(_is_between_rows, found))
        cells += [cell._replace(is_sure=is_sure) for cell in found if is_sure or len(column) == 1]
    return cells


def _are_rows(columns: list[list[Line]]) -> bool:
    """Whether the lines of these columns are several rows, and not one row whose cells wrap."""
    if len(columns[0]) < 2:
        return False
    for column in columns:
        if all(VALUE.fullmatch(line[0].text) and not YEAR.fullmatch(line[0].text) for line in column):
            return True
    for column in columns:
        steps = [(lower[0].baseline - upper[0].baseline) / (upper[0].size or 1) for upper, lower in pairwise(column)]
        starts_alike = len({line[0].text[0].islower() for line in column}) == 1
        if not starts_alike or (min(steps) < _ROW_STEP_EMS and len(columns) == 1) or column[-1][0].bold:
            return False
    return True


def _is_ruled_only_beside(band: Band, rows: list[float], rules: list[_Rule]) -> bool:
    """Whether a rule parts every two rows, and some stop short of this column. A sum has one only above its total."""
    stops_short = False
    for upper, lower in pairwise(rows):
        between = [rule for rule in rules if upper < rule.y < lower]
        if not between:
            return False
        if not any(rule.band.holds(band.centre) for rule in between):
            stops_short = True
    return stops_short


def _are_labels(column: list[Line]) -> bool:
    """A figure is none, unless it is a year: the first of a column often stands apart, because of its "$"."""
    for line in column:
        text = line[0].text
        is_a_name = any(map(str.isalpha, text)) or YEAR.fullmatch(text)
        if len(line) > 1 or len(text) > _MAX_LABEL or text.endswith(":") or not is_a_name:
            return False
    return True


def _cells(lines: list[Line], rows: list[float], *, is_ruled_beside: bool, may_be_at_top: bool) -> list[_Cell]:
    """Share the rows among the texts of a column: all to one at the top, or to each those that it is centred on."""
    texts = _wrapped_texts(lines)
    if not texts or not rows:
        return []
    tolerance = _CENTRED_EMS * lines[0][0].size
    is_at_top = may_be_at_top and abs(texts[0][0].baseline - rows[0]) < tolerance
    if len(texts) == 1 and (is_ruled_beside or is_at_top):
        return [_Cell(texts[0], rows)]
    cells = []
    for text in texts:
        middle = (text[0].baseline + text[-1].baseline) / 2
        reaches = [at + 1 for at, row in enumerate(rows) if abs((rows[0] + row) / 2 - middle) < tolerance]
        if not reaches:
            return []
        cells.append(_Cell(text, rows[: reaches[0]]))
        rows = rows[reaches[0] :]
    return [] if rows else cells


def _wrapped_texts(lines: list[Line]) -> list[list[Span]]:
    texts: list[list[Span]] = []
    for line in lines:
        if texts and line[0].baseline - texts[-1][-1].baseline < _ROW_STEP_EMS * line[0].size:
            texts[-1] += line
        else:
            texts.append(list(line))
    return texts


def _with_copies(spans: list[Span], cells: list[_Cell]) -> list[Span]:
    for cell in cells:
        whole = replace(join(cell.spans), text=" ".join(span.text for span in cell.spans))
        spans = [span for span in spans if span not in cell.spans] + [replace(whole, baseline=row) for row in cell.rows]
    return spans
