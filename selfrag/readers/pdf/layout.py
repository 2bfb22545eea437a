"""Put the spans of pages, drawn or scanned, in reading order."""

from collections import Counter

from selfrag.readers.outline import Outline
from selfrag.readers.pdf.aligned import with_aligned_tables
from selfrag.readers.pdf.columns import columns
from selfrag.readers.pdf.margins import drop_margins
from selfrag.readers.pdf.paragraphs import Writer
from selfrag.readers.pdf.spans import Page, Span

_COMMON_SIZE_SHARE = 0.4  # a font size is common if it has this much of the text that the commonest has


def add_pages(pages: list[Page], outline: Outline) -> None:
    body_size = _body_size(_all_spans(pages))
    drop_margins(pages, body_size)
    writer = Writer(outline, _all_spans(pages), body_size)
    for page in pages:
        for column in columns(page.spans):
            writer.add_column(with_aligned_tables(column, page.rules), page.number)
    writer.end_paragraph()


def _all_spans(pages: list[Page]) -> list[Span]:
    spans: list[Span] = []
    for page in pages:
        spans += page.spans
    return spans


def _body_size(spans: list[Span]) -> float:
    """The font size of ordinary text: the largest common one, since tables and notes in small print may outweigh it."""
    characters: Counter[float] = Counter()
    for span in spans:
        characters[span.size] += len(span.text)
    enough = _COMMON_SIZE_SHARE * max(characters.values(), default=0)
    return max((size for size, count in characters.items() if count > enough), default=0.0)
