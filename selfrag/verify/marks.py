"""Tell citation marks, however a model spells them, from a document's own brackets."""

import re

_WORD = r"(?:(?:sources?|passages?|doc(?:ument)?s?|refs?|citations?|cite)[ :#]{0,3})"
_NUMBERS = rf"\d{{1,3}}(?: ?(?:[-–,;&]|and) ?{_WORD}?\d{{1,3}}){{0,20}}"
_CODE = r"(?P<code>```[\s\S]*?```|`[^`\n]*`)"
_OTHER_MARKS = re.compile(
    rf"{_CODE}|【{_WORD}?(?P<wide>{_NUMBERS})(?:[†:][^】]{{0,80}})?】|\[(?:\^|{_WORD})(?P<named>{_NUMBERS})\]"
    rf"|\({_WORD}(?P<round>{_NUMBERS})\)|(?:(?<=[.!?])|(?<= ))\[(?P<range>\d[-–]\d\d?)\](?=[.,;]|$)",
    re.IGNORECASE,
)
_MARKS = re.compile(rf"{_CODE}| ?(?:\[\d{{1,3}}(?:, ?\d{{1,3}})*\])+")
_FOOTNOTES = re.compile(r"(?<=[.,;:!?”])(?:\[\d{1,3}\])+")


def as_plain_marks(text: str, evidence: str = "") -> str:
    """【1】, [Source 1], [^1] and [1-2] as [1] and [2]."""

    def plain(match: re.Match[str]) -> str:
        if match["code"] or (match["range"] and match[0] in evidence):
            return match[0]
        spans = re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", match[match.lastgroup or 0])
        return " " + "".join(f"[{n}]" for first, last in spans for n in range(int(first), int(last or first) + 1)[:50])

    return re.sub(r" (?= \[\d)", "", _OTHER_MARKS.sub(plain, text))


def split_marks(text: str, evidence: str = "") -> tuple[str, list[int]]:
    """`text` without its marks, and their numbers. An index, or a list copied from `evidence`, stays."""
    text = as_plain_marks(text, evidence)
    numbers: list[int] = []

    def take(match: re.Match[str]) -> str:
        word = re.split(r"\s", text[max(match.start() - 40, 0) : match.start()])[-1]
        is_attached = bool(re.match(r"[\w)]", word[-1:])) and match[0][0] == "["
        is_index = is_attached and (text[match.end() : match.end() + 1] not in ".,;:!?" or word + match[0] in evidence)
        is_copied = "," in match[0] and match[0].strip() in evidence
        if match["code"] or is_index or is_copied:
            return match[0]
        numbers.extend(map(int, re.findall(r"\d+", match[0])))
        return ""

    return _MARKS.sub(take, text).strip(), numbers


def without_footnotes(sentence: str) -> str:
    """A document's own marks, as in "It opened in 1900.[12]", would pass for ours."""
    return _FOOTNOTES.sub("", sentence)
