"""Find a judge's quote in a passage, and tell our citation marks from a document's own."""

import re

from selfrag.text.clean import squeeze
from selfrag.text.units import units
from selfrag.text.words import keywords, overlap

# Models retype curly quotes and dashes, and prompts show the "<" of our own tags as "‹".
_TYPOGRAPHY = str.maketrans("‘’“”–—−‹", "''\"\"---<")
_MARKS = re.compile(r"(?P<code>```[\s\S]*?```|`[^`\n]*`)| ?(?:\[\d{1,3}(?:, ?\d{1,3})*\])+")
_FOOTNOTES = re.compile(r"(?<=[.,;:!?”])(?:\[\d{1,3}\])+")


def locate(quote: str, passage: str, claim: str) -> str | None:
    """The whole sentences, rows or code blocks of `passage` that hold `quote`, verbatim.

    Case, spacing and typography may differ. Of several places, the one most like `claim` is taken.
    """
    quote = squeeze(quote).translate(_TYPOGRAPHY)
    text = passage.translate(_TYPOGRAPHY)
    if not keywords(quote) and quote != squeeze(text) and all(quote != unit.reading for unit in units(text)):
        return None  # "the" is in every passage
    places = []
    for pattern in (_pattern(quote), ".{0,400}?".join(map(_pattern, _parts(quote)))):
        for match in re.finditer(pattern, text, re.IGNORECASE | re.DOTALL):
            touched = [unit for unit in units(passage) if unit.start < match.end() and match.start() < unit.end]
            if touched:
                places.append(passage[touched[0].start : touched[-1].end])
        if places:
            return max(dict.fromkeys(places), key=lambda place: overlap(claim, place))
    return None


def _parts(quote: str) -> list[str]:
    """The pieces around an ellipsis. Few, because each one multiplies the search."""
    return [part for piece in re.split(r"\.\.\.|…", quote, maxsplit=2) if (part := piece.strip(" .,;:\"'"))]


def _pattern(quote: str) -> str:
    letter = "[A-Za-z0-9]"  # not \w: Chinese has no spaces between its words
    before = f"(?<!{letter})" if re.match(letter, quote) else ""
    after = f"(?!{letter})" if re.match(letter, quote[-1:]) else ""
    return before + r"\s+".join(map(re.escape, quote.split())) + after


def split_marks(text: str, evidence: str = "") -> tuple[str, list[int]]:
    """`text` without its [n] marks, and their numbers. An index, or a list copied from `evidence`, stays."""
    numbers: list[int] = []

    def take(match: re.Match[str]) -> str:
        word = re.split(r"\s", text[: match.start()])[-1]
        follows_a_word = bool(re.match(r"[\w)]", word[-1:]))
        is_index = follows_a_word and match[0][0] == "[" and not re.match(r"[.,;:!?]|$", text[match.end() :])
        is_copied = (follows_a_word and word + match[0] in evidence) or (
            "," in match[0] and match[0].strip() in evidence
        )
        if match["code"] or is_index or is_copied:
            return match[0]
        numbers.extend(map(int, re.findall(r"\d+", match[0])))
        return ""

    return _MARKS.sub(take, text).strip(), numbers


def without_footnotes(sentence: str) -> str:
    """A document's own marks, as in "It opened in 1900.[12]", would pass for ours."""
    return _FOOTNOTES.sub("", sentence)
