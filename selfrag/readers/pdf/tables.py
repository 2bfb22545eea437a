"""Tables, found by their ruled lines or by the gaps that run down between their columns."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pdfplumber.table import cells_to_tables, edges_to_intersections, intersections_to_cells, merge_edges

from selfrag.readers.pdf.spans import GUTTER, Span, join, rows, runs

Rule = tuple[float, float, float, float]  # left, top, right, bottom

_TOLERANCE = 3
_MAX_CROSSINGS = 5000  # past this it is graph paper, and the search for cells is slow
_MARKER = re.compile(r"\W|\(?\w{1,2}[.)]|\[\w+\]|\d+(\.\d+)+\.?")
_CONTENTS_LINE = re.compile(r"(?:\. ?){5}\s*(?:\d{1,4}|[ivx]+)$")
_WRAPPED = re.compile(r"(?<=[a-z]-) (?=[a-z])")


def ruled_tables(rules: list[Rule], words: list[Span]) -> tuple[list[Span], list[Span]]:
    """The tables, and the words outside them."""
    edges = merge_edges([_edge(*rule) for rule in rules], _TOLERANCE, _TOLERANCE, _TOLERANCE, _TOLERANCE)
    upright = sum(edge["orientation"] == "v" for edge in edges)
    if upright * (len(edges) - upright) > _MAX_CROSSINGS:
        return [], words
    tables = []
    for boxes in cells_to_tables(intersections_to_cells(edges_to_intersections(edges, _TOLERANCE, _TOLERANCE))):
        cells, inside = _fill(boxes, words)
        if sum(sum(map(bool, row)) > 1 for row in cells) > 1:  # else it is a frame or a drawing
            first, left, right = inside[0], min(box[0] for box in boxes), max(box[2] for box in boxes)
            tables.append(Span("", left, right, first.baseline, first.size, order=first.order, cells=cells))
            taken = set(map(id, inside))
            words = [word for word in words if id(word) not in taken]
    return tables, words


def _edge(left: float, top: float, right: float, bottom: float) -> dict[str, Any]:
    sides = {"x0": left, "top": top, "doctop": top, "x1": right, "bottom": bottom}
    width, height = right - left, bottom - top
    return {**sides, "width": width, "height": height, "orientation": "h" if width > height else "v"}


def _fill(boxes: list[Rule], words: list[Span]) -> tuple[list[list[str]], list[Span]]:
    """A cell that spans rows or columns is repeated in each, so that every row stands alone."""
    lefts, tops = sorted({box[0] for box in boxes}), sorted({box[1] for box in boxes})
    cells, inside = [[""] * len(lefts) for _ in tops], []
    for left, top, right, bottom in sorted(boxes, key=lambda box: box[1]):
        held = [w for w in words if top <= w.baseline - w.size / 3 < bottom and left <= (w.left + w.right) / 2 < right]
        inside += held
        text = _WRAPPED.sub("", " ".join(span.text for span in runs(held)))
        first, last = lefts.index(left), bisect(lefts, right - 1)
        for row in cells[tops.index(top) : bisect(tops, bottom - 1)]:
            row[first:last] = [text] + [text if first else ""] * (last - first - 1)
    return [list(row) for row in zip(*filter(any, zip(*filter(any, cells), strict=True)), strict=True)], inside


def with_aligned_tables(spans: list[Span]) -> Iterator[Span]:
    """The lines of one column, with each run of lines that has aligned gaps made into a table."""
    lines, at = [row for row in rows(spans) if not _CONTENTS_LINE.search(join(row).text)], 0
    while at < len(lines):
        count, bands = _aligned(lines, at)
        cells = _cells(lines[at : at + count], bands)
        if _is_table(cells, lines[at : at + count]):
            yield replace(join(lines[at]), text="", cells=cells)
            at += count
        else:
            yield join(lines[at])
            at += 1


def _aligned(lines: list[list[Span]], start: int) -> tuple[int, list[tuple[float, float]]]:
    """How many lines from `start` keep to the same columns, and how far each column reaches."""
    bands = [(span.left, span.right) for span in lines[start]]
    if len(bands) < 2:
        return 0, []
    end = start + 1
    while end < len(lines):
        line, size = lines[end], lines[end][0].size
        drop = line[0].baseline - lines[end - 1][0].baseline
        merged = _merge(bands + [(span.left, span.right) for span in line], GUTTER * size / 2)
        is_stray = len(line) == 1 and (line[0].left < bands[0][1] or drop > 1.5 * size)
        is_resized = abs(size - lines[end - 1][0].size) > (0.1 if end > start + 1 else 0.3) * size
        if line[0].cells or len(merged) < len(bands) or is_stray or is_resized or drop > 3 * size:
            break
        bands, end = merged, end + 1
    return end - start, bands


def _merge(bands: list[tuple[float, float]], gap: float) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for left, right in sorted(bands):
        if merged and left - merged[-1][1] < gap:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged


def _cells(lines: list[list[Span]], bands: list[tuple[float, float]]) -> list[list[str]]:
    """A line with nothing in the first column and little in the rest continues the cells above it."""
    lefts = [left for left, _ in bands]
    cells: list[list[str]] = []
    for line in lines:
        if not cells or line[0].left <= bands[0][1] or len(line) > max(1, len(bands) / 2):
            cells.append([""] * len(bands))
        for span in line:
            column = bisect(lefts, span.left) - 1
            cells[-1][column] = _WRAPPED.sub("", f"{cells[-1][column]} {span.text}".strip())
    return cells


def _is_table(cells: list[list[str]], lines: list[list[Span]]) -> bool:
    """Lists and code have aligned gaps too."""
    if len(cells) < 2 or (len(cells) == 2 and len(cells[0]) == 2):
        return False
    is_list = len(cells[0]) == 2 and all(_MARKER.fullmatch(row[0]) for row in cells)
    return not is_list and not all(span.fixed for line in lines for span in line)
