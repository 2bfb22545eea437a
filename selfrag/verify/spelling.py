"""One spelling for each way of writing a number, so that `quantities` has few forms to read."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit

from selfrag.text.dates import MONTHS

# A letter that no text uses. After a digit, it marks a soft number: one made from a word, such as "one" or "first",
# that is often no number at all. After a word, it keeps text2num from reading that word as a number.
SOFT = "ˀ"


class _Rule(NamedTuple):
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]


def _in_words(iso_date: re.Match[str]) -> str:
    year, month, day = iso_date.groups()
    return f"{day} {MONTHS[int(month) - 1].title()} {year} "


_COUNT = r"\d|one|two|three|four|five|six|seven|eight|nine|ten|teen|twelve|eleven|ty|\ba|per|half"
_DIGIT_WORD = "one|two|th|f[io]|s[ie]|eight|nin"  # how "one" to "nine", and most of their ordinals, begin

# What text2num would miss or misread.
_BEFORE_TEXT2NUM = [
    # "$   3,574" > "$ 3,574"
    _Rule(r"[ \t]+", " "),
    # two-week > two week, but twenty-one stays
    _Rule(rf"(?<=[a-z]{{2}})(?<!ty)-(?=[a-z])|(?<=ty)-(?!{_DIGIT_WORD})(?=[a-z])", " "),
    # a thirty second wait > a thirty sec wait, which is no 32nd
    _Rule(rf"(?i)({_COUNT})([ -])second\b", r"\1\2sec"),
    # half an hour > 0.5 hour
    _Rule(r"(?i)\bhalf an? ", "0.5 "),
    _Rule(r"(?i)\ba dozen\b", "12"),
    _Rule(r"(?i)\btwice\b", "2"),
    # you pay half > you pay 50%, but "the first half" and "two and a half" stay
    _Rule(r"(?i)\b(?<!first )(?<!second )(?<!and a )half\b", f"50{SOFT}%"),
    # once a year > 1 a year, but "once you have paid" stays
    _Rule(r"(?i)\bonce(?= (?:an?|per|every|each)\b|[.,]|$)", f"1{SOFT}"),
    # one of them > a of them, which holds no number
    _Rule(r"(?i)\bone(?= (?:of|another|that|who|can|may|must|should|is|or more)\b|['’]s)", "a"),
    # one warning > 1 warning, but "twenty one" and "one hundred" stay
    _Rule(r"(?i)(?<!ty[ -])(?<!ed and )\bone\b(?! (?:hundred|thousand|[mb]illion|point))", f"1{SOFT}"),
    # the first floor > the 1th floor, but "twenty first" stays
    _Rule(r"(?i)(?<!ty[ -])\bfirst\b", f"1{SOFT}th"),
    _Rule(r"(?i)(?<!ty[ -])\bsecond\b", f"2{SOFT}th"),
    _Rule(r"(?i)(?<!ty[ -])\bthird\b", f"3{SOFT}th"),
    # "hundreds of people" is not 100
    _Rule(r"(?i)\b(?:one|ten|hundred|thousand|[mb]illion|trillion)s\b", rf"\g<0>{SOFT}"),
    # "5 million" is not "5 1000000"
    _Rule(r"(?<![a-z] )\b(?i:hundred|thousand|[mb]illion|trillion)\b", rf"\g<0>{SOFT}"),
]
_AFTER_TEXT2NUM = [
    # ninety (90) days > 90 days
    _Rule(rf"(?<![\d.,])(\d+){SOFT}? \(\1\)", r"\1"),
    # 2 and a half, 2½ > 2.5
    _Rule(rf"(?<=\d){SOFT}? and a half\b|(?<=\d) ?½", ".5"),
    # 20 000, 20'000 > 20000
    _Rule(r"(?<=\d)[ '’](?=\d00\b)", ""),
    # $-5 > -$5
    _Rule(r"([$€£¥₹]) ?([-−])(?=\d)", r"\2\1"),
    # 3x25 > 3 × 25
    _Rule(r"(?<=[\d%)]) ?[xX] ?(?=[\d$€£(])", " × "),
    # 2022-10-13 > 13 October 2022
    _Rule(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)T?", _in_words),
    # 13.10.2022 > 13/10/2022, which is three numbers
    _Rule(r"\b(\d\d?)\.(\d\d?)\.(\d{4})\b", r"\1/\2/\3"),
    # FY23 > fiscal 2023
    _Rule(r"\bFY ?'?(?:20)?(\d\d)\b", r"fiscal 20\1"),
    # Q2 > 2th quarter
    _Rule(r"\bQ([1-4])\b", r"\1th quarter"),
    # v3.1 > version 3.1
    _Rule(r"\bv(?=\d)", "version "),
    # $4m, 4M > 4 million, but 4m alone is metres
    _Rule(r"([$€£¥₹] ?[\d.,]+) ?(?:m|MM)\b|(\d) ?(?:M|mn)\b", r"\1\2 million"),
    # $4B, 4bn > 4 billion
    _Rule(r"([$€£¥₹] ?[\d.,]+) ?[bB]\b|(\d) ?bn\b", r"\1\2 billion"),
    # 20k > 20 thousand
    _Rule(r"(?<=\d)[kK]\b", " thousand"),
    _Rule(r"\bmph\b", "miles/hour"),
    _Rule(r"(?<=\d) ?per cent\b", "%"),
    # 18º C > 18°C
    _Rule(r"[°º] ?", "°"),
]


@lru_cache(maxsize=4096)
def respelled(text: str) -> str:
    """`text` with digits for number words, and words for short scales: "two fees of $4m" is "2 fees of $4 million"."""
    for rule in _BEFORE_TEXT2NUM:
        text = re.sub(rule.pattern, rule.replacement, text)
    text = alpha2digit(text, "en", threshold=0)
    for rule in _AFTER_TEXT2NUM:
        text = re.sub(rule.pattern, rule.replacement, text)
    return text
