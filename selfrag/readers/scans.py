"""Pictures of text, read by the optional OCR."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import too_large
from selfrag.readers.outline import Outline
from selfrag.readers.pdf.layout import add_pages
from selfrag.readers.pdf.spans import Page, Span

INSTALL_OCR = "install selfrag's `ocr` extra"
_MAX_PICTURES = 1000
_SIZE = 10.0  # every line counts as this large: a box's height says more about its letters than about its font


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def read_picture(path: Path, outline: Outline) -> None:
    if not has_ocr():
        raise UnreadableFile(f"a picture; {INSTALL_OCR}")
    from PIL import Image, ImageOps, ImageSequence

    with Image.open(path) as picture:
        if getattr(picture, "n_frames", 1) > _MAX_PICTURES:
            raise too_large(f"{_MAX_PICTURES:,} pictures")
        frames = enumerate(ImageSequence.Iterator(picture), 1)
        add_pages([recognise(ImageOps.exif_transpose(frame), number) for number, frame in frames], outline)


def recognise(picture: Any, number: int) -> Page:
    found = _engine()(picture.convert("RGB"))
    if not found.txts:
        return Page(number)
    scale = _SIZE * 1.3 / sorted(float(box[3][1] - box[0][1]) for box in found.boxes)[len(found.txts) // 2]
    spans = [
        Span(text.strip(), float(box[0][0]), float(box[2][0]), float(box[0][1] + box[3][1]) / 2, _SIZE, order=order)
        for order, (text, box) in enumerate(zip(found.txts, found.boxes * scale, strict=True))
        if text.strip()
    ]
    return Page(number, picture.height * scale, spans)


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})
