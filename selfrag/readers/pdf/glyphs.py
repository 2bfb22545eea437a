"""The phrases and ruled lines of one page, from PDFium. Each call into it costs, so most words take only a few."""

import ctypes
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from selfrag.readers.limits import too_large
from selfrag.readers.pdf.spans import Rule, Span

_MAX_GLYPHS = 200_000  # on a page
_MAX_OBJECTS = 20_000  # more than a table has: a drawing
_PHRASE_GAP = 0.45  # in font sizes; wider than a space, and narrower than the padding of two cells
_WORD = re.compile(r"[^\s\0\x02\ufffe]+[\x02\ufffe]?")  # PDFium has its own signs for a hyphen that ends a line
_BOLD = re.compile(r"bold|black|demi|cmbx|sfbx|-medi", re.IGNORECASE)
_FIXED = re.compile(r"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)
_TURNS = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}  # the direction in which text runs


class _Look(NamedTuple):
    size: float
    bold: bool
    fixed: bool
    turn: int | None  # None if slanted
    is_unknown: bool  # its font has no map to text


class Glyphs:
    """`turn` is the direction of the text to read. Places are given as if the page were turned to suit it."""

    def __init__(self, page: Any, turn: int) -> None:
        self.page, self.turn, self.text_page = page, turn, page.get_textpage()
        self.across, self.up = _TURNS[turn]
        left, bottom, right, top = page.get_bbox()
        self.left = self.top = 0.0
        (x0, y0), (x1, y1) = self.place(left, bottom), self.place(right, top)
        self.left, self.top, self.width, self.height = min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0)
        self.turns: Counter[int] = Counter()  # glyphs by their direction
        self.slanted: list[str] = []
        self.unknown = 0
        self.pictured = 0.0
        self.dots: list[Rule] = []  # a browser draws a list's bullets, and does not write them
        self._looks: dict[bytes, _Look] = {}
        self.rules = self._rules()
        self._bars: dict[int, list[Rule]] = defaultdict(list)  # by their height on the page
        for rule in (each for each in self.rules if each[3] - each[1] < 3):
            self._bars[round((rule[1] + rule[3]) / 2)].append(rule)

    def place(self, x: float, y: float) -> tuple[float, float]:
        return x * self.across + y * self.up - self.left, x * self.up - y * self.across - self.top

    def phrases(self) -> list[Span]:
        handle, box, x, y = self.text_page.raw, pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        found: list[Span] = []
        end = -1
        for text, first, last, look in self._words():
            is_spaced, end = first > end + 1, last
            if look.is_unknown:
                self.unknown += len(text)
                continue
            self.turns[look.turn or 0] += len(text)
            if look.turn != self.turn:
                self.slanted.append(text)
                continue
            pdfium.FPDFText_GetCharOrigin(handle, first, x, y)
            pdfium.FPDFText_GetLooseCharBox(handle, last, box)
            left, baseline = self.place(x.value, y.value)
            right = max(self.place(box.left, box.top)[0], self.place(box.right, box.bottom)[0])
            if self._bars and self._is_struck(left, right, baseline, look.size):
                if (
                    found
                    and abs(found[-1].baseline - baseline) < 1
                    and 0 < left - found[-1].right < _PHRASE_GAP * look.size
                ):
                    found[-1].right = right  # the phrase goes on after it
                continue
            before, size = found[-1] if found else None, look.size
            is_alike = before and (before.size, before.bold, before.fixed) == look[:3] and not look.fixed
            if (
                before
                and is_alike
                and abs(before.baseline - baseline) < 0.2 * size
                and -size < left - before.right < _PHRASE_GAP * size
            ):
                before.text += f" {text}" if is_spaced and text.strip(",.;:)%") else text
                before.right = right
            else:
                found.append(Span(text, left, right, baseline, size, look.bold, look.fixed, len(found)))
        return found

    def _is_struck(self, left: float, right: float, baseline: float, size: float) -> bool:
        heights = range(round(baseline - 0.45 * size), round(baseline - 0.2 * size) + 1)
        return any(bar[0] < left + 1 and bar[2] > right - 1 for at in heights for bar in self._bars.get(at, ()))

    def _rules(self) -> list[Rule]:
        """Straight strokes and thin bars. A wide fill is a stripe, and rules nothing."""
        found: list[Rule] = []
        fill, stroke, edges = ctypes.c_int(), ctypes.c_int(), [ctypes.c_float() for _ in range(4)]
        for item, kind, matrix in _objects(self.page.raw, None, 0):
            pdfium.FPDFPageObj_GetBounds(item, *edges)
            corners = [(edges[0].value, edges[1].value), (edges[2].value, edges[3].value)]
            left, top, right, bottom = box = self._box(corners, matrix)
            if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.pictured += (right - left) * (bottom - top)
            elif 2 < right - left < 7 and abs(right - left - (bottom - top)) < 0.5:
                self.dots.append(box)
            elif min(right - left, bottom - top) < 3:
                found.append(box)
            elif pdfium.FPDFPath_GetDrawMode(item, fill, stroke) and stroke.value:
                found += [self._box(ends, matrix) for ends in _strokes(item)]
        return [each for each in found if min(sides := (each[2] - each[0], each[3] - each[1])) < 3 < max(sides)]

    def _box(self, corners: list[tuple[float, float]], matrix: Any) -> Rule:
        (x0, y0), (x1, y1) = (self.place(*(matrix.on_point(*each) if matrix else each)) for each in corners)
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def _words(self) -> Iterator[tuple[str, int, int, _Look]]:
        """Each with its first and last glyph. A word is cut where a power might start."""
        handle = self.text_page.raw
        if (count := self.text_page.count_chars()) > _MAX_GLYPHS:
            raise too_large(f"{_MAX_GLYPHS:,} characters on a page")
        text = self.text_page.get_text_range()
        if len(text) != count:
            text = "".join(chr(min(pdfium.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(count))
        owner = partial(pdfium.FPDFText_GetTextObject, handle)
        for match in _WORD.finditer(text):
            word, start, end = match[0].replace("\x02", "-").replace("\ufffe", "-"), *match.span()
            if word.isalpha() or not any(map(str.isdigit, word)):
                yield word, start, end - 1, self._look(owner(start), start)
                continue
            for _, run in groupby(range(start, end), lambda at: bytes(owner(at))):
                places = list(run)
                yield (
                    word[places[0] - start : places[-1] - start + 1],
                    places[0],
                    places[-1],
                    self._look(owner(places[0]), places[0]),
                )

    def _look(self, item: Any, at: int) -> _Look:
        if (key := bytes(item)) not in self._looks:
            handle, matrix, name = self.text_page.raw, pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
            pdfium.FPDFText_GetMatrix(handle, at, matrix)
            pdfium.FPDFText_GetFontInfo(handle, at, name, len(name), None)
            size, font = pdfium.FPDFText_GetFontSize(handle, at), name.value.decode("latin-1")
            a, b = (matrix.a, matrix.b) if size > 0 else (-matrix.a, -matrix.b)
            turn = (0 if a > 0 else 180) if abs(a) >= abs(b) else (90 if b > 0 else 270)
            self._looks[key] = _Look(
                round(abs(size * (matrix.c if turn % 180 else matrix.d)), 1),
                bool(_BOLD.search(font)),
                bool(_FIXED.search(font)),
                None if min(abs(a), abs(b)) > 0.2 * max(abs(a), abs(b)) else turn,
                pdfium.FPDFText_HasUnicodeMapError(handle, at) == 1,
            )
        return self._looks[key]


def _objects(parent: Any, matrix: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    """Paths and pictures, each with the matrix of the forms that it is in."""
    count = pdfium.FPDFFormObj_CountObjects if depth else pdfium.FPDFPage_CountObjects
    get = pdfium.FPDFFormObj_GetObject if depth else pdfium.FPDFPage_GetObject
    for at in range(min(count(parent), _MAX_OBJECTS)):
        kind = pdfium.FPDFPageObj_GetType(item := get(parent, at))
        if kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE):
            yield item, kind, matrix
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < 3:
            yield from _objects(item, _matrix(item).multiply(matrix) if matrix else _matrix(item), depth + 1)


def _matrix(item: Any) -> Any:
    from pypdfium2 import PdfMatrix

    pdfium.FPDFPageObj_GetMatrix(item, raw := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(raw)


def _strokes(path: Any) -> Iterator[list[tuple[float, float]]]:
    points, x, y, matrix = [], ctypes.c_float(), ctypes.c_float(), _matrix(path)
    for at in range(min(pdfium.FPDFPath_CountSegments(path), 2000)):
        pdfium.FPDFPathSegment_GetPoint(segment := pdfium.FPDFPath_GetPathSegment(path, at), x, y)
        points.append((pdfium.FPDFPathSegment_GetType(segment), matrix.on_point(x.value, y.value)))
    return ([start, end] for (_, start), (kind, end) in pairwise(points) if kind == pdfium.FPDF_SEGMENT_LINETO)
