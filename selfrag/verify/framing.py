"""Tell what an answer claims from how it frames itself: "Sure!", "According to passage 2", "I cannot say"."""

import re

from selfrag.text.words import words


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_SOURCES = (
    r"(?:(?:the|these|those|this) )?(?:(?:given|provided|above|first|second|third|three|available) )*"
    r"(?:passages?|context|documents?|information)(?: \d+(?:(?:,| and| &|, and) (?:passage )?\d+)*)?"
    r"(?: (?:provided|given|above))?(?: in the (?:\w+ )?passages)?"
)
_TELLS = "discusse?|highlight|describe|state|say|mention|suggest|explain|note|indicate|provide|contain|specify|give"
_ATTRIBUTION = _any(
    r"\((?:[^()]*\b)?passages? \d[^()]*\)",
    rf"\b(?:based on|according to|as \w+ in) {_SOURCES},?",
    rf"\b{_SOURCES} (?:also )?(?:{_TELLS})s?\b(?: that)?",
    r"\b(?:in |from )?passage \d+\b",
)
_CONNECTIVE = _any(
    r"(?:step )?\d{1,2}[.):](?!\d)",
    r"(?:however|therefore|additionally|finally|also|overall|sure|certainly|so|thus|unfortunately|answer)[,:!]",
    r"(?:I'm sorry|I apologi[sz]e),(?: but)?",
    r"in (?:summary|conclusion|addition),",
    r"(?:it (?:appears|seems|is (?:also )?(?:important to note|worth noting))|(?:please )?note) that",
)
_OPENING = _any(rf"^(?:\W*(?:{_CONNECTIVE.pattern}))+\s*")
_ABOUT_THE_ANSWER = _any(
    rf"(?:\b{_SOURCES}\b.{{0,20}}\b|^(?:it )?)do(?:es)?(?: not|n't) (?:\w+ly )?(?:{_TELLS}|include|address)",
    r"^(?:(?:I|we)(?: am|'m| are)? |it(?: is|'s) |\W*)"
    r"(?:unable|not possible|impossible|difficult|cannot|can't)(?: to)? "
    r"(?:\w+ly )?(?:answer|determine|say)\b",
    rf"\bnot (?:\w+ly )?(?:mentioned|provided|specified|stated|given) in {_SOURCES}",
    r"^there is no (?:\w+ )?(?:mention|information)\b",
    r"^(?:(?:I )?hope (?:this|that) helps|good luck|I'd be happy to help|I can help(?: you)?(?: with that)?)\W*$",
    r"^(?:please )?let me know if\b",
    r"^(?:here(?:'s| is| are)|I would answer)\b.*:$",
    r"\b(?:as follows|following(?: \w+)?|these steps|are):$",
    r'^the answer to (?:the|your) question ".*"$',
)
_FRAME_WORDS = frozenset(
    words("a able above am answer answers are based can context given here i information is necessary on passage")
    + words("passages provided provides question sure the these this to your")
)


def claim_of(sentence: str) -> str:
    """The sentence without its framing; empty if nothing else is there. A clause with a digit always stays."""
    bare = _OPENING.sub("", " ".join(_ATTRIBUTION.sub("", sentence).split()))
    clauses = re.split(r",? but |, and |; ", bare)
    kept = [clause for clause in clauses if re.search(r"\d", clause) or not _ABOUT_THE_ANSWER.search(clause)]
    claim = bare if kept == clauses else "; ".join(kept)
    return "" if _FRAME_WORDS.issuperset(words(claim)) else claim
