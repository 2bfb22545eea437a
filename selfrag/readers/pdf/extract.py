"""Draws each page with pdfminer, keeping only its words and ruled lines, so that a long file stays small."""

import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from pdfminer.ascii85 import ascii85decode
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import LITERALS_ASCII85_DECODE, LITERALS_FLATE_DECODE, PDFStream, int_value, stream_value
from pdfminer.utils import Matrix, apply_matrix_pt

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import MB, too_large
from selfrag.readers.pdf.spans import SPACE, Page, Span, runs
from selfrag.readers.pdf.tables import Rule, ruled_tables

_MAX_PAGES = 10_000
_MAX_GLYPHS = 200_000  # on a page
_MAX_STREAM_MB = 50
_MAX_UNPACKED_MB = 600
_MAX_RULES = 3000  # more than a table has: a drawing
_EMPTY_STREAM = 32  # bytes, at most, once packed
_STAMP_LENGTH = 40  # a scan may still carry this much real text
_BOLD = re.compile(r"bold|black|demi|cmbx|sfbx|-medi", re.IGNORECASE)
_FIXED = re.compile(r"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)

# It logs every oddity that it steps over.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())
logging.getLogger("pdfminer").propagate = False


def extract_pages(path: Path) -> Iterator[Page]:
    with path.open("rb") as file:
        try:
            document = _Document(PDFParser(file))
        except PDFEncryptionError as error:
            raise UnreadableFile("encrypted; save a copy without the password") from error
        if any(number == _MAX_PAGES for number, _ in enumerate(PDFPage.create_pages(document))):
            raise too_large(f"{_MAX_PAGES:,} pages")
        fonts = PDFResourceManager()
        for number, page in enumerate(PDFPage.create_pages(document), 1):
            try:
                yield _extract(page, number, fonts)
            except (UnreadableFile, MemoryError):
                raise
            except Exception:  # one bad page need not cost the others
                yield Page(number, fault="damage")


def _extract(source: PDFPage, number: int, fonts: PDFResourceManager) -> Page:
    canvas = _draw(source, fonts)
    if turn := max(canvas.turns, key=canvas.turns.__getitem__, default=0):  # the text runs sideways
        source.rotate = (source.rotate + turn) % 360
        canvas = _draw(source, fonts)
    glyphs = canvas.turns.total()
    if not glyphs and any(map(_is_lost, source.contents)):
        return Page(number, fault="damage")
    if canvas.unknown > glyphs:
        return Page(number, fault="font")
    # Some programs make bold by drawing a word twice.
    words = list({(word.text, round(word.left / 3), round(word.baseline / 3)): word for word in canvas.words}.values())
    tables, words = ruled_tables(canvas.rules if len(canvas.rules) <= _MAX_RULES else [], words)
    page = Page(number, canvas.height, tables + runs(words))
    if slanted := "".join(canvas.slanted).strip():  # labels and stamps, which have no place among the lines
        page.spans.append(Span(slanted, 0, canvas.width, 2 * canvas.height, 1))
    if canvas.pictured > (0.5 * canvas.width * canvas.height if glyphs else 0) and glyphs < _STAMP_LENGTH:
        page.fault = "scan"
    return page


def _is_lost(reference: object) -> bool:
    """pdfminer reads a stream that it cannot unpack as an empty one."""
    stream = stream_value(reference)
    return not stream.get_data() and int_value(stream.get("Length", 0)) > _EMPTY_STREAM


def _draw(source: PDFPage, fonts: PDFResourceManager) -> "_Canvas":
    canvas = _Canvas(fonts, source)
    PDFPageInterpreter(fonts, canvas).process_page(source)
    return canvas


class _Document(PDFDocument):
    """Measures each stream before pdfminer unpacks it whole."""

    def __init__(self, parser: PDFParser) -> None:
        self.measured: set[int] = set()
        self.unpacked = 0
        super().__init__(parser)

    def getobj(self, objid: int) -> object:
        found = super().getobj(objid)
        if isinstance(found, PDFStream) and objid not in self.measured:
            self.measured.add(objid)
            if getattr(found.get("Subtype"), "name", "") != "Image":  # those are never unpacked
                self.unpacked += _unpacked_size(found)
            if self.unpacked > _MAX_UNPACKED_MB * MB:
                raise too_large(f"{_MAX_UNPACKED_MB} MB unpacked")
        return found


def _unpacked_size(stream: PDFStream) -> int:
    data = stream.rawdata or b""
    with suppress(zlib.error, ValueError):  # pdfminer will salvage what it can
        if data and stream.decipher:
            data = stream.decipher(stream.objid or 0, stream.genno or 0, data, stream.attrs)
        for name, _ in stream.get_filters():
            if name in LITERALS_ASCII85_DECODE:
                data = ascii85decode(data)
            elif name in LITERALS_FLATE_DECODE:
                data = zlib.decompressobj().decompress(data, _MAX_STREAM_MB * MB + 1)
    if len(data) > _MAX_STREAM_MB * MB:
        raise too_large(f"{_MAX_STREAM_MB} MB unpacked in one page or font")
    return len(data)


class _Canvas(PDFTextDevice):
    def __init__(self, fonts: PDFResourceManager, page: PDFPage) -> None:
        super().__init__(fonts)
        left, bottom, right, top = page.mediabox
        sides = abs(right - left), abs(top - bottom)
        self.width, self.height = sides[::-1] if page.rotate % 180 else sides
        self.words: list[Span] = []
        self.slanted: list[str] = []
        self.rules: list[Rule] = []
        self.turns: Counter[int] = Counter()  # glyphs by the turn that would set them upright
        self.drawn = self.unknown = 0
        self.pictured = 0.0
        self.figures: list[Matrix | None] = []
        self.in_word = False

    def begin_figure(self, name: str, bbox: Any, matrix: Matrix) -> None:
        self.count()
        self.figures.append(self.ctm)

    def end_figure(self, name: str) -> None:
        self.ctm = self.figures.pop()  # pdfminer leaves the figure's own in force

    def render_image(self, name: str, stream: PDFStream) -> None:
        a, b, c, d, _, _ = self.ctm or (0, 0, 0, 0, 0, 0)
        self.pictured += abs(a * d - b * c)

    def paint_path(self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]) -> None:
        if len(self.rules) > _MAX_RULES or not self.ctm:
            return
        points: list[tuple[str, float, float]] = []
        start = (0.0, 0.0)
        for operator, *operands in path:
            x, y = apply_matrix_pt(self.ctm, (operands[-2], operands[-1])) if operands else start
            start = (x, y) if operator == "m" else start
            points.append((operator, x, self.height - y))
        for (_, x0, y0), (operator, x1, y1) in pairwise(points):
            width, height = sorted((abs(x1 - x0), abs(y1 - y0)))
            if operator in "lh" and width < 1 and height > 3:
                self.rules.append((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))

    def render_char(
        self, matrix: Matrix, font: PDFFont, fontsize: float, scaling: float, rise: float, cid: int, *_: Any, **__: Any
    ) -> float:
        self.count()
        advance = font.char_width(cid) * fontsize * scaling
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            self.unknown += 1
            return advance
        a, b, _c, d, x, y = matrix
        if fontsize < 0:
            a, b = -a, -b
        turn = (0 if a > 0 else 180) if abs(a) >= abs(b) else (90 if b > 0 else 270)
        if text.strip():
            self.turns[turn] += 1
        if turn or abs(b) > 0.2 * abs(a):
            self.slanted.append(text)
        elif text.strip():
            self.add(text, x, x + abs(advance * a), self.height - y - rise * d, round(abs(fontsize * d), 1), font)
        else:
            self.in_word = False
        return advance

    def add(self, text: str, left: float, right: float, baseline: float, size: float, font: PDFFont) -> None:
        if self.in_word:
            word = self.words[-1]
            touches = -0.6 * size < left - word.right <= SPACE * size
            if touches and word.size == size and abs(word.baseline - baseline) < 0.2 * size:
                word.text += text
                word.right = max(word.right, right)
                return
        name = str(font.fontname)
        bold, fixed = bool(_BOLD.search(name)), bool(_FIXED.search(name))
        self.words.append(Span(text, left, right, baseline, size, bold, fixed, len(self.words)))
        self.in_word = True

    def count(self) -> None:
        self.drawn += 1
        if self.drawn > _MAX_GLYPHS:
            raise too_large(f"{_MAX_GLYPHS:,} characters and figures on a page")
