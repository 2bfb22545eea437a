"""The zip archive of XML that an Office, OpenDocument or EPUB file is. It is checked before any of it is unpacked."""

import mmap
import zipfile
from pathlib import Path

from lxml import etree

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import MB, too_large
from selfrag.readers.outline import Outline

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the container of both encrypted and pre-2007 files
_MAX_UNPACKED_MB = 600
_MAX_PARTS = 50_000
_XML = (".xml", ".rels", ".opf", "html", ".htm")


def check_archive(path: Path, *, max_xml_mb: int) -> None:
    """XML has its own limit, since it takes many times its size once parsed."""
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                if data.find("EncryptedPackage".encode("utf-16-le")) >= 0:
                    raise UnreadableFile("encrypted; save a copy without the password")
            raise UnreadableFile("encrypted or in the old Office format; save a plain copy in the current one")
        if not zipfile.is_zipfile(file):
            raise UnreadableFile("damaged, or not of the kind that its name says; open it and save it again")
        parts = zipfile.ZipFile(file).infolist()
    if len(parts) > _MAX_PARTS:
        raise too_large(f"{_MAX_PARTS:,} parts")
    if sum(part.file_size for part in parts) > _MAX_UNPACKED_MB * MB:
        raise too_large(f"{_MAX_UNPACKED_MB} MB unpacked")
    if sum(part.file_size for part in parts if part.filename.lower().endswith(_XML)) > max_xml_mb * MB:
        raise too_large(f"{max_xml_mb} MB of unpacked XML")


def part(archive: zipfile.ZipFile, name: str) -> etree._Element:
    """Empty if the archive lacks it."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
    return etree.fromstring(archive.read(name) if name in archive.NameToInfo else b"<none/>", parser)


def read_properties(archive: zipfile.ZipFile, outline: Outline) -> None:
    """The dates among them are the file's own times, or its template's."""
    core = part(archive, "docProps/core.xml")
    outline.stated |= {name: core.findtext(f"{{*}}{name}") or "" for name in ("title", "version")}


# Names are taken without their namespace, which differs between the strict and the usual form of a format.
def name_of(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: etree._Element, name: str) -> str:
    return next((str(text) for key, text in element.items() if str(key).endswith(f"}}{name}")), "")


def value(element: etree._Element, path: str) -> str | None:
    return None if (found := element.find(f"{{*}}{path}")) is None else attribute(found, "val")


def is_on(element: etree._Element, path: str) -> bool:
    return value(element, path) not in (None, "0", "false", "off")
