"""One reader a format. Each is imported when its format is first met, since their libraries are slow to load."""

from pathlib import Path

from selfrag.errors import UnreadableFile, one_line
from selfrag.ingest.outline import Outline
from selfrag.ingest.readers.encoding import decode


def is_supported(path: Path) -> bool:
    return path.suffix.lower() in {".html", ".htm", ".md", ".txt"}


def read(path: Path) -> Outline:
    from selfrag.ingest.readers.html import read_html
    from selfrag.ingest.readers.markdown import read_markdown
    from selfrag.ingest.readers.plain import read_text

    outline = Outline()
    try:
        {".md": read_markdown, ".txt": read_text}.get(path.suffix.lower(), read_html)(
            decode(path.read_bytes()), outline
        )
    except Exception as error:
        raise UnreadableFile(one_line(error)) from error
    return outline
