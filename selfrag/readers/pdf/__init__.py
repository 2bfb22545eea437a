"""PDF: glyphs become spans, spans become lines and tables in reading order, and lines become paragraphs."""

from itertools import groupby
from pathlib import Path

from selfrag.errors import UnreadableFile
from selfrag.readers.outline import Outline
from selfrag.readers.pdf.layout import add_pages


def read_pdf(path: Path, outline: Outline) -> None:
    from selfrag.readers import scans
    from selfrag.readers.pdf.extract import extract_pages

    pages, outline.stated["title"] = extract_pages(path, scans.recognise if scans.has_ocr() else None)
    if not pages:
        raise UnreadableFile("damaged (no pages found); export it again")
    if all(page.fault == "scan" for page in pages):
        raise UnreadableFile(f"a scan with no text layer; {scans.INSTALL_OCR}")
    for fault, one, many in (
        ("scan", "is a scan with no text", "are scans with no text"),
        ("font", "has a font that cannot be turned into text", "have fonts that cannot be turned into text"),
        ("damage", "is damaged", "are damaged"),
    ):
        if numbers := [page.number for page in pages if page.fault == fault]:
            subject = f"page {numbers[0]} {one}" if len(numbers) == 1 else f"pages {_ranges(numbers)} {many}"
            outline.warnings.append(f"{subject}; {'export the file again' if fault == 'damage' else scans.INSTALL_OCR}")
    add_pages(pages, outline)


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
