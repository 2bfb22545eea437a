"""Pictures of text, read by the optional OCR."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median_high
from typing import Any

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import too_large
from selfrag.readers.outline import Outline
from selfrag.readers.pdf.layout import add_pages
from selfrag.readers.pdf.spans import Page, Span

INSTALL_OCR = "install selfrag's `ocr` extra"
_MAX_PICTURES = 1000
_SIZE = 10.0  # every line counts as this large: a box's height says more about its letters than about its font
_LINE_HEIGHT_EMS = 1.3


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def read_picture(path: Path, outline: Outline) -> None:
    """Read a photo or a scan. Each picture in a file that has several, as a TIFF may, is a page."""
    if not has_ocr():
        raise UnreadableFile(f"a picture; {INSTALL_OCR}")
    from PIL import Image, ImageOps, ImageSequence

    with Image.open(path) as picture:
        if getattr(picture, "n_frames", 1) > _MAX_PICTURES:
            raise too_large(f"{_MAX_PICTURES:,} pictures")
        pages = []
        for number, frame in enumerate(ImageSequence.Iterator(picture), 1):
            upright = ImageOps.exif_transpose(frame)
            pages.append(recognise(upright, number))
    add_pages(pages, outline)


def recognise(picture: Any, number: int) -> Page:
    """The lines of text in a picture, as a page on which the usual line is as high as one of 10-point text."""
    found = _engine()(picture.convert("RGB"))
    if not found.txts:
        return Page(number)
    # Each line comes with the four corners of its box, clockwise from the top left, each as x and y.
    heights = [float(bottom_left[1] - top_left[1]) for top_left, _, _, bottom_left in found.boxes]
    scale = _SIZE * _LINE_HEIGHT_EMS / median_high(heights)
    spans = []
    for order, (text, box) in enumerate(zip(found.txts, found.boxes * scale, strict=True)):
        (left, top), _, (right, _), (_, bottom) = box
        if text.strip():
            spans.append(Span(text.strip(), float(left), float(right), float(top + bottom) / 2, _SIZE, order=order))
    return Page(number, picture.height * scale, spans)


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})
