"""Turn text into what the word index stores and looks up.

FTS5 stems only English, cuts a word at each vowel sign of Hindi or Arabic, and sees no words where there are no spaces.
A word's script chooses its treatment, so that a short query and a long document are always treated alike.
"""

from functools import lru_cache

import regex
import Stemmer

from selfrag.text.languages import script_of
from selfrag.text.words import CJK, STOPWORDS

MAX_TERMS = 32
_STEMMERS = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
_UNSPACED_ALPHABETS = ("THAI", "LAO", "KHMER", "MYANMAR")
_MARKS_ARE_OPTIONAL = ("ARABIC", "CYRILLIC", "GREEK", "HEBREW")  # a word is the same without them
_AND_THE = "وال"  # Arabic writes both as part of the next word
_PRIVATE_USE = 0xF0000  # FTS5 takes the characters from here on for letters
_PLANE = 0x10000  # how many of them there are
_TERM = regex.compile(r"\d+(?:\.\d+)+|[\w\p{Co}]+")  # a version such as 15.2, or a word with its marks
_CJK_RUN = regex.compile(f"[{CJK}]+")
_OTHER_WORD = regex.compile(rf"(?V1)[\p{{L}}--\p{{Latin}}--[{CJK}]][[\p{{L}}\p{{M}}]--\p{{Latin}}--[{CJK}]]+")  # книга
_MARK = regex.compile(r"\p{M}")


def searchable(text: str) -> str:
    """Of "Книги 年假" it makes the words книг, 年, 假 and 年假. Latin letters are left to FTS5."""
    if text.isascii():
        return text
    return str(_OTHER_WORD.sub(lambda word: f" {_reduced(word[0])} ", _with_cjk_split(text)))


def terms_of(query: str) -> list[str]:
    """Its words as they are stored; then as they were typed, which is how formats 1 and 2 stored them."""
    return list(dict.fromkeys(_terms(searchable(query)) + _terms(_with_cjk_split(query))))


def _terms(text: str) -> list[str]:
    found = dict.fromkeys(_TERM.findall(text.lower()))
    return [term for term in found if term not in STOPWORDS][:MAX_TERMS]


@lru_cache(maxsize=50_000)
def _reduced(word: str) -> str:
    """Its stem, in one piece; or, since a run of Thai is many words, each three letters of it."""
    script = script_of(word[0])
    if script in _MARKS_ARE_OPTIONAL:
        word = _MARK.sub("", word)
    if word.startswith(_AND_THE):  # which the stemmer leaves on
        word = word[1:]
    if script in _STEMMERS:
        word = Stemmer.Stemmer(_STEMMERS[script]).stemWord(word.lower())  # threads cannot share a stemmer
    word = _MARK.sub(lambda mark: chr(_PRIVATE_USE + ord(mark[0]) % _PLANE), word)
    if script in _UNSPACED_ALPHABETS:
        return " ".join(_runs(word, 3)) or word
    return word


def _with_cjk_split(text: str) -> str:
    """In Chinese, Japanese and Korean each character and each pair is a word: "年假期" is " 年 假 期 年假 假期 "."""
    return str(_CJK_RUN.sub(lambda run: f" {' '.join([*run[0], *_runs(run[0], 2)])} ", text))


def _runs(letters: str, length: int) -> list[str]:
    return [letters[start : start + length] for start in range(len(letters) - length + 1)]
