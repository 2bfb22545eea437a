"""Word documents."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from zipfile import ZipFile

from lxml.etree import _Element as Element

from selfrag.readers.limits import bounded
from selfrag.readers.office import attribute, check_archive, is_on, name_of, part, read_properties, value
from selfrag.readers.outline import Outline
from selfrag.readers.tables import Bold, add_table, spanning
from selfrag.readers.word_numbering import Numbering
from selfrag.readers.word_text import text_of

_CODE_STYLES = {"code", "html preformatted", "source code"}
_MAX_SPAN = 100


def read_docx(path: Path, outline: Outline) -> None:
    check_archive(path, max_xml_mb=50)
    with ZipFile(path) as archive:
        read_properties(archive, outline)
        main = min(name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name))
        document = _Document(archive, main, outline)
        document.add(document.drop_struck_styles(part(archive, main)))


class _Document:
    def __init__(self, archive: ZipFile, main: str, outline: Outline) -> None:
        self.outline, self.numbering = outline, Numbering(part(archive, "word/numbering.xml"))
        self.styles = {attribute(each, "styleId"): each for each in part(archive, "word/styles.xml")}
        self.lineage = cache(self._lineage)
        links = part(archive, main.replace("/", "/_rels/") + ".rels")
        self.notes = {f"link {each.get('Id')}": url for each in links if (url := each.get("Target", ""))[:4] == "http"}
        for kind in ("footnote", "endnote"):
            for note in part(archive, f"word/{kind}s.xml"):
                self.notes[f"{kind} {attribute(note, 'id')}"] = " ".join(text_of(p, {}) for p in note).strip()
        self.code: list[str] = []

    def add(self, container: Element) -> None:
        for block in self.with_captions_above(list(_within(container, "p", "tbl"))):
            if name_of(block) == "p":
                self.add_paragraph(block)
                for box in block.iter("{*}txbxContent"):
                    if next(box.iterancestors("{*}Fallback", "{*}txbxContent"), None) is None:
                        self.add(box)
            else:
                self.end_code()
                self.add_table(block)
        self.end_code()

    def with_captions_above(self, blocks: list[Element]) -> list[Element]:
        """A caption under its table would be taken for the next one's."""
        for at in range(len(blocks) - 1):
            is_bare = name_of(blocks[at]) == "tbl" and not (at and self.is_caption(blocks[at - 1]))
            if is_bare and self.is_caption(blocks[at + 1]):
                blocks[at : at + 2] = blocks[at + 1], blocks[at]
        return blocks

    def is_caption(self, block: Element) -> bool:
        return "caption" in _names(self.lineage(value(block, "pPr/{*}pStyle")))

    def drop_struck_styles(self, body: Element) -> Element:
        struck = {name for name in self.styles if any(is_on(each, "rPr/{*}strike") for each in self.lineage(name))}
        for style in list(body.iter("{*}rStyle", "{*}pStyle")) if struck else []:
            if attribute(style, "val") in struck and len(owners := list(style.iterancestors("{*}r", "{*}p"))):
                owners[0].clear()
        return body

    def add_paragraph(self, paragraph: Element) -> None:
        styles = self.lineage(value(paragraph, "pPr/{*}pStyle"))
        names = _names(styles)
        if _CODE_STYLES.intersection(names):
            self.code.append(text_of(paragraph, self.notes))
            return
        self.end_code()
        mark, depth = self.mark(paragraph, styles)
        if not (text := text_of(paragraph, self.notes)).strip() or any(name.startswith("toc ") for name in names):
            return
        level = _inherited("outlineLvl", paragraph, styles) or "9"
        if heading := next(filter(None, map(re.compile(r"title|heading (\d)").fullmatch, names)), None):
            self.outline.heading(int(heading[1] or 0), f"{mark.strip('-')} {text}")
        elif level != "9":
            self.outline.heading(int(level) + 1, f"{mark.strip('-')} {text}")
        elif mark:
            self.outline.item(f"{mark} {text}", depth)
        else:
            self.outline.prose(text)

    def mark(self, paragraph: Element, styles: list[Element]) -> tuple[str, int]:
        """The paragraph's number or bullet, and its depth."""
        if (name := _inherited("numPr/{*}numId", paragraph, styles)) in (None, "0"):
            return "", 0
        depth = int(_inherited("numPr/{*}ilvl", paragraph, styles) or 0)
        nested = re.fullmatch(r"(?i)list \w+ (\d)", value(styles[0], "name") or "") if styles else None
        return self.numbering.next_mark(name or "", depth), depth + (int(nested[1]) - 1 if nested else 0)

    def add_table(self, table: Element) -> None:
        rows = [row for row in _within(table, "tr") if row.find("{*}trPr/{*}del") is None]
        if all(len(list(_within(row, "tc"))) < 2 for row in rows) and len(rows) < 3:  # a frame
            for row in rows:
                self.add(row)
            return
        heads = next((at for at, row in enumerate(rows) if not is_on(row, "trPr/{*}tblHeader")), 0)
        add_table(self.outline, list(bounded(self.cells(rows))), heads or None)

    def cells(self, rows: list[Element]) -> Iterator[list[str]]:
        above: list[str] = []
        for row in rows:
            line, own = [""] * min(int(value(row, "trPr/{*}gridBefore") or 0), _MAX_SPAN), list(_within(row, "tc"))
            for cell in own:
                properties = {name_of(each): attribute(each, "val") for each in cell.iterfind("{*}tcPr/*")}
                is_merged = properties.get("vMerge", "restart") != "restart" and len(line) < len(above)
                text = above[len(line)] if is_merged else self.cell_text(cell)
                line += [text] * min(int(properties.get("gridSpan") or 1), _MAX_SPAN)
            above = spanning(line[0], len(line)) if len(own) == 1 < len(line) and line[0] else line
            yield above

    def cell_text(self, cell: Element) -> str:
        parts = []
        for paragraph in cell.iter("{*}p"):
            has_style = len(paragraph) and name_of(paragraph[0]) == "pPr"
            mark, _ = self.mark(paragraph, self.lineage(value(paragraph, "pPr/{*}pStyle"))) if has_style else ("", 0)
            parts.append(f"{mark.strip('-')} {text_of(paragraph, self.notes)}".strip())
        is_bold = next(cell.iter("{*}b"), None) is not None and all(
            is_on(run, "rPr/{*}b") for run in cell.iter("{*}r") if (run.findtext("{*}t") or "").strip()
        )
        return (Bold if is_bold else str)(" ".join(parts))

    def end_code(self) -> None:
        if self.code:
            self.outline.code("\n".join(self.code))
            self.code = []

    def _lineage(self, name: str | None) -> list[Element]:
        """A style, and those that it is based on."""
        styles: list[Element] = []
        while name and (style := self.styles.get(name)) is not None and style not in styles:
            styles.append(style)
            name = value(style, "basedOn")
        return styles


def _names(styles: list[Element]) -> list[str]:
    return [(value(style, "name") or "").lower() for style in styles]


def _inherited(setting: str, paragraph: Element, styles: list[Element]) -> str | None:
    return next(filter(None, (value(each, f"pPr/{{*}}{setting}") for each in (paragraph, *styles))), None)


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The nearest descendants of these names, through content controls and tracked insertions."""
    for child in element:
        if (name := name_of(child)) in names:
            yield child
        elif name not in ("del", "moveFrom") and not name.endswith("Pr"):
            yield from _within(child, *names)
