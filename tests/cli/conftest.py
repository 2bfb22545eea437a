from functools import partial

import pytest

from tests.commands import run_command


@pytest.fixture
def run(monkeypatch, capsys, handbook):
    monkeypatch.setenv("SELFRAG_INDEX", str(handbook.path))
    return partial(run_command, monkeypatch, capsys)
