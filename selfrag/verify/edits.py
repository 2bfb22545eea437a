"""Small changes that turn a true sentence false, and that a judge often misses."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from selfrag.text.words import STOPWORDS, stem, stems, words

_NEGATIONS = {"neither", "never", "no", "none", "nor", "not", "unable", "without"}
_DENIED_KEYWORDS = 2  # how far a negation reaches
_MOST_WORDS_APART = 3  # two sentences whose lengths differ by more are not one with a small edit
_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]\w*")  # a capitalised word that does not open its sentence

# A limit on a figure: "up to 23 kg", "at least $200".
_LIMIT = re.compile(
    r"(?i)\b(?:(?P<upper>at most|up to|no more than|(?:less|fewer) than|under|below|before|maximum of)"
    r"|(?P<lower>at least|no (?:less|fewer) than|more than|over|above|after|minimum of)) \W?\d"
)
_ALWAYS = re.compile(r"(?i)^(?:all|every|any)\w* |\balways\b")  # "All parcels go by van"
# Where a condition begins: "Parking is free[ except ]on match days". "Even if" sets none.
_CONDITION = re.compile(
    r"(?i)(?<!even) (?:only (?:if|when|with|for|after|on)|if|unless|provided|as long as"
    r"|(?P<exception>except|excluding|apart from|other than)) "
)


class _Edit(NamedTuple):
    position: int  # of its first word
    old: list[str]
    new: list[str]


class _Polarity(NamedTuple):
    """The stems that a text affirms, and those that it denies. "Wine is not refunded" denies "refund"."""

    affirmed: set[str]
    denied: set[str]


def altered(claim: str, quotes: Sequence[str], context: str) -> str | None:
    """Why the claim is a quote with just a negation or a name changed, if it is. `context` may rename a subject."""
    said, reason = _words_of(claim), None
    for quote in quotes:
        written = _words_of(quote)
        if written == said:
            return None
        if len(said) > 2 and (edit := _only_edit(written, said)):
            reason = _why_false(edit, context) or reason
    return reason


def twisted(claim: str, closest: str) -> str | None:
    """How a near copy of the sentence `closest` says something else, if it does."""
    if _turns_a_limit(claim, closest):
        return "it turns a limit round"
    if _drops_a_condition(claim, closest):
        return "it drops a condition"
    return None


def names_in(sentence: str) -> dict[str, str]:
    """The capitalised words inside a sentence, by stem."""
    return {stem(name.lower()): name for name in _NAME.findall(sentence) if name.lower() not in STOPWORDS}


def denies(sentence: str) -> bool:
    return bool(_polarity(sentence).denied)


def _words_of(text: str) -> list[str]:
    """With their case, which shows a name."""
    return re.findall(r"\w+", _with_not_spelled_out(text))


def _only_edit(written: list[str], said: list[str]) -> _Edit | None:
    """The one run of words in which two sentences differ; None if they differ in more."""
    if abs(len(written) - len(said)) > _MOST_WORDS_APART:
        return None
    edits = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, written, said, autojunk=False).get_opcodes():
        if kind != "equal":
            edits.append(_Edit(start, written[start:end], said[new_start:new_end]))
    return edits[0] if len(edits) == 1 else None


def _why_false(edit: _Edit, context: str) -> str | None:
    """An edit makes a sentence false if it adds or drops just a negation, or swaps a name for one not in `context`."""
    if edit.position == 0:  # "No, it is free"; and any first word has a capital
        return None
    changed = edit.old + edit.new
    if len(changed) == 1 and changed[0] in _NEGATIONS:
        return "it adds or drops a negation"
    old, new = " ".join(edit.old), " ".join(edit.new)
    if old and all(word.istitle() for word in changed) and stems(new) - stems(context):
        return f"the passage says this of {old}, not of {new}"
    return None


def flips_a_negation(claim: str, closest: str, premise: str) -> bool:
    """Whether the claim denies what the premise affirms, or affirms what its closest sentence denies."""
    ours, nearest, whole = _polarity(claim), _polarity(closest), _polarity(premise)
    if ours.denied and nearest.denied:
        return False
    if ours.denied:
        return bool(ours.denied & whole.affirmed) and not ours.denied & whole.denied
    if nearest.denied:
        return nearest.denied <= ours.affirmed and not nearest.denied & nearest.affirmed
    return False


def _turns_a_limit(claim: str, closest: str) -> bool:
    """As "at least 23 kg" does to "up to 23 kg". "Not over 23 kg" does not."""
    ours, theirs = _limits(claim), _limits(closest)
    return len(ours) == len(theirs) == 1 and ours != theirs and denies(claim) == denies(closest)


def _limits(text: str) -> set[str]:
    return {"upper" if match["upper"] else "lower" for match in _LIMIT.finditer(text)}


def _drops_a_condition(claim: str, closest: str) -> bool:
    """Whether the claim says with no condition what `closest` says with one."""
    if _CONDITION.search(claim):
        return False
    is_restricted = _limits(closest) or _CONDITION.search(closest)
    if is_restricted and _ALWAYS.search(claim) and not _ALWAYS.search(closest):
        return not _limits(claim)  # "All parcels go by van", of "Parcels over 5 kg go by van"
    condition = _CONDITION.search(closest)
    if not condition:
        return False
    after = closest[condition.end() :]
    is_about_the_exception = condition["exception"] and stems(claim) & stems(after.partition(",")[0])
    if is_about_the_exception:  # "Parking is free on match days", of "Parking is free except on match days"
        return stems(claim) <= stems(closest) and denies(claim) == denies(closest)
    # "Parking is free", of "Parking is free except on match days"
    main, rest = stems(closest[: condition.start()]), stems(after)
    return bool(main) and main <= stems(claim) and rest.isdisjoint(stems(claim))


def _with_not_spelled_out(text: str) -> str:
    """So that "can't", "cannot" and "isn't" each hold the word "not"."""
    return re.sub(r"(?<=can)['’]t\b|n['’]t\b|(?<=can)not", " not", text)


def _polarity(text: str) -> _Polarity:
    """A negation denies the next few keywords of its clause. "No," as an answer, and "not only", deny nothing."""
    polarity = _Polarity(set(), set())
    text = _with_not_spelled_out(text.lower().removeprefix("no,").replace("not only", ""))
    for clause in re.split(r"[,;:.()]| but ", text):
        left_to_deny = 0
        for word in words(clause):
            if word in _NEGATIONS:
                left_to_deny = _DENIED_KEYWORDS
            elif word in STOPWORDS:
                continue
            elif left_to_deny:
                polarity.denied.add(stem(word))
                left_to_deny -= 1
            else:
                polarity.affirmed.add(stem(word))
    return polarity
