"""What is missing, a question back and small talk carry no citation, so they may state nothing.

A remark that might is left out whole: it has a figure or a link of its own, words of its own, or a statement's verb.
"""

import re

from selfrag.text.units import units
from selfrag.text.words import stems
from selfrag.verify.agreement import figures_beyond
from selfrag.verify.framing import SILENCE
from selfrag.verify.literals import literals

_STATES = re.compile(
    r"(?i)\b(?:is|are|was|were|has|have|had|gets?|got|can|cannot|may|must|will|should|does|do|did)\b|['’][st] "
)
_ASKS = re.compile(r"(?i)(?:whether|if|how|what|wh(?:en|ere|ich|o|y))\b")
_COURTESY = re.compile(
    r"(?i)\b(?:(?:do|did) you (?:mean|want|need|have)|are you asking|(?:how )?(?:can|may) I|I(?: am|['’]m| can|['’]ll)"
    r"|you(?: are|['’]re)|(?:if )?you have|have a|is there|that['’]s|it['’]s (?=no|my|nice|good))"
)
_ABOUT_THE_TALK = stems(
    """afternoon amount another answer anything anytime ask assist assistant back bye care chat check citations cite
    course date day details doing documents evening exact feel find fine found free glad good goodbye great happy hear
    hello help hey hi hope information kind know let like look mean meet morning name need next nice number part
    pleasure problem question ready refer remaining rest rule say search see selfrag soon sorry sources specific sure
    take thank thanks time today topic try type want welcome well"""
)


def checked_missing(remark: str | None, question: str) -> str | None:
    """It may name a part of the question."""
    return remark if remark and all(_states_nothing(each, question) for each in _sentences(remark)) else None


def checked_question_back(remark: str | None, question: str, evidence: str) -> str | None:
    """It may name the choices that the evidence offers, but only in a question."""
    kept = [each for each in _sentences(remark) if _states_nothing(each, f"{question} {evidence}" * ("?" in each))]
    return " ".join(kept) if any("?" in each for each in kept) else None


def checked_small_talk(remark: str) -> str | None:
    return " ".join(each for each in _sentences(remark) if _states_nothing(each, "")) or None


def _sentences(remark: str | None) -> list[str]:
    return [unit.reading for unit in units(remark or "")]


def _states_nothing(sentence: str, known: str) -> bool:
    if figures_beyond(sentence, known) or set(literals(sentence)) - set(literals(known)):
        return False
    rest = _COURTESY.sub("", SILENCE.sub("what ", sentence)).strip()
    new = stems(rest) - stems(known) - _ABOUT_THE_TALK
    is_open = bool(_ASKS.match(rest)) or (
        sentence.endswith("?") and not re.search(r"(?i)\b(?:know|that|since|given)\b", rest)
    )
    if _STATES.search(rest) and not is_open:
        return False
    return len(new) <= 1 + (sentence[-1] in "!?" and not _STATES.search(rest))
