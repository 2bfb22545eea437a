"""Real servers on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

BIN = Path(sys.executable).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, ready_url, **options):
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, start_new_session=True, **options)
        try:
            for _ in range(1200):
                with suppress(httpx.TransportError):
                    httpx.get(ready_url, timeout=30)
                    break
                assert process.poll() is None, log.seek(0) or log.read()
                time.sleep(0.1)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.1)
    return False


@contextmanager
def serving(*flags, **variables):
    """`selfrag serve`. Yields a client for it, and its process."""
    port = free_port()
    command, url = [BIN / "selfrag", "serve", "--port", port, *flags], f"http://127.0.0.1:{port}"
    with (
        running(command, f"{url}/healthz", env=os.environ | variables) as process,
        httpx.Client(base_url=url, timeout=60) as client,
    ):
        yield client, process
