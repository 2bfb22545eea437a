"""Puts what was filled in with the label that is printed beside it: "Name: Ann Lee", and "[x] Twelve months"."""

import re
from dataclasses import replace
from itertools import pairwise

from selfrag.readers.pdf.annotations import Field
from selfrag.readers.pdf.spans import Box, Span, join, lines_of

_BLANK = re.compile(r"[_.…]{3,}|[☐□❏]")  # a printed line or box to fill in
_SIZE = 10.0  # of a value on a page that has no text
_TICK_GAP_EMS = 3  # the most between a tick and its label
_NEAR_EMS = 3  # a label further to the left than this gives way to one just above the field
_ABOVE_EMS = 1.3


def with_fields(words: list[Span], fields: list[Field]) -> tuple[list[Span], dict[Span, Field]]:
    """The words with each tick before its label and each value in its place; and the field of each value."""
    if not fields:
        return words, {}
    printed = []
    for word in words:
        printed += _between_blanks(word)
    ticks = [field for field in fields if field.is_tick]
    unlabelled = [tick for tick in ticks if not _mark_label(tick, ticks, printed)]
    values = {}
    for field in [*unlabelled, *(field for field in fields if field.value and not field.is_tick)]:
        values[_placed(field, printed)] = field
    return printed + list(values), values


def with_labelled_values(spans: list[Span], values: dict[Span, Field], fields: list[Field]) -> list[Span]:
    """Join each value to its label. `spans` are outside any ruled table, whose cells pair the two already."""
    labels = [span for span in spans if span not in values]
    joined = list(labels)
    for value in spans:
        if value not in values:
            continue
        field = values[value]
        label = _label_of(field, labels, fields)
        if field.is_tick and label:  # in a grid of ticks, the columns say what each means
            joined.append(value)
        elif label:
            gap = " " if label.is_field else ": "
            label.text, label.is_field, label.bold = f"{label.text.rstrip(': ')}{gap}{value.text}", True, False
        else:
            parts = [value.text, field.name] if field.is_tick else [f"{field.name}:" if field.name else "", value.text]
            joined.append(replace(value, text=" ".join(filter(None, parts)), is_field=True))
    return _with_whole_lines(joined)


def _between_blanks(word: Span) -> list[Span]:
    """The labels of "Name ______ Date ______", each with its share of the width."""
    step = word.width / len(word.text)
    pieces, start = [], 0
    for text in _BLANK.split(word.text):
        start = word.text.index(text, start)
        if text.strip():
            left = word.left + start * step
            pieces.append(replace(word, text=text.strip(), left=left, right=left + len(text) * step))
        start += len(text)
    return pieces


def _is_level(span: Span, box: Box) -> bool:
    """Whether the span is on the line of the box or, if the box is tall, of its top."""
    return box.top < span.baseline < min(box.bottom + span.size / 2, box.top + 2.5 * span.size)


def _placed(field: Field, words: list[Span]) -> Span:
    box = field.box
    beside = min((word for word in words if _is_level(word, box)), key=lambda word: word.baseline, default=None)
    size = beside.size if beside else _SIZE
    baseline = beside.baseline if beside else min(box.top + 1.2 * size, box.bottom)
    right = min(box.right, box.left + len(field.value) * size / 2)
    return Span(field.value, box.left, right, baseline, size, order=beside.order if beside else len(words))


def _mark_label(tick: Field, ticks: list[Field], words: list[Span]) -> bool:
    """Write a tick before its label, if it has one. Labels follow their boxes, unless a line ends in a box."""
    box = tick.box
    line = [word for word in words if _is_level(word, box) and not word.is_field]
    last_box = max(other.box.left for other in ticks if abs(other.box.top - box.top) < box.height / 2)
    labels_follow = any(word.left > last_box for word in words if _is_level(word, box))

    def gap(word: Span) -> float:
        return word.left - box.right if labels_follow else box.left - word.right

    label = min((word for word in line if gap(word) > -box.width - 1), key=gap, default=None)
    is_only_tick = all(other is tick or abs(other.box.top - box.top) >= box.height / 2 for other in ticks)
    if label is None or (gap(label) > _TICK_GAP_EMS * label.size and not is_only_tick):
        return False
    label.text, label.is_field, label.bold = f"{tick.value} {label.text}", True, False
    label.left = min(label.left, box.left)
    return True


def _label_of(field: Field, labels: list[Span], fields: list[Field]) -> Span | None:
    """The nearest text to the left of a field with no other field between, or the text just above it."""
    box = field.box
    to_the_left = [span for span in labels if _is_level(span, box) and span.left < box.left]
    left = max(to_the_left, key=lambda span: span.left, default=None)
    if left and field.is_tick:
        return left
    if left and any(_is_level(left, other.box) and left.left < other.box.left < box.left for other in fields):
        left = left if left.is_field and box.left - left.right < _ABOVE_EMS * left.size else None
    if left and (box.left - left.right < _NEAR_EMS * left.size or left.text.endswith((":", "?"))):
        return left
    for span in labels:
        is_just_above = -span.size / 2 < box.top - span.baseline < _ABOVE_EMS * span.size
        if is_just_above and abs(span.left - box.left) < span.size and not span.is_field:
            return span
    return left


def _with_whole_lines(spans: list[Span]) -> list[Span]:
    """Make one span of each line that has a field, lest the gaps between its fields be taken for a table's."""
    whole = []
    for line in lines_of(spans):
        if len(line) == 1 or not any(span.is_field for span in line):
            whole += line
            continue
        for span, following in pairwise(line):
            if span.is_field and following.is_field:
                span.text += ";"
        whole.append(join(line))
    return whole
