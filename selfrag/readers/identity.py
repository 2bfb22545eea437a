"""What a document says that it is: its title, date and version. A file's own times say nothing of the kind."""

import re
from datetime import date
from pathlib import PurePath
from typing import NamedTuple

from selfrag.readers.outline import Outline
from selfrag.records import Identity
from selfrag.text.clean import encodable, shorten
from selfrag.text.dates import dates_in

_OPENING_BLOCKS = 25
_TITLE_LINES = 3  # how many of the first lines may be a title
_MAX_TITLE_LINE = 119
_MAX_TITLE, _MAX_VERSION = 200, 40
_MAX_LABEL = 149
_MAX_BARE_DATE_WORDS = 4  # "Monday, 3 June 2024"
_SENTENCE_OPENING = 12  # characters; a sentence is a label only if its "effective" or "dated" starts within them
_EARLIEST_YEAR = 1950  # an earlier one is part of a name: "Securities Act of 1934"

_NO_TITLE = re.compile(
    r"""
    \(.*\)                                  # (Unaudited)
    | .*\bpursuant\ to\b.*                  # Annual report pursuant to section 13
    | \W*(?:
        # A stamp, or the kind of document
        for\ immediate\ release | (?:press|news)\ release | memo(?:randum)? | draft | (?:table\ of\ )?contents
        | (?:strictly\ |private\ and\ )?confidential | internal(?:\ use\ only)?
        # What a program writes when it is given no title: Document1, Microsoft Word - plan, plan.docx
        | untitled.* | \(?anonymous\)? | unspecified | unknown | microsoft\ \w+\ -.*
        | (?:word\ )?document\ ?\d* | (?:powerpoint\ )?presentation\ ?\d* | (?:slide|sheet|page|book)\ ?\d*
        | .*\.(?:docx?|pdf|pptx?|xlsx?|html?|indd|tex|dvi)
        # The head of a filing: Exhibit 99.1, Form 10-K
        | united\ states | .*securities\ and\ exchange\ commission.* | washington,.* | form\ \d+-?\w
        | exhibit\ [\d.]+ | ex-[\d.]+ | .*\bexhibit\ \d+\.\d.*
        # No letters at all
        | [\d\W]*
    )\W*
    """,
    re.IGNORECASE | re.VERBOSE,
)
# As in "Last updated: 3 June 2024" or "For the year ended June 30, 2024"
_LABEL_WORD = re.compile(
    r"(?i)\b(?:dated?|effective|updated|revised|published|issued|approved|end(?:ed|ing)|as of|version)\b"
)
# How a press release opens: "LAS VEGAS, Feb. 8, 2023", or "Las Vegas, Nevada, February 8, 2023" before a dash
_DATELINE = re.compile(
    r"[A-Z]{3,}[^a-z]*,.{0,70}?(?:19|20)\d\d|(?:[A-Z][\w.]*,? ){1,6}\d\d?,? (?:\w+ )?\d{4}(?= ?[-–—])"
)
# The date or version of something else, up to its year or the end of the line: "Supersedes version 3 of May 2021"
_OF_ANOTHER = re.compile(
    r"(?i)\b(?:super[sc]ed\w+|replaces|previous(?:ly)?|next|expir\w+|birth|due|until|(?:review|end|renewal) date)\b"
    r"(?:.{0,60}?\b(?:19|20)\d\d\b[-/\d]*|.*)"
)
# "Version 2.1", "Rev. 4" or "policy_v3"
_VERSION = re.compile(
    r"(?i)(?:\b(?:version|revision|rev\.?|edition)[ :_-]{0,2}v?|(?<![a-z\d])v)(\d{1,4}(?:\.\d+){0,3})(?!\d)"
)
_SENTENCE_BREAK = re.compile(r"(?<=[a-z\d]{2})\. ")  # in "2024. It", but not in "J. Smith"
_NAME_SEPARATOR = re.compile(r"[_\s]+")  # in "staff_handbook"


class _Opening(NamedTuple):
    """The start of a document, where it says what it is."""

    cover: list[str]  # the headings of the first page, the largest first
    headings: list[str]  # that the first blocks stand under
    lines: list[str]  # the first page's paragraphs or, with no pages, those above the first subsection


def identify(outline: Outline, source: str | None) -> Identity:
    """Each of the three is taken from the file's properties, or else from its opening or its name."""
    opening = _Opening([], [], []) if outline.is_a_collection else _opening(outline)
    file_name = PurePath((source or "").replace("\\", "/")).stem
    title = _title(outline.stated.get("title", ""), opening, file_name)
    # A date or a version inside a sentence is usually that of something else, so only labels and the title count.
    labels = [label for label in map(_label, opening.cover + opening.lines) if label]
    dated = _date(outline.stated.get("date", ""), [*labels, title], file_name)
    version = outline.stated.get("version") or _first_version([*labels, title, file_name])
    if version:
        version = encodable(shorten(version, _MAX_VERSION))
    return Identity(encodable(shorten(title, _MAX_TITLE)), dated, version)


def _opening(outline: Outline) -> _Opening:
    """The headings and paragraphs among the first blocks of the first page. Code and rows are no paragraphs."""
    first_blocks = outline.blocks()[:_OPENING_BLOCKS]
    blocks = [block for block in first_blocks if block.page == first_blocks[0].page and block.kind != "code"]
    headings: list[str] = []
    lines = []
    for block in blocks:
        headings += block.section
        is_in_top_section = len(block.section) <= max(len(blocks[0].section), 1)
        if block.kind != "row" and (block.page or is_in_top_section):
            lines.append(block.text)
    cover = [text for _, text in sorted(outline.cover, key=lambda level_and_text: level_and_text[0])]
    return _Opening(cover, list(dict.fromkeys(headings)), lines)


def _title(stated: str, opening: _Opening, file_name: str) -> str:
    """The first of these that says something: the stated title, a heading, a short first line, the file's name."""
    first_lines = [line for line in opening.lines[:_TITLE_LINES] if _reads_as_title(line)]
    for candidate in [stated, *opening.cover, *opening.headings, *first_lines, _NAME_SEPARATOR.sub(" ", file_name)]:
        if not _NO_TITLE.fullmatch(candidate.strip()):
            return candidate
    return file_name


def _reads_as_title(line: str) -> bool:
    """Whether a line is short, and is neither a sentence nor a field such as "To: All staff"."""
    return len(line) <= _MAX_TITLE_LINE and not line.endswith((".", ":", "!")) and ": " not in line


def _label(line: str) -> str | None:
    """The start of a line, if it gives the document's own date or version.

    "3 June 2024", "Effective 3 June 2024." and "Rev. 4" do. "The office moved on 3 June 2024." does not.
    """
    dateline = _DATELINE.match(line)
    if dateline:
        return dateline[0]
    first_sentence = _SENTENCE_BREAK.split(line, maxsplit=1)[0]
    start = _OF_ANOTHER.sub("", first_sentence).lstrip(" ,;.")
    if len(start) > _MAX_LABEL:
        return None
    is_sentence = line.endswith(".")
    is_bare_date = not is_sentence and len(start.split()) <= _MAX_BARE_DATE_WORDS and dates_in(start)
    label_word = _LABEL_WORD.search(start)
    is_labelled = label_word and (not is_sentence or label_word.start() < _SENTENCE_OPENING)
    if is_bare_date or is_labelled or _VERSION.match(start):
        return start
    return None


def _date(stated: str, labels: list[str], file_name: str) -> str | None:
    """The most trusted date: a stated one, a whole one in the file's name, a label's, or any in the name.

    If that is only a year or a month, a day within it that was found too is better: "2024-06-03" for "2024".
    """
    in_name = dates_in(file_name.replace("_", " "))
    found = [*dates_in(stated), *filter(_has_day, in_name)]
    for label in labels:
        found += filter(_is_plausible, dates_in(label))
    found += in_name
    if not found:
        return None
    for candidate in found:
        if _has_day(candidate) and candidate.startswith(found[0]):
            return candidate
    return found[0]


def _has_day(iso_date: str) -> bool:
    return len(iso_date) > len("2024-06")


def _is_plausible(iso_date: str) -> bool:
    """Whether "2024", "2024-06" or "2024-06-03" is in the calendar, and recent enough to be a document's."""
    first_day = f"{iso_date}-01-01"[: len("2024-06-03")]
    try:
        return date.fromisoformat(first_day).year >= _EARLIEST_YEAR
    except ValueError:
        return False


def _first_version(texts: list[str]) -> str | None:
    for text in texts:
        version = _VERSION.search(text)
        if version:
            return version[1]
    return None
