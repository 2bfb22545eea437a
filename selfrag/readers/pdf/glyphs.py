"""The words of one page, from PDFium. Each call into it costs, so most words take only a few."""

import ctypes
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfPage

from selfrag.readers.limits import too_large
from selfrag.readers.pdf.frame import Frame
from selfrag.readers.pdf.right_to_left import DrawnWord, Glyph
from selfrag.readers.pdf.spans import Span
from selfrag.readers.symbols import is_symbol_font, with_private_signs_drawn

_MAX_GLYPHS = 200_000  # on a page
_MAX_SLOPE = 0.2  # of text that still counts as level or upright
_FONT_NAME_BYTES = 256
# Anything up to white space. PDFium writes \x02 or \ufffe for a hyphen that ends a line, and so ends the word.
_WORD = re.compile(r"[^\s\0\x02\ufffe]+[\x02\ufffe]?")
# In a font's name: "Arial-BoldMT", "NimbusRomNo9L-Medi", or TeX's "CMBX10"
_BOLD_FONT = re.compile(r"bold|black|demi|cmbx|sfbx|-medi", re.IGNORECASE)
# "CourierNew", "DejaVuSansMono", or TeX's "CMTT10"; but not "MonotypeCorsiva"
_FIXED_FONT = re.compile(r"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)


@dataclass(slots=True)
class Look:
    """How a piece of text is set."""

    size: float
    bold: bool
    fixed: bool
    turn: int | None  # the direction in which it runs: 0, 90, 180 or 270 degrees; None if it is slanted
    is_unmapped: bool  # its font does not say which characters its glyphs are
    symbol_font: str  # its name, if it is one


@dataclass(slots=True)
class Word:
    text: str
    first: int  # the number of its first glyph on the page
    last: int
    look: Look


class Glyphs:
    def __init__(self, page: PdfPage, frame: Frame) -> None:
        self._frame = frame
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        self._looks: dict[bytes, Look] = {}  # by text object
        # For PDFium to write into
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
        self.text = self._text()

    def words(self) -> Iterator[Word]:
        """The words in the order in which they are drawn. One with a digit is cut where its look may change: 10|⁶."""
        for match in _WORD.finditer(self.text):
            text = match[0].replace("\x02", "-").replace("\ufffe", "-")
            start, end = match.span()
            if text.isalpha() or not any(map(str.isdigit, text)):  # the first test is only a quick way out
                yield Word(text, start, end - 1, self._look(start))
                continue
            for _, run in groupby(range(start, end), self._text_object):
                glyphs = list(run)
                first, last = glyphs[0], glyphs[-1]
                yield Word(text[first - start : last - start + 1], first, last, self._look(first))

    def placed(self, word: Word) -> Span:
        """The word with its place: from the origin of its first glyph to the far edge of its last."""
        box, place, look = self._box, self._frame.place, word.look
        pdfium.FPDFText_GetCharOrigin(self._handle, word.first, self._x, self._y)
        pdfium.FPDFText_GetLooseCharBox(self._handle, word.last, box)
        left, baseline = place(self._x.value, self._y.value)
        right = self._frame.far_edge(box.left, box.bottom, box.right, box.top)
        text = word.text
        if look.symbol_font:  # Word leaves its signs in the private area
            text = with_private_signs_drawn(text, look.symbol_font).strip() or text
        return Span(text, left, right, baseline, look.size, look.bold, look.fixed)

    def placed_by_glyph(self, word: Word) -> DrawnWord:
        """The same, for a word that may run in either direction. It takes far longer."""
        span, box = self.placed(word), self._box
        boxes = []
        for glyph in range(word.first, word.last + 1):
            pdfium.FPDFText_GetLooseCharBox(self._handle, glyph, box)
            boxes.append(self._frame.box((box.left, box.top), (box.right, box.bottom)))
        span.left, span.right = min(each.left for each in boxes), max(each.right for each in boxes)
        centres = [(each.left + each.right) / 2 * self._frame.rightwards for each in boxes]
        return DrawnWord(span, list(map(Glyph, span.text, centres)))

    def _text(self) -> str:
        """The page's text with one character for each glyph, so that a place in it is a glyph's number."""
        count = self._text_page.count_chars()
        if count > _MAX_GLYPHS:
            raise too_large(f"{_MAX_GLYPHS:,} characters on a page")
        text: str = self._text_page.get_text_range()
        if len(text) == count:
            return text
        codes = [pdfium.FPDFText_GetUnicode(self._handle, glyph) for glyph in range(count)]
        return "".join(chr(min(code, sys.maxunicode)) for code in codes)

    def _text_object(self, glyph: int) -> bytes:
        """The address of the object that draws a glyph. All the glyphs of one object look alike."""
        return bytes(pdfium.FPDFText_GetTextObject(self._handle, glyph))

    def _look(self, glyph: int) -> Look:
        text_object = self._text_object(glyph)
        if text_object not in self._looks:
            self._looks[text_object] = self._read_look(glyph)
        return self._looks[text_object]

    def _read_look(self, glyph: int) -> Look:
        """Ask PDFium for a glyph's font, and for the matrix that scales and turns it."""
        matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(_FONT_NAME_BYTES)
        pdfium.FPDFText_GetMatrix(self._handle, glyph, matrix)
        pdfium.FPDFText_GetFontInfo(self._handle, glyph, name, len(name), None)
        font, size = _font(name.value), pdfium.FPDFText_GetFontSize(self._handle, glyph)
        # The text runs along (a, b), or the opposite way if its size is negative.
        x, y = (matrix.a, matrix.b) if size > 0 else (-matrix.a, -matrix.b)
        turn = _nearest_turn(x, y)
        is_slanted = min(abs(x), abs(y)) > _MAX_SLOPE * max(abs(x), abs(y))
        scale = matrix.d if turn in (0, 180) else matrix.c
        return Look(
            size=round(abs(size * scale), 1),
            bold=font.bold,
            fixed=font.fixed,
            turn=None if is_slanted else turn,
            is_unmapped=pdfium.FPDFText_HasUnicodeMapError(self._handle, glyph) == 1,
            symbol_font=font.symbols,
        )


class _Font(NamedTuple):
    bold: bool
    fixed: bool
    symbols: str  # its name, if it is a symbol font


@lru_cache(maxsize=256)
def _font(name: bytes) -> _Font:
    family = name.decode("latin-1").rpartition("+")[2]  # one that is only partly in the file is "ABCDEF+Symbol"
    symbols = family if is_symbol_font(family) else ""
    return _Font(bool(_BOLD_FONT.search(family)), bool(_FIXED_FONT.search(family)), symbols)


def _nearest_turn(x: float, y: float) -> int:
    """The multiple of 90 degrees that is nearest to a direction: (1, 0) is 0, and (0.1, 1) is 90."""
    if abs(x) >= abs(y):
        return 0 if x > 0 else 180
    return 90 if y > 0 else 270
