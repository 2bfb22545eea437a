"""Parts a message from the earlier ones that it quotes, and finds who wrote each and when.

A quotation is marked (by ">" or <blockquote>) under a line such as "On 2 May, Ann wrote:". Or, as Outlook has it, all
that follows a block of "From:" and "Sent:" lines is the earlier message.
"""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Generic, NamedTuple, TypeVar

import lxml.html
from lxml.html import HtmlElement

from selfrag.readers.html_text import BLOCK_TAGS, flat
from selfrag.text.clean import squeeze

UNKNOWN_WRITER = "An earlier message said"

# In English, German, French, Spanish, Italian, Dutch, Portuguese, Swedish, Danish and Chinese
_FROM = r"From|Von|De|Da|Van|Från|Fra|发件人"
_SENT = r"Sent|Date|Gesendet|Datum|Envoyé|Enviad[oa](?: el| em)?|Fecha|Inviato|Data|Verzonden|Skickat|Sendt|发送时间"
_WROTE = r"wrote|writes|schrieb|écrit|escribió|scritto|schreef|escreveu|skrev|写道"
_FROM_LINE = re.compile(rf"\s*\**(?:{_FROM}) ?[:：]\**\s*(?P<value>\S.*)")
_SENT_LINE = re.compile(rf"\s*\**(?:{_SENT}) ?[:：]\**\s*(?P<value>.*\d.*)")
_FIELD_LINE = re.compile(r"\s*\**\w[\w -]{0,15} ?[:：].*|[ \t]+\S.*")  # a header, or more of the one above
_RECEIVER_OR_SUBJECT = re.compile(r"(?im)^\s*\**(?:To|Subject|An|Betreff|À|A|Objet|Para|Aan|Till?|收件人) ?[:：]")
_ATTRIBUTION = re.compile(rf"(?i).{{0,250}}(?:(?:{_WROTE}).{{0,120}}|\d.*@.*)[:：]")
_STARTS_ATTRIBUTION = re.compile(r"(?:On|Am|Le|El|Il|Op|Em|Den) .*\d")
_DIVIDER = re.compile(r"(?i)\s*(?:-{2,}[^-]{0,40}-{2,}|_{5,}|Begin forwarded message:)\s*")  # --Original Message--
_ADDRESS = re.compile(r"(?<=\S) ?(?:<[^<>]*@[^<>]*>+|\[mailto:[^\]]*\])")
_ABBREVIATION_STOP = re.compile(r"(?<=[^\W\d])\.(?= |m\b)|(?<=\d)\.(?= )")  # it would end the sentence: "2. Mai"
_QUOTE_MARK = re.compile(r"> ?")
_MAX_HEADER_LINES = 12
_MAX_DEPTH = 100

Content = TypeVar("Content", str, HtmlElement)


class Piece(NamedTuple, Generic[Content]):
    writer: str  # as in "On 2 May 2025, Ann Lee wrote"; empty for the message's own text
    content: Content


class _Header(NamedTuple):
    writer: str
    length: int  # in lines


def text_pieces(lines: list[str], writer: str = "", depth: int = 0) -> Iterator[Piece[str]]:
    """The stretches of a plain body in order, each with its writer. Answers may stand between the quotations."""
    quoted_writer = UNKNOWN_WRITER
    groups = [list(group) for _, group in groupby(lines, lambda line: line.startswith(">") and depth < _MAX_DEPTH)]
    for number, group in enumerate(groups):
        if group[0].startswith(">") and depth < _MAX_DEPTH:
            quoted = [_QUOTE_MARK.sub("", line, count=1) for line in group]
            if quoted_writer == UNKNOWN_WRITER and _ATTRIBUTION.fullmatch(quoted[0].strip()):  # as Apple Mail has it
                quoted_writer = _as_writer(quoted.pop(0))
            yield from text_pieces(quoted, quoted_writer, depth + 1)
            continue
        if number + 1 < len(groups):
            quoted_writer = _take_attribution(group) or quoted_writer
        own: list[str] = []
        at = 0
        while at < len(group):
            header = _header_at(group[at : at + _MAX_HEADER_LINES])
            if header:
                yield Piece(writer, _without_divider(own))
                writer, own = header.writer, []
                at += header.length
            else:
                own.append(group[at])
                at += 1
        yield Piece(writer, "\n".join(own))


def _without_divider(lines: list[str]) -> str:
    before, _, last = "\n".join(lines).rstrip().rpartition("\n")
    return before if _DIVIDER.fullmatch(last) else f"{before}\n{last}"


def _take_attribution(lines: list[str]) -> str | None:
    """Remove the "On 2 May, Ann wrote:" that ends the lines, and may have wrapped, and give it as a writer."""
    while lines and not lines[-1].strip():
        lines.pop()
    has_wrapped = len(lines) > 1 and _STARTS_ATTRIBUTION.match(lines[-2]) and not _STARTS_ATTRIBUTION.match(lines[-1])
    length = 2 if has_wrapped else 1
    attribution = squeeze(" ".join(lines[-length:]))
    if not _ATTRIBUTION.fullmatch(attribution):
        return None
    del lines[-length:]
    return _as_writer(attribution)


def _as_writer(attribution: str) -> str:
    return _ABBREVIATION_STOP.sub("", _ADDRESS.sub("", attribution)).rstrip(":： ")


def _header_at(lines: list[str]) -> _Header | None:
    """The header of an earlier message, if the lines start with one. A timetable has "From:" and "Date:" too."""
    sender = _FROM_LINE.fullmatch(lines[0]) if lines else None
    if not sender:
        return None
    length = next((at for at, line in enumerate(lines) if not _FIELD_LINE.fullmatch(line)), len(lines))
    block = "\n".join(lines[:length])
    sent = next(filter(None, map(_SENT_LINE.fullmatch, lines[:length])), None)
    has_subject = len(_RECEIVER_OR_SUBJECT.findall(block)) > 1
    if not sent or not ("@" in block or has_subject or "Sent:" in block):
        return None
    return _Header(_as_writer(f"On {sent['value'].strip()}, {sender['value'].strip()} wrote"), length)


def html_pieces(root: HtmlElement, writer: str = "") -> Iterator[Piece[HtmlElement]]:
    """The same for an HTML body, whose tree is cut up."""
    quoted_writer = UNKNOWN_WRITER
    while True:
        start = next(filter(_starts_earlier_message, root.iterdescendants("blockquote", "div", "p", "table")), None)
        if start is None:
            yield Piece(writer, root)
            return
        before = _cut_out_with_what_precedes(start, root)
        if start.tag == "blockquote":
            quoted_writer = _take_html_attribution(before, from_end=True) or quoted_writer
            if quoted_writer == UNKNOWN_WRITER:
                quoted_writer = _take_html_attribution(start, from_end=False) or quoted_writer
            yield Piece(writer, before)
            yield from html_pieces(start, quoted_writer)
        else:
            yield Piece(writer, before)
            header = _header_at(_lines_of(start))
            assert header, "that is how it was found"
            writer = header.writer


def _starts_earlier_message(element: HtmlElement) -> bool:
    """Whether an element is a quotation, or holds an earlier message's header and nothing else."""
    if element.tag == "blockquote":  # people also indent with it
        is_marked = element.get("type") == "cite" or "quote" in element.get("class", "")
        return is_marked or bool(_ATTRIBUTION.fullmatch(_line_before(element)))
    opening = next((text for text in element.itertext() if text.strip()), "")
    if not _FROM_LINE.match(f"{opening.strip().rstrip(':')}: name") and not _DIVIDER.fullmatch(opening):
        return False
    lines = _lines_of(element)
    header = _header_at(lines)
    return header is not None and header.length == len(lines)


def _lines_of(element: HtmlElement) -> list[str]:
    """The lines that an element shows, apart from blank ones and dividers."""

    def text_of(inner: HtmlElement) -> str:
        parts = [(inner.text or "").replace("\n", " ")]
        for child in inner:
            gap = "\n" if child.tag == "br" or child.tag in BLOCK_TAGS - {"td", "th"} else ""
            parts += [gap, text_of(child), gap, (child.tail or "").replace("\n", " ")]
        return "".join(parts)

    return [line for line in map(squeeze, text_of(element).split("\n")) if line and not _DIVIDER.fullmatch(line)]


def _line_before(element: HtmlElement) -> str:
    for before in element.itersiblings(preceding=True):
        text = squeeze(before.tail or "") or squeeze(flat(before))
        if text:
            return text
    return squeeze(element.getparent().text or "")


def _take_html_attribution(root: HtmlElement, *, from_end: bool) -> str | None:
    """Remove the "On 2 May, Ann wrote:" that ends or starts a tree, and give it as a writer."""
    lines, texts = _lines_of(root), root.xpath(".//text()")
    if from_end:
        lines, texts = lines[::-1], texts[::-1]
    if not lines or not _ATTRIBUTION.fullmatch(lines[0]):
        return None
    characters_left = len(lines[0].replace(" ", ""))  # it may share its block with the reply
    for text in texts:
        if characters_left <= 0:
            break
        characters_left -= len("".join(text.split()))
        setattr(text.getparent(), "tail" if text.is_tail else "text", "")
    return _as_writer(lines[0])


def _cut_out_with_what_precedes(element: HtmlElement, root: HtmlElement) -> HtmlElement:
    """Leave in `root` what comes after the element, and give what comes before it as a new tree."""
    before = lxml.html.Element("div")
    path = [element, *takewhile(lambda ancestor: ancestor is not root, element.iterancestors())]
    for inner in reversed(path):
        parent, opening = inner.getparent(), lxml.html.Element("span")
        opening.text, parent.text = parent.text, None
        before.extend([opening, *reversed(list(inner.itersiblings(preceding=True)))])
    element.drop_tree()
    element.tail = None
    return before
