"""Opens a PDF, and keeps only the spans and ruled lines of each page, so that a long file stays small."""

import re
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import too_large
from selfrag.readers.pdf.annotations import annotations_of
from selfrag.readers.pdf.drawings import Drawings
from selfrag.readers.pdf.forms import with_fields, with_labelled_values
from selfrag.readers.pdf.frame import Frame
from selfrag.readers.pdf.phrases import PageText
from selfrag.readers.pdf.ruled import ruled_tables
from selfrag.readers.pdf.spans import Box, Page, Span, runs
from selfrag.readers.pdf.streams import check_streams

_MAX_PAGES = 10_000
_STAMP_LENGTH = 40  # a scan may still carry this much real text
_SCAN_SHARE = 0.5  # of a stamped page's area, that its pictures must cover
_SCAN_PIXELS = 2200  # along the longer side: about 200 dots an inch
_ICON_POINTS = 48
_CAPTION_LENGTH = 200
_SAME_PLACE_POINTS = 3
_BULLET_GAP_EMS = 1.5  # the most between a bullet and its text
_BULLET_HEIGHT_EMS = 0.8  # the most from a bullet's top down to its text's baseline
_TYPED_RULE = re.compile(r"_{10,}")  # a line made of underscores
_PDFIUM = threading.Lock()  # it is not safe in two threads at once

Recognise = Callable[[Any, int], Page]  # OCR: takes a page's picture and number


class Extracted(NamedTuple):
    pages: list[Page]
    title: str  # among the properties
    attachments: int
    is_xfa_form: bool  # of a kind that only Adobe's programs can show


def extract_pages(path: Path, recognise: Recognise | None) -> Extracted:
    streams_are_sound = check_streams(path)
    with _PDFIUM, path.open("rb") as file, closing(_open(file)) as document:
        if len(document) > _MAX_PAGES:
            raise too_large(f"{_MAX_PAGES:,} pages")
        is_xfa_form = document.get_formtype() == pdfium.FORMTYPE_XFA_FULL
        if not is_xfa_form:
            document.init_forms()
        pages = []
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as source:
                    page = _read_page(source, number)
                    if page.fault and recognise:
                        page = recognise(source.render(_SCAN_PIXELS / max(source.get_size())).to_pil(), number)
                    elif not (streams_are_sound or page.spans or page.fault):
                        page.fault = "damage"  # PDFium shows a page with a broken stream as blank
            except PdfiumError:  # one bad page need not cost the others
                page = Page(number, fault="damage")
            pages.append(page)
        attachments = document.count_attachments() + sum(page.attachments for page in pages)
        return Extracted(pages, document.get_metadata_value("Title"), attachments, is_xfa_form)


def _open(file: BinaryIO) -> PdfDocument:
    try:
        return PdfDocument(file)
    except PdfiumError as error:
        reason = str(error).lower()
        if "password" in reason or "security" in reason:
            raise UnreadableFile("encrypted; save a copy without the password") from None
        raise


def _read_page(source: PdfPage, number: int) -> Page:
    """The page's ruled tables and runs of words, or the fault that keeps its text from being read."""
    text = _read_turned(source, 0, is_mirrored=False)
    if text.main_turn != 0 or text.is_right_to_left:  # most of it runs sideways, upside down or from the right
        text = _read_turned(source, text.main_turn, is_mirrored=text.is_right_to_left)
    if text.unmapped_characters > text.characters:
        return Page(number, fault="font")

    frame, drawings = text.frame, text.drawings
    words = [word for word in _without_doubles(text.phrases) if not _TYPED_RULE.fullmatch(word.text)]
    laid_over = annotations_of(source, frame)
    words, values = with_fields(words, laid_over.fields)
    tables, other_words = ruled_tables(drawings.rules, words)
    spans = runs(word for word in other_words if word not in values)
    if laid_over.fields:
        spans = with_labelled_values(spans + [word for word in other_words if word in values], values, laid_over.fields)
    page = Page(number, frame.height, tables + spans, rules=drawings.rules, comments=laid_over.comments)
    page.attachments = laid_over.attachments
    page.pictures = [picture for picture in drawings.pictures if _is_figure(picture, words)]
    _add_bullets(page.spans, drawings.dots)
    if text.slanted:  # labels and stamps have no place among the lines, so they go far below the last one
        page.spans.append(Span(" ".join(text.slanted), left=0, right=frame.width, baseline=2 * frame.height, size=1))
    if _is_scan(text):
        page.fault = "scan"
    return page


def _read_turned(source: PdfPage, turn: int, *, is_mirrored: bool) -> PageText:
    source.set_rotation(turn)
    frame = Frame(source, turn, is_mirrored)
    return PageText(source, frame, Drawings(source, frame))


def _is_scan(text: PageText) -> bool:
    """Whether the page has a picture and no text, or a large picture and only a stamp such as "Received 3 May"."""
    picture_area = sum(picture.width * picture.height for picture in text.drawings.pictures)
    if text.characters == 0:
        return picture_area > 0
    return text.characters < _STAMP_LENGTH and picture_area > _SCAN_SHARE * text.frame.width * text.frame.height


def _is_figure(picture: Box, words: list[Span]) -> bool:
    """Whether a picture could hold an answer: it is no icon, and no background or scan that has its text upon it."""
    if min(picture.width, picture.height) < _ICON_POINTS:
        return False
    level = [word for word in words if picture.top < word.baseline < picture.bottom]
    upon = [word for word in level if picture.left < word.centre < picture.right]
    return sum(len(word.text) for word in upon) < _CAPTION_LENGTH


def _without_doubles(words: list[Span]) -> list[Span]:
    """Keep one of the words that are drawn on top of each other, which is how some programs make bold."""
    by_place = {}
    for word in words:
        by_place[word.text, round(word.left / _SAME_PLACE_POINTS), round(word.baseline / _SAME_PLACE_POINTS)] = word
    return list(by_place.values())


def _add_bullets(spans: list[Span], dots: list[Box]) -> None:
    """Write "•" before each span that has a dot just to its left. A browser draws bullets, and does not write them."""
    if len(dots) > len(spans):  # so many are the points of a chart
        return
    for dot in dots:
        for span in spans:
            is_beside = 0 < span.left - dot.right < _BULLET_GAP_EMS * span.size
            if span.text and is_beside and 0 < span.baseline - dot.top < _BULLET_HEIGHT_EMS * span.size:
                span.text = f"• {span.text}"
                span.left = dot.left
                break
