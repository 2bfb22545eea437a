"""Time a call or a process."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SELFRAG = Path(sys.executable).with_name("selfrag")
MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def process(*command: object) -> Run:
    # A child's peak memory counts its parent's at the fork, so a small process stands in between.
    launcher = "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]); "
    launcher += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-S", "-c", launcher, *map(str, command)], capture_output=True, text=True)
    elapsed = time.perf_counter() - started
    if done.returncode not in (0, 3):
        raise RuntimeError(done.stderr[-2000:])
    output, _, peak = done.stdout.rstrip().rpartition("\n")
    return Run(elapsed, int(peak) / 1024, output)


def cpu_seconds(pid: int) -> float:
    """What a running process has used so far, in all its threads."""
    after_its_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system = after_its_name[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
