"""Put the spans of pages, drawn or scanned, in reading order."""

from collections import Counter

from selfrag.readers.furniture import add_furniture
from selfrag.readers.outline import Outline
from selfrag.readers.pdf.aligned import with_aligned_tables
from selfrag.readers.pdf.breaks import Fonts
from selfrag.readers.pdf.columns import columns
from selfrag.readers.pdf.footnotes import Footnotes
from selfrag.readers.pdf.hyphens import Vocabulary
from selfrag.readers.pdf.margins import drop_margins
from selfrag.readers.pdf.paragraphs import Writer
from selfrag.readers.pdf.row_spans import with_spanning_cells_repeated
from selfrag.readers.pdf.spans import Page, Span
from selfrag.units.measures import scale_line_in

_COMMON_SIZE_SHARE = 0.4  # a font size is common if it has this much of the text that the commonest has


def add_pages(pages: list[Page], outline: Outline) -> None:
    body_size = _body_size(_all_spans(pages))
    running_lines = drop_margins(pages, body_size)
    spans = _all_spans(pages)
    vocabulary = Vocabulary(spans)
    footnotes = Footnotes(vocabulary)
    writer = Writer(outline, Fonts.of(spans, body_size), vocabulary, footnotes)
    for page in pages:
        outline.unit_line = scale_line_in(page.margins)
        for column in footnotes.take_from(list(columns(with_spanning_cells_repeated(page.spans, page.rules)))):
            writer.add_column(with_aligned_tables(column, page.rules), page.number)
        outline.page = page.number
        for comment in page.comments:
            outline.comment(comment.text, comment.author)
    writer.end_paragraph()
    for page_number, line in running_lines:
        outline.close(1)
        outline.page = page_number
        add_furniture([line], outline)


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
