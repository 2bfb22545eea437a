"""Cut a text that is too long at its most natural breaks."""

import re
from collections.abc import Callable
from itertools import pairwise

from selfrag.text.sentences import sentence_spans

Size = Callable[[str], int]


def _after(pattern: str) -> Callable[[str], list[int]]:
    return lambda text: [match.end() for match in re.finditer(pattern, text)]


_BREAKS: tuple[Callable[[str], list[int]], ...] = (
    _after(r"\n[ \t]*\n"),
    lambda text: [start for start, _ in sentence_spans(text)],
    _after(r"\n"),
    _after(r"\s+"),
    lambda text: [len(text) // 2],
)


def split_to_fit(text: str, size: Size, limit: int, *, code: bool = False) -> list[str]:
    """Verbatim pieces of `text`, in order, each of `size` at most `limit`. Only white space is lost."""
    pieces = _split(text, size, limit, 2 if code else 0)
    return [piece.strip("\n") if code else piece.strip() for piece, _ in pieces if piece.strip()]


def _split(text: str, size: Size, limit: int, level: int) -> list[tuple[str, int]]:
    if (whole := size(text)) <= limit or len(text) < 2:
        return [(text, whole)]
    cuts = [0, *_BREAKS[min(level, len(_BREAKS) - 1)](text), len(text)]
    pieces: list[tuple[str, int]] = []
    for start, end in pairwise(cuts):
        for piece, length in _split(text[start:end], size, limit, level + 1):
            # Inside a word, sizes do not add up.
            if pieces and pieces[-1][1] + length <= limit and level < len(_BREAKS) - 1:
                earlier, earlier_length = pieces.pop()
                piece, length = earlier + piece, earlier_length + length
            pieces.append((piece, length))
    return pieces
