"""RTF as a series of control words, braces and runs of text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    rb"""\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})?[ ]?
    |(?P<text>(?:[^\\{}]|\\'[0-9a-fA-F]{2}|\\[\\{}])++)
    |(?P<brace>[{}])
    |\\(?P<sign>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(?P<code>..)|\\(?P<literal>.)|[\r\n]")


class Control(NamedTuple):
    """\\fs24 is Control("fs", 24). A brace is a control too, and so is a sign such as \\~."""

    word: str
    number: int | None = None


def tokens(content: bytes) -> Iterator[Control | bytes]:
    """Text is still in its code page. Line ends in the file mean nothing."""
    at = 0
    while token := _TOKEN.match(content, at):
        at = token.end()
        if token["text"]:
            yield _ESCAPE.sub(_unescaped, token["text"])
        elif token["word"] == b"bin":  # raw bytes follow, which may look like anything
            at += max(int(token["number"] or 0), 0)
        elif token["word"]:
            yield Control(token["word"].decode(), int(token["number"]) if token["number"] else None)
        else:
            yield Control((token["brace"] or token["sign"]).decode("latin-1"))


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes.fromhex(escape["code"].decode()) if escape["code"] else escape["literal"] or b""
