"""Tell what an answer claims from how it frames itself. Only what is said of the answer or its sources is framing."""

import re

from selfrag.text.words import words


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# "the given passages", "passages 1 and 2", "the information provided in the passages"
_SOURCES = (
    r"(?:(?:the|these|those|this) )?(?:(?:given|provided|above|first|second|third|three|available|nearest) )*"
    r"(?:passages?|context|documents?|information|sources|text)(?: \d+(?:(?:,| and| &|, and) (?:passage )?\d+)*)?"
    r"(?: (?:provided|given|above|found))?(?: in the (?:\w+ )?passages)?"
)
_TELLS = "discuss|highlight|describe|state|say|mention|suggest|explain|note|indicate|specify|address"
_ADVERB = r"(?:\w+ly )?"

_ATTRIBUTION = _any(
    # According to the document,
    rf"\b(?:based on|according to|as \w+ in) {_SOURCES},?",
    # Passage 1 also states that
    rf"\b{_SOURCES} (?:also )?(?:{_TELLS}|provide|give)e?s?\b(?: that)?",
    # in passage 2; but "passage 2 does not say" is for SILENCE
    r"\b(?:in |from )?passage \d+\b(?! do)",
)
_CONNECTIVE = _any(
    # Step 2:
    r"(?:step )?\d{1,2}[.):](?!\d)",
    # However,
    r"(?:however|therefore|additionally|finally|also|overall|sure|certainly|so|thus|unfortunately|answer|note)[,:!]",
    # I'm sorry, but
    r"(?:(?:I'm )?sorry|I apologi[sz]e),(?: but)?",
    # In summary,
    r"in (?:summary|conclusion|addition),",
    # Without further information,
    r"without (?:\w+ ){1,2}(?:information|context),",
    # Please note that
    r"(?:please )?note that",
    # Here are the steps
    r"here(?:'s| is| are)(?: (?:the|an?|some|brief|steps)\b)*",
)
_OPENING = _any(rf"^(?:\W*(?:{_CONNECTIVE.pattern}))+\s*")
# "To reset it[, follow these steps:]"
_LEAD_IN = _any(r",? (?:(?:you can )?follow (?:these|the following) steps|(?:is |are )?as follows|the following):$")

# A clause that says only that the sources do not tell.
SILENCE = _any(
    # The passages do not mention
    rf"^{_SOURCES} do(?:es)?(?: not|n't) {_ADVERB}"
    rf"(?:{_TELLS}|provide|give|(?:contain|include|offer)(?: \w+){{0,3}} (?:information|details?|instructions|answer))",
    # I am unable to answer
    r"^(?:(?:I|we)(?: am|'m| are)? |\W*)(?:unable|cannot|can't|could not|couldn't)(?: to)? "
    rf"{_ADVERB}(?:answer|determine|say|provide|find)",
    # It is not possible to give an answer
    r"^it(?: is|'s) (?:unable|not possible|impossible|difficult) to (?:(?:provide|give) an? (?:\w+ )?)?answer",
    # There is no mention of
    r"^there is no (?:\w+ )?(?:mention of|information (?:about|on|in|regarding|provided|given))\b",
    # Pets are not mentioned in the passages.
    rf"\b(?:not|none|no(?: \w+){{1,3}}) {_ADVERB}(?:mentioned|provided|specified|stated|given) in {_SOURCES}\W*$",
)
_CLAUSE_END = _any(r",? (?:but|because|although|though|so|yet) |, (?:and|which|who|as|since|therefore) |; | [-–—] |—")

# A sentence made of these alone, such as "I hope this helps", claims nothing.
FRAME_WORDS = frozenset(
    words(
        """a able above accurately additional am an answer answers any anything are assistance based be brief can
        clarification context determine do else for further given good happy have help helps here hope i if infer
        information is it know let luck me mentioned more my necessary need on or other passage passages please provide
        provided provides question questions ref sure that the there these this to unable with would you your"""
    )
)


def claim_of(sentence: str) -> str:
    """The sentence without its framing; empty if nothing else is there.

    Of "The passages do not mention bonuses, but everyone gets a yacht", it is "everyone gets a yacht".
    """
    bare = _LEAD_IN.sub(":", _ATTRIBUTION.sub("", sentence))
    bare = _OPENING.sub("", " ".join(bare.split()))
    clauses = _CLAUSE_END.split(bare)
    kept = [clause for clause in clauses if not _only_reports_silence(clause)]
    claim = bare if kept == clauses else "; ".join(kept)
    return "" if FRAME_WORDS.issuperset(words(claim)) else claim


def _only_reports_silence(clause: str) -> bool:
    """A clause with a figure says more: "The passages do not mention the 40 days of leave"."""
    has_a_figure = re.search(r"\d", re.sub(_SOURCES, "", clause.lower()))
    return not has_a_figure and bool(SILENCE.search(clause))
