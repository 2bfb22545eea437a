"""Bytes to text, however the file was saved."""

import codecs
import re
from contextlib import suppress

from selfrag.errors import UnreadableFile

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_STARTS = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"\x7fELF")
_NOT_TEXT = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f\ue000-\uefff]")
_CHARSET = re.compile(rb"""<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_SAMPLE = 65_536
# Naming the likely ones keeps a short file from being taken for a rare code page.
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]


def decode(data: bytes, declared: str | None = None) -> str:
    """Return the text with \\n line ends. `declared` is the charset that the file names, if it does."""
    text = _decode(data, declared).rstrip("\x00\x1a")  # padding, and the end mark of DOS
    sample = text[:_SAMPLE]
    if data.startswith(_BINARY_STARTS) or len(_NOT_TEXT.findall(sample)) > max(2, len(sample) // 50):
        raise UnreadableFile("binary content, not text; give it the extension of its real format")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_html(data: bytes) -> str:
    declared = _CHARSET.search(data[:_SAMPLE])
    return decode(data, declared[1].decode() if declared else None)


def _decode(data: bytes, declared: str | None) -> str:
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if wide := _unmarked_utf16(data[:_SAMPLE]):
        return data.decode(wide, "replace")
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    if not damaged:
        return text
    if declared and not declared.lower().startswith("utf"):  # those were ruled out above
        with suppress(LookupError, ValueError):
            # Pages that say Latin-1 mean its Windows superset, as browsers assume.
            return data.decode("cp1252" if codecs.lookup(declared).name == "iso8859-1" else declared)
    if len(text) - len(text.encode("ascii", "ignore")) > 2 * damaged:  # UTF-8 with a few stray bytes
        return text
    return data.decode(_legacy_encoding(data), "replace")


def _unmarked_utf16(sample: bytes) -> str | None:
    """Spaces, digits and line ends have a zero byte in UTF-16, always on the same side."""
    sample = sample.rstrip(b"\x00")
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(4 * min(even, odd), len(sample) // 100, 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _legacy_encoding(data: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_LEGACY).best()
    return best.encoding if best else "cp1252"
