"""EPUB books: HTML chapters, in the order of their spine."""

import posixpath
import re
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from selfrag.errors import UnreadableFile
from selfrag.readers.html import parse_html, read_tree
from selfrag.readers.office import check_archive, part
from selfrag.readers.outline import Outline
from selfrag.text.decode import decode

_SELF_CLOSED = re.compile(r"<(title|script|style|a|span|div)(\s[^<>]*)?/>")  # XHTML may, and HTML may not


def read_epub(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with ZipFile(path) as archive:
        where = next(part(archive, "META-INF/container.xml").iter("{*}rootfile")).get("full-path", "")
        package = part(archive, where)
        outline.stated |= {name: package.findtext(f"{{*}}metadata/{{*}}{name}") or "" for name in ("title", "date")}
        locked = {each.get("URI") for each in part(archive, "META-INF/encryption.xml").iter("{*}CipherReference")}
        items = {each.get("id"): each for each in package.iter("{*}item")}
        for item in dict.fromkeys(items[each.get("idref")] for each in package.iter("{*}itemref")):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(where), unquote(item.get("href", ""))))
            if name in locked:
                raise UnreadableFile("encrypted (DRM); use a copy without it")
            if "nav" not in item.get("properties", "").split() and "html" in item.get("media-type", "html"):
                chapter = parse_html(_SELF_CLOSED.sub(r"<\1\2></\1>", decode(archive.read(name))))
                if chapter is not None:
                    read_tree(chapter, outline)
