"""The five roles that the nodes call, and their verdicts. Passages are numbered from 1, in the order given."""

import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, Protocol, runtime_checkable

from typing_extensions import TypedDict

from selfrag.extracts import Computed, Excerpt, Glimpse, Survey, TablePlace
from selfrag.filters import Filter
from selfrag.options import Options
from selfrag.plan import Reading, WholeReading
from selfrag.records import Collection, Level, Passage, Usage, Utterance, total_usage

MAX_REPAIRS = 2

LookUp = Callable[[str], Awaitable[list[Passage]]]  # a search within the caller's filter, best first


class Route(TypedDict):
    retrieve: Literal["yes", "no", "continue"]
    reason: NotRequired[str]  # like every role's, it is traced only with `show_drafts`
    question: NotRequired[str]  # a follow-up, rewritten to stand alone
    plan: NotRequired[list[Reading]]  # none: search with the question
    queries: NotRequired[list[str]]  # short for a plan of searches
    among: NotRequired[list[str]]  # the ids of the passages on a follow-up's subject; a search keeps to them
    reply: NotRequired[str]  # when there is to be no search
    small_talk: NotRequired[bool]  # any other reply is labelled as not from the documents
    overview: NotRequired[bool]  # in place of a reply: the user asks what documents there are
    language: NotRequired[str]  # an ISO code, for a refusal


class Close(TypedDict):
    """A passage that a refusal may show."""

    passage: int
    quote: str  # the part of it to show, unchecked
    page: int | None


class Relevance(TypedDict):
    relevant: list[int]  # best first
    verdict: Literal["sufficient", "insufficient", "conflicting", "ambiguous"]
    reason: NotRequired[str]
    missing: NotRequired[str]  # when ambiguous, the question to ask back
    plan: NotRequired[list[Reading]]  # for round 2
    next_query: NotRequired[str]  # short for a plan of one search
    scores: NotRequired[list[float]]  # 0 to 1, one for each passage
    question: NotRequired[str]  # respelled as the passages spell its words, for the later steps
    lack: NotRequired[str]  # what there is in place of what was asked for; a refusal shows it unchecked
    closest: NotRequired[list[Close]]  # from a grader that ranks, and cannot tell that a passage does not answer


class Cell(TypedDict):
    column: str
    text: str


class Sentence(TypedDict):
    text: str  # of a table's row, as it reads with its column names: "City: Oslo; Staff: 12"
    cites: list[int]
    cells: NotRequired[list[Cell]]  # of a row
    under: NotRequired[str]  # the headings and the lead-in above it, which say what it is about


LineKind = Literal["prose", "item", "code", "heading", "lead-in", "header", "row", "opening", "sign-off", "name"]


class Line(TypedDict):
    """A piece of an answer that has a form, as it is shown."""

    kind: LineKind
    text: str
    gap: str  # what the writer put before it: a space, or one or two line breaks
    sentence: NotRequired[int]  # its position in the draft, from 0; none if it asserts nothing
    level: NotRequired[int]  # of a heading


class Draft(TypedDict):
    sentences: list[Sentence]  # none: the writer abstains
    layout: NotRequired[list[Line]]  # of a table, a list or a letter; none if the sentences only run on
    next_query: NotRequired[str]
    left_out: NotRequired[int]  # passages that did not fit the writer's window
    matching: NotRequired[list[int]]  # after an `each` reading: a passage of each document that meets the question
    not_matching: NotRequired[list[int]]  # and of each that does not


class Support(TypedDict):
    support: Level
    quotes: list[str]  # words from the cited passages, and any arithmetic, such as "20 + 5 = 25"
    reason: NotRequired[str]


class Usefulness(TypedDict):
    score: int  # 1 to 5
    reason: NotRequired[str]
    missing: NotRequired[str]
    next_query: NotRequired[str]
    is_complete: NotRequired[bool]  # a middling score shows doubt, and not that a part is missing


class Rejection(TypedDict):
    text: str
    reason: str


class Meter:
    """Counts one step's chat calls and repairs. Drafts are written in threads, hence the lock."""

    def __init__(self, repairs_left: int = MAX_REPAIRS) -> None:
        self.usage: Usage = total_usage()
        self.repairs = 0
        self._repairs_left = repairs_left  # of the question's
        self._lock = threading.Lock()

    def count(self, input_tokens: int, output_tokens: int) -> None:
        with self._lock:
            self.usage["model_calls"] += 1
            self.usage["input_tokens"] += input_tokens
            self.usage["output_tokens"] += output_tokens

    def take_repair(self) -> bool:
        with self._lock:
            if self.repairs >= self._repairs_left:
                return False
            self.repairs += 1
            return True


async def _find_nothing(query: str) -> list[Passage]:
    return []


@dataclass(frozen=True)
class Inquiry:
    """What a role knows of the question in hand."""

    question: str  # stands alone once the router has spoken
    asked: str  # the user's own words
    history: Sequence[Utterance] = ()
    subject: str = ""  # what the collection is about
    continuing: bool = False  # the user wants more of the last answer, or another form of it
    round: int = 1
    conflicting: bool = False  # the grader found that passages disagree
    options: Options = field(default_factory=Options)
    meter: Meter = field(default_factory=Meter)
    notes: list[str] = field(default_factory=list)  # append what the user should be told
    queries: Sequence[str] = ()  # searched for so far
    reads: Sequence[WholeReading] = ()  # carried out so far
    failures: Sequence[str] = ()  # the readings that could not be, each with the cause
    coverage: Sequence[str] = ()  # for each that was, how much it read of how much
    glimpse: Glimpse | None = None  # for a chat model's plan; None if the retriever only searches
    files: Sequence[str] = ()  # a sample of the files that a plan can `read`; none if the retriever only searches
    folders: Sequence[str] = ()  # a sample, likewise
    languages: Sequence[str] = ()  # of the collection, as ISO codes, commonest first
    room: int | None = None  # characters of passages that fit the chat models' windows; None with the local grader
    look_up: LookUp = _find_nothing  # for the router alone
    among: Sequence[str] = ()  # see Route


class Router(Protocol):
    def route(self, inquiry: Inquiry) -> Route: ...


class RelevanceGrader(Protocol):
    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance: ...


@runtime_checkable
class SortingGrader(Protocol):
    """A relevance grader that puts a first search's results in its own order, before they are cut to `k`."""

    def sort_passages(self, query: str, passages: Sequence[Passage]) -> list[Passage]: ...


class Writer(Protocol):
    def write(self, inquiry: Inquiry, passages: Sequence[Passage], rejected: Sequence[Rejection]) -> Draft: ...


class GroundednessGrader(Protocol):
    def grade_support(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], passages: Sequence[Passage]
    ) -> list[Support]: ...


class UsefulnessGrader(Protocol):
    def grade_usefulness(
        self, inquiry: Inquiry, sentences: Sequence[Sentence], dropped: Sequence[str], passages: Sequence[Passage]
    ) -> Usefulness: ...


@runtime_checkable
class ChatRole(Protocol):
    """A role that a chat model fills."""

    @property
    def room(self) -> int: ...  # the characters of passages that one of its prompts can hold


@dataclass(frozen=True)
class Roles:
    router: Router
    relevance: RelevanceGrader
    writer: Writer
    groundedness: GroundednessGrader
    usefulness: UsefulnessGrader


@runtime_checkable
class DescribedRetriever(Protocol):
    """A retriever that knows its collection, and takes `k` as a keyword of `invoke`."""

    def describe(self) -> Collection: ...


@runtime_checkable
class Library(Protocol):
    """What an Index's retriever can do besides. It is not for others to implement."""

    k: int | None  # None unless the user chose it

    @property
    def filter(self) -> Filter: ...
    @property
    def index_name(self) -> str: ...
    def narrowed(self, search_kwargs: Mapping[str, Any]) -> "Library": ...
    def glimpse(self, query: str) -> Glimpse | None: ...
    def read(self, source: str, section: str | None, most: int) -> Excerpt | None: ...
    def compute(self, query: str, table: TablePlace | None = None) -> Computed: ...
    def best_of_each(self, query: str, within: str | None, passages: int, most: int) -> Survey: ...
    def later(self, found: Sequence[Passage], query: str, *, only_amendments: bool = False) -> list[Passage]: ...
    def recall(self, keys: Sequence[Sequence[Any]]) -> list[Passage]: ...
