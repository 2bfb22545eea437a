"""Tell what an answer claims from how it frames itself. Only what is said of the answer or its sources is framing."""

import re

from selfrag.text.words import words


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_SOURCES = (
    r"(?:(?:the|these|those|this) )?(?:(?:given|provided|above|first|second|third|three|available|nearest) )*"
    r"(?:passages?|context|documents?|information|sources|text)(?: \d+(?:(?:,| and| &|, and) (?:passage )?\d+)*)?"
    r"(?: (?:provided|given|above|found))?(?: in the (?:\w+ )?passages)?"
)
_TELLS = "discuss|highlight|describe|state|say|mention|suggest|explain|note|indicate|specify|address"
_ATTRIBUTION = _any(
    r"\((?:(?:see|from|as|in|per|mentioned|stated|according|to|refer|source:) )*passages? \d(?:[\d ,&]|and|passage)*\)",
    rf"\b(?:based on|according to|as \w+ in) {_SOURCES},?",
    rf"\b{_SOURCES} (?:also )?(?:{_TELLS}|provide|give)e?s?\b(?: that)?",
    r"\b(?:in |from )?passage \d+\b(?! do)",
)
_CONNECTIVE = _any(
    r"(?:step )?\d{1,2}[.):](?!\d)",
    r"(?:however|therefore|additionally|finally|also|overall|sure|certainly|so|thus|unfortunately|answer|note)[,:!]",
    r"(?:(?:I'm )?sorry|I apologi[sz]e),(?: but)?",
    r"in (?:summary|conclusion|addition),",
    r"without (?:\w+ ){1,2}(?:information|context),",
    r"(?:it(?:'s| is| appears| seems)(?: also)?(?: important to note| worth noting)?|(?:please )?note) that",
    r"here(?:'s| is| are)(?: (?:the|an?|some|brief|steps)\b)*",
)
_OPENING = _any(rf"^(?:\W*(?:{_CONNECTIVE.pattern}))+\s*")
_LEAD_IN = _any(r",? (?:(?:you can )?follow (?:these|the following) steps|(?:is |are )?as follows|the following):$")
SILENCE = _any(
    rf"^{_SOURCES} do(?:es)?(?: not|n't) (?:\w+ly )?"
    rf"(?:{_TELLS}|provide|give|(?:contain|include|offer)(?: \w+){{0,3}} (?:information|details?|instructions|answer))",
    rf"^none of {_SOURCES} (?:\w+ly )?(?:{_TELLS}|provide)",
    r"^(?:(?:I|we)(?: am|'m| are)? |\W*)(?:unable|cannot|can't|could not|couldn't)(?: to)? "
    r"(?:\w+ly )?(?:answer|determine|say|provide|find)",
    r"^it(?: is|'s) (?:unable|not possible|impossible|difficult) to (?:(?:provide|give) an? (?:\w+ )?)?answer",
    r"^there is no (?:\w+ )?(?:mention of|information (?:about|on|in|regarding|provided|given))\b",
    rf"\b(?:not|none|no(?: \w+){{1,3}}) (?:\w+ly )?(?:mentioned|provided|specified|stated|given) in {_SOURCES}\W*$",
)
_CLAUSE_END = _any(r",? (?:but|because|although|though|so|yet) |, (?:and|which|who|as|since|therefore) |; | [-–—] |—")
FRAME_WORDS = frozenset(
    words("a able above accurately additional am an answer answers any anything are assistance based be brief can")
    + words("clarification context determine do else for further given good happy have help helps here hope i if infer")
    + words("information is it know let luck me mentioned more my necessary need on or other passage passages please")
    + words(
        "provide provided provides question questions ref sure that the there these this to unable with would you your"
    )
)


def claim_of(sentence: str) -> str:
    """The sentence without its framing; empty if nothing else is there. A clause with a digit always stays."""
    bare = _OPENING.sub("", " ".join(_LEAD_IN.sub("", _ATTRIBUTION.sub("", sentence)).split()))
    clauses = _CLAUSE_END.split(bare)
    kept = [
        each for each in clauses if re.search(r"\d", re.sub(_SOURCES, "", each.lower())) or not SILENCE.search(each)
    ]
    claim = bare if kept == clauses else "; ".join(kept)
    return "" if FRAME_WORDS.issuperset(words(claim)) else claim
