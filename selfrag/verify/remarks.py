"""What is missing, a question back and small talk carry no citation, so they may state nothing.

A remark that might is left out whole: it has a figure or a link of its own, words of its own, or a statement's verb.
What is missing may have words of its own, if it only names a gap (`gaps`).
"""

import re

from selfrag.text.words import stems
from selfrag.units import passage_from, units_of
from selfrag.verify.agreement import figures_beyond
from selfrag.verify.edits import denies
from selfrag.verify.framing import SILENCE
from selfrag.verify.gaps import names_a_gap
from selfrag.verify.literals import literals

# "Leave [is] paid", "It['s ]paid"
_STATING_VERB = re.compile(
    r"(?i)\b(?:is|are|was|were|has|have|had|gets?|got|can|cannot|may|must|will|should|does|do|did)\b|['’][st] "
)
_QUESTION_WORD = re.compile(r"(?i)(?:whether|if|how|what|wh(?:en|ere|ich|o|y))\b")  # "[Whether] leave is paid"
_PRESUMES = re.compile(r"(?i)\b(?:know|that|since|given)\b")  # "Did you [know that] leave is paid?"
# Phrases whose verb states nothing: "Do you mean", "How can I", "You're welcome".
_COURTESY = re.compile(
    r"(?i)\b(?:(?:do|did) you (?:mean|want|need|have)|are you asking|(?:how )?(?:can|may) I|I(?: am|['’]m| can|['’]ll)"
    r"|you(?: are|['’]re)|(?:if )?you have|have a|is there|that['’]s|it['’]s (?=no|my|nice|good))"
)
_A_PART = re.compile(r"(?i)\b(?:schedule|annex|appendix|clause|section|chapter) \d+(?:\.\d+)*")  # it is no amount
_ABOUT_THE_TALK = stems(
    """afternoon amount another answer anything anytime ask assist assistant back bye care chat check citations cite
    course date day details doing documents evening exact feel find fine found free glad good goodbye great happy hear
    hello help hey hi hope information kind know let like look mean meet morning name need next nice number part
    pleasure problem question ready refer remaining rest rule say search see selfrag soon sorry sources specific sure
    take thank thanks time today topic try type want welcome well"""
)


def checked_missing(remark: str | None, question: str) -> str | None:
    """What a judge says is missing, if it only names what is open: "Whether the leave is paid"."""
    for sentence in _sentences(remark or ""):
        if _adds_a_figure_or_link(_A_PART.sub("", sentence), question):
            return None
        if not names_a_gap(sentence, question) and not _only_repeats(sentence, question):
            return None
    return remark or None


def checked_question_back(remark: str | None, question: str, evidence: str) -> str | None:
    """The sentences that state nothing, if a question is among them. Only a question may draw on the evidence."""
    kept = []
    for sentence in _sentences(remark or ""):
        known = f"{question} {evidence}" if "?" in sentence else ""
        if _states_nothing(sentence, known):
            kept.append(sentence)
    return " ".join(kept) if any("?" in sentence for sentence in kept) else None


def checked_small_talk(remark: str) -> str | None:
    """The sentences that state nothing: "Hi!" of "Hi! Everyone gets 40 days of leave."."""
    return " ".join(sentence for sentence in _sentences(remark) if _states_nothing(sentence, "")) or None


def _sentences(remark: str) -> list[str]:
    return [unit.reading for unit in units_of(passage_from(remark))]


def _adds_a_figure_or_link(sentence: str, known: str) -> bool:
    return bool(figures_beyond(sentence, known) or set(literals(sentence)) - set(literals(known)))


def _only_repeats(sentence: str, question: str) -> bool:
    """Words of the question, in no statement: "parental leave". A denial is one: "No parental leave"."""
    rest = SILENCE.sub("", sentence)
    has_new_words = bool(stems(rest) - stems(question) - _ABOUT_THE_TALK)
    return _states_nothing(sentence, question) and not has_new_words and not denies(rest)


def _states_nothing(sentence: str, known: str) -> bool:
    """Whether a sentence is no statement, and adds no figure, no link and hardly a word to the text `known`."""
    if _adds_a_figure_or_link(sentence, known):
        return False
    rest = SILENCE.sub("what ", sentence)  # "The text does not say who pays" leaves a question open
    rest = _COURTESY.sub("", rest).strip()
    has_a_stating_verb = bool(_STATING_VERB.search(rest))
    if has_a_stating_verb and not _is_an_open_question(rest):
        return False
    new_words = stems(rest) - stems(known) - _ABOUT_THE_TALK
    if sentence.endswith(("!", "?")) and not has_a_stating_verb:  # "Sick or annual leave?"
        return len(new_words) <= 2
    return len(new_words) <= 1


def _is_an_open_question(sentence: str) -> bool:
    """True of "Whether leave is paid" and "Is leave paid?", but not of "Did you know that leave is paid?"."""
    if _QUESTION_WORD.match(sentence):
        return True
    return sentence.endswith("?") and not _PRESUMES.search(sentence)
