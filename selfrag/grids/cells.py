"""A grid's rows and cells, as plain JSON."""

from datetime import date
from typing import Literal

from typing_extensions import TypedDict

from selfrag.records import Citation, Result

# "unclear": the question has several meanings in this document. "not read": the index has none of the file's text.
Status = Literal["answered", "not found", "unclear", "not read", "error"]


class GridCell(TypedDict):
    question: str
    status: Status
    answer: str  # without citation marks; the status, if there is no answer
    quote: str | None  # of the first citation, as `page` is
    page: int | None
    citations: list[Citation]
    missing: str | None
    notes: list[str]  # why there is no answer, or what to know about it
    asked_on: str  # an ISO date


class GridRow(TypedDict):
    source: str
    title: str
    amendments: list[str]
    cells: list[GridCell]  # in the order of the questions


def cell_of(question: str, result: Result) -> GridCell:
    refusal = result["refusal"]
    if refusal and refusal["reason"] == "unverifiable":  # the model failed, which says nothing of the document
        return empty_cell(question, "error", result["answer"])
    if refusal and refusal["reason"] == "ambiguous":
        return empty_cell(question, "unclear", result["answer"])
    if not result["citations"]:
        return empty_cell(question, "not found", *result["notes"]) | {"missing": result["missing"]}

    separator = "\n" if "\n" in result["answer"] else " "
    return {
        "question": question,
        "status": "answered",
        "answer": separator.join(claim["text"] for claim in result["claims"]),
        "quote": result["citations"][0]["quote"],
        "page": result["citations"][0]["page"],
        "citations": result["citations"],
        "missing": result["missing"],
        "notes": result["notes"],
        "asked_on": str(date.today()),
    }


def empty_cell(question: str, status: Status, *notes: str) -> GridCell:
    return {
        "question": question,
        "status": status,
        "answer": status,
        "quote": None,
        "page": None,
        "citations": [],
        "missing": None,
        "notes": list(notes),
        "asked_on": str(date.today()),
    }
