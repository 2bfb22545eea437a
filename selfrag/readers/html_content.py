"""Finds what a web page is about, among its menus, footers and hidden parts."""

import re

import lxml.etree
from lxml.html import HtmlElement

from selfrag.readers.html_panels import PANEL_TITLE, open_panels
from selfrag.readers.html_text import BLOCK_TAGS, HEADING_TAGS, classes_of, flat, is_hidden, number_of
from selfrag.readers.outline import Outline

_NAVIGATION_TAGS = ("nav", "select")
_NAVIGATION_ROLES = {"banner", "contentinfo", "navigation", "search"}
# As Sphinx, DocBook, MediaWiki and Bootstrap write them
_NAVIGATION_CLASSES = {
    *("breadcrumb", "breadcrumbs", "navbar", "navbox", "navfooter", "navheader", "sphinxsidebar", "toc"),
    *("headerlink", "id_link", "mw-editsection", "noprint", "permalink", "reflist", "toctree-wrapper"),
    *("catlinks", "modindex-jumpbox", "mw-portlet", "mw-references-wrap", "vector-dropdown"),
}
_FOOTERS = "./body/footer | ./body/div[@id='footer' or @class='footer']"
_INDEXES = ".//div[@class='index'] | .//table[contains(@class,'indextable')]"
_PHONE_OR_NUMBER = re.compile(r"\d(?:[ ().-]{0,2}\d){6}|\S@\w")  # a telephone, company or VAT number, or an email
_YEARS = re.compile(r"\b\d{4} ?[-–] ?\d{4}\b|\b\d{4}-\d\d-\d\d\b")  # "2001-2024", or a date
_ICON_PIXELS = 64


def contact_details(root: HtmlElement) -> list[str]:
    """The lines of the page's footer that give an address or a number. The rest is links and a copyright."""
    lines = []
    for footer in root.xpath(f"{_FOOTERS} | .//*[@role='contentinfo']"):
        for block in footer.iter(*BLOCK_TAGS):
            is_innermost = next(block.iterdescendants(*BLOCK_TAGS, "script", "style"), None) is None
            if block.tag == "address" or (is_innermost and _PHONE_OR_NUMBER.search(_YEARS.sub("", flat(block)))):
                lines.append(flat(block))
    return lines


def main_content(root: HtmlElement, outline: Outline) -> HtmlElement:
    """The page's main part, less its footer and any list of links, which matches everything and answers nothing."""
    main = root.xpath(".//main") or root.xpath(".//*[@role='main']")
    content = main[0] if len(main) == 1 else root
    open_panels(content)
    navigation = [element for element in content.iterdescendants() if _is_navigation(element)]
    _remove(navigation + content.xpath(_FOOTERS) + content.xpath(_INDEXES), content)
    remove_hidden(content, outline)
    return content


def remove_hidden(content: HtmlElement, outline: Outline) -> None:
    """Remove what nobody can see, and count it. A page that hides its own title is only waiting for its script."""
    hidden = set()
    for element in filter(is_hidden, content.iterdescendants()):
        is_page = element.tag in ("body", "main") or element.find(".//h1") is not None
        if element.get(PANEL_TITLE) is None and not is_page:
            hidden.add(element)
    outermost = [element for element in hidden if hidden.isdisjoint(element.iterancestors())]
    outline.leave_out("hidden passage", len([each for each in outermost if any(map(str.isalnum, flat(each)))]))
    _remove(outermost, content)


def count_pictures(content: HtmlElement, outline: Outline) -> None:
    """An icon, a linked logo and a picture that says it is decoration hold no answer. Nor does a drawing of no text."""
    for picture in content.iter("img"):
        size = min(number_of(picture, side, default=_ICON_PIXELS + 1) for side in ("width", "height"))
        is_icon = size <= _ICON_PIXELS or bool(picture.xpath("parent::td | parent::a"))
        if not is_icon and picture.get("role") != "presentation":
            outline.leave_out("picture")
    outline.leave_out("picture", len(content.xpath(".//svg[.//text or .//foreignobject]")))
    outline.leave_out("embedded file", len(content.xpath(".//iframe | .//object | .//embed")))
    outline.leave_out("recording", len(content.xpath(".//video | .//audio")))


def _remove(elements: list[HtmlElement], content: HtmlElement) -> None:
    """They are renamed and then stripped, since `drop_tree` refuses to move text that has control characters."""
    for element in elements:
        element.tag = "template"
    lxml.etree.strip_elements(content, "template", with_tail=False)


def _is_navigation(element: HtmlElement) -> bool:
    """Whether an element is navigation, a control, or the mark of a citation."""
    tag = element.tag
    if tag in _NAVIGATION_TAGS:
        return True
    if tag == "button":  # one that unfolds an answer holds its question
        return element.get("aria-expanded") is None and element.getparent().tag not in HEADING_TAGS
    if tag == "body" or not element.attrib:
        return False
    classes = classes_of(element)
    if element.get("role") in _NAVIGATION_ROLES or _NAVIGATION_CLASSES.intersection(classes):
        return True
    return tag == "sup" and "reference" in classes  # Wikipedia's [12]
