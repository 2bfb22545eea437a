"""Who said it. Any sentence may be quoted alone, so each one names its speaker: "Ann Lee: I will send it."."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from selfrag.readers.blocks import Block
from selfrag.text.sentences import sentence_spans

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[AP]M)?"  # 0:03, 01:02:03.500 or 9:15 AM
_WORD = r"(?:(?:Dr|Mrs?|Ms|Prof|DR|MRS?|MS)\. )?[^\W\d_a-z][\w'’-]*"
# "Ann Lee", "Lee, Ann (Sales)", "Dr. van Dijk" or "Speaker 2"
_NAME = rf"{_WORD}(?:,? (?:(?:van|von|de|der|da|di|bin) )*(?:{_WORD}|\d\d?(?![\d:]))){{0,3}}(?: \([^\d()]{{1,30}}\))?"
_LABELS = [
    re.compile(shape + r"(?: |$)")
    for shape in (
        rf"\[?(?P<name>{_NAME})\]?:? (?:[-–|] )?[(\[]?(?P<time>{_TIME})[)\]]?:?",  # Ann Lee 0:03; Ann (0:03):
        rf"[(\[]?(?P<time>{_TIME})[)\]]?(?: [-–])? (?P<name>{_NAME})(?::|$)",  # [0:03] Ann Lee:
        rf"(?P<name>{_NAME}):(?P<time>)",  # Ann Lee:
    )
]
# What labels a paragraph as a name does, in a manual, a letter or a log
_NO_SPEAKERS = {
    *("a", "answer", "q", "question", "note", "tip", "warning", "caution", "important", "example", "problem"),
    *("solution", "cause", "from", "to", "cc", "subject", "date", "sent", "info", "debug", "warn", "error"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
}
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Mm]y|me|[Oo]ur|us|[Ll]et['’]s)\b")
_MIN_TURNS = 3


class Turn(NamedTuple):
    speaker: str
    time: str  # empty if the transcript gives none
    text: str


def said_by(speaker: str, text: str, time: str = "") -> str:
    """A paragraph with its speaker before each sentence, and the time with the first: "Ann (0:03): Yes. Ann: Go."."""
    sentences = []
    label = f"{speaker} ({time})" if time else speaker
    for start, end in sentence_spans(text):
        sentences.append(f"{label}: {text[start:end]}")
        label = speaker
    return " ".join(sentences)


def turn_in(paragraph: str) -> Turn | None:
    """The turn that a paragraph starts, if it opens as "Ann Lee 0:03", "[0:03] Ann Lee:" or "Ann Lee:" does."""
    for shape in _LABELS:
        label = shape.match(paragraph)
        if label and label["name"].lower() not in _NO_SPEAKERS:
            return Turn(label["name"], label["time"], paragraph[label.end() :])
    return None


def with_speakers_named(blocks: list[Block]) -> list[Block]:
    """The blocks of a document. If it is a transcript, a turn reaches to the next one, or to the next heading."""
    turns = [turn_in(block.text) if block.kind == "prose" else None for block in blocks]
    if not _is_conversation(blocks, turns):
        return blocks
    named = []
    speaker = time = ""
    section: tuple[str, ...] = ()
    for block, turn in zip(blocks, turns, strict=True):
        if turn:
            speaker, time, block.text = turn
            section = block.section
        if speaker and block.kind == "prose" and not block.item and block.section == section:
            if not block.text:  # the label had a line to itself
                continue
            block.text, time = said_by(speaker, block.text, time), ""
        named.append(block)
    return named


def _is_conversation(blocks: Sequence[Block], turns: Sequence[Turn | None]) -> bool:
    """Whether several people take turns through much of the text. The fields of a form have labels too."""
    taken = [turn for turn in turns if turn]
    by_speaker = Counter(turn.speaker for turn in taken)
    if len(taken) < max(_MIN_TURNS, len(blocks) / 8) or not 1 < len(by_speaker) < len(taken):
        return False
    openings = []
    for at, turn in enumerate(turns):
        if turn:
            openings.append(turn.text or blocks[min(at + 1, len(blocks) - 1)].text)
    sentences = [text for text in openings if text.endswith((".", "?", "!", "。"))]
    timed = [turn for turn in taken if turn.time]
    personal = [text for text in openings if _FIRST_PERSON.search(text)]
    is_speech = len(timed) > len(taken) / 2 or len(personal) >= len(taken) / 4
    return is_speech and len(sentences) > len(taken) / 2
