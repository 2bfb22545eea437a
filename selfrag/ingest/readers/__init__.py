"""One reader a format."""

from pathlib import Path

from selfrag.ingest.outline import Outline


def is_supported(path: Path) -> bool:
    return path.suffix.lower() in {".html", ".htm", ".md", ".txt"}


def read(path: Path) -> Outline:
    from markdown_it import MarkdownIt

    from selfrag.ingest.readers.html import read_html

    outline, text = Outline(), path.read_text()
    read_html(text if ".htm" in path.suffix else MarkdownIt().enable("table").render(text), outline)
    return outline
