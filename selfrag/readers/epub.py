"""EPUB books: HTML chapters, in the order of their spine."""

import posixpath
import re
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from selfrag.errors import UnreadableFile
from selfrag.readers.html import parse_html, read_tree
from selfrag.readers.html_content import remove_hidden
from selfrag.readers.html_panels import open_panels
from selfrag.readers.html_styles import apply_style_sheets
from selfrag.readers.office import Element, check_archive, part
from selfrag.readers.outline import Outline
from selfrag.text.decode import decode

_MAX_SHEET = 1_000_000  # bytes
# XHTML may write <title/>. An HTML parser takes that as left open, with the whole chapter inside it.
_SELF_CLOSED = re.compile(r"<(title|script|style|a|span|div)(\s[^<>]*)?/>")


def read_epub(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with ZipFile(path) as archive:
        # The package file lists the book's parts, and their order.
        package_path = next(part(archive, "META-INF/container.xml").iter("{*}rootfile")).get("full-path", "")
        package = part(archive, package_path)
        outline.stated["title"] = package.findtext("{*}metadata/{*}title") or ""
        outline.stated["date"] = package.findtext("{*}metadata/{*}date") or ""
        encrypted = {each.get("URI") for each in part(archive, "META-INF/encryption.xml").iter("{*}CipherReference")}
        sheets = {_name(item, package_path) for item in package.iterfind(".//{*}item[@media-type='text/css']")}
        readable = sheets.intersection(archive.namelist()) - encrypted
        css = {name: archive.read(name)[:_MAX_SHEET].decode(errors="replace") for name in readable}
        for item in _spine(package):
            name = _name(item, package_path)
            if name in encrypted:
                raise UnreadableFile("encrypted (DRM); use a copy without it")
            if _is_chapter(item):
                _add_chapter(decode(archive.read(name)), name, css, outline)


def _name(link: Element, owner: str) -> str:
    """The name in the archive of what a link in the file `owner` points to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(owner), unquote(link.get("href", ""))))


def _spine(package: Element) -> list[Element]:
    """The book's items in reading order, each once."""
    items = {item.get("id"): item for item in package.iter("{*}item")}
    order = dict.fromkeys(reference.get("idref") for reference in package.iter("{*}itemref"))
    return [items[item_id] for item_id in order]


def _is_chapter(item: Element) -> bool:
    """Whether an item is HTML, and not the table of contents."""
    return "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split()


def _add_chapter(xhtml: str, name: str, css: dict[str, str], outline: Outline) -> None:
    root = parse_html(_SELF_CLOSED.sub(r"<\1\2></\1>", xhtml))
    if root is not None:
        apply_style_sheets(root, "\n".join(css.get(_name(link, name), "") for link in root.iter("link")))
        open_panels(root)
        remove_hidden(root, outline)
        read_tree(root, outline)
