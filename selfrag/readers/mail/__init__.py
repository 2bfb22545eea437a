"""An email, with its attachments. Its subject is its heading."""

import codecs
import email
import email.policy
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import Message
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from selfrag import readers
from selfrag.errors import UnreadableFile
from selfrag.readers.html import parse_html, read_tree
from selfrag.readers.html_content import remove_hidden
from selfrag.readers.html_styles import apply_style_sheets
from selfrag.readers.mail.charsets import decoded, with_wider_charsets
from selfrag.readers.mail.invitations import add_calendar
from selfrag.readers.mail.quotes import html_pieces, text_pieces
from selfrag.readers.outline import Outline
from selfrag.readers.plain import read_text
from selfrag.readers.walk import is_secret
from selfrag.records import QUOTED_MESSAGE

_MAX_ATTACHMENTS = 200
_BODY_TYPES = ("text/plain", "text/html", "multipart/")
_MAX_SUFFIX = 12
_SHOWN_HEADERS = ("From", "To", "Cc", "Date")

_Part = Any  # a message, or one MIME part of it


def read_email(path: Path, outline: Outline) -> None:
    message = parse_message(path.read_bytes())
    if not any(name in message for name in ("from", "subject", "date", "content-type")):
        raise UnreadableFile("not an email, since it has no headers; export it again as .eml")
    add_message(message, outline)


def parse_message(content: bytes) -> Message:
    content = with_wider_charsets(content.removeprefix(codecs.BOM_UTF8))
    return email.message_from_bytes(content, policy=email.policy.default)


def add_message(message: Message, outline: Outline) -> None:
    """Under the subject, add a line with the sender, receivers and date, then the body and each attachment."""
    subject = str(message["subject"] or "")
    outline.stated["title"] = subject
    outline.stated["date"] = _day_sent(message)
    parts = list(islice(_parts(message), _MAX_ATTACHMENTS + 2))
    if len(parts) > _MAX_ATTACHMENTS + 1:
        raise UnreadableFile(f"over the limit of {_MAX_ATTACHMENTS} attachments; save them as files")
    invitations = [part for part in parts if _is_invitation(part)]
    others = [part for part in parts if not _is_invitation(part)]
    with outline.under(subject):
        outline.prose("; ".join(f"{name}: {message[name]}" for name in _SHOWN_HEADERS if name in message))
        _add_invitations(invitations, outline, has_body=any(not part.get_filename() for part in others))
        for part in others:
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
        forms = [part for part in parts if part.get_content_type().startswith(_BODY_TYPES)]
        parts = forms[-1:] + [part for part in parts if _is_invitation(part)]
    for part in parts:
        yield from _parts(part)


def _is_invitation(part: _Part) -> bool:
    name: str = part.get_filename() or ""
    return part.get_content_type() in ("text/calendar", "application/ics") or name.lower().endswith(".ics")


def _add_invitations(parts: list[_Part], outline: Outline, *, has_body: bool) -> None:
    """One invitation often comes twice, as a form of the body and as a file. A body repeats its description."""
    texts = {_body_text(part).strip(): bool(part.get_filename()) for part in reversed(parts)}
    for text, is_only_a_file in texts.items():
        try:
            add_calendar(text, outline, with_descriptions=is_only_a_file or not has_body)
        except (ValueError, KeyError, TypeError):
            outline.leave_out("damaged invitation")


def _add_part(part: _Part, outline: Outline) -> None:
    """Add a forwarded message, a body or an attached file."""
    kind, name = part.get_content_type(), part.get_filename() or ""
    if kind == "message/rfc822":
        stem = name.removesuffix(".eml") or "forwarded"
        _add_attachment(f"{stem}.eml", part.get_content().as_bytes(), outline)
    elif kind.startswith("image/") and not part.is_attachment():
        if "content-id" not in part:  # else the body shows it, and counts it unless it is a logo
            outline.leave_out("picture")
    elif name:
        _add_attachment(name, _content(part), outline)
    elif kind == "text/html":
        _add_html_body(_body_text(part), outline)
    elif kind.startswith("text/"):
        _add_text_body(part, outline)
    elif "signature" not in kind:
        outline.leave_out("attachment with no name")


def _add_text_body(part: _Part, outline: Outline) -> None:
    lines = _body_text(part).split("\n")
    if str(part.get_param("format")).lower() == "flowed":
        lines = _unflowed(lines, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    for writer, text in text_pieces(lines):
        with _written_by(writer, outline):
            read_text(text, outline)


def _unflowed(lines: list[str], *, deletes_space: bool) -> list[str]:
    """In flowed text (RFC 3676), a line that ends in a space goes on in the next, if that is quoted as deeply."""
    joined: list[list[str]] = []
    open_marks = None  # the ">" of the last line, if it goes on
    for line in lines:
        text = line.lstrip(">")
        marks, text = line.removesuffix(text), text.removeprefix(" ")
        if marks != open_marks or not text:
            joined.append([f"{marks} " if marks else ""])
        goes_on = text.endswith(" ") and text != "-- "
        joined[-1].append(text[:-1] if goes_on and deletes_space else text)
        open_marks = marks if goes_on else None
    return ["".join(pieces) for pieces in joined]


def _add_html_body(html: str, outline: Outline) -> None:
    root = parse_html(html)
    if root is None:
        return
    apply_style_sheets(root)
    remove_hidden(root, outline)
    for writer, tree in html_pieces(root):
        with _written_by(writer, outline):
            read_tree(tree, outline)


@contextmanager
def _written_by(writer: str, outline: Outline) -> Iterator[None]:
    """What an earlier message said may no longer hold. It gets a section of its own, and each sentence its writer."""
    if not writer:
        yield
        return
    with outline.within(QUOTED_MESSAGE + writer, is_kept_if_empty=False), outline.quoting(writer):
        yield


def _content(part: _Part) -> bytes:
    return part.get_payload(decode=True) or b""


def _body_text(part: _Part) -> str:
    return decoded(_content(part), part.get_content_charset())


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
