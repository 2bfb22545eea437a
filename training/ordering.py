"""Put the easy rows first. Given near misses from the start, a small model never finds out what relevance is."""

import re
from typing import NamedTuple

from selfrag.models.reflection import form

_SHORT = 350  # characters of a passage: a title and a sentence or so
_FIRST_PASSAGE = re.compile(f"{form.OPENING}(.*?){form.CLOSING}", re.DOTALL)


class Row(NamedTuple):
    instruction: str
    output: str
    kind: str
    documents: list[str]

    @property
    def is_short(self) -> bool:
        passage = _FIRST_PASSAGE.search(self.output)
        return passage is not None and len(passage[1]) < _SHORT


def easy_first(rows: list[Row]) -> list[Row]:
    """Each short answer, beside a short irrelevant row for its question; then the other rows, as they came.

    In the first half of those pairs, the irrelevant passage is one that answered another question, which is easy to
    tell. In the second half it is the teacher's own near miss.
    """
    answers = [row for row in rows if row.is_short and row.kind == "supported"]
    near_misses = {row.instruction: row for row in rows if row.is_short and row.kind == "irrelevant"}
    ordered = []
    for number, answer in enumerate(answers):
        if number < len(answers) / 2:
            irrelevant = _with_anothers_passage(answer, answers[number + 1 :])
        else:
            irrelevant = near_misses.get(answer.instruction)
        ordered += [answer, irrelevant] if irrelevant else [answer]
    return ordered + [row for row in rows if not row.is_short or row.kind == "unsupported"]


def _with_anothers_passage(answer: Row, others: list[Row]) -> Row | None:
    """From the same document, so that the title tells nothing."""
    for other in others:
        retrieval = other.output.partition(form.RELEVANT)[0]
        is_anothers = other.instruction != answer.instruction and retrieval not in answer.output
        if is_anothers and other.documents == answer.documents:
            output = retrieval + form.IRRELEVANT + form.UTILITY_TOKENS[0]
            return Row(answer.instruction, output, "irrelevant", answer.documents)
    return None
