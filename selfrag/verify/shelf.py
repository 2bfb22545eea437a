"""The passages given to `check`, in pieces that are looked up by word, so a sentence costs the same however many."""

from collections import defaultdict
from collections.abc import Sequence

from selfrag.records import Passage
from selfrag.text.words import stems
from selfrag.verify.pieces import pieces_of

PIECES_A_SENTENCE = 6
_MOST_SCORED = 200  # of the pieces that hold one word


class Shelf:
    """Passages and pieces are numbered from 1, as citations are."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.pieces: list[Passage] = []
        self.passage_of: dict[int, int] = {}  # by piece
        self._pieces_of: dict[int, list[int]] = defaultdict(list)  # by passage
        self._holding: dict[str, list[int]] = defaultdict(list)  # by stem
        for number, passage in enumerate(passages, 1):
            for piece in pieces_of(passage):
                self._add(piece, number)

    def _add(self, piece: Passage, passage_number: int) -> None:
        self.pieces.append(piece)
        number = len(self.pieces)
        self.passage_of[number] = passage_number
        self._pieces_of[passage_number].append(number)
        for word in stems(f"{piece['section'] or ''} {piece['text']}"):
            self._holding[word].append(number)

    def most_like(self, sentence: str, marks: Sequence[int]) -> list[int]:
        """The pieces most like a sentence, among the passages that it marks, or else among all.

        There are none if a mark names no passage.
        """
        if not all(mark in self._pieces_of for mark in marks):
            return []
        marked: list[int] = []
        for mark in dict.fromkeys(marks):
            marked += self._pieces_of[mark]

        # The first few stand in where too few share a word with the sentence.
        first_few = (marked or range(1, len(self.pieces) + 1))[:PIECES_A_SENTENCE]
        likeness = dict.fromkeys(first_few, 0.0)
        allowed = set(marked)
        for word in sorted(stems(sentence)):
            holding = self._holding.get(word, [])
            scored = [piece for piece in holding if piece in allowed] if marks else holding[:_MOST_SCORED]
            for piece in scored:
                likeness[piece] = likeness.get(piece, 0.0) + 1 / len(holding)  # a rare word counts for more
        return sorted(likeness, key=likeness.__getitem__, reverse=True)[:PIECES_A_SENTENCE]
