"""Many systems export a web page, RTF or plain text under the name .xls or .doc, since Office opens it anyway."""

import re
from pathlib import Path

from selfrag import readers
from selfrag.errors import UnreadableFile
from selfrag.readers.outline import Outline

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OPENING = 2000  # bytes
_HTML = re.compile(rb"(?i)<(?:!doctype html|html|body|table\s*>|table [^:>]*>|div|p>)")


def read_if_misnamed(path: Path, outline: Outline, *, if_zipped: str, if_text: str) -> bool:
    """Read the file as what it is, unless that is an old Office file. Says whether it did."""
    with path.open("rb") as file:
        opening = file.read(_OPENING)
    if opening.startswith(_COMPOUND_FILE):
        return False
    text = opening.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # whether UTF-8 or UTF-16
    if opening.startswith(b"PK\x03\x04"):
        extension = if_zipped
    elif text.startswith(b"{\\rtf"):
        extension = ".rtf"
    elif b"mime-version:" in text.lower():  # a web page in one file, as wikis export to Word
        extension = ".eml"
    elif text.startswith(b"<?xml") and b"<html" not in text:
        raise UnreadableFile(f"in the XML format of Office 2003; open it and save it as {if_zipped}")
    elif text.startswith(b"<") and _HTML.search(text):
        extension = ".html"
    else:
        extension = if_text
    readers.read_as(extension, path, outline)
    return True
