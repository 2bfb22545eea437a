"""What a document says that it is: its title, date and version. A file's own times say nothing of the kind."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import PurePath

from selfrag.readers.outline import Outline
from selfrag.records import Identity
from selfrag.text.clean import encodable, shorten
from selfrag.text.dates import dates_in

_OPENING_BLOCKS = 25
_NO_TITLE = re.compile(
    r"""(?ix)\(.*\)|.*\bpursuant\ to\b.*
    |\W*(?:for\ immediate\ release|(?:press|news)\ release|exhibit\ [\d.]+|ex-[\d.]+|(?:table\ of\ )?contents|draft
    |(?:strictly\ |private\ and\ )?confidential|internal(?:\ use\ only)?|untitled.*|\(?anonymous\)?|unspecified|unknown
    |memo(?:randum)?
    |(?:word\ )?document\ ?\d*|(?:powerpoint\ )?presentation\ ?\d*|(?:slide|sheet|page|book)\ ?\d*|microsoft\ \w+\ -.*
    |.*\.(?:docx?|pdf|pptx?|xlsx?|html?|indd|tex|dvi)|united\ states|.*securities\ and\ exchange\ commission.*
    |washington,.*|form\ \d+-?\w|.*\bexhibit\ \d+\.\d.*|[\d\W]*)\W*"""
)
_LABEL = re.compile(
    r"(?i)\b(?:dated?|effective|updated|revised|published|issued|approved|end(?:ed|ing)|as of|version)\b"
)
# LAS VEGAS, Feb. 8, 2023; or Las Vegas, Nevada, February 8, 2023 – …
_DATELINE = re.compile(
    r"[A-Z]{3,}[^a-z]*,.{0,70}?(?:19|20)\d\d|(?:[A-Z][\w.]*,? ){1,6}\d\d?,? (?:\w+ )?\d{4}(?= ?[-–—])"
)
# The date or version of something else, up to its year or the end of the line
_OF_ANOTHER = re.compile(
    r"(?i)\b(?:super[sc]ed\w+|replaces|previous(?:ly)?|next|expir\w+|birth|due|until|(?:review|end|renewal) date)\b"
    r"(?:.{0,60}?\b(?:19|20)\d\d\b[-/\d]*|.*)"
)
_VERSION = re.compile(
    r"(?i)(?:\b(?:version|revision|rev\.?|edition)[ :_-]{0,2}v?|(?<![a-z\d])v)(\d{1,4}(?:\.\d+){0,3})(?!\d)"
)


def identify(outline: Outline, source: str | None) -> Identity:
    blocks = outline.blocks()[:_OPENING_BLOCKS]
    opening = [each for each in blocks if each.page == blocks[0].page and each.kind != "code"]
    top = [each for each in opening if len(each.section) <= max(len(opening[0].section), 1) or each.page]
    largest = [text for _, text in sorted(outline.cover, key=lambda each: each[0])]
    headings = [*largest, *(heading for each in opening for heading in each.section)]
    lines = [each.text for each in top if each.kind != "row"]
    name = PurePath((source or "").replace("\\", "/")).stem
    first = [each for each in lines[:3] if len(each) < 120 and not each.endswith((".", ":", "!")) and ": " not in each]
    titles = [outline.stated.get("title", ""), *dict.fromkeys(headings), *first, re.sub(r"[_\s]+", " ", name)]
    title = next((each for each in titles if not _NO_TITLE.fullmatch(each.strip())), name)
    # A date or a version inside a sentence is usually that of something else.
    labels = [each for line in (*largest, *lines) for each in _labels(line)]
    in_name = dates_in(name.replace("_", " "))
    stated = [*dates_in(outline.stated.get("date", "")), *(each for each in in_name if len(each) > len("2024-03"))]
    found = [*stated, *(each for text in (*labels, title) for each in dates_in(text) if _is_real(each)), *in_name]
    versions = (match[1] for text in (*labels, title, name) if (match := _VERSION.search(text)))
    version = outline.stated.get("version") or next(versions, None)
    dated = next((each for each in found if each.startswith(found[0]) and len(each) > 7), found[0]) if found else None
    return Identity(encodable(shorten(title, 200)), dated, version and encodable(shorten(version, 40)))


def _labels(line: str) -> Iterator[str]:
    start = _OF_ANOTHER.sub("", re.split(r"(?<=[a-z\d]{2})\. ", line)[0]).lstrip(" ,;.")
    is_a_date = dates_in(start) and len(start.split()) < 5 and not line.endswith(".")
    is_labelled = (label := _LABEL.search(start)) and (label.start() < 12 or not line.endswith("."))
    if dateline := _DATELINE.match(line):
        yield dateline[0]
    elif len(start) < 150 and (is_a_date or is_labelled or _VERSION.match(start)):
        yield start


def _is_real(found: str) -> bool:
    with suppress(ValueError):
        return date.fromisoformat(f"{found}-01-01"[:10]).year >= 1950  # "Securities Act of 1934"
    return False
