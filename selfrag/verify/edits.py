"""Small changes that turn a true sentence false, and that a judge often misses."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from selfrag.text.words import STOPWORDS, stem, stems, words

_NEGATIONS = {"neither", "never", "no", "none", "nor", "not", "unable", "without"}
_SCOPE = 2  # keywords after a negation
_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")

_BOUND = re.compile(
    r"(?i)\b(?:(?P<upper>at most|up to|no more than|(?:less|fewer) than|under|below|before|maximum of)"
    r"|(?P<lower>at least|no (?:less|fewer) than|more than|over|above|after|minimum of)) \W?\d"
)
_ALWAYS = re.compile(r"(?i)^(?:all|every|any)\w* |\balways\b")
_CONDITION = re.compile(r"(?i)(?<!even) (?:only (?:if|when|with|for|after|on)|if|unless|except|provided|as long as) ")


def altered(claim: str, quotes: Sequence[str], context: str) -> str | None:
    """Why the claim is a quote with just a negation or a name changed, if it is. `context` may rename a subject."""
    said, change = re.findall(r"\w+", _spelled_out(claim)), None
    for quote in quotes:
        written = re.findall(r"\w+", _spelled_out(quote))
        steps = (
            SequenceMatcher(None, written, said, autojunk=False).get_opcodes()
            if abs(len(written) - len(said)) < 4
            else []
        )
        edits = [(written[a:b], said[c:d], a) for kind, a, b, c, d in steps if kind != "equal"]
        if steps and not edits:
            return None
        if len(edits) == 1 and len(said) > 2:
            old, new, position = edits[0]
            if position and len(old + new) == 1 and set(old + new) <= _NEGATIONS:
                change = "it adds or drops a negation"
            elif (
                position
                and old
                and new
                and all(word.istitle() for word in old + new)
                and stems(" ".join(new)) - stems(context)
            ):
                change = f"the passage says this of {' '.join(old)}, not of {' '.join(new)}"
    return change


def names_in(sentence: str) -> dict[str, str]:
    """The capitalised words inside a sentence, by stem."""
    return {stem(name.lower()): name for name in _NAME.findall(sentence) if name.lower() not in STOPWORDS}


def denies(sentence: str) -> bool:
    return bool(_polarity(sentence)[1])


def twisted(claim: str, closest: str, premise: str) -> str | None:
    """How a near copy of `premise`, and most of all of its sentence `closest`, says something else, if it does."""
    if _flips_a_negation(claim, closest, premise):
        return "it adds or drops a negation"
    ours, theirs = _bounds(claim), _bounds(closest)
    if len(ours) == len(theirs) == 1 and ours != theirs and denies(claim) == denies(closest):
        return "it turns a limit round"
    if (theirs or _CONDITION.search(closest)) and _ALWAYS.search(claim) and not _ALWAYS.search(closest):
        return None if ours or _CONDITION.search(claim) else "it drops a condition"
    main, *conditions = _CONDITION.split(closest, maxsplit=1)
    if conditions and stems(main) and stems(main) <= stems(claim) and stems(claim).isdisjoint(stems(conditions[0])):
        return None if _CONDITION.search(claim) else "it drops a condition"
    return None


def _bounds(text: str) -> set[str | None]:
    return {match.lastgroup for match in _BOUND.finditer(text)}


def _flips_a_negation(claim: str, closest: str, premise: str) -> bool:
    """Whether the claim denies what the premise affirms, or affirms what its closest sentence denies."""
    affirmed, denied = _polarity(claim)
    closest_affirmed, closest_denied = _polarity(closest)
    if denied:
        premise_affirmed, premise_denied = _polarity(premise)
        return not closest_denied and denied.isdisjoint(premise_denied) and not denied.isdisjoint(premise_affirmed)
    return bool(closest_denied) and closest_denied <= affirmed and closest_denied.isdisjoint(closest_affirmed)


def _spelled_out(text: str) -> str:
    return re.sub(r"(?<=can)['’]t\b|n['’]t\b|(?<=can)not", " not", text)


def _polarity(text: str) -> tuple[set[str], set[str]]:
    """The stems that a text affirms, and those that it denies."""
    affirmed: set[str] = set()
    denied: set[str] = set()
    text = _spelled_out(re.sub(r"^no,|not only", "", text.lower()))
    for clause in re.split(r"[,;:.()]| but ", text):
        left = 0
        for word in words(clause):
            if word in _NEGATIONS:
                left = _SCOPE
            elif word not in STOPWORDS:
                (denied if left else affirmed).add(stem(word))
                left = max(left - 1, 0)
    return affirmed, denied
