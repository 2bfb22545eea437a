"""OpenDocument text, which is turned into HTML and read as that."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import lxml.html
from lxml.html import HtmlElement

from selfrag.errors import UnreadableFile
from selfrag.readers.furniture import add_furniture
from selfrag.readers.html import COMMENT_AUTHOR, ITEM_MARK, read_tree
from selfrag.readers.html_text import flat
from selfrag.readers.notes import cited
from selfrag.readers.odt.charts import chart_rows, chart_title
from selfrag.readers.odt.styles import Counter, Styles
from selfrag.readers.office import Element, attribute, check_archive, name_of, part
from selfrag.readers.outline import Outline
from selfrag.readers.symbols import as_drawn

_HTML_TAGS = {
    **dict.fromkeys(["p", "list-header", "numbered-paragraph"], "p"),
    "line-break": "br",
    "list": "ul",
    "list-item": "li",
    "table": "table",
    "table-cell": "td",
    "table-header-rows": "thead",
    "table-row": "tr",
    "text-box": "div",
}
_HTML_ATTRIBUTES = {"number-columns-spanned": "colspan", "number-rows-spanned": "rowspan"}
_UNSEEN = {
    *("binary-data", "covered-table-cell", "note-citation", "table-of-content", "tracked-changes", "ruby-text"),
    *("creator-initials", "date-string", "sender-initials"),  # of a comment
    *("number", "page-count", "page-number", "placeholder", "desc"),
}
_SPACES = {"s", "tab"}
_MARGINS = ("{*}header", "{*}header-first", "{*}header-left", "{*}footer", "{*}footer-first", "{*}footer-left")
_MAX_REPEATS = 100  # of a cell
_DEEPEST_HEADING = 6


class _Context(NamedTuple):
    """What an element takes from those around it."""

    counter: Counter | None = None  # of the list that it is in
    level: int = 0  # in that list
    font: str = ""


@contextmanager
def opened(path: Path, outline: Outline, *, max_xml_mb: int) -> Iterator[ZipFile]:
    """The archive of any OpenDocument file, whose title is noted."""
    check_archive(path, max_xml_mb=max_xml_mb)
    with ZipFile(path) as archive:
        if part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise UnreadableFile("encrypted; save a copy without the password")
        if "content.xml" not in archive.namelist():
            raise UnreadableFile("damaged (it has no content.xml); open it and save it again")
        outline.stated["title"] = part(archive, "meta.xml").findtext(".//{*}title") or ""
        yield archive


def read_odt(path: Path, outline: Outline) -> None:
    with opened(path, outline, max_xml_mb=50) as archive:
        content, shared = part(archive, "content.xml"), part(archive, "styles.xml")
        styles = Styles([shared, content])
        root = Converter(archive, styles, outline).html_of(content.findall("{*}body"))
        read_tree(root, outline)
        margins = _printed_margins(shared, content)
        root = Converter(archive, Styles([shared]), Outline()).html_of(margins)
    for struck in list(root.iter("del")):
        struck.drop_tree()
    add_furniture(map(flat, root.iter("p")), outline)


def _printed_margins(shared: Element, content: Element) -> list[Element]:
    """The headers and footers of the kinds of page that the document uses."""
    used = {"Standard", *(attribute(style, "master-page-name") for style in content.iter("{*}style"))}
    pages = list(shared.iter("{*}master-page"))
    used |= {attribute(page, "next-style-name") for page in pages if attribute(page, "name") in used}
    margins = []
    for page in pages:
        if attribute(page, "name") in used:
            margins += [each for each in page.iterchildren(*_MARGINS) if attribute(each, "display") != "false"]
    return margins


class Converter:
    def __init__(self, archive: ZipFile, styles: Styles, outline: Outline) -> None:
        self._archive, self._styles, self._outline = archive, styles, outline
        self._counters_by_id: dict[str, Counter] = {}
        self._last_counters: dict[str, Counter] = {}  # by the list's style

    def html_of(self, elements: list[Element]) -> HtmlElement:
        root = lxml.html.Element("body")
        for element in elements:
            self._copy_children(element, root, _Context())
        return root

    def _copy_children(self, source: Element, target: HtmlElement, context: _Context) -> None:
        for child in source:
            html = self._convert(child, context)
            html.tail = (html.tail or "") + as_drawn(child.tail or "", context.font)
            target.append(html)
            if name_of(child) == "table-cell":
                times = min(int(attribute(child, "number-columns-repeated") or 1), _MAX_REPEATS)
                for _ in range(times - 1):
                    target.append(deepcopy(html))

    def _convert(self, element: Element, context: _Context) -> HtmlElement:
        """The HTML for one element, with all that is in it."""
        name = name_of(element)
        look = self._styles.text_properties(attribute(element, "style-name"))
        html = lxml.html.Element(self._tag(element, look))
        if _is_unseen(element):
            return html
        if _is_hidden(element, look):
            if any(str(text).strip() for text in element.itertext()):
                self._outline.leave_out("hidden passage")
            return html
        if name == "frame" and element.find("{*}text-box") is None:
            return self.picture_or_object(element)
        for odt_name, html_name in _HTML_ATTRIBUTES.items():
            if attribute(element, odt_name):
                html.set(html_name, attribute(element, odt_name))
        context = context._replace(font=look.get("font-name", context.font).rstrip("1"))  # "Symbol1" is Symbol too
        if name == "list":
            context = context._replace(counter=self._counter_of(element, context), level=context.level + 1)
        elif name in ("note-body", "annotation", "text-box", "table"):
            context = _Context()
        html.text = " " if name in _SPACES else as_drawn(element.text or "", context.font)
        self._number(element, html, context)
        self._copy_children(element, html, context)
        if name == "note-body":
            html.text = cited(flat(html))
            del html[:]
        elif name == "annotation":
            html.set(COMMENT_AUTHOR, element.findtext("{*}creator") or "")
        elif name == "a":
            _show_address(html, attribute(element, "href"))
        return html

    def _tag(self, element: Element, look: dict[str, str]) -> str:
        """The HTML tag that means the same as an element. A "span" means nothing."""
        name = name_of(element)
        if name == "h":
            return f"h{min(int(attribute(element, 'outline-level') or 1), _DEEPEST_HEADING)}"
        if name in ("p", "span") and look.get("text-line-through-style", "none") != "none":
            return "del"
        if name == "span" and _is_raised(look.get("text-position", "0")):
            return "sup"
        if name == "span" and look.get("font-weight") == "bold":
            return "b"
        if name == "p" and "Title" in self._styles.names(attribute(element, "style-name")):
            return "h1"
        if name == "list-item" and element.find("{*}h") is not None:  # a list may only number the headings
            return "div"
        return _HTML_TAGS.get(name, "span")

    def _counter_of(self, odt_list: Element, context: _Context) -> Counter:
        """That of the list around this one, or of the list that it continues, or else a new one."""
        if context.counter:
            return context.counter
        style = attribute(odt_list, "style-name")
        for paragraph in odt_list.iterfind("{*}list-item/{*}p"):
            style = style or self._styles.list_of_paragraph(attribute(paragraph, "style-name"))
        counter = self._counters_by_id.get(attribute(odt_list, "continue-list"))
        if not counter and attribute(odt_list, "continue-numbering") == "true":
            counter = self._last_counters.get(style)
        counter = self._last_counters[style] = counter or self._styles.new_list(style)
        if attribute(odt_list, "id"):
            self._counters_by_id[attribute(odt_list, "id")] = counter
        return counter

    def _number(self, element: Element, html: HtmlElement, context: _Context) -> None:
        """Give an item or a heading its mark. An item that only holds a deeper list has none."""
        name, start = name_of(element), attribute(element, "start-value")
        if name == "list-item" and context.counter and len(element) and name_of(element[0]) in ("p", "number"):
            html.set(ITEM_MARK, context.counter.next_mark(context.level, start))
        elif name == "h" and attribute(element, "is-list-header") != "true":
            level = context.level or int(attribute(element, "outline-level") or 1)
            mark = (context.counter or self._styles.headings).next_mark(level, start)
            html.text = f"{mark.strip('-')} {html.text}"

    def picture_or_object(self, frame: Element) -> HtmlElement:
        """A chart's title and table. Anything else is counted as left out."""
        html = lxml.html.Element("span")
        embedded = frame.find("{*}object")
        if embedded is None:
            self._outline.leave_out("picture" if frame.find("{*}object-ole") is None else "embedded file")
            return html
        content = part(self._archive, posixpath.normpath(f"{attribute(embedded, 'href')}/content.xml"))
        rows = chart_rows(content)
        if name_of(content) == "math":
            html.text = content.findtext(".//{*}annotation") or " ".join(map(str, content.itertext()))
        elif rows:
            html = _table(chart_title(content), rows)
        else:
            self._outline.leave_out("embedded file")
        return html


def _is_unseen(element: Element) -> bool:
    name, parent = name_of(element), element.getparent()
    if name in ("creator", "date"):  # also the names of fields in the text
        return parent is not None and name_of(parent) == "annotation"
    return name in _UNSEEN or attribute(element, "showing-place-holder") == "true"


def _is_hidden(element: Element, look: dict[str, str]) -> bool:
    name = name_of(element)
    if name == "section":
        return attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true"
    switches = [element] if name == "hidden-text" else element.findall("{*}hidden-paragraph")
    return look.get("display") == "none" or any(attribute(each, "is-hidden") == "true" for each in switches)


def _is_raised(position: str) -> bool:
    """It is "super 58%" or "33% 58%" in a superscript."""
    return not position.startswith(("sub", "-", "0"))


def _table(caption: str, rows: list[list[str]]) -> HtmlElement:
    table = lxml.html.Element("table")
    table.append(lxml.html.Element("caption"))
    table[0].text = caption
    for number, cells in enumerate(rows):
        table.append(lxml.html.Element("tr"))
        for text in cells:
            table[-1].append(lxml.html.Element("td" if number else "th"))
            table[-1][-1].text = text
    return table


def _show_address(link: HtmlElement, url: str) -> None:
    """Write a web link's address after its words, unless they are the address."""
    if url.startswith("http") and url != link.text_content():
        link.tail = f" ({url})"
