"""Finds what a web page is about, among its menus, footers and hidden parts."""

import re

import lxml.etree
from lxml.html import HtmlElement

from selfrag.readers.html_text import HEADING_TAGS, classes_of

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
# Just before an element: <button aria-expanded="false">Can I cancel?</button>
_QUESTION_THAT_UNFOLDS_IT = "preceding-sibling::*[1]/descendant-or-self::*[@aria-expanded][contains(., '?')]"
_DISPLAY_NONE = re.compile(r"display\s*:\s*none")


def main_content(root: HtmlElement) -> HtmlElement:
    """The page's main part, less its footer and any list of links, which matches everything and answers nothing."""
    main = root.xpath(".//main") or root.xpath(".//*[@role='main']")
    content = main[0] if len(main) == 1 else root
    unwanted = [element for element in content.iterdescendants() if _is_unwanted(element)]
    # They are renamed and then stripped, since `drop_tree` refuses to move text that has control characters.
    for element in unwanted + content.xpath(_FOOTERS) + content.xpath(_INDEXES):
        element.tag = "template"
    lxml.etree.strip_elements(content, "template", with_tail=False)
    return content


def _is_unwanted(element: HtmlElement) -> bool:
    """Whether an element is navigation, a control, the mark of a citation, or hidden."""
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
    if tag == "sup" and "reference" in classes:  # Wikipedia's [12]
        return True
    return _is_hidden(element) and not _can_be_unfolded(element)


def _is_hidden(element: HtmlElement) -> bool:
    return element.get("hidden") is not None or bool(_DISPLAY_NONE.search(element.get("style", "")))


def _can_be_unfolded(element: HtmlElement) -> bool:
    """Whether a hidden element is a closed tab or an answer in a list of questions, which a reader can open."""
    if element.get("role") in ("region", "tabpanel") or element.get("hidden") == "until-found":
        return True
    return bool(element.xpath(_QUESTION_THAT_UNFOLDS_IT))
