"""The zip archive of XML that an Office, OpenDocument or EPUB file is. It is checked before any of it is unpacked.

Names are taken without their namespace, which differs between the strict and the usual form of a format.
"""

import mmap
from pathlib import Path
from typing import BinaryIO, TypeAlias
from zipfile import ZipFile, is_zipfile

from lxml import etree

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import MB, too_large
from selfrag.readers.outline import Outline

Element: TypeAlias = etree._Element  # lxml documents the class under this name; `etree.Element` only makes one

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how the container of both encrypted and pre-2007 files starts
_MAX_UNPACKED_MB = 600
_MAX_PARTS = 50_000
_XML_ENDINGS = (".xml", ".rels", ".opf", "html", ".htm")


def check_archive(path: Path, *, max_xml_mb: int) -> None:
    """Raise unless the file is a zip archive within the limits. XML has its own, since parsing multiplies its size."""
    with path.open("rb") as file:
        if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
            raise _compound_file_error(file)
        if not is_zipfile(file):
            raise UnreadableFile("damaged, or not of the kind that its name says; open it and save it again")
        parts = ZipFile(file).infolist()
    if len(parts) > _MAX_PARTS:
        raise too_large(f"{_MAX_PARTS:,} parts")
    if sum(part.file_size for part in parts) > _MAX_UNPACKED_MB * MB:
        raise too_large(f"{_MAX_UNPACKED_MB} MB unpacked")
    if sum(part.file_size for part in parts if part.filename.lower().endswith(_XML_ENDINGS)) > max_xml_mb * MB:
        raise too_large(f"{max_xml_mb} MB of unpacked XML")


def _compound_file_error(file: BinaryIO) -> UnreadableFile:
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data.find("EncryptedPackage".encode("utf-16-le")) >= 0:
            return UnreadableFile("encrypted; save a copy without the password")
    return UnreadableFile("encrypted or in the old Office format; save a plain copy in the current one")


def part(archive: ZipFile, name: str) -> Element:
    """The parsed XML file of this name in the archive, or an empty element if there is none."""
    try:
        entry = archive.getinfo(name)
    except KeyError:
        return etree.Element("none")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
    return etree.fromstring(archive.read(entry), parser)


def read_properties(archive: ZipFile, outline: Outline) -> None:
    """Note the stated title and version. The dates beside them are only the file's own times, or its template's."""
    properties = part(archive, "docProps/core.xml")
    outline.stated["title"] = properties.findtext("{*}title") or ""
    outline.stated["version"] = properties.findtext("{*}version") or ""


def name_of(element: Element) -> str:
    """The tag without its namespace: "p" for <w:p>."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """The attribute of this name in any namespace, such as w:id for "id". Empty if there is none."""
    ending = "}" + name
    for key, text in element.items():
        if str(key).endswith(ending):
            return str(text)
    return ""


def find(element: Element, path: str) -> Element | None:
    """The first element at a path of names in any namespace, such as "pPr/pStyle"."""
    return element.find("{*}" + path.replace("/", "/{*}"))


def value(element: Element, path: str) -> str | None:
    """A setting as Word writes it: "Title" for <w:pStyle w:val="Title"/>. None if nothing is at the path."""
    setting = find(element, path)
    return None if setting is None else attribute(setting, "val")


def is_on(element: Element, path: str) -> bool:
    """Whether a switch is there and not turned off: <w:b/> is on, and <w:b w:val="0"/> is not."""
    return value(element, path) not in (None, "0", "false", "off")
