"""Figures that only say where something stands: a clause's number, a document's date, an edition's year."""

import re
from collections.abc import Iterable

from selfrag.records import Passage, short_source
from selfrag.text.dates import dates_in
from selfrag.verify.quantities import YEAR

_DOCUMENT = r"(?:policy|version|edition|document|amendment|agreement|contract|letter|report|review|handbook|file)"
_DATE = r"(?P<date>(?:\d\d?(?:st|nd|rd|th)? )?(?:[a-z]+ )?(?:\d\d?, )?\d{4}(?:-\d\d){0,2})\b"
_AS_OF = re.compile(rf"(?i)\b(?:as of|dated) {_DATE}")
# "amended on 5 May 2024", "the letter of May 2024", "Amendment No. 1 (5 May 2024)"
_MADE_ON = re.compile(
    rf"(?i)\b(?:(?:amended|signed|issued|revised|varied)(?: on| in|:) "
    rf"|{_DOCUMENT}(?: (?:no\.? ?)?\d\d?)?(?: of | dated |, | \()){_DATE}"
)
# "the 2024 travel policy"
_EDITION = re.compile(rf"(?i)\b{_DATE}(?= (?:[a-z]+ )?{_DOCUMENT}\b)")
_FILE_NAME = re.compile(r"(?<!\S)\S+\.[a-z]{2,4}\b")
# "clause 9.1", "Schedule 3", "Amendment No. 2"
_NUMBERED = re.compile(
    r"(?i)(?:\b(?P<kind>clause|section|schedule|article|paragraph|annex|appendix|exhibit|amendment|page)s?:? |§ ?)"
    r"(?:no\.? ?)?(?P<number>\d+(?:\.\d+)*)(?:\(\w{1,3}\))*(?![\d,]*\d| (?:day|week|month|year)|%)"
)


def without_references(claim: str, cited: Iterable[Passage]) -> str:
    """The claim without those that are true of a cited passage. They back no other figure."""
    for passage in cited:
        own = [passage.get("date") or ""]
        named = own + dates_in(f"{short_source(passage)} {passage.get('title') or ''}")
        claim = _without_dates(_AS_OF, claim, own)
        claim = _without_dates(_MADE_ON, claim, named + dates_in(passage["text"]))
        claim = _without_dates(_EDITION, claim, named + years_of_files_in(passage))
        for match in list(_NUMBERED.finditer(claim)):
            if _has_the_number(passage, match["kind"] or "section", match["number"]):
                claim = re.sub(rf"{re.escape(match[0])}(?!\.?\d)", "", claim)
        if version := passage.get("version"):
            claim = re.sub(rf"(?i)\bv(?:ersion )?{re.escape(version)}(?!\.?\d)", "", claim)
    return claim


def years_of_files_in(passage: Passage) -> list[str]:
    """2024, of a comparison's "Before, only in policy-2024.md:"."""
    return YEAR.findall(" ".join(_FILE_NAME.findall(passage["text"])))


def _without_dates(pattern: re.Pattern[str], claim: str, dates: list[str]) -> str:
    for match in list(pattern.finditer(claim)):
        for said in dates_in(match["date"]):
            if any(date.startswith(said) for date in dates):
                claim = claim[: match.start("date")] + " " * len(match["date"]) + claim[match.end() :]
    return claim


def _has_the_number(passage: Passage, kind: str, number: str) -> bool:
    """Whether it names "Schedule 3"; or for a clause, whether a line or a heading opens with its number."""
    if kind.lower() == "page":
        return str(passage["page"]) == number
    headings = (passage["section"] or "").replace(" > ", "\n")
    text = f"{short_source(passage)}\n{passage.get('title') or ''}\n{headings}\n{passage['text']}"
    before = rf"{kind}s?[ _-](?:no\.? ?)?"
    if kind.lower() in ("clause", "section", "article", "paragraph"):
        before = r"(?:clause|section|article|paragraph)s? |§ ?|^[#* ]*"
    return bool(re.search(rf"(?im)(?:{before}){re.escape(number)}(?![.,]?\d)", text))
