"""Hebrew and Arabic. A PDF has only the places of the glyphs, so the order of reading is worked out from those.

A page that is mostly in such a script is mirrored, so that its columns and tables are found as any other's are.
"""

import re
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from selfrag.readers.pdf.spans import Line, Span, lines_of

_SCRIPTS = r"\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc"  # without their digits
LETTER = re.compile(f"[{_SCRIPTS}]")
_OTHER_LETTER = re.compile(rf"[^\W\d_{_SCRIPTS}]")
# What keeps its own direction within a word: "4,500", "95%" or "Wi-Fi"
_LEFT_TO_RIGHT = re.compile(rf"[%$€£₪]?[^\W{_SCRIPTS}](?:[^{_SCRIPTS}]*[^\W{_SCRIPTS}])?[%$€£₪]?")
_MIRRORED = str.maketrans("()[]", ")(][")
_OPENS_WRONGLY = re.compile(r"^[)\]](?=\w)")
_CLOSES_WRONGLY = re.compile(r"[(\[](?=\W*$)")
_PHRASE_GAP_EMS = 0.6


class Glyph(NamedTuple):
    character: str
    x: float  # of its centre, from the left as a person sees the page


class DrawnWord(NamedTuple):
    span: Span
    glyphs: list[Glyph]


def is_mostly_right_to_left(text: str) -> bool:
    return len(LETTER.findall(text)) > len(_OTHER_LETTER.findall(text))


def phrases_of(words: list[DrawnWord], *, is_mirrored: bool) -> list[Span]:
    """One span for each stretch of words with no wide gap in it, with its text in the order of reading."""
    glyphs = {word.span: word.glyphs for word in words}
    phrases: list[Span] = []
    for line in lines_of(glyphs):
        stretches = [line[:1]]
        for before, word in pairwise(line):
            if word.left - before.right > _PHRASE_GAP_EMS * word.size:
                stretches.append([])
            stretches[-1].append(word)
        for stretch in stretches:
            text = _text(stretch[::-1] if is_mirrored else stretch, glyphs)
            is_bold, order = all(word.bold for word in stretch), min(word.order for word in stretch)
            phrases.append(replace(stretch[0], text=text, right=stretch[-1].right, bold=is_bold, order=order))
    return phrases


def _text(from_the_left: Line, glyphs: dict[Span, list[Glyph]]) -> str:
    """The words in the direction of most of their letters. A run in the other direction keeps its own order."""
    from_the_right = is_mostly_right_to_left("".join(word.text for word in from_the_left))
    texts = []
    for word in from_the_left:
        has_own_order = from_the_right or LETTER.search(word.text)
        texts.append(_from_the_right(glyphs[word]) if has_own_order else word.text)
    runs = []
    directions = iter(_directions(texts, from_the_right))
    for is_right_to_left, run in groupby(texts, lambda _: next(directions)):
        words = list(run)
        runs.append(" ".join(reversed(words) if is_right_to_left else words))
    return " ".join(reversed(runs) if from_the_right else runs)


def _directions(texts: list[str], from_the_right: bool) -> list[bool]:
    """Whether each word is in a run from the right. A number goes with a Latin word to its left: "Windows 10"."""
    directions: list[bool] = []
    for at, text in enumerate(texts):
        if LETTER.search(text) or _OTHER_LETTER.search(text):
            directions.append(bool(LETTER.search(text)))
        elif at == 0:
            directions.append(from_the_right)
        else:
            hebrew_or_arabic_follows = any(LETTER.search(later) for later in texts[at + 1 : at + 2])
            directions.append(directions[-1] and (from_the_right or hebrew_or_arabic_follows))
    return directions


def _from_the_right(glyphs: list[Glyph]) -> str:
    """One word. PDFium gives the letters of a ligature, which share one place, in reverse.

    Programs differ on whether they store a bracket as it is typed or as it is drawn, so its place decides.
    """
    text = ""
    for _, same_place in groupby(sorted(glyphs, key=lambda glyph: -glyph.x), key=lambda glyph: glyph.x):
        text += "".join(glyph.character for glyph in same_place)[::-1]
    text = _LEFT_TO_RIGHT.sub(lambda run: run[0][::-1], text)
    for wrong in (_OPENS_WRONGLY, _CLOSES_WRONGLY):
        text = wrong.sub(lambda bracket: bracket[0].translate(_MIRRORED), text)
    return text
