"""The plain JSON records that leave the library."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict  # pydantic builds schemas only from this one before Python 3.12

from selfrag.errors import InputError
from selfrag.text.clean import normalise

MAX_QUESTION_CHARACTERS = 8000
MAX_FINDINGS = 3
MOST_READ = 200  # passages of one file or section that a question reads

Outcome = Literal["answered", "direct", "refused"]
Reason = Literal["no_evidence", "unsupported", "not_useful", "ambiguous", "unverifiable"]
Level = Literal["full", "partial", "none"]
UnitKind = Literal["sentence", "heading", "code", "header", "row"]
ColumnType = Literal["text", "number", "date"]
# A "header" row is a further line of names or of units, and a "group" row has only a label for the rows below it.
RowRole = Literal["data", "total", "header", "group"]
Value = int | float | str | None  # a number in its column's unit and scale, an ISO date, or neither

QUOTED_MESSAGE = "Quoted: "  # opens the heading of an earlier message that an email quotes


class Place(TypedDict):
    source: str | None
    page: int | None
    section: str | None
    title: NotRequired[str | None]  # of the document; a thread stored before these three existed lacks them
    date: NotRequired[str | None]  # ISO, and only as exact as the document: 2024, 2024-03 or 2024-03-12
    metadata: NotRequired[dict[str, Any]]  # the user's own keys
    document_id: NotRequired[str]  # if it came as a LangChain document with an id
    fallback: NotRequired[bool]  # it was found by the fallback retriever


class Portion(TypedDict):
    """Which rows of a table, items of a list or pieces of a document a passage holds, if not all."""

    of: str  # "table", "list", or "document" for a long one from another retriever
    whole: int  # the same for all parts of it, within the document
    first: int
    last: int
    total: int


class Column(TypedDict):
    name: str  # as the passage's header shows it; empty if there is none
    path: list[str]  # its headers from the top down: ["Revenue", "2024", "£m"]
    type: ColumnType
    unit: NotRequired[str]  # "£", "USD", "%" or "kg"; a column of text has one too if it mixes sums with rates
    scale: NotRequired[int]  # 1000 under "(in thousands)"


class Table(TypedDict):
    id: int  # within its document; the `whole` of each of its parts
    caption: str
    unit_line: str  # "(In thousands, except per share data)"
    columns: list[Column]
    rows: int  # in the whole table, whatever their role


class UnitRecord(TypedDict):
    """The least text that can be quoted. Read it through `selfrag.units.units_of`, which fills in what is left out."""

    kind: UnitKind
    start: int  # in its passage's text
    end: int
    page: NotRequired[int]  # if not its passage's, as with a lead-in from the page before
    section: NotRequired[str]  # if not its passage's
    depth: NotRequired[int]  # of a list item, from 0
    lead: NotRequired[list[int]]  # the units that lead in to it, by their positions in the passage
    table: NotRequired[int]  # the id of the table of a row or header
    row: NotRequired[int]  # its number in that table, from 1
    role: NotRequired[RowRole]  # if not "data"
    cells: NotRequired[list[str]]  # as they were typed
    values: NotRequired[list[Value]]  # one for each cell, if any has one
    shows: NotRequired[list[int]]  # the columns that this text holds, of a row too wide for one passage


class Query(TypedDict):
    """How a result was computed."""

    sql: str
    measures: dict[str, str]  # by column, such as "in £ thousands"
    rows_used: list[int]  # of each table
    rows_found: int


class Passage(Place):
    id: str
    text: str
    version: NotRequired[str]
    part: NotRequired[Portion]
    later_than: NotRequired[str]  # a file that was found too, which this passage's document follows and names
    query: NotRequired[Query]  # if code wrote the passage, to show a result
    units: NotRequired[list[UnitRecord]]
    tables: NotRequired[list[Table]]  # those that its rows belong to


class Identity(NamedTuple):
    title: str = ""
    date: str | None = None
    version: str | None = None


class Row(NamedTuple):
    number: int  # in its table, from 1
    cells: list[str]
    values: list[Value]  # empty if no cell has one
    role: RowRole


class WholeRow(NamedTuple):
    table: int
    row: Row


class Chunk(NamedTuple):
    """A passage on its way into the index."""

    text: str
    section: str | None
    page: int | None
    embedded: str  # the text with its headings, as the embedder sees it
    part: Portion | None = None
    metadata: dict[str, Any] | None = None
    units: Sequence[UnitRecord] = ()
    tables: Sequence[Table] = ()
    rows: Sequence[WholeRow] = ()  # each that it holds any of, with nothing cut short


class Citation(Place):
    n: int
    quote: str
    passage: str
    passage_id: str
    query: NotRequired[Query]  # if its passage is a result that code computed


class Claim(TypedDict):
    text: str
    citations: list[int]
    support: Level


class Finding(Place):
    quote: str  # a row with its column names, and an item after its lead-in
    why: str
    passage: str


class Refusal(TypedDict):
    reason: Reason
    queries: list[str]
    findings: list[Finding]


class Usage(TypedDict):
    model_calls: int
    input_tokens: int
    output_tokens: int


class TraceStep(TypedDict):
    node: str
    round: int
    decision: str
    reason: str
    ms: float
    scores: NotRequired[list[float]]
    usage: NotRequired[Usage]
    repairs: NotRequired[int]
    notes: NotRequired[list[str]]
    detail: NotRequired[dict[str, Any]]


class Result(TypedDict):
    question: str
    outcome: Outcome
    answer: str
    citations: list[Citation]
    claims: list[Claim]
    usefulness: int | None
    missing: str | None
    coverage: NotRequired[str | None]
    dropped: int
    refusal: Refusal | None
    rounds: int
    trace: list[TraceStep]
    usage: Usage
    ms: float
    notes: list[str]
    cached: NotRequired[bool]


class Utterance(TypedDict):
    role: str
    content: str


class Collection(TypedDict):
    subject: str
    version: str  # changes whenever a passage does
    unread_files: int
    files: NotRequired[list[str]]  # a sample of their names, by which a router can ask to read one
    languages: NotRequired[list[str]]  # ISO codes, commonest first
    folders: NotRequired[list[str]]  # a sample, from the ingested folder down


def checked_question(asked: object) -> str:
    if asked is not None and not isinstance(asked, str):
        raise InputError(f"The question is of type {type(asked).__name__}; pass it as text.")
    if asked and len(asked) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"The question has {len(asked):,} characters; shorten it to {MAX_QUESTION_CHARACTERS:,}.")
    question = normalise(asked or "").strip()
    if not question:
        raise InputError("The question is empty; give a question, or messages that end with the user's.")
    return question


def total_usage(steps: Iterable[TraceStep] = ()) -> Usage:
    used = [step["usage"] for step in steps if "usage" in step]
    return {
        "model_calls": sum(each["model_calls"] for each in used),
        "input_tokens": sum(each["input_tokens"] for each in used),
        "output_tokens": sum(each["output_tokens"] for each in used),
    }


def place(record: Place) -> Place:
    """Only the keys of a place, of a record that has more."""
    found: Place = {
        "source": record["source"],
        "page": record["page"],
        "section": record["section"],
        "title": record.get("title"),
        "date": record.get("date"),
        "metadata": record.get("metadata", {}),
    }
    if "document_id" in record:
        found["document_id"] = record["document_id"]
    if "fallback" in record:
        found["fallback"] = record["fallback"]
    return found


def short_source(record: Place, folders: int = 1) -> str:
    """The file with its folder, which is often all that tells one `contract.pdf` from another. A URL stays whole."""
    source = record["source"] or ""
    if "://" in source:
        return source
    names = source.replace("\\", "/").strip("/").split("/")
    return "/".join(names[-folders - 1 :])


def describe_place(record: Place, source: str | None = None) -> str:
    """`staff/leave.pdf, page 2, Leave > Sick days`; `source` is shown in place of the file's name."""
    page = f"page {record['page']}" if record["page"] else None
    described = ", ".join(filter(None, [source or short_source(record), page, record["section"]])) or "unnamed source"
    return f"{described} (fallback)" if record.get("fallback") else described


def is_piece(passage: Passage) -> bool:
    """Whether it was cut from a long document that another retriever returned."""
    return "part" in passage and passage["part"]["of"] == "document"


def describe_part(passage: Passage) -> str:
    """`rows 11 to 20 of 40`, or nothing for a passage that is whole."""
    part = passage.get("part")
    if not part:
        return ""
    if part["of"] == "document":
        return f"piece {part['first']} of {part['total']}"
    noun = "rows" if part["of"] == "table" else "items"
    return f"{noun} {part['first']} to {part['last']} of {part['total']}"


def parts_of(passage: Passage, passages: Sequence[Passage]) -> list[Passage]:
    """Those among `passages` that hold the same table or list, in its order."""
    if "part" not in passage:
        return [passage]
    whole = passage["source"], passage["part"]["whole"]
    parts = [each for each in passages if "part" in each and (each["source"], each["part"]["whole"]) == whole]
    return sorted(parts, key=lambda each: each["part"]["first"])


def is_whole(parts: Sequence[Passage]) -> bool:
    """Whether these parts of one table or list hold all of it."""
    held: set[int] = set()
    for each in parts:
        if "part" not in each:
            return True
        if each["part"]["of"] == "table":  # by its units, since format 2 stored a wide row as prose
            held.update(unit["row"] for unit in each["units"] if "row" in unit)
        else:
            held.update(range(each["part"]["first"], each["part"]["last"] + 1))
    return not parts or len(held) == parts[0]["part"]["total"]
