"""Cut a text that is too long at its most natural breaks."""

import math
import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from selfrag.text.sentences import sentence_spans

Size = Callable[[str], int]
_Breaks = Callable[[str], list[int]]  # where a text may be cut

_SLACK = 1.2  # over an even share, since no break falls just there


class _Piece(NamedTuple):
    text: str
    size: int


def _after(pattern: str) -> _Breaks:
    return lambda text: [match.end() for match in re.finditer(pattern, text)]


def _between_sentences(text: str) -> list[int]:
    return [start for start, _ in sentence_spans(text)]


_CODE_BREAKS = (_after(r"\n"), _after(r"\s+"))
_PROSE_BREAKS = (_after(r"\n[ \t]*\n"), _between_sentences, *_CODE_BREAKS)


def split_to_fit(text: str, size: Size, limit: int, *, code: bool = False) -> list[str]:
    """Verbatim pieces of `text`, in order, each of `size` at most `limit`. Only white space is lost."""
    pieces = _split(text, size, limit, _CODE_BREAKS if code else _PROSE_BREAKS)
    return [piece.text.strip("\n" if code else None) for piece in pieces if piece.text.strip()]


def split_evenly(text: str, size: Size, limit: int) -> list[str]:
    """As `split_to_fit`, in pieces of about one size, so that no scrap is left at the end."""
    whole = max(size(text), 1)
    share = whole / math.ceil(whole / limit)
    return split_to_fit(text, size, min(math.ceil(share * _SLACK), limit))


def _split(text: str, size: Size, limit: int, breaks: tuple[_Breaks, ...]) -> list[_Piece]:
    """Cut at the first kind of break, cut what is still too long at the next, and join neighbours that fit."""
    whole = size(text)
    if whole <= limit or len(text) < 2:
        return [_Piece(text, whole)]
    if not breaks:  # one long word; its halves are not joined again, since their sizes do not add up
        middle = len(text) // 2
        return _split(text[:middle], size, limit, ()) + _split(text[middle:], size, limit, ())
    pieces: list[_Piece] = []
    for start, end in pairwise([0, *breaks[0](text), len(text)]):
        for piece in _split(text[start:end], size, limit, breaks[1:]):
            if pieces and pieces[-1].size + piece.size <= limit:
                pieces[-1] = _Piece(pieces[-1].text + piece.text, pieces[-1].size + piece.size)
            else:
                pieces.append(piece)
    return pieces
