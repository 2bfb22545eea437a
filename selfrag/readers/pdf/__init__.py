"""PDF: glyphs become spans, spans become lines and tables in reading order, and lines become paragraphs.

`extract` gets the spans of each page from PDFium, and `layout` does the rest, for scanned pages too.
"""

from collections import Counter
from pathlib import Path

from selfrag.errors import UnreadableFile
from selfrag.readers.outline import Outline
from selfrag.readers.pdf.layout import add_pages
from selfrag.readers.pdf.spans import Box, Fault, Page


def read_pdf(path: Path, outline: Outline) -> None:
    """Read the pages, by OCR where they need it and it is installed. Those left unread become warnings."""
    # Imported here because `scans` imports this package, and needs no PDFium to read a picture.
    from selfrag.readers import scans
    from selfrag.readers.pdf.extract import extract_pages

    pages, title, attachments, is_xfa_form = extract_pages(path, scans.recognise if scans.has_ocr() else None)
    if not pages:
        raise UnreadableFile("damaged (no pages found); export it again")
    if all(page.fault == "scan" for page in pages):
        raise UnreadableFile(f"a scan with no text layer; {scans.INSTALL_OCR}")
    outline.stated["title"] = title
    outline.warnings += _warnings(pages, scans.INSTALL_OCR)
    if is_xfa_form:
        outline.warnings.append("it is an XFA form, whose fields are not read; print it to a new PDF")
    outline.leave_out("embedded file", attachments)
    outline.leave_out("picture", _count_pictures(pages))
    add_pages(pages, outline)


def _count_pictures(pages: list[Page]) -> int:
    """Those that keep one place on most pages are a logo."""
    uses: Counter[Box] = Counter()
    for page in pages:
        if not page.fault:
            uses.update(set(page.pictures))
    return sum(times for times in uses.values() if times == 1 or times <= len(pages) / 2)


def _warnings(pages: list[Page], install_ocr: str) -> list[str]:
    """One warning for each kind of fault, with its pages and its fix: "page 3 is damaged; export the file again"."""
    wordings: list[tuple[Fault, str, str]] = [
        ("scan", "is a scan with no text", "are scans with no text"),
        ("font", "has a font that cannot be turned into text", "have fonts that cannot be turned into text"),
        ("damage", "is damaged", "are damaged"),
    ]
    warnings = []
    for fault, singular, plural in wordings:
        numbers = [page.number for page in pages if page.fault == fault]
        fix = "export the file again" if fault == "damage" else install_ocr
        if len(numbers) == 1:
            warnings.append(f"page {numbers[0]} {singular}; {fix}")
        elif numbers:
            warnings.append(f"pages {_as_ranges(numbers)} {plural}; {fix}")
    return warnings


def _as_ranges(numbers: list[int]) -> str:
    """Shorten each run of three or more: [1, 2, 3, 7, 8] is "1-3, 7, 8"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    parts = []
    for run in runs:
        if len(run) > 2:
            parts.append(f"{run[0]}-{run[-1]}")
        else:
            parts.extend(map(str, run))
    return ", ".join(parts)
