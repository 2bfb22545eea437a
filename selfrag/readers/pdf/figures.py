"""Makes each figure of a line one span, with its signs: a statement sets "$", "(1,200" and ")" apart."""

import re
from dataclasses import replace

from selfrag.readers.pdf.spans import Line, Span
from selfrag.readers.tables import VALUE, YEAR

_CURRENCIES = ("$", "€", "£")
_CLOSING_SIGNS = (")", "%", ")%")
_CLOSING_GAP_EMS = 2
_CROWDED_FIGURES = re.compile(r"[$€£]? ?[-\d(),.%—]+(?: [$€£] ?[-\d(),.%—]*)+")  # "1,200 $ 1,100", or "1,200 $"
_SIGN_OR_FIGURE = re.compile(r"[$€£]|[^$€£ ]+")
_LEADER = re.compile(r"(?: ?\.){4,} ?")  # the dots in "Revenue . . . . . 1,200"


def with_whole_figures(line: Line) -> Line:
    """Join each currency sign to the figure after it and each ")" or "%" to the one before, and drop leader dots."""
    if len(line) == 1:
        return line
    pieces: Line = []
    for span in line:
        pieces += _split_crowded(span)
    whole: Line = []
    for piece in pieces:
        if whole and whole[-1].text in _CURRENCIES:
            whole[-1] = replace(piece, text=whole[-1].text + piece.text)
        elif whole and piece.text in _CLOSING_SIGNS and piece.left - whole[-1].right < _CLOSING_GAP_EMS * piece.size:
            whole[-1] = replace(whole[-1], text=whole[-1].text + piece.text, right=piece.right)
        else:
            text = _LEADER.sub(" ", piece.text).strip()
            if text:
                whole.append(replace(piece, text=text))
    return whole or line


def _split_crowded(span: Span) -> Line:
    """Part figures that stand so close that they were read as one phrase: "1,200 $ 900" is "1,200", "$" and "900"."""
    if not _CROWDED_FIGURES.fullmatch(span.text):
        return [span]
    character_width = span.width / len(span.text)
    pieces = []
    for piece in _SIGN_OR_FIGURE.finditer(span.text):
        left = span.left + piece.start() * character_width
        right = span.left + piece.end() * character_width
        pieces.append(replace(span, text=piece[0], left=left, right=right))
    return pieces


def has_figures(line: Line) -> bool:
    """Whether a figure follows the line's first span. Parts of a date, such as "2024" or "31,", are a header's."""
    for span in line[1:]:
        if VALUE.fullmatch(span.text) and not YEAR.search(span.text[-4:]) and not span.text.endswith(","):
            return True
    return False
