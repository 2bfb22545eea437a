"""HTML, without navigation and scripts. Markdown, EPUB and OpenDocument come through here too."""

import re

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from selfrag.readers.furniture import add_furniture
from selfrag.readers.html_content import contact_details, count_pictures, main_content
from selfrag.readers.html_notes import move_notes
from selfrag.readers.html_panels import PANEL_TITLE
from selfrag.readers.html_styles import apply_style_sheets
from selfrag.readers.html_tables import is_layout, read_table
from selfrag.readers.html_text import (
    BLOCK_TAGS,
    HEADING_TAGS,
    classes_of,
    flat,
    number_of,
    spell_out_marks,
)
from selfrag.readers.notes import as_quotation
from selfrag.readers.numerals import numeral
from selfrag.readers.outline import Outline

# Attributes by which a format that comes through here says what HTML cannot
ITEM_MARK = "data-selfrag-mark"  # on an <li>: its own mark, such as "2.1"
COMMENT_AUTHOR = "data-selfrag-comment"  # on a remark from the margin

_UNSEEN_TAGS = ("annotation", "iframe", "noscript", "script", "style", "svg", "template", "title")
_NOTE_CLASSES = {"admonition", "caution", "example", "important", "note", "tip", "warning"}
_STATED_DATE = "head/meta[@name='date' or @name='dcterms.date' or @property='article:published_time']/@content"
# </body>, </html>, <font ...> and </font>. lxml drops what follows the end of the page, and old pages open a <font>
# on every line without closing it.
_TROUBLESOME_TAG = re.compile(r"</(?:body|html)\s*>|</?font(?:\s[^<>]*)?>", re.IGNORECASE)
_SYMBOL_FONT = re.compile(r"""(?i)<font\s[^<>]*face=["']?(symbol|w\w+dings(?: \d)?)[^<>]*>([^<]*)</font>""")
_LIST_STYLE = re.compile(r"list-style[\w-]*\s*:[^;]*?(?P<case>lower|upper)-(?P<series>alpha|latin|roman)")
_TERM_LEVEL = 10  # a <dt> is a heading below every <h6>


def read_html(text: str, outline: Outline) -> None:
    """Read a whole web page: its stated date, its title and its main content."""
    root = parse_html(text)
    if root is None:
        return
    title = root.findtext("head/title") or ""
    dates = root.xpath(_STATED_DATE)
    outline.stated["date"] = dates[0] if dates else ""
    apply_style_sheets(root)
    footer = contact_details(root)
    content = main_content(root, outline)
    if title.strip() and content.find(".//h1") is None:  # then only the title says what the whole page is about
        outline.heading(0, title)
        _drop_repeated_title(content, title)
    read_tree(content, outline)
    add_furniture(footer, outline)


def _drop_repeated_title(content: HtmlElement, title: str) -> None:
    first_heading = next(content.iter("h2", "h3"), None)
    if first_heading is not None and flat(first_heading).split() == title.split():
        first_heading.drop_tree()


def parse_html(text: str) -> HtmlElement | None:
    """The page's tree, or None if it is blank."""
    text = _SYMBOL_FONT.sub(r'<span style="font-family:\1">\2</span>', text.replace("\0", ""))
    text = _TROUBLESOME_TAG.sub("", text)
    if not text.strip():
        return None
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    return lxml.etree.fromstring(text.encode(errors="replace"), parser)


def read_tree(root: HtmlElement, outline: Outline) -> None:
    """Add all that an element shows to the outline."""
    move_notes(root)
    spell_out_marks(root)
    count_pictures(root, outline)
    lxml.etree.strip_elements(root, *_UNSEEN_TAGS, with_tail=False)
    walker = _Walker(outline)
    walker.add_content(root)
    walker.end_paragraph()


class _Walker:
    """Gathers text in document order, and ends a paragraph wherever a block starts or ends."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._pieces: list[str] = []  # of the open paragraph
        self._prefix = ""  # for the next paragraph: an item's mark, or a note's title such as "Warning: "
        self._open_items = 0  # how many <li> we are inside
        self._starts_item = False  # the next paragraph is the first of its item
        self._term_level = _TERM_LEVEL

    def add_content(self, element: HtmlElement) -> None:
        """Add the text and the children of an element."""
        self._pieces.append(element.text or "")
        for child in element:
            if child.tag in BLOCK_TAGS:
                self.end_paragraph()
                self._add_block_or_panel(child)
            elif child.get(COMMENT_AUTHOR) is not None:
                self._add_comment(child)
            elif child.tag != "br":
                self.add_content(child)
            elif _follows_line_break(child):  # two in a row make a blank line
                self.end_paragraph()
            else:
                self._pieces.append(" ")
            self._pieces.append(child.tail or "")
        if element.tag in BLOCK_TAGS:
            self.end_paragraph()

    def end_paragraph(self) -> None:
        """Write the gathered text, if there is any, as prose or as part of a list's item."""
        text = "".join(self._pieces)
        self._pieces = []
        if not text or text.isspace():
            return
        if self._open_items:
            self._outline.item(self._prefix + text, self._open_items - 1, is_first=self._starts_item)
        else:
            self._outline.prose(self._prefix + text)
        self._prefix, self._starts_item = "", False

    def _add_block_or_panel(self, element: HtmlElement) -> None:
        """A heading within a tab or an accordion ends with it."""
        title = element.get(PANEL_TITLE)
        if title and not self._open_items:
            with self._outline.within(title):
                self._add_block(element)
            return
        if title:
            self._prefix += f"{title}: "
        self._add_block(element)

    def _add_comment(self, comment: HtmlElement) -> None:
        text = flat(comment)
        del comment[:]
        self._outline.comment(text, comment.get(COMMENT_AUTHOR), as_quotation(flat(comment.getparent())))

    def _add_block(self, element: HtmlElement) -> None:
        """Add a block by its kind. One with no meaning of its own, such as a <div>, only gives its content."""
        tag = element.tag
        if tag in HEADING_TAGS or tag == "table":  # their text is taken whole
            for comment in element.xpath(f".//*[@{COMMENT_AUTHOR}]"):
                self._add_comment(comment)
        if tag == "li":
            self._add_item(element)
        elif _is_title_of_note(element):  # as a heading, it would end the section around the note
            self._prefix = f"{flat(element).rstrip(': ')}: "
        elif tag in HEADING_TAGS:
            self._outline.heading(int(tag[1]), flat(element))
        elif tag == "pre":
            self._add_code(element)
        elif tag == "table" and not is_layout(element):
            for item in element.xpath(f".//li[@{ITEM_MARK} != '-']"):
                item.text = _mark(item)
            read_table(element, self._outline)
        elif tag == "dl":
            self._add_definitions(element)
        elif tag == "dt":
            self._add_term(element)
        else:
            self.add_content(element)

    def _add_item(self, item: HtmlElement) -> None:
        self._prefix, self._starts_item = _mark(item), True
        self._open_items += 1
        self.add_content(item)
        self._open_items -= 1
        self._prefix, self._starts_item = "", False

    def _add_code(self, pre: HtmlElement) -> None:
        if self._prefix.endswith(": "):  # a note's title leads in to its code
            self._outline.prose(self._prefix)
            self._prefix = ""
        for line_break in pre.iter("br"):
            line_break.text = "\n"
        self._outline.code(pre.text_content())

    def _add_definitions(self, definitions: HtmlElement) -> None:
        """Add a <dl>. Its terms are headings, one level below those of any list around it, and they end with it."""
        self._term_level += 1
        self.add_content(definitions)
        self._outline.close(self._term_level)
        self._term_level -= 1

    def _add_term(self, term: HtmlElement) -> None:
        """Add a <dt> as a heading. Terms in a row share one definition, so the last adds them all: "-h, --help"."""
        following = term.getnext()
        if following is not None and following.tag == "dt":
            return
        names = [flat(term).strip()]
        for earlier in term.itersiblings(preceding=True):
            if earlier.tag != "dt":
                break
            names.append(flat(earlier).strip())
        self._outline.heading(self._term_level, ", ".join(reversed(names)))


def _follows_line_break(element: HtmlElement) -> bool:
    before = element.getprevious()
    return before is not None and before.tag == "br" and not (before.tail or "").strip()


def _is_title_of_note(element: HtmlElement) -> bool:
    """As DocBook writes it, <div class="note"><h3>Note</h3>; or as Sphinx does, <p class="admonition-title">."""
    if element.tag in HEADING_TAGS:
        return bool(_NOTE_CLASSES.intersection(classes_of(element.getparent())))
    return "admonition-title" in classes_of(element)


def _mark(item: HtmlElement) -> str:
    """What stands before an item: "- ", "3. " or "c) "."""
    parent = item.getparent()
    if item.get(ITEM_MARK) is not None:
        return f"{item.get(ITEM_MARK)} "
    if parent.tag != "ol":
        return "- "
    count = numeral(_count_item(item), _series(parent))
    return f"{count}) " if count.isalpha() else f"{count}. "


def _series(numbered_list: HtmlElement) -> str:
    """How a list counts, by its first number: "1", "a", "A", "i" or "I"."""
    style = _LIST_STYLE.search(numbered_list.get("style", ""))
    if not style:
        return str(numbered_list.get("type", "1"))
    first = "i" if style["series"] == "roman" else "a"
    return first.upper() if style["case"] == "upper" else first


def _count_item(item: HtmlElement) -> int:
    """An item's number: its own `value`, or the next after the last. It is stored as `value`, for the next to find."""
    previous = next(item.itersiblings("li", preceding=True), None)
    parent = item.getparent()
    counts_down = parent.get("reversed") is not None
    if previous is None:
        in_turn = number_of(parent, "start", default=len(parent) if counts_down else 1)
    else:
        in_turn = number_of(previous, "value", default=0) + (-1 if counts_down else 1)
    number = number_of(item, "value", default=in_turn)
    item.set("value", str(number))
    return number
