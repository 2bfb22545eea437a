"""Whether a text holds an expected answer: in the same words, or with the same quantities written another way."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from selfrag.text.clean import normalise
from selfrag.text.words import CJK
from selfrag.verify.agreement import backs
from selfrag.verify.dimensions import BARE, MONTH_OF_YEAR, ORDINAL, THINGS
from selfrag.verify.quantities import MONTH, SCALES, Quantity, quantities
from selfrag.verify.spelling import respelled

SHARE_OF_WORDS = 0.6

Term = str | Quantity  # a word or a sign, or a number with its unit

_CITATION_MARK = re.compile(r"\[\d+\]")  # "[2]"
_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+|\S")  # one Chinese or Japanese character, a word, or one sign
_ARTICLES = ("a", "an", "the")

_INSIDE_A_NUMBER = re.compile(
    r"""(?ix)
      (?<=\d)[.,](?=\d)                                                     # 2[.]5, 1[,]200
    | (?<![^\s(])[-−](?=\d)                                                 # [-]5, but not 3-5
    | (?:(?<=enty)|(?<=[rfx]ty)|(?<=ghty)|(?<=nety))[- ]
      (?=(?:one|two|three|four|five|six|seven|eight|nine)\b)                # twenty[-]five
    """
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_DAYS_OF_A_MONTH = [
    re.compile(rf"\b{_DAY} (?:of )?(?P<month>{MONTH.pattern}),?"),  # 31st of March
    re.compile(rf"(?P<month>{MONTH.pattern})\.? {_DAY}\b(?![.,:]\d),?"),  # March 31,
]
_SIGN_AT_THE_END = re.compile(r"(?i)(?:[-−–+]|minus |negative )$")
_MIDDLE_WORD = re.compile(r"(?i) ([a-z]+) [a-z]+$")  # 10 [working] days
_NO_QUALIFIERS = {*SCALES, *_ARTICLES, "degree", "degrees"}
_DASHES = ("-", "–")  # "10-15" is "10 to 15"
_FILLERS = ("per", "/", "*", "`")  # "€45 per day" and "**€45**/day" are "€45 a day"


def holds(text: str, expected: str) -> bool:
    """Whether the text has the expected words in a row. "Ten days" holds "10 days"; "2.5 days" holds no "5 days"."""
    if holds_literally(_with_numbers_joined(text), _with_numbers_joined(expected)):
        return True
    wanted = _terms(expected)
    if not any(isinstance(term, Quantity) for term in wanted):
        return False
    given = _terms(text)
    starts = range(len(given) - len(wanted) + 1)
    return any(_all_agree(wanted, given[start : start + len(wanted)], text) for start in starts)


def holds_literally(text: str, expected: str) -> bool:
    """Whether the expected tokens stand in a row in the text. They must be whole, so that 25 is not an answer of 5."""
    wanted = " ".join(_tokens(expected)) or expected.lower()
    return f" {wanted} " in f" {' '.join(_tokens(text))} "


def holds_most_words(text: str, expected: str) -> bool:
    """Whether the text has enough of the distinct expected words, in any order."""
    words = {token for token in _tokens(expected) if token.isalnum()}
    return bool(words) and len(words.intersection(_tokens(text))) >= SHARE_OF_WORDS * len(words)


def holds_every_figure(text: str, expected: str) -> bool:
    """Whether each expected quantity is somewhere in the text. The "first" of "first aid" is not asked for."""
    stated = quantities(without_marks(text))
    for known in quantities(expected):
        is_only_a_word = known.is_soft and known.measure in (THINGS, ORDINAL)
        if not is_only_a_word and not any(_is_the_same_amount(known, each, text) for each in stated):
            return False
    return True


def without_marks(text: str) -> str:
    return _CITATION_MARK.sub(" ", text)


def _tokens(text: str) -> list[str]:
    """The words and signs in lower case, without articles or marks: "The fee is $5 [1]" has fee, is, $ and 5."""
    tokens = _TOKEN.findall(without_marks(normalise(text)).lower())
    return [token for token in tokens if token not in _ARTICLES]


def _with_numbers_joined(text: str) -> str:
    """The text with each number as one token, so that no part of it matches alone: "2.5" becomes "2_5"."""
    return _INSIDE_A_NUMBER.sub("_", normalise(text))


def _terms(text: str) -> list[Term]:
    """The words and the quantities, in order: "up to ten days" has up, to, and the quantity 10 days."""
    text = without_marks(normalise(text))
    for pattern in _DAYS_OF_A_MONTH:
        text = pattern.sub(r"\g<day> \g<month>", text)
    spelled = respelled(text)  # a quantity's span is a span of this
    terms: list[Term] = []
    position = 0
    for quantity in quantities(text):
        start, end = quantity.span
        before = spelled[position:start]
        if quantity.sign:
            before = _SIGN_AT_THE_END.sub("", before)
        terms += [*_words(before), quantity]
        position = end
    return [*terms, *_words(spelled[position:])]


def _words(text: str) -> list[str]:
    return ["to" if token in _DASHES else token for token in _tokens(text) if token not in _FILLERS]


def _all_agree(wanted: Sequence[Term], given: Sequence[Term], text: str) -> bool:
    """Whether the given terms, which are from `text`, say the same as the wanted ones, one by one."""
    for known, stated in zip(wanted, given, strict=True):
        if isinstance(known, Quantity) and isinstance(stated, Quantity):
            agrees = _is_the_same_amount(known, stated, text) and _qualifier(known) in (None, _qualifier(stated))
        else:
            agrees = known == stated
        if not agrees:
            return False
    return True


def _is_the_same_amount(known: Quantity, stated: Quantity, text: str) -> bool:
    """The checker's comparison, but for a number that only happens to be in the text: "room 10" is not "10 days"."""
    lacks_the_unit = stated.measure == BARE and known.measure not in (BARE, THINGS, ORDINAL)
    is_a_name = stated.is_soft and stated.measure in (ORDINAL, MONTH_OF_YEAR)  # "second" is no 2, and "May" no 5
    if lacks_the_unit or (is_a_name and stated.measure != known.measure):
        return False
    if known.is_year or known.measure.dimension != stated.measure.dimension:
        stated = replace(stated, slack=Fraction(0))  # "about 2,000 m" is no rounding of 2017
    return backs(known, stated, text)


def _qualifier(quantity: Quantity) -> str | None:
    """The word between a number and its unit, such as "working" in "10 working days"."""
    middle = _MIDDLE_WORD.search(quantity.text)
    if not middle or middle[1].lower() in _NO_QUALIFIERS:
        return None
    return middle[1].lower()
