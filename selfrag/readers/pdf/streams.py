"""Measures the compressed streams of a PDF before it is opened, since PDFium would unpack them without bound."""

import mmap
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from selfrag.readers.limits import MB, too_large

_MAX_STREAM_MB = 50
_MAX_UNPACKED_MB = 600
_DICTIONARY_BYTES = 600  # how far before a stream its description may start
_CHUNK_BYTES = 16_384
_STREAM_START = re.compile(rb">>\s*stream\r?\n")  # the end of "7 0 obj << /Filter /FlateDecode >> stream"


class _Unpacked(NamedTuple):
    size: int
    is_broken: bool


def check_streams(path: Path) -> bool:
    """Raise if the file unpacks to too much. Return whether all of its streams are sound."""
    total, are_sound = 0, True
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        starts = [match.end() for match in _STREAM_START.finditer(data)]
        for start in starts:
            if not _is_measured(data, start):
                continue
            stream = _unpack(data, start)
            if stream.size > _MAX_STREAM_MB * MB:
                raise too_large(f"{_MAX_STREAM_MB} MB unpacked in one page or font")
            total += stream.size
            if total > _MAX_UNPACKED_MB * MB:
                raise too_large(f"{_MAX_UNPACKED_MB} MB unpacked")
            if stream.is_broken:
                are_sound = False
        # An encrypted file's streams only look broken: PDFium decrypts them first.
        return are_sound or data.find(b"/Encrypt") >= 0


def _is_measured(data: mmap.mmap, start: int) -> bool:
    """Whether the stream at `start` is plain zlib data, and no picture."""
    description = data[max(start - _DICTIONARY_BYTES, 0) : start].rpartition(b" obj")[2]
    return b"/FlateDecode" in description and b"/Image" not in description and b"/ASCII" not in description


def _unpack(data: mmap.mmap, start: int) -> _Unpacked:
    """Count the stream's unpacked bytes without keeping them, and stop once they pass the limit."""
    size, unpacker = 0, zlib.decompressobj()
    for at in range(start, len(data), _CHUNK_BYTES):
        try:
            size += len(unpacker.decompress(data[at : at + _CHUNK_BYTES]))
        except zlib.error:
            return _Unpacked(size, is_broken=True)
        if unpacker.eof or size > _MAX_STREAM_MB * MB:
            break
    return _Unpacked(size, is_broken=False)
