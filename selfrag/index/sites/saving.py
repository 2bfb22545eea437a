"""A download as a file, whose extension chooses its reader."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from selfrag.errors import UnreadableFile
from selfrag.index.sites.fetching import Download
from selfrag.readers.mail.charsets import decoded

_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
_EXTENSIONS = {
    "application/epub+zip": ".epub",
    "application/json": ".json",
    "application/msword": ".doc",
    "application/pdf": ".pdf",
    "application/rtf": ".rtf",
    "application/vnd.ms-excel": ".xls",
    "application/vnd.ms-powerpoint": ".ppt",
    "application/xhtml+xml": ".html",
    "application/xml": ".xml",
    "application/zip": ".zip",
    "message/rfc822": ".eml",
    "text/csv": ".csv",
    "text/html": ".html",
    "text/markdown": ".md",
    "text/plain": ".txt",
    "text/vtt": ".vtt",
    "text/xml": ".xml",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OPEN_DOCUMENT}.presentation": ".odp",
    f"{_OPEN_DOCUMENT}.spreadsheet": ".ods",
    f"{_OPEN_DOCUMENT}.text": ".odt",
}
_TEXT_IN_ANY_CHARSET = (".csv", ".html", ".md", ".txt")
_MAX_EXTENSION = 12


@contextmanager
def saved(download: Download, has_a_reader: Callable[[str], bool]) -> Iterator[Path]:
    extension, content = _extension(download, has_a_reader), download.content
    if download.charset and extension in _TEXT_IN_ANY_CHARSET:  # the mark at its start overrules a page's own <meta>
        content = decoded(content, download.charset).removeprefix("\ufeff").encode("utf-8-sig", "replace")
    with TemporaryDirectory() as folder:
        path = Path(folder, f"download{extension}")
        path.write_bytes(content)
        yield path


def _extension(download: Download, has_a_reader: Callable[[str], bool]) -> str:
    """The name's, since sites send Markdown as text/plain. But a page about "terms.pdf" is HTML, whatever its name."""
    by_type = _EXTENSIONS.get(download.media_type)
    by_name = Path(download.file_name).suffix.lower()
    is_usable = by_name[1:].isalnum() and len(by_name) <= _MAX_EXTENSION and has_a_reader(by_name)
    if is_usable and by_type not in (".html", ".pdf"):
        return by_name
    if not by_type:
        raise UnreadableFile(f"unsupported type ({download.media_type or 'none is given'}); name a page or a document")
    return by_type
