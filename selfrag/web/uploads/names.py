"""The name under which a file that was sent is saved."""

import re
from pathlib import PurePosixPath

from selfrag import readers
from selfrag.errors import InputError
from selfrag.readers.walk import is_secret
from selfrag.text.clean import normalise, printable

MAX_NAME_BYTES = 255  # on most disks
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]')  # "Q3: plan?.md" is saved as "Q3_ plan_.md"
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\..*)?")  # "NUL.txt"
_HIDDEN = (".", "~$")  # ".gitignore", and Office's lock file "~$plan.docx"


def checked_name(given: str) -> str:
    """One that is the name of a document, right inside the folder, on any system that the folder is copied to."""
    if "\0" in given or "\t" in given or "\n" in given or printable(given) != given:
        raise InputError("The file's name has a control character; rename it.")
    name = _NOT_ON_WINDOWS.sub("_", normalise(given)).strip().rstrip(". ")
    if not name:
        raise InputError("The file has no name; give it one, such as notes.md.")
    if "/" in name or "\\" in name:
        raise InputError("The file's name has a folder in it; send the name alone.")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError("The file's name is too long; shorten it.")
    if name.startswith(_HIDDEN):
        raise InputError("The file's name marks it as hidden or temporary; rename it.")
    if _DEVICE.fullmatch(name):
        raise InputError("Windows keeps that name for a device; rename the file.")
    if is_secret(name):
        raise InputError("The file's name is that of a file of keys or passwords, and those are never read.")
    if not readers.has_format(PurePosixPath(name).suffix.lower()) and not readers.is_named_as_text(name):
        raise InputError("This kind of file cannot be read; save it as PDF, Word or plain text.")
    return name


def is_the_same_name(one: str, other: str) -> bool:
    """As "Café.md" and "CAFÉ.MD" are on macOS and Windows, however the accent is encoded."""
    return normalise(one).casefold() == normalise(other).casefold()
