"""Reading a 10-K, against pdfplumber's text and tables."""

import time
from collections.abc import Callable
from pathlib import Path

import pdfplumber

from selfrag.readers import read


def cpu_seconds(work: Callable[[Path], object], path: Path) -> float:
    started = time.process_time()
    work(path)
    return time.process_time() - started


def plumb(path: Path) -> object:
    with pdfplumber.open(path) as document:
        return [(page.extract_text(), page.extract_tables()) for page in document.pages]


def main(data: Path) -> None:
    path = data / "filings" / "docs" / "NETFLIX_2017_10K.pdf"
    ours, theirs = (min(cpu_seconds(work, path) for _ in range(2)) for work in (read, plumb))
    print(f"selfrag: {ours:.2f} CPU s; pdfplumber: {theirs:.2f} CPU s; {ours / theirs:.2f} of its time")
