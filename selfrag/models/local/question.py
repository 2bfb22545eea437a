"""What the wording of a question tells us."""

import difflib
import re

from selfrag.models.local.vocabulary import is_known, rarity
from selfrag.text.words import keywords, stem, stems, words

_FACT = re.compile(
    r"\b(?:what|which|who|whom|whose|when|where|how (?:many|much|long|old|far|large|big|often))\b", re.IGNORECASE
)
_ADVICE = re.compile(
    r"\b(?:I|my|me|we|our|you|your|why|how (?:do|does|did|to|can|is|are)|difference|mean(?:ing|s)?)\b", re.IGNORECASE
)
_EXACT = re.compile(
    r"""--\w[\w-]+ | \w+_\w+ | \b[a-z]+[A-Z]\w+ | \b[A-Za-z]{2,}\d\w* | \b\d{5,}\b
      | \b[A-Z]\w+[A-Z][a-z]+[A-Z]\w+ | (?<=[a-z]\.)[A-Z][a-z]+[A-Z]\w+  # MaxIdleTime or io.RawBase, not YouTube""",
    re.VERBOSE,
)


def asks_for_a_fact(question: str) -> bool:
    """The reader was trained on these alone. Of how-to, yes-or-no and keyword questions it knows little."""
    return bool(_FACT.search(question)) and not _ADVICE.search(question)


def as_sentence(question: str) -> str:
    """The reader is used to a capital letter and a question mark."""
    return question[:1].upper() + question[1:].rstrip("?. ") + "?"


def absent_identifiers(question: str, text: str) -> list[str]:
    """A longer name that nearly contains `transaction_timeout` is another thing."""
    return [
        name
        for name in _EXACT.findall(question)
        if not re.search(rf"(?<!\w){re.escape(name)}s?(?!\w)", text, re.IGNORECASE)
    ]


def absent_keywords(question: str, text: str) -> list[str]:
    known = stems(text.replace("_", " ")) | stems(text)
    return [word for word in keywords(question) if stem(word) not in known]


def coverage(question: str, text: str) -> float:
    """The share of the question's keywords that `text` holds. Rare words count for more."""
    lacking, whole = (
        sum(0.5 + rarity(word) for word in found) for found in (absent_keywords(question, text), keywords(question))
    )
    return 1 - lacking / whole if whole else 0.0


def respelled(question: str, text: str) -> str:
    """Mend a slip of the keyboard, where `text` has a common word that is almost the same."""
    vocabulary = set(words(text))

    def mend(match: re.Match[str]) -> str:
        word = match[0]
        if word in vocabulary or is_known(word):
            return word
        alike = [each for each in vocabulary if each[0] == word[0] and abs(len(each) - len(word)) <= 1]
        nearest = difflib.get_close_matches(word, alike, 1, 0.82)
        return nearest[0] if nearest and stem(nearest[0]) != stem(word) and is_known(nearest[0]) else word

    return re.sub(r"\b[a-z]{5,20}\b", mend, question)
