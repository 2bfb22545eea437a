"""An email, with its attachments. Its subject is its heading."""

import codecs
import email
import email.policy
from collections.abc import Iterator
from email.message import Message
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from selfrag import readers
from selfrag.errors import UnreadableFile
from selfrag.readers.html import read_html
from selfrag.readers.outline import Outline
from selfrag.readers.plain import read_text
from selfrag.readers.walk import is_secret
from selfrag.text.decode import decode

_MAX_ATTACHMENTS = 200
_MAX_SUFFIX = 12
_SHOWN_HEADERS = ("From", "To", "Cc", "Date")

_Part = Any  # a message, or one MIME part of it


def read_email(path: Path, outline: Outline) -> None:
    """Under the subject, add a line with the sender, receivers and date, then the body and each attachment."""
    message = email.message_from_bytes(path.read_bytes().removeprefix(codecs.BOM_UTF8), policy=email.policy.default)
    if not any(name in message for name in ("from", "subject", "date", "content-type")):
        raise UnreadableFile("not an email, since it has no headers; export it again as .eml")
    subject = str(message["subject"] or "")
    outline.stated["title"] = subject
    outline.stated["date"] = _day_sent(message)
    with outline.under(subject):
        outline.prose("; ".join(f"{name}: {message[name]}" for name in _SHOWN_HEADERS if name in message))
        for number, part in enumerate(_parts(message)):
            if number > _MAX_ATTACHMENTS:
                raise UnreadableFile(f"over the limit of {_MAX_ATTACHMENTS} attachments; save them as files")
            _add_part(part, outline)


def _day_sent(message: Message) -> str:
    """Such as "2024-06-03". Empty if the Date header is missing or cannot be read."""
    sent = getattr(message["date"], "datetime", None)
    return sent.date().isoformat() if sent else ""


def _parts(message: _Part) -> Iterator[_Part]:
    """The bodies and attachments. Of a body that comes in several forms, only the last: it is the richest."""
    if message.get_content_maintype() != "multipart" or not message.is_multipart():
        yield message
        return
    parts = list(message.iter_parts())
    if message.get_content_subtype() == "alternative":
        readable = [part for part in parts if part.get_content_type() != "text/calendar"]
        parts = readable[-1:]
    for part in parts:
        yield from _parts(part)


def _add_part(part: _Part, outline: Outline) -> None:
    """Add a forwarded message, a body or an attached file. A picture within the body, such as a logo, is left out."""
    kind, name = part.get_content_type(), part.get_filename() or ""
    is_inline_picture = kind.startswith("image/") and not part.is_attachment()
    if kind == "message/rfc822":
        stem = name.removesuffix(".eml") or "forwarded"
        _add_attachment(f"{stem}.eml", part.get_content().as_bytes(), outline)
    elif name and not is_inline_picture:
        _add_attachment(name, _content(part), outline)
    elif kind == "text/html":
        read_html(_body_text(part), outline)
    elif kind == "text/plain":
        read_text(_body_text(part), outline)


def _content(part: _Part) -> bytes:
    return part.get_payload(decode=True) or b""


def _body_text(part: _Part) -> str:
    """A body's text, in the encoding that it names, or else in the one that it seems to have."""
    if part.get_content_charset():
        return str(part.get_content())
    return decode(_content(part))


def _add_attachment(name: str, content: bytes, outline: Outline) -> None:
    """Read a file under its name as a heading, unless it looks like a secret. One that fails becomes a warning."""
    if is_secret(name):
        return
    with TemporaryDirectory() as folder, outline.under(name):
        # The sender chose the name, so only its suffix is trusted on the disk.
        suffix = Path(name).suffix[:_MAX_SUFFIX].replace("\0", "")
        copy = Path(folder, "attachment").with_suffix(suffix)
        copy.write_bytes(content)
        try:
            readers.read(copy, outline)
        except UnreadableFile as error:
            outline.warnings.append(f"the attachment {name}: {error}")
