"""Footnotes of a web page, a book's chapter or a Markdown file, which are moved to where they are cited."""

import re
from urllib.parse import unquote

from lxml.html import HtmlElement

from selfrag.readers.html_text import flat, replace
from selfrag.readers.notes import cited
from selfrag.text.clean import squeeze

_NOTE_TAGS = ("aside", "dd", "div", "li", "p", "small")
_MAX_NOTE = 1000  # characters; a longer target is a section
_MAX_MARK = 20


def move_notes(root: HtmlElement) -> None:
    links = list(filter(_is_mark, root.iter("a")))
    by_id = {each.get("id") or each.get("name"): each for each in root.iterdescendants()} if links else {}
    texts: dict[str, str] = {}
    for link in links:
        target, mark = unquote(link.get("href")[1:]), link.text_content().strip("[]() ")
        parent = link.getparent()
        if parent is None or len(mark) > _MAX_MARK:
            continue
        if target not in texts:
            texts[target] = _take_note(by_id.get(target), link, mark)
        stands_alone = parent.tag == "sup" and len(parent) == 1
        replace(parent if stands_alone else link, cited(texts[target]))


def _is_mark(link: HtmlElement) -> bool:
    """As in <sup><a href="#note1">1</a></sup>, or <a href="#note1"><sup>1</sup></a>, or a link that says so."""
    if not link.get("href", "").startswith("#"):
        return False
    is_raised = link.getparent().tag == "sup" or (not link.text and len(link) == 1 and link[0].tag == "sup")
    kind = " ".join(link.get(name, "") for name in ("role", "epub:type", "class"))
    return is_raised or "noteref" in kind or "footnote-ref" in kind


def _take_note(target: HtmlElement | None, link: HtmlElement, mark: str) -> str:
    """Empty the note that a link points to, and give its text, less its own mark and its link back."""
    if target is not None and target.tag in ("a", "sup", "span") and len(flat(target)) <= _MAX_MARK:
        target = next(target.iterancestors(*_NOTE_TAGS), None)
    if target is None or target.tag not in _NOTE_TAGS or target in link.iterancestors():
        return ""
    if len(flat(target)) > _MAX_NOTE:
        return ""
    for back in target.xpath(".//a[starts-with(@href, '#')]"):
        if not any(map(str.isalpha, back.text_content())):
            replace(back, "")
    for own_mark in target.xpath("(.//sup)[1]"):
        if flat(target).strip().startswith(own_mark.text_content()):
            replace(own_mark, "")
    # "[1] ", "1. ", or the "[] " that is left around a link
    text = re.sub(rf"^[\[(]?(?:{re.escape(mark)})?[\]).:]* ", "", squeeze(flat(target)))
    replace(target, "")
    return text
