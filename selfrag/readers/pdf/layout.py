"""Put the spans of pages, drawn or scanned, in reading order."""

from collections import Counter

from selfrag.readers.outline import Outline
from selfrag.readers.pdf.aligned import with_aligned_tables
from selfrag.readers.pdf.columns import columns
from selfrag.readers.pdf.margins import drop_margins
from selfrag.readers.pdf.paragraphs import Writer
from selfrag.readers.pdf.spans import Page


def add_pages(pages: list[Page], outline: Outline) -> None:
    sizes: Counter[float] = Counter()
    for page in pages:
        for span in page.spans:
            sizes[span.size] += len(span.text)
    # Tables and notes in small print may outweigh the body.
    body_size = max((size for size in sizes if sizes[size] > 0.4 * max(sizes.values())), default=0.0)
    drop_margins(pages, body_size)
    writer = Writer(outline, [span for page in pages for span in page.spans], body_size)
    for page in pages:
        for column in columns(page.spans):
            writer.add_column(with_aligned_tables(column, page.rules), page.number)
    writer.flush()
