"""Word documents, by way of HTML."""

import io
import re
from pathlib import Path
from zipfile import ZipFile

import mammoth
from lxml.html import HtmlElement

from selfrag.readers.grid import is_header
from selfrag.readers.html import parse_html, read_tree
from selfrag.readers.office import check_archive
from selfrag.readers.outline import Outline

_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1.title:fresh",
        "p[style-name^='toc '] => !",
        "p[style-name^='List Bullet'] => ul > li:fresh",
        "p[style-name^='List Number'] => ol > li:fresh",
        *(f"p[style-name='{name}'] => pre:separator('\\n')" for name in ("Code", "HTML Preformatted", "Source Code")),
    ]
)
_LATE_ROW = re.compile(rb'<w:gridBefore w:val="([1-9]\d?)"\s*/>.{0,1000}?</w:trPr>', re.DOTALL)
_EMPTY_CELL = rb'<w:tc><w:tcPr><w:gridSpan w:val="\1"/></w:tcPr></w:tc>'


def read_docx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    html = mammoth.convert_to_html(_text_parts(path), style_map=_STYLES, convert_image=lambda image: []).value
    if (root := parse_html(html)) is None:
        return
    _inline_notes(root)
    for link in root.xpath("//a[starts-with(@href, 'http')]"):
        if link.text_content().strip() not in ("", link.get("href")):
            link.tail = f" ({link.get('href')}){link.tail or ''}"
    for table in root.iter("table"):
        _mark_header(table)
    for title in root.xpath("body/*[1][@class='title']"):  # it stands above every heading
        outline.heading(0, title.text_content())
        title.drop_tree()
    read_tree(root, outline)


def _text_parts(path: Path) -> io.BytesIO:
    """A copy of the XML in which rows that start late are padded; mammoth would move their cells to the left."""
    copy = io.BytesIO()
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            if name.lower().endswith((".xml", ".rels")):
                target.writestr(name, _LATE_ROW.sub(rb"\g<0>" + _EMPTY_CELL, source.read(name)))
    return copy


def _inline_notes(root: HtmlElement) -> None:
    """Put each footnote where it is cited; at the end it would fall under the last heading."""
    notes = {f"#{note.get('id')}": note for note in root.xpath("//li[contains(@id, 'note-')]")}
    for mark in root.xpath("//sup/a[contains(@id, 'note-ref-')]"):
        if (note := notes.pop(mark.get("href"), None)) is not None:
            mark.text = f" [{' '.join(part.text_content() for part in note).rstrip('↑ ').strip()}]"
            note.drop_tree()


def _mark_header(table: HtmlElement) -> None:
    """Few writers tell Word which row is the header."""
    rows = table.findall("tr")
    if len(rows) < 2 or table.find("thead") is not None or not len(rows[0]):
        return
    if len(rows[0]) == 1 and len(rows) > 2 and len(rows[1]) > 1:  # a title across the table
        title = rows.pop(0)
        title.tag, title[0].tag = "caption", "div"
    if is_header([cell.text_content() for cell in rows[0]]):
        depth = max(int(cell.get("rowspan", 1)) for cell in rows[0])
        for row in rows[: depth if depth < len(rows) else 1]:
            for cell in row:
                cell.tag = "th"
