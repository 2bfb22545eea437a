"""One spelling for each way of writing a number, so that `quantities` needs a single pattern."""

import re
from collections.abc import Callable

from text_to_num import alpha2digit

# A letter that no text uses. It hides a word from text2num; after a digit, it marks a word that is often no number.
SOFT = "ˀ"
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]}|t)?" for name in MONTHS if name != "May")
_COUNTED = r"\d|one|two|three|four|five|six|seven|eight|nine|ten|teen|twelve|eleven|ty|\ba|per|half"


def _clock(match: re.Match[str]) -> str:
    hour = int(match[1])
    return f"{hour - 12}.{match[2]} pm" if hour > 12 else f"{hour}.{match[2]}{' am' * match[1].startswith('0')}"


def _month(match: re.Match[str]) -> str:
    return f"{[name[:3] for name in MONTHS].index(match[0][:3]) + 1}{SOFT} month_name"


_Rules = list[tuple[str, str | Callable[[re.Match[str]], str]]]
_BEFORE: _Rules = [
    (r"(?<=[a-z]{2})(?<!ty)-(?=[a-z])|(?<=ty)-(?!one|two|th|f[io]|s[ie]|eight|nin)(?=[a-z])", " "),  # two-week
    (rf"(?i)({_COUNTED})([ -])second\b", r"\1\2sec"),
    (r"(?i)\bhalf an? ", "0.5 "),
    (r"(?i)\ba dozen\b", "12"),
    (r"(?i)\btwice\b", "2"),
    (r"(?i)\b(?:(?<!first )(?<!second )(?<!and a ))half\b", f"50{SOFT}%"),
    (r"(?i)\bonce(?= (?:an?|per|every|each)\b|[.,]|$)", f"1{SOFT}"),
    (r"(?i)\b(the|this|that|no|any|each|every|which|old|new|other) one\b", r"\1"),
    (r"(?i)\bone(?= (?:of|another|that|who|can|may|must|should|is|or more)\b|['’]s)", "a"),
    (r"(?i)(?<!ty[ -])(?<!ed and )\bone\b(?! (?:hundred|thousand|[mb]illion|point))", f"1{SOFT}"),
    *((rf"(?i)(?<!ty[ -])\b{word}\b", f"{n}{SOFT}th") for n, word in enumerate(("first", "second", "third"), 1)),
    (r"(?i)\b(one|ten|hundred|thousand|[mb]illion|trillion)s\b", rf"\1s{SOFT}"),
    (r"(?<![a-z] )\b((?i:hundred|thousand|[mb]illion|trillion))\b", rf"\1{SOFT}"),
]
_AFTER: _Rules = [
    (rf"(?<=\d){SOFT}? and a half\b|(?<=\d) ?½", ".5"),
    (r"(?<=\d)[ '’](?=\d00\b)", ""),  # 20 000
    (r"(?<=[\d%)]) ?[xX] ?(?=[\d$€£(])", " × "),
    (r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)T?", lambda date: f"{date[3]} {MONTHS[int(date[2]) - 1]} {date[1]} "),
    (r"\b(\d\d?)\.(\d\d?)\.(\d{4})\b", r"\1/\2/\3"),
    (r"\b([01]?\d|2[0-4]):([0-5]\d)\b", _clock),
    (r"(?i)\b(?:noon|midday)\b", "12 pm"),
    (rf"\b(?:{_MONTH})\b|(?:(?<=\d )|(?<=\b(?:in|of|by|to) ))May\b|\bMay(?= \d)", _month),
    (r"\bFY ?'?(?:20)?(\d\d)\b", r"fiscal 20\1"),
    (r"\bQ([1-4])\b", r"\1th quarter"),
    (r"\bv(?=\d)", ""),
    (r"([$€£¥₹] ?[\d.,]+) ?(?:m|MM)\b|(\d) ?(?:M|mn)\b", r"\1\2 million"),
    (r"([$€£¥₹] ?[\d.,]+) ?[bB]\b|(\d) ?bn\b", r"\1\2 billion"),
    (r"(?<=\d)[kK]\b", " thousand"),
    (r"\bmph\b", "miles/hour"),
    (r"(?<=\d) ?per cent\b", "%"),
    (r"[°º] ?", "°"),
]


def respelled(text: str) -> str:
    """`text` with digits for number words, months and ordinals, and words for abbreviated scales."""
    for pattern, replacement in _BEFORE:
        text = re.sub(pattern, replacement, text)
    text = alpha2digit(text, "en", threshold=0)
    for pattern, replacement in _AFTER:
        text = re.sub(pattern, replacement, text)
    return text
