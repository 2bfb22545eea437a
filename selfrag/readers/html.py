"""HTML, without navigation and scripts. Markdown, EPUB and OpenDocument come through here too."""

import re
from itertools import islice

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from selfrag.readers.html_tables import is_layout, read_table
from selfrag.readers.html_text import BLOCK_TAGS, apply_style_sheets, flat, number_of, spell_out_marks
from selfrag.readers.outline import Outline

_UNSEEN_TAGS = ("annotation", "iframe", "noscript", "script", "style", "svg", "template", "title")
_HIDDEN_ROLES = {"banner", "contentinfo", "navigation", "search"}
_HIDDEN_CLASSES = {
    *("breadcrumb", "breadcrumbs", "navbar", "navbox", "navfooter", "navheader", "sphinxsidebar", "toc"),
    *("headerlink", "id_link", "mw-editsection", "noprint", "permalink", "reflist", "toctree-wrapper"),
    *("catlinks", "modindex-jumpbox", "mw-portlet", "mw-references-wrap", "vector-dropdown"),
}
_ASIDE_CLASSES = {"admonition", "caution", "example", "important", "note", "tip", "warning"}
_FURNITURE = (
    *("./body/footer", "./body/div[@id='footer' or @class='footer']"),
    *(".//div[@class='index']", ".//table[contains(@class,'indextable')]"),
)
_DATE = "head/meta[@name='date' or @name='dcterms.date' or @property='article:published_time']/@content"
_AFTER_A_QUESTION = "preceding-sibling::*[1]/descendant-or-self::*[@aria-expanded][contains(., '?')]"
_HEADING = re.compile("h[1-6]")
# lxml drops what follows the end of the page, and old pages open a <font> on every line without closing it.
_TROUBLE = re.compile(r"</(?:body|html)\s*>|</?font(?:\s[^<>]*)?>", re.IGNORECASE)
_TERM_LEVEL = 10  # a <dt> is a heading below every <h6>


def read_html(text: str, outline: Outline) -> None:
    if (root := parse_html(text)) is None:
        return
    title = root.findtext("head/title") or ""
    outline.stated["date"] = next(iter(root.xpath(_DATE)), "")
    apply_style_sheets(root)
    root = _content(root)
    if title.strip() and root.find(".//h1") is None:  # then only the title says what the whole page is about
        outline.heading(0, title)
        for repeat in islice(root.iter("h2", "h3"), 1):
            if flat(repeat).split() == title.split():
                repeat.drop_tree()
    read_tree(root, outline)


def parse_html(text: str) -> HtmlElement | None:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    text = _TROUBLE.sub("", text.replace("\0", ""))
    return lxml.etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None


def read_tree(root: HtmlElement, outline: Outline) -> None:
    spell_out_marks(root)
    lxml.etree.strip_elements(root, *_UNSEEN_TAGS, with_tail=False)
    walker = _Walker(outline)
    walker.children(root)
    walker.flush()


def _classes(element: HtmlElement) -> list[str]:
    return str(element.get("class", "")).lower().split()


def _is_hidden(element: HtmlElement) -> bool:
    if not element.attrib and element.tag not in ("button", "nav", "select"):
        return False
    if element.tag == "button":  # one that unfolds an answer holds its question
        return element.get("aria-expanded") is None and not _HEADING.fullmatch(element.getparent().tag)
    is_folded = element.get("role") in ("region", "tabpanel") or element.get("hidden") == "until-found"
    is_unseen = element.get("hidden") is not None or re.search(r"display\s*:\s*none", element.get("style", ""))
    return (
        element.tag in ("nav", "select")
        or element.get("role") in _HIDDEN_ROLES
        or bool(is_unseen and not is_folded and not element.xpath(_AFTER_A_QUESTION))
        or not _HIDDEN_CLASSES.isdisjoint(_classes(element))
        or (element.tag == "sup" and "reference" in _classes(element))
    )


def _content(root: HtmlElement) -> HtmlElement:
    """The page's main part, less its footer and any list of links, which matches everything and answers nothing."""
    main = root.xpath(".//main") or root.xpath(".//*[@role='main']")
    content = main[0] if len(main) == 1 else root
    hidden = [element for element in content.iterdescendants() if element.tag != "body" and _is_hidden(element)]
    for element in hidden + [each for path in _FURNITURE for each in content.xpath(path)]:
        element.tag = "template"
    lxml.etree.strip_elements(content, "template", with_tail=False)  # drop_tree refuses control characters
    return content


class _Walker:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.line: list[str] = []
        self.bullet = ""
        self.depth = 0  # of lists
        self.is_first = False  # the next paragraph begins an item
        self.term_level = _TERM_LEVEL

    def flush(self) -> None:
        text, self.line = "".join(self.line), []
        if not text or text.isspace():
            return
        if self.depth:
            self.outline.item(self.bullet + text, self.depth - 1, is_first=self.is_first)
        else:
            self.outline.prose(self.bullet + text)
        self.bullet, self.is_first = "", False

    def children(self, element: HtmlElement) -> None:
        self.line.append(element.text or "")
        for child in element:
            if child.tag in BLOCK_TAGS:
                self.flush()
                self.block(child)
            elif child.tag == "br" and _follows_break(child):
                self.flush()
            else:
                self.line.append(" " * (child.tag == "br"))
                self.children(child)
            self.line.append(child.tail or "")
        if element.tag in BLOCK_TAGS:
            self.flush()

    def block(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag == "li":
            self.bullet, self.depth, self.is_first = _bullet(element), self.depth + 1, True
            self.children(element)
            self.bullet, self.depth, self.is_first = "", self.depth - 1, False
        elif _HEADING.fullmatch(tag):
            # The title of a note does not end the section around it.
            if _ASIDE_CLASSES.isdisjoint(_classes(element.getparent())):
                self.outline.heading(int(tag[1]), flat(element))
            else:
                self.bullet = f"{flat(element).rstrip(': ')}: "
        elif "admonition-title" in _classes(element):
            self.bullet = f"{flat(element).rstrip(': ')}: "
        elif tag == "pre":
            if self.bullet.endswith(": "):  # a note's title leads in to its code
                self.outline.prose(self.bullet)
                self.bullet = ""
            for line_break in element.iter("br"):
                line_break.text = "\n"
            self.outline.code(element.text_content())
        elif tag == "table" and not is_layout(element):
            read_table(element, self.outline)
        elif tag == "dl":
            self.term_level += 1
            self.children(element)
            self.outline.close(self.term_level)
            self.term_level -= 1
        elif tag == "dt":
            self.term(element)
        else:
            self.children(element)

    def term(self, element: HtmlElement) -> None:
        """Terms in a row share one definition, so the last of them makes the heading."""
        if element.getnext() is not None and element.getnext().tag == "dt":
            return
        names = [flat(element).strip()]
        for earlier in element.itersiblings(preceding=True):
            if earlier.tag != "dt":
                break
            names.append(flat(earlier).strip())
        self.outline.heading(self.term_level, ", ".join(reversed(names)))


def _follows_break(line_break: HtmlElement) -> bool:
    """Two in a row end a paragraph."""
    before = line_break.getprevious()
    return before is not None and before.tag == "br" and not (before.tail or "").strip()


def _bullet(item: HtmlElement) -> str:
    parent = item.getparent()
    if parent.tag != "ol":
        return "- "
    previous = next(item.itersiblings("li", preceding=True), None)
    number = number_of(parent, "start", 1) if previous is None else number_of(previous, "value", 0) + 1
    item.set("value", str(number := number_of(item, "value", number)))
    return (
        f"{chr(ord(kind) + number - 1)}) "
        if (kind := parent.get("type")) in ("a", "A") and 0 < number < 27
        else f"{number}. "
    )
