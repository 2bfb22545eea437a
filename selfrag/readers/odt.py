"""OpenDocument text, renamed into HTML."""

from pathlib import Path
from zipfile import ZipFile

from lxml.etree import _Element as Element
from lxml.html import Element as Html
from lxml.html import HtmlElement

from selfrag.errors import UnreadableFile
from selfrag.readers.html import read_tree
from selfrag.readers.office import attribute, check_archive, name_of, part
from selfrag.readers.outline import Outline

_TAGS = {
    **{"p": "p", "list-item": "li", "list-header": "p", "table": "table", "table-header-rows": "thead"},
    **{"table-row": "tr", "table-cell": "td", "line-break": "br", "text-box": "div"},
}
_UNSEEN = {"annotation", "binary-data", "covered-table-cell", "note-citation", "table-of-content", "tracked-changes"}
_ATTRIBUTES = {"number-columns-spanned": "colspan", "number-rows-spanned": "rowspan", "start-value": "value"}


def read_odt(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with ZipFile(path) as archive:
        if next(part(archive, "META-INF/manifest.xml").iter("{*}encryption-data"), None) is not None:
            raise UnreadableFile("encrypted; save a copy without the password")
        content = part(archive, archive.getinfo("content.xml").filename)  # which must be there
        outline.stated["title"] = part(archive, "meta.xml").findtext(".//{*}title") or ""
        sheets = (part(archive, "styles.xml"), content)
    styles = {attribute(each, "name"): each for sheet in sheets for each in sheet.iter("{*}style", "{*}list-style")}
    root = Html("body")
    for body in content.iterfind("{*}body"):
        _copy(body, root, styles, "")
    read_tree(root, outline)


def _copy(source: Element, target: HtmlElement, styles: dict[str, Element], list_style: str) -> None:
    for child in source:
        name, style = name_of(child), attribute(child, "style-name")
        numbering = (style or list_style) if name == "list" else list_style
        copy = Html(_tag(child, styles.get(numbering if name == "list" else style)))
        copy.text, copy.tail = " " if name in ("s", "tab") else child.text, child.tail
        for ours, theirs in _ATTRIBUTES.items():
            if given := attribute(child, ours):
                copy.set(theirs, given)
        if name in _UNSEEN:
            copy.text = None
        elif name == "note-body":
            copy.text = f" [{''.join(map(str, child.itertext())).strip()}]"
        else:
            _copy(child, copy, styles, numbering)
        if name == "a" and (url := attribute(child, "href")).startswith("http") and url != copy.text_content():
            copy.tail = f" ({url}){copy.tail or ''}"
        goes_on = attribute(child, "continue-numbering") == "true" or attribute(child, "continue-list")
        if goes_on and (before := next((each for each in reversed(target) if each.tag == "ol"), None)) is not None:
            copy.set("start", str(int(before.get("start", 1)) + len(before)))
        target.append(copy)
        if name == "table-cell":
            repeats = min(int(attribute(child, "number-columns-repeated") or 1), 100)
            target.extend(copy.__copy__() for _ in range(repeats - 1))


def _tag(element: Element, style: Element | None) -> str:
    name = name_of(element)
    if name == "h":
        return f"h{min(int(attribute(element, 'outline-level') or 1), 6)}"
    if name == "list":
        levels = [] if style is None else list(style)[len(list(element.iterancestors("{*}list"))) :]
        return "ol" if levels and name_of(levels[0]) == "list-level-style-number" else "ul"
    for look in style.iterfind("{*}text-properties") if style is not None and name in ("p", "span") else []:
        if attribute(look, "text-line-through-style") not in ("", "none"):
            return "del"
        if name == "span" and attribute(look, "text-position").startswith("super"):
            return "sup"
        if name == "span" and attribute(look, "font-weight") == "bold":
            return "b"
    return "h1" if attribute(element, "style-name") == "Title" else _TAGS.get(name, "span")
