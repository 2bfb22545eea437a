"""PDF: glyphs become spans, spans become lines and tables in reading order, and lines become paragraphs."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from selfrag.errors import UnreadableFile
from selfrag.readers.outline import Outline
from selfrag.readers.pdf.columns import columns
from selfrag.readers.pdf.extract import extract_pages
from selfrag.readers.pdf.margins import drop_margins
from selfrag.readers.pdf.paragraphs import Writer
from selfrag.readers.pdf.tables import with_aligned_tables


def read_pdf(path: Path, outline: Outline) -> None:
    pages = list(extract_pages(path))
    if not pages:
        raise UnreadableFile("damaged (no pages found); export it again")
    if all(page.fault == "scan" for page in pages):
        raise UnreadableFile("a scan with no text layer; run OCR on it, for example with ocrmypdf")
    for fault, one, many, fix in (
        ("scan", "is a scan with no text", "are scans with no text", "run OCR"),
        ("font", "has a font that cannot be turned into text", "have fonts that cannot be turned into text", "run OCR"),
        ("damage", "is damaged", "are damaged", "export the file again"),
    ):
        if numbers := [page.number for page in pages if page.fault == fault]:
            subject = f"page {numbers[0]} {one}" if len(numbers) == 1 else f"pages {_ranges(numbers)} {many}"
            outline.warnings.append(f"{subject}; {fix}")
    sizes: Counter[float] = Counter()
    for page in pages:
        for span in page.spans:
            sizes[span.size] += len(span.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0.0)
    drop_margins(pages, body_size)
    writer = Writer(outline, [span for page in pages for span in page.spans], body_size)
    for page in pages:
        for column in columns(page.spans):
            writer.add_column(with_aligned_tables(column), page.number)
    writer.flush()


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
