"""What xlrd passes over in a sheet: its printed header and footer, and its drawings. [MS-XLS] has the records."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from struct import unpack_from

from xlrd import compdoc

from selfrag.readers.sheet_marks import margin_lines

_SHEET, _BEGIN, _END, _HEADER, _FOOTER, _OBJECT, _OBJECT_TEXT = 0x85, 0x809, 0x0A, 0x14, 0x15, 0x5D, 0x1B6
_PICTURE, _COMMENT = 0x08, 0x19  # kinds of object
_WORKSHEET = 0  # and not a chart or a macro
_TWO_BYTES_A_CHARACTER = 0x01


@dataclass
class Extras:
    margins: list[str] = field(default_factory=list)
    pictures: int = 0
    text_shapes: int = 0


def extras_of_sheets(content: bytes) -> dict[int, Extras]:
    """By the number of the worksheet, from 0. Files from before Excel 97 have other records, and give none."""
    if not content.startswith(compdoc.SIGNATURE):
        return {}
    stream = compdoc.CompDoc(content, logfile=io.StringIO()).get_named_stream("Workbook") or b""
    starts = [
        unpack_from("<I", data)[0] for kind, data in _records(stream, 0) if kind == _SHEET and data[5] == _WORKSHEET
    ]
    return {number: _extras(stream, start) for number, start in enumerate(starts)}


def _extras(stream: bytes, start: int) -> Extras:
    extras = Extras()
    last_object = None
    for kind, data in _records(stream, start):
        if kind in (_HEADER, _FOOTER) and len(data) > 3:  # a length and a flag come before the text
            encoding = "utf-16-le" if data[2] & _TWO_BYTES_A_CHARACTER else "latin-1"
            extras.margins += margin_lines(data[3:].decode(encoding, "replace"))
        elif kind == _OBJECT:
            (last_object,) = unpack_from("<4xH", data)
            if last_object == _PICTURE:
                extras.pictures += 1
        elif kind == _OBJECT_TEXT and last_object != _COMMENT:
            (characters,) = unpack_from("<10xH", data)
            if characters:
                extras.text_shapes += 1
    return extras


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """The kind and data of each record from one that begins to its end, less those of a chart within."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        if kind == _BEGIN:
            depth += 1
        elif kind == _END:
            depth -= 1
        elif depth == 1:
            yield kind, stream[at + 4 : at + 4 + size]
        if depth <= 0:
            return
        at += 4 + size
