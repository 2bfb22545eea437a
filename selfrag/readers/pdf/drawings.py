"""What a page draws apart from its text: ruled lines, dots and pictures."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix, PdfPage

from selfrag.readers.pdf.frame import Frame, Point
from selfrag.readers.pdf.spans import Box, Span

_MAX_OBJECTS = 20_000  # more than a table has: a drawing
_MAX_SEGMENTS = 2000  # of one path
_MAX_FORM_DEPTH = 3
_RULE_POINTS = 3  # a rule is thinner than this, and longer
_MIN_DOT_POINTS, _MAX_DOT_POINTS = 2, 7
_ROUNDNESS_POINTS = 0.5  # the most by which a dot's width and height differ
_STRIKE_LOW_EMS, _STRIKE_HIGH_EMS = 0.2, 0.45  # above the baseline

Handle = Any  # a pointer to one of PDFium's objects


class Drawings:
    def __init__(self, page: PdfPage, frame: Frame) -> None:
        self.rules: list[Box] = []  # straight strokes and thin bars
        self.dots: list[Box] = []  # which may be a list's bullets
        self.pictures: list[Box] = []
        self._frame = frame
        self._flat_rules: dict[int, list[Box]] = defaultdict(list)  # by their distance from the top, rounded
        self._edges = [ctypes.c_float() for _ in range(4)]  # for PDFium to write into
        for at in range(min(pdfium.FPDFPage_CountObjects(page.raw), _MAX_OBJECTS)):
            self._add(pdfium.FPDFPage_GetObject(page.raw, at), matrix=None, depth=0)

    def strike_out(self, word: Span) -> bool:
        """Whether a rule runs through the word from end to end, at the height of its small letters."""
        if not self._flat_rules:
            return False
        highest = round(word.baseline - _STRIKE_HIGH_EMS * word.size)
        lowest = round(word.baseline - _STRIKE_LOW_EMS * word.size)
        for y in range(highest, lowest + 1):
            for rule in self._flat_rules.get(y, ()):
                if rule.left < word.left + 1 and rule.right > word.right - 1:
                    return True
        return False

    def _add(self, item: Handle, matrix: PdfMatrix | None, depth: int) -> None:
        """Note one object. A form is a group of objects; `matrix` places those of the forms around this one."""
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            self._add_path(item, matrix)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            self.pictures.append(self._bounds(item, matrix))
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _MAX_FORM_DEPTH:
            inner = _matrix_of(item).multiply(matrix) if matrix else _matrix_of(item)
            for at in range(min(pdfium.FPDFFormObj_CountObjects(item), _MAX_OBJECTS)):
                self._add(pdfium.FPDFFormObj_GetObject(item, at), inner, depth + 1)

    def _add_path(self, path: Handle, matrix: PdfMatrix | None) -> None:
        """Note a dot, a thin bar, or the sides of an outlined shape. A wide fill is a stripe, and rules nothing."""
        bounds = self._bounds(path, matrix)
        width, height = bounds.width, bounds.height
        if _MIN_DOT_POINTS < width < _MAX_DOT_POINTS and abs(width - height) < _ROUNDNESS_POINTS:
            self.dots.append(bounds)
        elif min(width, height) < _RULE_POINTS:
            self._add_if_rule(bounds)
        elif _is_outlined(path):
            for start, end in _straight_segments(path):
                self._add_if_rule(self._box(start, end, matrix))

    def _add_if_rule(self, box: Box) -> None:
        width, height = box.width, box.height
        if min(width, height) < _RULE_POINTS < max(width, height):
            self.rules.append(box)
            if height < _RULE_POINTS:
                self._flat_rules[round((box.top + box.bottom) / 2)].append(box)

    def _bounds(self, item: Handle, matrix: PdfMatrix | None) -> Box:
        left, bottom, right, top = self._edges
        pdfium.FPDFPageObj_GetBounds(item, left, bottom, right, top)
        return self._box((left.value, bottom.value), (right.value, top.value), matrix)

    def _box(self, corner: Point, opposite: Point, matrix: PdfMatrix | None) -> Box:
        if matrix:
            return self._frame.box(matrix.on_point(*corner), matrix.on_point(*opposite))
        return self._frame.box(corner, opposite)


def _matrix_of(item: Handle) -> PdfMatrix:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix)


def _is_outlined(path: Handle) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    return bool(pdfium.FPDFPath_GetDrawMode(path, fill, stroke) and stroke.value)


def _straight_segments(path: Handle) -> Iterator[tuple[Point, Point]]:
    """The start and end of each straight line in a path. Its curves are left out."""
    matrix, x, y = _matrix_of(path), ctypes.c_float(), ctypes.c_float()
    start = None
    for at in range(min(pdfium.FPDFPath_CountSegments(path), _MAX_SEGMENTS)):
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        end = matrix.on_point(x.value, y.value)
        if start is not None and pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_LINETO:
            yield start, end
        start = end
