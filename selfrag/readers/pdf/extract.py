"""Opens a PDF, and keeps only the spans and ruled lines of each page, so that a long file stays small."""

import mmap
import re
import threading
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import pypdfium2

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import MB, too_large
from selfrag.readers.pdf.glyphs import Glyphs
from selfrag.readers.pdf.ruled import ruled_tables
from selfrag.readers.pdf.spans import Page, Rule, Span, runs

_MAX_PAGES = 10_000
_MAX_STREAM_MB = 50
_MAX_UNPACKED_MB = 600
_STAMP_LENGTH = 40  # a scan may still carry this much real text
_SCAN_PIXELS = 2200  # along the longer side: about 200 dots an inch
_STREAM = re.compile(rb">>\s*stream\r?\n")
_TYPED_RULE = re.compile(r"_{10,}")
_PDFIUM = threading.Lock()  # it is not safe in two threads at once

Recognise = Callable[[Any, int], Page]


def extract_pages(path: Path, recognise: Recognise | None) -> tuple[list[Page], str]:
    """The pages, and the title among the properties."""
    has_broken_stream = _measure_streams(path)
    with _PDFIUM, path.open("rb") as file:
        try:
            document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            if re.search("(?i)password|security", str(error)):
                raise UnreadableFile("encrypted; save a copy without the password") from None
            raise
        with closing(document):
            if len(document) > _MAX_PAGES:
                raise too_large(f"{_MAX_PAGES:,} pages")
            pages = []
            for number in range(1, len(document) + 1):
                try:
                    with closing(document[number - 1]) as source:
                        pages.append(page := _extract(source, number))
                        if page.fault and recognise:
                            pages[-1] = recognise(source.render(_SCAN_PIXELS / max(source.get_size())).to_pil(), number)
                        elif has_broken_stream and not (page.spans or page.fault):
                            page.fault = "damage"
                except pypdfium2.PdfiumError:  # one bad page need not cost the others
                    pages[number - 1 :] = [Page(number, fault="damage")]
            return pages, document.get_metadata_value("Title")


def _extract(source: Any, number: int) -> Page:
    source.set_rotation(0)
    words = (glyphs := Glyphs(source, 0)).phrases()
    if turn := max(glyphs.turns, key=glyphs.turns.__getitem__, default=0):  # the text runs sideways
        source.set_rotation(turn)
        words = (glyphs := Glyphs(source, turn)).phrases()
    count, rules = glyphs.turns.total(), glyphs.rules
    if glyphs.unknown > count:
        return Page(number, fault="font")
    # Some programs make bold by drawing a word twice.
    words = list({(word.text, round(word.left / 3), round(word.baseline / 3)): word for word in words}.values())
    words = [word for word in words if not _TYPED_RULE.fullmatch(word.text)]
    tables, words = ruled_tables(rules, words)
    page = Page(number, glyphs.height, tables + runs(words), rules=rules)
    _add_bullets(page.spans, glyphs.dots)
    if slanted := " ".join(glyphs.slanted):  # labels and stamps, which have no place among the lines
        page.spans.append(Span(slanted, 0, glyphs.width, 2 * glyphs.height, 1))
    if glyphs.pictured > (0.5 * glyphs.width * glyphs.height if count else 0) and count < _STAMP_LENGTH:
        page.fault = "scan"
    return page


def _add_bullets(spans: list[Span], dots: list[Rule]) -> None:
    for left, top, right, _ in dots if len(dots) <= len(spans) else []:  # more are a chart's
        for span in spans:
            if span.text and 0 < span.left - right < 1.5 * span.size and 0 < span.baseline - top < 0.8 * span.size:
                span.text, span.left = f"• {span.text}", left
                break


def _measure_streams(path: Path) -> bool:
    """Refuse what PDFium would unpack without bound. True if a stream cannot be unpacked."""
    unpacked, is_broken = 0, False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for start in [match.end() for match in _STREAM.finditer(data)]:
            described = data[max(start - 600, 0) : start].rpartition(b" obj")[2]
            if b"/FlateDecode" not in described or re.search(rb"/Image|/ASCII", described):
                continue
            size, unpacker = 0, zlib.decompressobj()
            try:
                while not unpacker.eof and size <= _MAX_STREAM_MB * MB and (packed := data[start : start + 16_384]):
                    size, start = size + len(unpacker.decompress(packed)), start + len(packed)
            except zlib.error:
                is_broken = True
            if size > _MAX_STREAM_MB * MB:
                raise too_large(f"{_MAX_STREAM_MB} MB unpacked in one page or font")
            if (unpacked := unpacked + size) > _MAX_UNPACKED_MB * MB:
                raise too_large(f"{_MAX_UNPACKED_MB} MB unpacked")
        return is_broken and data.find(b"/Encrypt") < 0
