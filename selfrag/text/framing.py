"""Tell what an answer claims from how it frames itself: "Sure!", "According to passage 2", "I cannot say"."""

import re

from selfrag.text.words import words

_SOURCES = r"(?:(?:the|these|those|this) )?(?:(?:given|provided|above|first|second|third|three|available) )*(?:passages?|context|documents?|information)"
_SOURCES += (
    r"(?: \d+(?:(?:,| and| &|, and) (?:passage )?\d+)*)?(?: (?:provided|given|above))?(?: in the (?:\w+ )?passages)?"
)
_ATTRIBUTION = re.compile(
    rf"\((?:[^()]*\b)?passages? \d[^()]*\)|\b(?:based on|according to|as \w+ in) {_SOURCES},?"
    rf"|\b{_SOURCES} (?:also )?(?:discuss(?:es)?|highlights?|describes?|states?|says?|mentions?|suggests?|explains?|notes?|indicates?)(?: that)?"
    r"|\b(?:in |from )?passage \d+\b",
    re.IGNORECASE,
)
_CONNECTIVE = re.compile(
    r"^(?:\W*(?:(?:step )?\d{1,2}[.):](?!\d)|(?:however|therefore|additionally|finally|also|overall|sure|certainly|so|thus"
    r"|in (?:summary|conclusion|addition)|unfortunately|answer)[,:!]|(?:it (?:appears|seems|is (?:also )?(?:important to note|worth noting))|(?:please )?note) that))+\W*?(?=[\w$€£\"'`(-]|$)",
    re.IGNORECASE,
)
_ABOUT_THE_ANSWER = re.compile(
    rf"\b{_SOURCES}\b.{{0,20}}\b(?:do(?:es)?(?: not|n't)) (?:\w+ly )?(?:provide|mention|contain|say|specify|give|include|address)"
    r"|^(?:it )?do(?:es)? not (?:provide|mention|specify|explain)\b|^good luck\W*$"
    r"|\b(?:unable|not possible|impossible|difficult|cannot|can't)(?: to)? (?:\w+ly )?(?:answer|provide an answer|determine|say)\b"
    r"|\bnot (?:\w+ly )?(?:mentioned|(?:provided|specified|stated|given) in)\b|\bno (?:\w+ )?(?:mention|information)\b"
    r"|^(?:I hope|hope this|let me know|please let me know|I apologi[sz]e|I'm sorry|I'd be happy|I can help)\b"
    r"|^the answer to (?:the|your) question \".*\"$|^(?:here(?:'s| is| are)|I would answer)\b.*:$|\b(?:as follows|following(?: \w+)?|these steps|are):$",
    re.IGNORECASE,
)
_FRAME_WORDS = frozenset(
    "a able above am answer answers are based can context given here i information is necessary on passage passages "
    "provided provides question sure the these this to your".split()  # noqa: SIM905
)


def claim_of(sentence: str) -> str:
    """The sentence without its framing; empty if nothing else is there."""
    bare = _CONNECTIVE.sub("", " ".join(_ATTRIBUTION.sub("", sentence).split()))
    clauses = re.split(r",? but |; ", bare)
    kept = [clause for clause in clauses if re.search(r"\d", clause) or not _ABOUT_THE_ANSWER.search(clause)]
    claim = bare if kept == clauses else "; ".join(kept)
    return "" if _FRAME_WORDS.issuperset(words(claim)) else claim
