"""Small changes that turn a true sentence false, and that a small NLI model often misses."""

import re

from selfrag.text.words import STOPWORDS, stem, words

_NEGATIONS = {"neither", "never", "no", "none", "nor", "not", "unable", "without"}
_SCOPE = 2  # keywords after a negation
_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")


def names_in(sentence: str) -> dict[str, str]:
    """The capitalised words inside a sentence, by stem."""
    return {stem(name.lower()): name for name in _NAME.findall(sentence) if name.lower() not in STOPWORDS}


def denies(sentence: str) -> bool:
    return bool(_polarity(sentence)[1])


def flips_a_negation(claim: str, closest: str, premise: str) -> bool:
    """Whether the claim denies what the premise affirms, or affirms what its closest sentence denies."""
    affirmed, denied = _polarity(claim)
    closest_affirmed, closest_denied = _polarity(closest)
    if denied:
        premise_affirmed, premise_denied = _polarity(premise)
        return not closest_denied and denied.isdisjoint(premise_denied) and not denied.isdisjoint(premise_affirmed)
    return bool(closest_denied) and closest_denied <= affirmed and closest_denied.isdisjoint(closest_affirmed)


def _polarity(text: str) -> tuple[set[str], set[str]]:
    """The stems that a text affirms, and those that it denies."""
    affirmed: set[str] = set()
    denied: set[str] = set()
    text = re.sub(r"n['’]t\b|(?<=can)not", " not", re.sub(r"^no,|not only", "", text.lower()))
    for clause in re.split(r"[,;:.()]| but ", text):
        left = 0
        for word in words(clause):
            if word in _NEGATIONS:
                left = _SCOPE
            elif word not in STOPWORDS:
                (denied if left else affirmed).add(stem(word))
                left = max(left - 1, 0)
    return affirmed, denied
