"""Rows in the paper's form: a question, and an output in which each of the teacher's verdicts is a token."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, TypedDict

from selfrag.distil.split import Side, documents_of
from selfrag.distil.transcript import Checked, Transcript
from selfrag.errors import UnreadableReply
from selfrag.models.reflection import form
from selfrag.models.reflection.passages import shown, title_of
from selfrag.records import Passage
from selfrag.roles import GroundednessGrader, Sentence
from selfrag.text.words import overlap
from selfrag.units import units_of
from selfrag.verify import CheckedSentence, check_sentences

Kind = Literal["no retrieval", "supported", "unsupported", "irrelevant"]

_SUPPORT_TOKENS = {"full": form.FULL, "partial": form.PARTIAL, "none": form.NO_SUPPORT}
_USELESS, _USEFUL = form.UTILITY_TOKENS[0], form.UTILITY_TOKENS[-1]
_LEAST_USEFUL = 3
_NEAREST = 4  # irrelevant passages, of which one is taken: the student is to tell apart what a search really finds
_PLANT_ONE_IN = 4  # answers


class ReflectionRow(TypedDict):
    instruction: str
    output: str
    kind: Kind
    documents: list[str]


def as_reflection_rows(transcript: Transcript, side: Side) -> Iterator[ReflectionRow]:
    """A row for each draft, and one for an irrelevant passage.

    Each is followed by a short row, whose passage is only a sentence or so. A model learns from those much sooner
    what it is that makes a passage relevant.
    """
    if transcript.direct_reply:
        output = form.NO_RETRIEVAL + form.as_text(transcript.direct_reply) + _USEFUL
        yield _row(transcript.routed[0].inquiry.question, output, "no retrieval", [])
        return
    if not transcript.graded:
        return

    question = transcript.graded[0].inquiry.question  # standing alone, but not yet respelled
    stray = _irrelevant_passage(transcript, side)
    for checked in transcript.checked:
        if not side.holds_all(checked.passages):
            continue
        score = transcript.score_of(checked.sentences) or 1  # a draft that was sent back unrated was of no use
        yield _draft_row(question, checked.sentences, checked.passages, score)
        if score >= _LEAST_USEFUL:
            yield from _with_only_its_quotes(question, checked, score)
        if score >= _LEAST_USEFUL and stray and _draw(checked.sentences[0]["text"], _PLANT_ONE_IN) == 0:
            yield from _with_a_planted_sentence(question, checked, stray, transcript.teacher.groundedness)
    if stray:
        for text in dict.fromkeys([stray["text"], _most_alike(question, stray)]):
            output = form.retrieved(title_of(stray), text) + form.IRRELEVANT + _USELESS
            yield _row(question, output, "irrelevant", [stray])


def _row(question: str, output: str, kind: Kind, passages: Sequence[Passage]) -> ReflectionRow:
    return {"instruction": question, "output": output, "kind": kind, "documents": documents_of(passages)}


def _draft_row(
    question: str, sentences: Sequence[CheckedSentence], passages: Sequence[Passage], score: int
) -> ReflectionRow:
    """Sentences that cite the same passages share one retrieval."""
    output, all_cited = "", []
    for numbers, run in groupby(sentences, key=lambda sentence: sentence["cites"]):
        cited = [passages[number - 1] for number in numbers]
        judged = [form.as_text(each["text"]) + _SUPPORT_TOKENS[each["support"]] for each in run]
        output += shown(cited) + form.RELEVANT + form.CONTINUE.join(judged)
        all_cited += cited
    is_supported = all(each["support"] == "full" for each in sentences)
    output += form.UTILITY_TOKENS[score - 1]
    return _row(question, output, "supported" if is_supported else "unsupported", all_cited)


def _with_only_its_quotes(question: str, checked: Checked, score: int) -> Iterator[ReflectionRow]:
    """Of a supported answer of one sentence, whose quotes are then known to be what answers the question."""
    sentence, *others = checked.sentences
    if others or len(sentence["cites"]) > 1 or not sentence["quotes"]:
        return
    passage = checked.passages[sentence["cites"][0] - 1]
    if passage.get("tables"):  # a row says little without its header, and "the largest" rests on all the others
        return
    quoted = " ".join(quote["text"] for quote in sentence["quotes"])
    if len(quoted) <= len(passage["text"]) / 2:
        yield _draft_row(question, [{**sentence, "cites": [1]}], [{**passage, "text": quoted}], score)


def _with_a_planted_sentence(
    question: str, checked: Checked, stray: Passage, judge: GroundednessGrader
) -> Iterator[ReflectionRow]:
    """A good teacher seldom writes an unsupported sentence. So it is given one from another passage to judge."""
    planted: Sentence = {"text": _most_alike(question, stray), "cites": checked.sentences[0]["cites"]}
    try:
        [judged] = check_sentences(judge, checked.inquiry, [planted], checked.passages)
    except UnreadableReply:
        return
    if judged["support"] != "full":
        yield _draft_row(question, [judged], checked.passages, score=1)


def _irrelevant_passage(transcript: Transcript, side: Side) -> Passage | None:
    """One of the first that were found, and that the teacher found relevant in neither round."""
    if transcript.graded[0].verdict["verdict"] == "ambiguous":
        return None
    relevant = []
    for graded in transcript.graded:
        relevant += [graded.passages[number - 1] for number in graded.verdict["relevant"]]
    first = transcript.graded[0]
    nearest = [passage for passage in first.passages if passage not in relevant and side.holds(passage)][:_NEAREST]
    return nearest[_draw(first.inquiry.question, len(nearest))] if nearest else None


def _most_alike(question: str, passage: Passage) -> str:
    """The passage's sentence or row with most of the question's keywords."""
    readings = [unit.reading for unit in units_of(passage)]
    return max(readings, key=lambda reading: overlap(question, reading), default=passage["text"])


def _draw(text: str, choices: int) -> int:
    """A number below `choices`. It is as if by chance, but the same in each run."""
    return zlib.crc32(text.encode(errors="replace")) % choices
