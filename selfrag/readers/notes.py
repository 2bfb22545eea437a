"""A footnote is read where it is cited, within the sentence that it qualifies, so that no quote can lose it."""

import re

from selfrag.text.clean import shorten

# Code points that no text uses. They tell a note from other brackets until its paragraph is whole.
_OPEN, _CLOSE = "\ufdd5", "\ufdd6"
_AFTER_A_STOP = re.compile(rf"(?P<stop>[.!?;:,][\"'”’]?) ?(?P<notes>(?:{_OPEN}[^{_CLOSE}]*{_CLOSE})+)")
_MAX_QUOTATION = 80
_BRACKETS = str.maketrans({_OPEN: " [", _CLOSE: "]"})


def cited(note: str) -> str:
    """What a reader writes in the place of a note's mark."""
    note = note.translate(_BRACKETS).strip().removesuffix(".")
    return f"{_OPEN}{note}{_CLOSE}" if note else ""


def as_quotation(text: str) -> str:
    """The start of a paragraph, to say what a comment is about."""
    start = shorten(with_notes_in_brackets(text), _MAX_QUOTATION).rstrip(".!?:")
    return f"“{start}”" if start else ""


def with_notes_in_brackets(text: str) -> str:
    """A note that is cited after a full stop goes before it: "Profit was £3m [Includes a sale]."."""
    if _OPEN not in text:
        return text
    return _AFTER_A_STOP.sub(r"\g<notes>\g<stop>", text).replace(f" {_OPEN}", _OPEN).translate(_BRACKETS)
