"""The words of a text that carry its meaning."""

import re
from functools import lru_cache

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+")  # in scripts without spaces, each character is one
_CLITIC = re.compile(r"['’](?:s|re|ve|ll|d|m|t)\b")  # the end of "Ann's" or "we've"
_LAST_LATIN_LETTER = "\u024f"

STOPWORDS = frozenset(
    """a about above after again all also am an and any are aren as at be because been before being between both but by
    can cannot could couldn did didn do does doesn doing don during each else for from further get gets got had has have
    having he her here hers him his how i if in into is isn it its just many may me might more most much must my no nor
    not now of off on once one only or other our ours out over own please same shall she should so some such than that
    the their theirs them then there these they this those through to too under until up us very was wasn we were what
    when where whether which while who whom whose why will with would you your yours""".split()  # noqa: SIM905
)
# Common in the large Latin-script languages, and not words of English.
_FOREIGN = {
    "de": "aber auch auf bei darf das dem der ein eine für gibt habe ich ist kann lange nicht sind und viele "
    "wann warum welche wer werden wie wird wo zu",
    "es": "cómo cuál cuando cuándo cuanto cuánto cuantos cuántos de del donde dónde el es las para por puedo que qué "
    "tengo una",
    "fr": "avec combien dans de des du est et je les pas peux pourquoi puis quand que quel quelle quelles quels qui "
    "sont suis une",
    "it": "che della di gli il posso quando quanti quanto sono una",
    "nl": "de een heb het hoe hoeveel ik niet voor waar wanneer zijn",
    "pl": "czy ile jest się",
    "pt": "de não para por posso qual quando quanto quantos que são tenho uma",
    "sv": "är jag och",
}
FOREIGN_WORDS = {language: frozenset(listed.split()) for language, listed in _FOREIGN.items()}
_ANY_FOREIGN = frozenset[str]().union(*FOREIGN_WORDS.values())


def words(text: str) -> list[str]:
    return _WORD.findall(_CLITIC.sub("", text.lower()))


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def keywords(text: str) -> list[str]:
    """The distinct words that are not stopwords, in order."""
    return list(dict.fromkeys(word for word in words(text) if word not in STOPWORDS))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(Stemmer.Stemmer("english").stemWord(word))


def stems(text: str) -> set[str]:
    return {stem(word) for word in keywords(text)}


def overlap(text: str, other: str) -> float:
    """The share of `text`'s keywords that `other` has too."""
    wanted = stems(text)
    return len(wanted & stems(other)) / len(wanted) if wanted else 0.0


def is_mostly_latin(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    not_latin = [letter for letter in letters if letter > _LAST_LATIN_LETTER]
    return len(not_latin) <= 0.3 * len(letters)


def is_english(text: str) -> bool:
    """False only on clear signs, since a few keywords show no language."""
    if not is_mostly_latin(text):
        return False
    # After the first word, a capital marks a name, which says nothing of the sentence: "flights to Las Vegas".
    first, *rest = _WORD.findall(_CLITIC.sub("", text)) or [""]
    found = [first.lower(), *(word for word in rest if word.islower())]
    foreign = [word for word in found if word in _ANY_FOREIGN or not word.isascii()]
    english = [word for word in found if word in STOPWORDS]
    return _ANY_FOREIGN.isdisjoint(found) or len(foreign) < 2 or len(foreign) <= len(english)
