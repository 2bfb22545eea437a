"""Joins the words of a page into phrases: neighbours on one line that look alike."""

from collections import Counter

from pypdfium2 import PdfPage

from selfrag.readers.pdf.drawings import Drawings
from selfrag.readers.pdf.frame import Frame
from selfrag.readers.pdf.glyphs import Glyphs
from selfrag.readers.pdf.right_to_left import LETTER, DrawnWord, is_mostly_right_to_left, phrases_of
from selfrag.readers.pdf.spans import Span

_PHRASE_GAP_EMS = 0.45  # wider than a space, and narrower than the padding of two cells
_SAME_BASELINE_EMS = 0.2
_CLOSING_MARKS = ",.;:)%"  # which take no space before them


class PageText:
    """The text that runs in the frame's direction, as phrases, and a count of the rest."""

    def __init__(self, page: PdfPage, frame: Frame, drawings: Drawings) -> None:
        self.frame, self.drawings = frame, drawings
        self.phrases: list[Span] = []
        self.slanted: list[str] = []  # the words that run in any other direction
        self.unmapped_characters = 0  # in fonts that cannot be turned into text
        self._characters_by_turn: Counter[int] = Counter()
        glyphs = Glyphs(page, frame)
        self._has_two_directions = bool(LETTER.search(glyphs.text))
        self.is_right_to_left = self._has_two_directions and is_mostly_right_to_left(glyphs.text)
        self._read(glyphs)

    @property
    def characters(self) -> int:
        return self._characters_by_turn.total()

    @property
    def main_turn(self) -> int:
        """The direction in which most of the text runs, in degrees."""
        return max(self._characters_by_turn, key=lambda turn: self._characters_by_turn[turn], default=0)

    def _read(self, glyphs: Glyphs) -> None:
        """Sort each word: it is unreadable, runs in another direction, is struck out, or joins the phrases."""
        next_glyph = 0
        unordered: list[DrawnWord] = []
        for word in glyphs.words():
            follows_space = word.first > next_glyph
            next_glyph = word.last + 1
            if word.look.is_unmapped:
                self.unmapped_characters += len(word.text)
                continue
            self._characters_by_turn[word.look.turn or 0] += len(word.text)
            if word.look.turn != self.frame.turn:
                self.slanted.append(word.text)
                continue
            if self._has_two_directions:
                unordered.append(glyphs.placed_by_glyph(word))
                unordered[-1].span.order = len(unordered)
                continue
            span = glyphs.placed(word)
            if self.drawings.strike_out(span):
                self._skip(span)
            else:
                self._add(span, follows_space)
        kept = [word for word in unordered if not self.drawings.strike_out(word.span)]
        self.phrases += phrases_of(kept, is_mirrored=self.frame.is_mirrored)

    def _add(self, word: Span, follows_space: bool) -> None:
        """Add a word to the last phrase, or start a new one with it."""
        if not self.phrases or not _continues(self.phrases[-1], word):
            word.order = len(self.phrases)
            self.phrases.append(word)
            return
        phrase = self.phrases[-1]
        if follows_space and word.text.strip(_CLOSING_MARKS):
            phrase.text += " "
        phrase.text += word.text
        phrase.right = word.right

    def _skip(self, struck: Span) -> None:
        """Stretch the last phrase over a struck-out word that follows it, so that the hole does not end the phrase."""
        if not self.phrases:
            return
        phrase = self.phrases[-1]
        gap = struck.left - phrase.right
        if abs(phrase.baseline - struck.baseline) < 1 and 0 < gap < _PHRASE_GAP_EMS * struck.size:
            phrase.right = struck.right


def _continues(phrase: Span, word: Span) -> bool:
    """Whether the word looks like the phrase and comes just after it. Code stays in words, to keep its spacing."""
    if phrase.fixed or word.fixed or phrase.size != word.size or phrase.bold != word.bold:
        return False
    is_level = abs(phrase.baseline - word.baseline) < _SAME_BASELINE_EMS * word.size
    return is_level and -word.size < word.left - phrase.right < _PHRASE_GAP_EMS * word.size
