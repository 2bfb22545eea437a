"""Tell citation marks, however a model spells them, from a document's own brackets."""

import re

_MOST_IN_A_RANGE = 50
_WORD = r"(?:(?:sources?|passages?|doc(?:ument)?s?|refs?|citations?|cite)[ :#]{0,3})"
_NUMBERS = rf"\d{{1,3}}(?: ?(?:[-–,;&]|and) ?{_WORD}?\d{{1,3}}){{0,20}}"  # "1", "1-3", "1 and passage 2"
_CODE = r"(?P<code>```[\s\S]*?```|`[^`\n]*`)"  # matched first, so that brackets in it are passed over
_OTHER_SPELLINGS = [
    rf"【{_WORD}?(?P<wide>{_NUMBERS})(?:[†:][^】]{{0,80}})?】",  # 【1】, 【1†source】
    rf"\[(?:\^|{_WORD})(?P<named>{_NUMBERS})\]",  # [^1], [Source 1]
    rf"\({_WORD}(?P<round>{_NUMBERS})\)",  # (Passages 1 and 2)
    r"(?<=[.!? ])\[(?P<range>\d[-–]\d\d?)\](?=[.,;]|$)",  # [1-2], at the end of a clause
]
_OTHER_MARKS = re.compile("|".join([_CODE, *_OTHER_SPELLINGS]), re.IGNORECASE)
_MARKS = re.compile(rf"{_CODE}| ?(?:\[\d{{1,3}}(?:, ?\d{{1,3}})*\])+")  # [1], [1][2], [1, 2]
_FOOTNOTES = re.compile(r"(?<=[.,;:!?”])(?:\[\d{1,3}\])+")
_BRACKETED = re.compile(r"\b\w{0,40}\[[\d, –-]{1,40}\]| \[[\d, –-]{1,40}\]")  # a[1], [80, 443], [0-9]


def as_plain_marks(text: str, evidence: str = "") -> str:
    """The text with 【1】, [Source 1] and [^1] as [1], and [1-2] as [1][2]. A range copied from `evidence` stays."""

    def plain(match: re.Match[str]) -> str:
        if match["code"] or (match["range"] and match[0] in evidence):
            return match[0]
        listed = match["wide"] or match["named"] or match["round"] or match["range"]
        return " " + "".join(f"[{number}]" for number in _numbers_in(listed))

    return re.sub(r"  (?=\[\d)", " ", _OTHER_MARKS.sub(plain, text))


def split_marks(text: str, evidence: str = "") -> tuple[str, list[int]]:
    """`text` without its marks, and their numbers. An index, or a list copied from `evidence`, stays."""
    numbers: list[int] = []

    def take(match: re.Match[str]) -> str:
        is_copied_list = "," in match[0] and match[0].strip() in evidence  # "ports [80, 443]"
        if match["code"] or is_copied_list or _is_an_index(match, evidence):
            return match[0]
        numbers.extend(_numbers_in(match[0]))
        return ""

    return _MARKS.sub(take, as_plain_marks(text, evidence)).strip(), numbers


def without_footnotes(sentence: str) -> str:
    """A document's own marks, as in "It opened in 1900.[12]", would pass for ours."""
    return _FOOTNOTES.sub("", sentence)


def lookalikes_in(text: str) -> set[str]:
    """What in a document could be taken for a mark: a[1], [80, 443]. It is all that `split_marks` needs as evidence."""
    return set(_BRACKETED.findall(text))


def _numbers_in(listed: str) -> list[int]:
    """1, 2, 3 and 5, for "1-3, 5"."""
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", listed):
        numbers += range(int(first), int(last or first) + 1)[:_MOST_IN_A_RANGE]
    return numbers


def _is_an_index(brackets: re.Match[str], evidence: str) -> bool:
    """Brackets that touch a word, as in a[1], are an index, unless they end a clause and the evidence lacks them."""
    before = brackets.string[max(brackets.start() - 40, 0) : brackets.start()]
    word = re.search(r"\S*[\w)]\Z", before)
    if not word or brackets[0].startswith(" "):
        return False
    after = brackets.string[brackets.end() : brackets.end() + 1]
    ends_a_clause = not after or after in ".,;:!?"
    return not ends_a_clause or word[0] + brackets[0] in evidence
