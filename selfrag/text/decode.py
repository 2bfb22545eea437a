"""Bytes to text, however the file was saved."""

import chardet

from selfrag.errors import UnreadableFile

# Naming the likely ones keeps a short file from being taken for a rare code page.
_LIKELY = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256
    koi8-r cp932 euc-jp gb18030 big5 cp949""".split()  # noqa: SIM905


def encoding_of(data: bytes) -> str | None:
    """None for binary content."""
    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_LIKELY, prefer_superset=True)["encoding"]


def decode(data: bytes) -> str:
    """The text, with \\n line ends."""
    encoding = encoding_of(data)
    if not encoding:
        raise UnreadableFile("binary content, not text; give it the extension of its real format")
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
