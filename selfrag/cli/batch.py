"""JSON Lines in, one JSON line out for each, in order."""

import json
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import typer

from selfrag.cli.terminal import print_json
from selfrag.errors import InputError, SelfRagError, one_line
from selfrag.text.decode import decode


def read_input(name: str) -> str:
    """A file's text, or standard input's for `-`."""
    try:
        return decode(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except (OSError, SelfRagError) as error:
        raise InputError(
            f"Cannot read {name} ({getattr(error, 'strerror', None) or error}); name a text file."
        ) from None


def run_batch(name: str, work: Callable[[dict[str, Any], Callable[[Any], None]], Any], concurrency: int) -> None:
    stopped = threading.Event()

    def on_step(_: object) -> None:
        if stopped.is_set():  # Ctrl-C reaches only the main thread
            raise InterruptedError

    def attempt(line: str) -> Any:
        try:
            return work(_parse(line), on_step)
        except Exception as error:  # one line's failure must not cost the others
            is_explained = isinstance(error, SelfRagError)
            return {"error": str(error) if is_explained else f"{type(error).__name__}: {one_line(error)}"}

    lines = [line for line in read_input(name).split("\n") if line.strip()]
    failed = False
    pool = ThreadPoolExecutor(concurrency)
    try:
        for reply in pool.map(attempt, lines):
            if "error" in reply:
                failed = True
            print_json(reply)
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
    raise typer.Exit(1 if failed else 0)


def _parse(line: str) -> dict[str, Any]:
    try:
        request = json.loads(line)
    except (ValueError, RecursionError):
        request = None
    if not isinstance(request, dict):
        raise InputError('This line is not a JSON object; write one a line, such as {"question": "..."}.')
    return request
