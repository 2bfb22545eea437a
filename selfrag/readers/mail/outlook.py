"""Outlook's .msg files, which python-oxmsg opens. Each is put together again as an ordinary email."""

from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from oxmsg import Message

from selfrag.errors import UnreadableFile
from selfrag.readers.mail import add_message
from selfrag.readers.outline import Outline
from selfrag.text.clean import squeeze

# The numbers of properties, from [MS-OXPROPS]
_RECIPIENT_TYPE, _COMPRESSED_RTF, _SHORT_FILE_NAME, _CONTENT_ID = 0x0C15, 0x1009, 0x3704, 0x3712
_RECIPIENT_HEADERS = {1: "To", 2: "Cc"}


def read_msg(path: Path, outline: Outline) -> None:
    source = Message.load(str(path))
    kind = source.message_class.lower()
    if kind.startswith("ipm.note.smime"):
        raise UnreadableFile("signed or encrypted with S/MIME; save it from Outlook as .eml or PDF")
    if kind.startswith(("ipm.appointment", "ipm.contact", "ipm.schedule", "ipm.task")):
        outline.warnings.append("the fields of a meeting, contact or task are not read; save it as .eml or PDF")
    message = EmailMessage()
    for name, value in _headers(source).items():
        if _line(value):
            message[name] = _line(value)
    _add_body(source, message, outline)
    _add_attachments(source, message, outline)
    add_message(message, outline)


def _headers(source: Message) -> dict[str, str]:
    headers = {"Subject": source.subject, "From": source.sender or ""}
    for number, name in _RECIPIENT_HEADERS.items():
        people = [each for each in source.recipients if each.properties.int_prop_value(_RECIPIENT_TYPE) == number]
        headers[name] = ", ".join(_address(each.name, each.email_address) for each in people)
    sent = format_datetime(source.sent_date) if source.sent_date else ""
    headers["Date"] = source.message_headers.get("Date") or sent  # the header has the sender's own time zone
    return headers


def _address(name: str, address: str) -> str:
    """Within a company, the address may be only Exchange's own, such as /O=ORG/CN=ANN."""
    quoted = '"{}"'.format(name.replace('"', ""))
    return f"{quoted} <{address}>" if "@" in address else quoted


def _add_body(source: Message, message: EmailMessage, outline: Outline) -> None:
    if source.html_body:
        message.set_content(source.html_body, subtype="html")
    else:
        message.set_content((source.body or "").rstrip("\0"))
        if not source.body and source.properties.binary_prop_value(_COMPRESSED_RTF):
            outline.warnings.append("its body is only in Outlook's rich text; save it as .eml or PDF")


def _add_attachments(source: Message, message: EmailMessage, outline: Outline) -> None:
    for attachment in source.attachments:
        name = _line(attachment.file_name or attachment.properties.str_prop_value(_SHORT_FILE_NAME) or "")
        is_picture = (attachment.mime_type or "").startswith("image/")
        if not attachment.file_bytes:
            outline.leave_out("attached Outlook item")
        elif not (is_picture and attachment.properties.str_prop_value(_CONTENT_ID)):  # else the body counts it
            message.add_attachment(attachment.file_bytes, "application", "octet-stream", filename=name or None)


def _line(text: str) -> str:
    return squeeze(text.replace("\0", ""))
