"""A mailbox in one file, as Gmail and Thunderbird export it. Each message is a section under its subject."""

import mailbox
import re
from contextlib import closing
from email.message import Message
from pathlib import Path

from selfrag.errors import UnreadableFile
from selfrag.readers.limits import MB, BoundedOutline, too_large
from selfrag.readers.mail import add_message, parse_message
from selfrag.readers.outline import Outline

MAX_MESSAGES = 50_000
_MAX_MESSAGE_MB = 100
_MAX_WARNINGS = 10
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)  # a bare "From " would start the next message
_DISCARDED = {"Spam", "Trash"}  # Gmail's labels
_EXPUNGED = 0x0008  # Thunderbird's flag for a message that is deleted, but still in the file


def read_mbox(path: Path, outline: Outline) -> None:
    with closing(mailbox.mbox(path, create=False)) as box:
        if len(box) > MAX_MESSAGES:
            raise too_large(f"{MAX_MESSAGES:,} messages")
        if not len(box):
            raise UnreadableFile("not a mailbox, since no line starts a message; export it again as .mbox")
        for key in box.iterkeys():
            _add(box.get_bytes(key), outline)
    outline.stated.clear()
    outline.is_a_collection = True
    if len(outline.warnings) > _MAX_WARNINGS:
        outline.warnings[_MAX_WARNINGS:] = [f"and {len(outline.warnings) - _MAX_WARNINGS:,} more"]


def _add(content: bytes, outline: Outline) -> None:
    if len(content) > _MAX_MESSAGE_MB * MB:
        outline.leave_out(f"message with over {_MAX_MESSAGE_MB} MB")
        return
    try:
        message = parse_message(_ESCAPED_FROM.sub(rb"\1", content))
        if _is_discarded(message):
            outline.leave_out("deleted or junk message")
        else:
            add_message(message, outline)
    except (UnreadableFile, ValueError, LookupError, AttributeError, RecursionError):  # `email` raises each of these
        if isinstance(outline, BoundedOutline):
            outline.check_size()  # that is the fault of the whole file, not of one message
        outline.leave_out("damaged message")


def _is_discarded(message: Message) -> bool:
    labels = {label.strip() for label in str(message.get("X-Gmail-Labels", "")).split(",")}
    return bool(labels & _DISCARDED or int(str(message.get("X-Mozilla-Status", "0")), 16) & _EXPUNGED)
