"""Joins the lines of a paragraph, and mends the words that were broken between them."""

import re

from selfrag.readers.pdf.spans import Span
from selfrag.text.clean import normalise

_BROKEN_WORD = re.compile(r"(\w+)[-‐]$")  # "reim-", at the end of a line
_WORD = re.compile(r"\w+(?:-\w+)*")  # "valve", or "well-known"
_SOFT_HYPHEN = "\u00ad"
_LONGEST_WORD = 60
_MIN_WORD_LENGTH = 3  # a shorter word, such as "in", is as likely a syllable
_HYPHENATED_STARTS = {"first", "full", "half", "high", "long", "low", "non", "part", "self", "short", "third", "well"}


def broken_word(line: str) -> str:
    """The start of a word that the line ends in, before a hyphen: "reim" for "may claim reim-". Empty if none."""
    if not line.endswith(("-", "‐")):  # as most do not, and the search is slow
        return ""
    start = _BROKEN_WORD.search(line[-_LONGEST_WORD:])
    return start[1] if start else ""


class Vocabulary:
    """The words that a document writes whole. They are the dictionary for those that it breaks."""

    def __init__(self, spans: list[Span]) -> None:
        """Collect the words of the spans, but not the halves on either side of a hyphen that ends one."""
        self._words: set[str] = set()
        follows_hyphen = False
        for span in spans:
            words = _WORD.findall(normalise(span.text).lower())
            ends_in_hyphen = span.text.endswith("-")
            if follows_hyphen:
                words = words[1:]
            if ends_in_hyphen:
                words = words[:-1]
            self._words.update(words)
            follows_hyphen = ends_in_hyphen

    def unwrap(self, lines: list[Span]) -> str:
        """The lines as one text: "reim-" and "burse" give "reimburse", but "well-" and "known" give "well-known"."""
        parts = [lines[0].text]
        for line in lines[1:]:
            start = broken_word(parts[-1])
            if start:
                end = _WORD.match(line.text)
                if end and self._is_one_word(normalise(start).lower(), normalise(end[0])):
                    parts[-1] = parts[-1][:-1]
            elif not parts[-1].endswith(_SOFT_HYPHEN):
                parts.append(" ")
            parts.append(line.text)
        return "".join(parts)

    def _is_one_word(self, start: str, end: str) -> bool:
        """Whether the hyphen between two halves is only the typesetter's, and not a compound's own."""
        if start + end.lower() in self._words:
            return True
        are_both_words = min(len(start), len(end)) >= _MIN_WORD_LENGTH and start in self._words and end in self._words
        if are_both_words or f"{start}-{end}" in self._words or start in _HYPHENATED_STARTS:
            return False
        return start.isalpha() and end[:1].islower()  # unlike "10-year" and "Franco-German"
