"""Which language a text is in."""

import unicodedata
from collections import Counter

from selfrag.text.words import FOREIGN_WORDS, STOPWORDS, is_english, words

# chardet knows only the languages that once had an encoding of their own, and takes Hindi for Thai.
_BY_SCRIPT = {
    "ARMENIAN": "hy",
    "BENGALI": "bn",
    "DEVANAGARI": "hi",
    "ETHIOPIC": "am",
    "GEORGIAN": "ka",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "KANNADA": "kn",
    "KHMER": "km",
    "LAO": "lo",
    "MALAYALAM": "ml",
    "MYANMAR": "my",
    "ORIYA": "or",
    "SINHALA": "si",
    "TAMIL": "ta",
    "TELUGU": "te",
}
_ENOUGH_WORDS = 40
_FEWEST_STOPWORDS = 0.1  # of the words of English prose; it usually has four times as many


def script_of(letter: str) -> str:
    """The first word of its name in Unicode: "CYRILLIC" for я."""
    return unicodedata.name(letter, "").partition(" ")[0]


def language_of(text: str) -> str:
    """An ISO code. On a few words it is only a guess, and leans to English."""
    return "en" if is_english(text) else _by_common_words(text) or _detected(text)


def language_of_prose(text: str) -> str:
    """As `language_of`; but many sentences with hardly a "the" or an "of" are not English, whatever their letters."""
    found = [word for word in words(text) if word.isalpha()]
    stopwords = [word for word in found if word in STOPWORDS]
    if len(found) >= _ENOUGH_WORDS and len(stopwords) < _FEWEST_STOPWORDS * len(found):
        return _detected(text)
    return language_of(text)


def _by_common_words(text: str) -> str | None:
    """The language that has most of its words, if one has two and more than any other. chardet needs a longer text."""
    found = set(words(text))
    counts = Counter({language: len(found & common) for language, common in FOREIGN_WORDS.items()})
    (language, most), (_, second) = counts.most_common(2)
    return language if most > max(second, 1) else None


def _detected(text: str) -> str:
    import chardet

    [(script, _)] = Counter(script_of(each) for each in text if each.isalpha()).most_common(1)
    return _BY_SCRIPT.get(script) or chardet.detect(text.encode(errors="replace"))["language"] or ""
