"""Whether a remark only names a gap in an answer, as "The calendar date of the deadline" does.

It must be a noun phrase about a kind of information, or an indirect question, perhaps inside "The passages do not say".
There is no parser here, so a word that may be a verb is taken for one.
"""

import re
from itertools import pairwise

from selfrag.text.words import STOPWORDS, stems, word_set, words

_UNSAID = r"(?:stated|given|shown|specified|mentioned|provided|included|found|listed|covered|known|available|clear)"
_SOURCES = r"(?:the )?(?:\w+ )?(?:passages?|documents?|text|sources?|answer|evidence|excerpts?)"
_SAYS_IT_IS_MISSING = re.compile(
    rf"(?i)^{_SOURCES} do(?:es)?(?: not|n't) (?:\w+ly )?(?:say|state|give|show|specify|mention|provide|include|list) "
    rf"|^it is (?:not {_UNSAID}|unclear|unknown) (?=wh|how|if)"
    r"|^(?:there is )?no (?:information|mention|details?) (?:on|about|of) "
    rf"| (?:is|are) (?:not {_UNSAID}|unknown|unclear|missing)(?: in {_SOURCES})?$"
    r"|^missing:? "
)
_NEXT_PART = re.compile(r"; |,? (?:and|or) (?=wh(?:ether|at|o|en)\b|how\b)")
_INDIRECT_QUESTION = re.compile(r"(?i)(?:whether|if|how|what|when|where|which|who)\b")  # "Why" presumes its answer
_ASIDE = re.compile(r"(?i)[,:(—–]| - |\b(?:but|because|although|though|since|given|so|yet|as)\b")
# "the fees [on which the cap is based]", "the rate [needed to work it out]"
_DEFINING_CLAUSE = re.compile(r"(?i) (?:(?:on|to|by|for|at|from|in) which|(?:needed|required) (?:to|for)) [^,:;]*$")
_LINKS = word_set(
    """a about after all an and any at before between by during each for from in its of on or other per the
    their these this to under with within"""
)
_ARTICLES = word_set("a all an any each its the their these this")
_INFORMATION = stems(
    """address amount basis breakdown calculation cap change clause comparison condition confirmation content cost count
    criteria currency data date deadline definition detail duration eligibility end entitlement exception exclusion fee
    figure identity information length limit list location method name number outcome period price procedure process
    rate reason recommendation requirement rest result rule schedule scope section share size source start status step
    term text time timeline timing total unit value version wording year"""
)
# Verbs that no ending gives away.
_VERBS = word_set(
    """accrue apply became become began came cover cut exceed exclude expire fall fell gave get give go grew
    held include keep left lose lost made need owe paid qualify ran receive remain require rise rose sent take
    took went won"""
)
_MOST_NOUNS_IN_A_ROW = 4


def names_a_gap(sentence: str, question: str) -> bool:
    """Its figures and links are not looked at."""
    rest = _SAYS_IT_IS_MISSING.sub("", sentence.rstrip(". "))
    for part in _NEXT_PART.split(rest):
        if _INDIRECT_QUESTION.match(part):
            if _ASIDE.search(part):  # "Who signed it, as the board did not"
                return False
        elif not _is_a_noun_phrase(_DEFINING_CLAUSE.sub("", part), question):
            return False
    return True


def _is_a_noun_phrase(text: str, question: str) -> bool:
    """Runs of nouns with little words between them, of which the first ends in a kind of information."""
    said = words(re.sub(r"[,(]", " and ", text))
    asked = set(words(question)) - STOPWORDS
    runs: list[list[str]] = [[]]
    for word, following in pairwise([*said, ""]):
        if word in _LINKS:
            runs.append([])
        elif word in STOPWORDS or _may_be_a_verb(word, following, runs[-1], asked):
            return False
        else:
            runs[-1].append(word)
    runs = [run for run in runs if run]
    if not runs or max(map(len, runs)) > _MOST_NOUNS_IN_A_ROW:
        return False
    head = stems(runs[0][-1])
    return bool(head & _INFORMATION) and not re.search(r"[:—–]| - ", text)


def _may_be_a_verb(word: str, following: str, nouns_before: list[str], asked: set[str]) -> bool:
    """As in "Acme [pays] the fee", "the fee [includes] tax" and "the fee [doubled]"; not in "the [estimated] fee"."""
    is_last = not following or following in _LINKS
    if word in _VERBS or following in _ARTICLES or word in ("never", "without"):
        return True
    if word.endswith("ed"):
        return bool(nouns_before) or is_last
    is_plural = word.endswith("s") and not word.endswith(("ss", "us"))
    if is_plural and not is_last:
        return bool(nouns_before) and word not in asked
    return False
