"""Checks on the zip archive that a Word, PowerPoint or Excel file is, made before any of it is unpacked."""

import mmap
import zipfile
from pathlib import Path

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import MB, too_large

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the container of both encrypted and pre-2007 files
_MAX_UNPACKED_MB = 600
_MAX_PARTS = 50_000


def check_archive(path: Path, *, max_xml_mb: int) -> None:
    """XML has its own limit, since it takes many times its size once parsed."""
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                if data.find("EncryptedPackage".encode("utf-16-le")) >= 0:
                    raise UnreadableFile("encrypted; save a copy without the password")
            raise UnreadableFile("encrypted or in the old Office format; save a plain copy in the current one")
        if not zipfile.is_zipfile(file):
            raise UnreadableFile("damaged, or not an Office file; open it and save it again")
        parts = zipfile.ZipFile(file).infolist()
    if len(parts) > _MAX_PARTS:
        raise too_large(f"{_MAX_PARTS:,} parts")
    if sum(part.file_size for part in parts) > _MAX_UNPACKED_MB * MB:
        raise too_large(f"{_MAX_UNPACKED_MB} MB unpacked")
    if sum(part.file_size for part in parts if part.filename.lower().endswith((".xml", ".rels"))) > max_xml_mb * MB:
        raise too_large(f"{max_xml_mb} MB of unpacked XML")
