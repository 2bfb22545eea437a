"""The command, in the test's own process."""

import io
import sys
from collections import namedtuple

import pytest

from selfrag import cli

Ran = namedtuple("Ran", "code out err")


def run_command(monkeypatch, capsys, *arguments, stdin=b""):
    monkeypatch.setattr(sys, "argv", ["selfrag", *map(str, arguments)])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
    with pytest.raises(SystemExit) as ending:
        cli.main()
    return Ran(ending.value.code, *capsys.readouterr())
