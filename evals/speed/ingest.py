"""Ingest of every fifth page of the PostgreSQL manual, against LangChain's usual parts."""

import shutil
import sys
import tempfile
from pathlib import Path

from evals.speed.measure import MANUAL, SELFRAG, process
from selfrag import Index
from selfrag.readers import read


def main(_: Path) -> None:
    pages = sorted(MANUAL.glob("*.html"))[::5]
    words = sum(len(block.text.split()) for page in pages for block in read(page).blocks())
    print(f"{len(pages)} pages, {words} words")
    with tempfile.TemporaryDirectory() as scratch:
        whole, part, manual = Path(scratch, "whole"), Path(scratch, "part"), Path(scratch, "manual")
        manual.mkdir()
        for page in pages:
            shutil.copy(page, manual)
        ours, again = (process(SELFRAG, "ingest", manual, "--index", part) for _ in range(2))
        print(f"selfrag: {ours.seconds:.0f} s, {words / ours.seconds:.0f} words a second, {ours.peak_mb:.0f} MB")
        print(f"again, unchanged: {again.seconds:.2f} s, {again.seconds / ours.seconds:.1%} of the first", flush=True)
        larger = process(SELFRAG, "ingest", MANUAL, "--index", whole)  # on a few pages, warming up hides the growth
        print(f"the whole manual: {larger.seconds:.0f} s, {larger.peak_mb:.0f} MB")
        counts = [Index(folder).status()["passages"] for folder in (part, whole)]
        growth = (larger.peak_mb - ours.peak_mb) * 1024 / (counts[1] - counts[0])
        print(f"memory from {counts[0]} to {counts[1]} passages: {growth:.1f} KB a passage", flush=True)
        theirs = process(sys.executable, "-m", "evals.speed.baselines", "ingest", manual, Path(scratch, "baseline"))
    print(f"baseline: {theirs.seconds:.0f} s, {theirs.peak_mb:.0f} MB")
    print(f"selfrag is {theirs.seconds / ours.seconds:.2f} times faster")
