"""OpenDocument text, which is turned into HTML and read as that."""

from copy import deepcopy
from pathlib import Path
from zipfile import ZipFile

import lxml.html
from lxml.html import HtmlElement

from selfrag.errors import UnreadableFile
from selfrag.readers.html import read_tree
from selfrag.readers.office import Element, attribute, check_archive, name_of, part
from selfrag.readers.outline import Outline

_HTML_TAGS = {
    "p": "p",
    "line-break": "br",
    "list-header": "p",
    "list-item": "li",
    "table": "table",
    "table-cell": "td",
    "table-header-rows": "thead",
    "table-row": "tr",
    "text-box": "div",
}
_HTML_ATTRIBUTES = {"number-columns-spanned": "colspan", "number-rows-spanned": "rowspan", "start-value": "value"}
_UNSEEN = {"annotation", "binary-data", "covered-table-cell", "note-citation", "table-of-content", "tracked-changes"}
_SPACES = {"s", "tab"}
_MAX_REPEATS = 100  # of a cell
_DEEPEST_HEADING = 6


def read_odt(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with ZipFile(path) as archive:
        if part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise UnreadableFile("encrypted; save a copy without the password")
        if "content.xml" not in archive.namelist():
            raise UnreadableFile("damaged (it has no content.xml); open it and save it again")
        content = part(archive, "content.xml")
        converter = _Converter(style_sheets=[part(archive, "styles.xml"), content])
        outline.stated["title"] = part(archive, "meta.xml").findtext(".//{*}title") or ""
    root = lxml.html.Element("body")
    for body in content.iterfind("{*}body"):
        converter.copy_children(body, root, list_style="")
    read_tree(root, outline)


class _Converter:
    def __init__(self, style_sheets: list[Element]) -> None:
        self._styles: dict[str, Element] = {}
        for sheet in style_sheets:
            for style in sheet.iter("{*}style", "{*}list-style"):
                self._styles[attribute(style, "name")] = style

    def copy_children(self, source: Element, target: HtmlElement, list_style: str) -> None:
        """Append the HTML for each child of `source`. `list_style` is that of the list that they are in, if any."""
        for child in source:
            html = self._convert(child, list_style)
            if attribute(child, "continue-numbering") == "true" or attribute(child, "continue-list"):
                _continue_numbering(html, target)
            target.append(html)
            if name_of(child) == "table-cell":
                times = min(int(attribute(child, "number-columns-repeated") or 1), _MAX_REPEATS)
                for _ in range(times - 1):
                    target.append(deepcopy(html))

    def _convert(self, element: Element, list_style: str) -> HtmlElement:
        """The HTML for one element, with all that is in it and the text that follows it."""
        name = name_of(element)
        if name == "list":
            list_style = attribute(element, "style-name") or list_style
        html = lxml.html.Element(self._tag(element, list_style))
        html.tail = element.tail
        for odt_name, html_name in _HTML_ATTRIBUTES.items():
            given = attribute(element, odt_name)
            if given:
                html.set(html_name, given)
        if name == "note-body":  # a footnote is read where it is cited
            html.text = f" [{''.join(map(str, element.itertext())).strip()}]"
        elif name not in _UNSEEN:
            html.text = " " if name in _SPACES else element.text
            self.copy_children(element, html, list_style)
        if name == "a":
            _show_address(html, attribute(element, "href"))
        return html

    def _tag(self, element: Element, list_style: str) -> str:
        """The HTML tag that means the same as an element. A "span" means nothing."""
        name, style_name = name_of(element), attribute(element, "style-name")
        if name == "h":
            return f"h{min(int(attribute(element, 'outline-level') or 1), _DEEPEST_HEADING)}"
        if name == "list":
            return "ol" if self._is_numbered(element, list_style) else "ul"
        if name in ("p", "span") and self._text_property(style_name, "text-line-through-style") not in ("", "none"):
            return "del"
        if name == "span" and self._text_property(style_name, "text-position").startswith("super"):
            return "sup"
        if name == "span" and self._text_property(style_name, "font-weight") == "bold":
            return "b"
        if style_name == "Title":
            return "h1"
        return _HTML_TAGS.get(name, "span")

    def _is_numbered(self, odt_list: Element, list_style: str) -> bool:
        """Whether the style has numbers, and not bullets, at this list's depth."""
        levels = list(self._styles.get(list_style, ()))
        depth = len(list(odt_list.iterancestors("{*}list")))
        return depth < len(levels) and name_of(levels[depth]) == "list-level-style-number"

    def _text_property(self, style_name: str, name: str) -> str:
        """What a style sets for its text, such as "bold" for "font-weight". Empty if it sets nothing."""
        if style_name not in self._styles:
            return ""
        properties = self._styles[style_name].find("{*}text-properties")
        return "" if properties is None else attribute(properties, name)


def _show_address(link: HtmlElement, url: str) -> None:
    """Write a web link's address after its words, unless they are the address."""
    if url.startswith("http") and url != link.text_content():
        link.tail = f" ({url}){link.tail or ''}"


def _continue_numbering(html_list: HtmlElement, parent: HtmlElement) -> None:
    """Start a list where the parent's last numbered list left off."""
    earlier = next(parent.iterchildren("ol", reversed=True), None)
    if earlier is not None:
        html_list.set("start", str(int(earlier.get("start", 1)) + len(earlier)))
