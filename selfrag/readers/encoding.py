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
_ASCII = re.compile(r"[\t\n\r -~]")
# As cp1252: an unused byte, four accents or symbols in a row, a symbol inside a word, or Czech and Turkish pairs.
_NOT_WESTERN = re.compile(
    rb"[\x81\x8d\x8f\x90\x9d]|[\xa1-\xff]{4}|[a-z][\xb3\xb9\xbe\xbf][a-z]|\xec[a-z]|\xf8[\xe1\xed]|\xfd[\xf0\xfe]"
)
_SAMPLE = 65_536
# Naming the likely ones keeps a short file from being taken for a rare code page.
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]


def decode(data: bytes, declared: str | None = None) -> str:
    """Return the text with \\n line ends. `declared` is the charset that the file names, if it does."""
    text = _decode(data, declared).rstrip("\x00\x1a")  # padding, and the end mark of DOS
    if data.startswith(_BINARY_STARTS) or _looks_binary(text[:_SAMPLE]):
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


def _looks_binary(text: str) -> bool:
    return len(_NOT_TEXT.findall(text)) > max(2, len(text) // 50)


def _unmarked_utf16(sample: bytes) -> str | None:
    """ASCII characters have a zero byte in UTF-16. Text in any script has some, if only spaces and line ends."""
    if b"\0" not in sample:
        return None
    readings = {encoding: sample.decode(encoding, "replace") for encoding in ("utf-16-le", "utf-16-be")}
    counts = {encoding: len(_ASCII.findall(text)) for encoding, text in readings.items()}
    best = max(counts, key=counts.__getitem__)
    as_utf8 = sample.rstrip(b"\0").decode("utf-8", "replace").replace("\ufffd", "\0")
    has_breaks = " " in readings[best] or "\n" in readings[best]
    return best if counts[best] > len(sample) / 4 or (has_breaks and _looks_binary(as_utf8)) else None


def _legacy_encoding(data: bytes) -> str:
    """Detectors mistake Western text for its neighbours, so they are asked only when it does not read as Western."""
    accented = len(data) - len(data.decode("ascii", "ignore"))
    if sum(1 for _ in _NOT_WESTERN.finditer(data)) <= accented / 30:
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_LEGACY).best()
    return best.encoding if best else "cp1252"
