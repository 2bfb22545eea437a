"""An index's contents as Chroma records, kept to Chroma Cloud's limits on any server.

A passage is a record with its text and vector. Anything else is bytes, compressed and cut into pieces: the records
"file-9f2c 0" and "file-9f2c 1" are the pieces of the whole "file-9f2c".
"""

import base64
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from selfrag.index.file_copy import CopiedPassage, FileCopy
from selfrag.index.stored_passages import text_digest

_MAX_TEXT_BYTES = 16_384
_MAX_VALUE_CHARACTERS = 1000

Kind = Literal["file", "original"]


class Record(NamedTuple):
    id: str
    text: str
    metadata: dict[str, Any]
    vector: Sequence[float]


def name_of(kind: Kind, *content: object) -> str:
    """Other content gets another name, so a record never changes once it is published."""
    return f"{kind}-{text_digest(ascii(content)).hex()}"


def passage_record(copy: FileCopy, passage: CopiedPassage, vector: Sequence[float]) -> Record:
    """A replica reads only its vector. The rest is for whoever looks at the collection with Chroma's own tools."""
    metadata = {
        "kind": "passage",
        "source": (copy["file"]["source"] or "")[:_MAX_VALUE_CHARACTERS],
        "section": (passage["section"] or "")[:_MAX_VALUE_CHARACTERS],
        "page": passage["page"] or 0,
    }
    text = passage["text"].encode()[:_MAX_TEXT_BYTES].decode(errors="ignore")
    return Record(passage_name(copy, passage), text, metadata, vector)


def passage_name(copy: FileCopy, passage: CopiedPassage) -> str:
    content = copy["file"]["source"], passage["section"], passage["page"], passage["text"], passage["vector"]
    return f"passage-{text_digest(ascii(content)).hex()}"


def pieces_of(whole: str, content: bytes, dimensions: int) -> list[Record]:
    """Chroma wants a vector for every record, so theirs is all zeros."""
    packed = base64.b64encode(zlib.compress(content)).decode()
    metadata, zeros = {"kind": whole.partition("-")[0], "whole": whole}, [0] * dimensions
    starts = range(0, len(packed), _MAX_TEXT_BYTES)
    return [
        Record(f"{whole} {number}", packed[start : start + _MAX_TEXT_BYTES], metadata, zeros)
        for number, start in enumerate(starts)
    ]


def by_whole(ids: Iterable[str]) -> dict[str, list[str]]:
    """The ids of each whole's pieces, in order."""
    wholes: dict[str, list[str]] = defaultdict(list)
    for name in sorted(ids, key=lambda name: (len(name), name)):  # so that piece 9 comes before piece 10
        wholes[name.partition(" ")[0]].append(name)
    return dict(wholes)


def joined(pieces: Iterable[Record]) -> bytes:
    """Raises zlib.error if one is missing."""
    return zlib.decompress(base64.b64decode("".join(piece.text for piece in pieces)))
