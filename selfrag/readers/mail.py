"""An email, with its attachments. Its subject is its heading."""

import email
import email.policy
from collections.abc import Iterator
from email.message import MIMEPart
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


def read_email(path: Path, outline: Outline) -> None:
    message = email.message_from_bytes(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    if not any(name in message for name in ("from", "subject", "date", "content-type")):
        raise UnreadableFile("not an email, since it has no headers; export it again as .eml")
    sent = getattr(message["date"], "datetime", None)
    outline.stated |= {"title": str(message["subject"] or ""), "date": sent.date().isoformat() if sent else ""}
    with outline.under(str(message["subject"] or "")):
        outline.prose("; ".join(f"{name}: {message[name]}" for name in ("From", "To", "Cc", "Date") if name in message))
        for number, each in enumerate(_parts(message)):
            if number > _MAX_ATTACHMENTS:
                raise UnreadableFile(f"over the limit of {_MAX_ATTACHMENTS} attachments; save them as files")
            _add_part(each, outline)


def _parts(message: Any) -> Iterator[MIMEPart]:
    """Of alternatives, only the last: it is the richest."""
    if message.get_content_maintype() != "multipart" or not message.is_multipart():
        yield message
        return
    parts = list(message.iter_parts())
    shown = [each for each in parts if each.get_content_type() != "text/calendar"][-1:]
    for each in shown if message.get_content_subtype() == "alternative" else parts:
        yield from _parts(each)


def _add_part(part: Any, outline: Outline) -> None:
    kind, name = part.get_content_type(), part.get_filename() or ""
    if kind == "message/rfc822":
        content, name = part.get_content().as_bytes(), f"{name.removesuffix('.eml') or 'forwarded'}.eml"
    else:
        content = part.get_payload(decode=True) or b""
    if not name and kind in ("text/plain", "text/html"):
        text = part.get_content() if part.get_content_charset() else decode(content)
        (read_html if kind == "text/html" else read_text)(text, outline)
    elif name and not is_secret(name) and not (kind.startswith("image/") and not part.is_attachment()):
        with TemporaryDirectory() as folder, outline.under(name):
            copy = Path(folder, "attachment").with_suffix(Path(name).suffix[:12].replace("\0", ""))
            copy.write_bytes(content)
            try:
                readers.read(copy, outline)
            except UnreadableFile as error:
                outline.warnings.append(f"the attachment {name}: {error}")
