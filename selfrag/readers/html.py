"""HTML, without navigation and scripts. Markdown, reStructuredText and Word come through here too."""

import re
from collections.abc import Iterator

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from selfrag.readers.limits import bounded
from selfrag.readers.outline import Outline

_UNSEEN_TAGS = ("annotation", "iframe", "noscript", "script", "style", "svg", "template", "title")
_HIDDEN_ROLES = {"banner", "contentinfo", "navigation", "search"}
_HIDDEN_CLASSES = {
    *("breadcrumb", "breadcrumbs", "navbar", "navbox", "navfooter", "navheader", "sphinxsidebar", "toc"),
    *("headerlink", "id_link", "mw-editsection", "noprint", "permalink", "reflist", "toctree-wrapper"),
    *("catlinks", "modindex-jumpbox", "mw-portlet", "mw-references-wrap", "vector-dropdown"),
}
_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "html", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
    *(f"h{level}" for level in range(1, 7)),
}
_ASIDE_CLASSES = {"admonition", "caution", "example", "important", "note", "tip", "warning"}
_FURNITURE = (
    "./body/footer|./body/div[@id='footer' or @class='footer']"
    "|.//div[@class='index']|.//table[contains(@class,'indextable')]"
)
_HEADING = re.compile("h[1-6]")
# lxml drops what follows the end of the page, and old pages open a <font> on every line without closing it.
_TROUBLE = re.compile(r"</(?:body|html)\s*>|</?font(?:\s[^<>]*)?>", re.IGNORECASE)
_TERM_LEVEL = 10  # a <dt> is a heading below every <h6>
_MAX_SPAN = 100


def read_html(text: str, outline: Outline, *, whole_page: bool = True) -> None:
    """`whole_page` is false for HTML made from another format, which has no navigation to drop."""
    if (root := parse_html(text)) is None:
        return
    title = root.findtext("head/title") or ""
    lxml.etree.strip_elements(root, *_UNSEEN_TAGS, with_tail=False)
    if whole_page:
        root = _content(root)
        if title.strip() and not root.xpath(".//h1"):  # then only the title says what the whole page is about
            outline.heading(0, title)
            for repeat in root.xpath("(.//h2|.//h3)[1]"):
                if _flat(repeat).split() == title.split():
                    repeat.drop_tree()
    read_tree(root, outline)


def parse_html(text: str) -> HtmlElement | None:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    text = _TROUBLE.sub("", text.replace("\0", ""))
    return lxml.etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None


def read_tree(root: HtmlElement, outline: Outline) -> None:
    walker = _Walker(outline)
    walker.children(root)
    walker.flush()


def _classes(element: HtmlElement) -> list[str]:
    return str(element.get("class", "")).lower().split()


def _is_hidden(element: HtmlElement) -> bool:
    if element.tag == "button":  # one that unfolds an answer holds its question
        return element.get("aria-expanded") is None and not _HEADING.fullmatch(element.getparent().tag)
    is_folded = element.get("role") in ("region", "tabpanel") or element.get("hidden") == "until-found"
    is_unseen = element.get("hidden") is not None or re.search(r"display\s*:\s*none", element.get("style", ""))
    return (
        element.tag in ("nav", "select")
        or element.get("role") in _HIDDEN_ROLES
        or bool(is_unseen and not is_folded)
        or not _HIDDEN_CLASSES.isdisjoint(_classes(element))
        or (element.tag == "sup" and "reference" in _classes(element))
    )


def _content(root: HtmlElement) -> HtmlElement:
    """The page's main part, less its footer and any list of links, which matches everything and answers nothing."""
    main = root.xpath(".//main") or root.xpath(".//*[@role='main']")
    content = main[0] if len(main) == 1 else root
    hidden = [element for element in content.iterdescendants() if element.tag != "body" and _is_hidden(element)]
    for element in hidden + content.xpath(_FURNITURE):
        element.tag = "template"
    lxml.etree.strip_elements(content, "template", with_tail=False)  # drop_tree refuses control characters
    return content


def _flat(element: HtmlElement) -> str:
    """The text of an element on one line."""
    parts = [element.text or ""]
    for child in element:
        gap = " " if child.tag in _BLOCK_TAGS or child.tag == "br" else ""
        parts += [gap, _mark(child), _flat(child), gap, child.tail or ""]
    return "".join(parts)


def _mark(element: HtmlElement) -> str:
    """Keep 2<sup>31</sup> from reading as 231."""
    return "^" if element.tag == "sup" and (element.text or "").lstrip("-−").isdigit() else ""


class _Walker:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.line: list[str] = []
        self.bullet = ""
        self.term_level = _TERM_LEVEL

    def flush(self) -> None:
        text, self.line = "".join(self.line), []
        if text.strip():
            self.outline.prose(self.bullet + text)
            self.bullet = ""

    def children(self, element: HtmlElement) -> None:
        self.line.append(element.text or "")
        for child in element:
            if child.tag in _BLOCK_TAGS:
                self.flush()
                self.block(child)
                self.flush()
            elif child.tag == "br" and _follows_break(child):
                self.flush()
            else:
                self.line.append(" " if child.tag == "br" else _mark(child))
                self.children(child)
            self.line.append(child.tail or "")
        if element.tag in _BLOCK_TAGS:
            self.flush()

    def block(self, element: HtmlElement) -> None:
        tag = element.tag
        if _HEADING.fullmatch(tag):
            # The title of a note does not end the section around it.
            if _ASIDE_CLASSES.isdisjoint(_classes(element.getparent())):
                self.outline.heading(int(tag[1]), _flat(element))
            else:
                self.bullet = f"{_flat(element).rstrip(': ')}: "
        elif "admonition-title" in _classes(element):
            self.bullet = f"{_flat(element)}: "
        elif tag == "pre":
            if self.bullet.endswith(": "):  # a note's title leads in to its code
                self.outline.prose(self.bullet)
                self.bullet = ""
            for line_break in element.iter("br"):
                line_break.text = "\n"
            self.outline.code(element.text_content())
        elif tag == "table" and not _is_layout(element):
            self.table(element)
        elif tag == "dl":
            self.term_level += 1
            self.children(element)
            self.outline.close(self.term_level)
            self.term_level -= 1
        elif tag == "dt":
            self.term(element)
        else:
            if tag == "li":
                self.bullet = _bullet(element)
            self.children(element)
            if tag == "li":
                self.bullet = ""

    def term(self, element: HtmlElement) -> None:
        """Terms in a row share one definition, so the last of them makes the heading."""
        if element.getnext() is not None and element.getnext().tag == "dt":
            return
        names = [_flat(element).strip()]
        for earlier in element.itersiblings(preceding=True):
            if earlier.tag != "dt":
                break
            names.append(_flat(earlier).strip())
        self.outline.heading(self.term_level, ", ".join(reversed(names)))

    def table(self, element: HtmlElement) -> None:
        for caption in element.findall("caption"):
            self.outline.prose(_flat(caption))
        rows = _rows(element)
        cells = list(bounded(_cells(rows)))
        heads = 0
        while heads < len(rows) and (rows[heads].getparent().tag == "thead" or rows[heads].find("td") is None):
            heads += 1
        if heads == len(rows) > 1:  # every cell is a <th>, for the look of it
            heads = 1
        width = max(map(len, cells[:heads]), default=0)
        header = [
            " ".join(dict.fromkeys(row[column] for row in cells[:heads] if column < len(row)))
            for column in range(width)
        ]
        self.outline.table(header, cells[heads:])


def _follows_break(line_break: HtmlElement) -> bool:
    """Two in a row end a paragraph."""
    before = line_break.getprevious()
    return before is not None and before.tag == "br" and not (before.tail or "").strip()


def _rows(table: HtmlElement) -> list[HtmlElement]:
    return [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]


def _is_layout(table: HtmlElement) -> bool:
    """Whether the table only places things on the page. One with a header row holds data, whatever is in its cells."""
    rows = _rows(table)
    if rows and len(rows[0].findall("th")) > 1:
        return False
    return len(table.xpath(".//td|.//th")) < 2 or bool(table.xpath(".//table|.//h1|.//h2|.//h3"))


def _bullet(item: HtmlElement) -> str:
    parent = item.getparent()
    if parent.tag != "ol":
        return "- "
    previous = next(item.itersiblings("li", preceding=True), None)
    number = _number(parent, "start", 1) if previous is None else _number(previous, "value", 0) + 1
    item.set("value", str(number))
    return f"{number}. "


def _number(element: HtmlElement, name: str, default: int) -> int:
    value = element.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _cells(rows: list[HtmlElement]) -> Iterator[list[str]]:
    """Each row's cells by column. A cell that spans rows is repeated, so that every row stands alone."""
    carried: dict[int, tuple[str, int]] = {}
    for row in rows:
        line = {column: text for column, (text, _) in carried.items()}
        carried = {column: (text, left - 1) for column, (text, left) in carried.items() if left > 1}
        column = 0
        for cell in row.iterchildren("td", "th"):
            text, down = _flat(cell), _number(cell, "rowspan", 1) - 1
            for offset in range(min(max(_number(cell, "colspan", 1), 1), _MAX_SPAN)):
                while column in line:
                    column += 1
                line[column] = text if offset == 0 or cell.tag == "th" else ""
                if down > 0:
                    carried[column] = (line[column], down)
        yield [line.get(column, "") for column in range(max(line, default=-1) + 1)]
