"""Mail programs name a narrower character set than the one that they use, and readers allow for it as browsers do."""

import codecs
import re

import webencodings

from selfrag.text.decode import decode

_LINE_END = re.compile(r"\r\n?")
_ENCODED_WORD = re.compile(rb"(?<==\?)[\w-]+(?=\?[BbQq]\?)")  # the name in =?iso-8859-1?Q?caf=E9?=


def decoded(content: bytes, charset: str | None) -> str:
    """A body's text, in the encoding that it names or, if it is not in that, in the one that it seems to have."""
    try:
        return _LINE_END.sub("\n", content.decode(_codec(charset or "ascii")))
    except (LookupError, UnicodeError):
        return decode(content)


def with_wider_charsets(message: bytes) -> bytes:
    """The same allowance for a subject, a sender's name and a file's name."""
    return _ENCODED_WORD.sub(lambda name: _codec(name[0].decode()).encode(), message)


def _codec(charset: str) -> str:
    """Windows-1252 for "iso-8859-1", which has no €; and GB18030 for "gb2312", which lacks many names."""
    encoding = webencodings.lookup(charset)
    if encoding is None or encoding.name in ("replacement", "utf-16le") or "ascii" in charset.lower():
        return charset
    return "gb18030" if encoding.name == "gbk" else codecs.lookup(encoding.codec_info.name).name
