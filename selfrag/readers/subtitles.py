"""WebVTT and SubRip captions. Cues are cut to fit a screen, so they are joined again into what each speaker said."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import webvtt
from webvtt.errors import MalformedFileError

from selfrag.errors import UnreadableFile
from selfrag.readers.outline import Outline
from selfrag.readers.speakers import said_by, turn_in

_VOICE = re.compile(r"<v(?:\.[\w-]+)*\s+(?P<name>[^<>]+)>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")  # <i>, <00:01.5>, {\an8}
_NEW_SPEAKER = re.compile(r">>+ *|- +")  # with no name
_PARAGRAPH = 600  # characters, after which the next full stop ends it; twice as many end it anyway


@dataclass
class _Speech:
    speaker: str | None  # None if whoever spoke last goes on; empty for someone with no name
    start: str
    text: str


def read_vtt(text: str, outline: Outline) -> None:
    _read(text, "vtt", outline)


def read_srt(text: str, outline: Outline) -> None:
    _read(text, "srt", outline)


def _read(text: str, kind: str, outline: Outline) -> None:
    try:
        captions = webvtt.from_buffer(io.StringIO(text.lstrip()), format=kind).captions
    except MalformedFileError:
        raise UnreadableFile(f"not captions in the .{kind} format; export them again, or rename it .txt") from None
    lines = list(_lines(captions))
    _find_typed_names(lines)
    for speech in _joined(lines):
        if speech.speaker:
            outline.prose(said_by(speech.speaker, speech.text, speech.start))
        else:
            outline.prose(f"[{speech.start}] {speech.text}")


def _lines(captions: list[webvtt.Caption]) -> Iterator[_Speech]:
    """Captions that roll up the screen show each line again in the next cue; it is given once."""
    last_line, last_end = "", ""
    for caption in captions:
        start = caption.start.partition(".")[0].removeprefix("00:")
        for number, line in enumerate(filter(str.strip, caption.lines)):
            voice = _VOICE.search(line)
            text = html.unescape(_MARKUP.sub("", line)).strip()
            is_rolled = number == 0 and not voice and text == last_line and caption.start == last_end
            if text and not is_rolled:
                yield _Speech(html.unescape(voice["name"]).strip() if voice else None, start, text)
            last_line = text
        last_end = caption.end


def _find_typed_names(lines: list[_Speech]) -> None:
    """A line may open with "Ann Lee:" or ">>". A label such as "Agenda:" is a name only if labels are the habit."""
    for line in lines:
        mark = _NEW_SPEAKER.match(line.text)
        if mark and line.speaker is None:
            line.speaker, line.text = "", line.text[mark.end() :]
    turns = [None if line.speaker else turn_in(line.text) for line in lines]
    uses = Counter(turn.speaker for turn in turns if turn)
    if (turns and turns[0]) or max(uses.values(), default=0) > 1:
        for line, turn in zip(lines, turns, strict=True):
            if turn and not turn.time:  # "Monday 10:30" is speech
                line.speaker, line.text = turn.speaker, turn.text


def _joined(lines: list[_Speech]) -> list[_Speech]:
    speeches: list[_Speech] = []
    for line in lines:
        last = speeches[-1] if speeches else None
        if not last or line.speaker == "" or line.speaker not in (None, last.speaker):
            speeches.append(line)
        elif len(last.text) > 2 * _PARAGRAPH or (len(last.text) > _PARAGRAPH and last.text.endswith((".", "?", "!"))):
            speeches.append(_Speech(last.speaker, line.start, line.text))
        else:
            last.text += f" {line.text}"
    return speeches
