"""Results go to stdout and asides to stderr. Nothing from a document is ever read as markup."""

import json
import logging
from pathlib import Path

from rich.console import Console
from rich.text import Text

from selfrag import outbound
from selfrag.records import Place, describe_place
from selfrag.text.clean import printable

out = Console(highlight=False, soft_wrap=True)
err = Console(highlight=False, soft_wrap=True, stderr=True)


def say(text: str = "", style: str = "", indent: int = 0, console: Console = out) -> None:
    """A terminal gets lines wrapped at words; a pipe gets them whole."""
    whole = Text(printable(text), style)
    for line in (
        whole.wrap(console, max(console.width - indent, 20)) if console.is_terminal else whole.split(allow_blank=True)
    ):
        line.rstrip()
        console.print(Text(" " * indent) + line)


def aside(text: str, style: str = "dim") -> None:
    say(text, style, console=err)


def fail(text: str) -> None:
    err.print(Text(f"Error: {printable(text)}", "red"))


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def short_path(path: str) -> str:
    if "://" in path:
        return path
    for base, prefix in ((Path.cwd(), ""), (Path.home(), "~/")):
        if Path(path).is_relative_to(base):
            return prefix + str(Path(path).relative_to(base))
    return path


def short_place(record: Place) -> str:
    return describe_place(record, record["source"] and short_path(record["source"]))


class AsideHandler(logging.Handler):
    """Shows the library's log. A host that sees documents is named once."""

    def __init__(self) -> None:
        super().__init__()
        self._hosts_named: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.name == outbound.log.name:
            if message in self._hosts_named:
                return
            self._hosts_named.add(message)
        aside(message, "yellow" if record.levelno >= logging.WARNING else "dim")
