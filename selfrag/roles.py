"""The five roles that the nodes call, and their verdicts. Passages are numbered from 1, in the order given."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, Protocol, runtime_checkable

from typing_extensions import TypedDict

from selfrag.options import Options
from selfrag.records import Collection, Excerpt, Level, Passage, Usage, Utterance, total_usage

MAX_REPAIRS = 2


class Route(TypedDict):
    retrieve: Literal["yes", "no", "continue"]
    reason: str
    question: NotRequired[str]  # a follow-up, rewritten to stand alone
    reply: NotRequired[str]  # when there is to be no search
    small_talk: NotRequired[bool]  # any other reply is labelled as not from the documents
    queries: NotRequired[list[str]]  # for a comparison or a question in parts: one search for each
    language: NotRequired[str]  # an ISO code, for a refusal


class Relevance(TypedDict):
    relevant: list[int]  # best first
    verdict: Literal["sufficient", "insufficient", "conflicting", "ambiguous"]
    reason: str
    missing: NotRequired[str]  # when ambiguous, the question to ask back
    next_query: NotRequired[str]
    scores: NotRequired[list[float]]  # 0 to 1, one for each passage
    question: NotRequired[str]  # respelled as the passages spell its words, for the later steps


class Sentence(TypedDict):
    text: str
    cites: list[int]


class Draft(TypedDict):
    sentences: list[Sentence]  # none: the writer abstains
    next_query: NotRequired[str]


class Support(TypedDict):
    support: Level
    quotes: list[str]  # words from the cited passages, and any arithmetic, such as "20 + 5 = 25"
    reason: NotRequired[str]


class Usefulness(TypedDict):
    score: int  # 1 to 5
    reason: str
    missing: NotRequired[str]
    next_query: NotRequired[str]
    is_complete: NotRequired[bool]  # a middling score shows doubt, and not that a part is missing


class Rejection(TypedDict):
    text: str
    reason: str


class Meter:
    """Counts the question's chat calls and repairs. Drafts are written in threads, hence the lock."""

    def __init__(self, usage: Usage | None = None, repairs: int = 0) -> None:
        self.usage: Usage = usage.copy() if usage else total_usage()
        self.repairs = repairs
        self._lock = threading.Lock()

    def count(self, input_tokens: int, output_tokens: int) -> None:
        with self._lock:
            self.usage["model_calls"] += 1
            self.usage["input_tokens"] += input_tokens
            self.usage["output_tokens"] += output_tokens

    def take_repair(self) -> bool:
        with self._lock:
            allowed = self.repairs < MAX_REPAIRS
            self.repairs += allowed
            return allowed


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


class Router(Protocol):
    def route(self, inquiry: Inquiry) -> Route: ...


class RelevanceGrader(Protocol):
    def grade_passages(self, inquiry: Inquiry, passages: Sequence[Passage]) -> Relevance: ...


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

    def narrowed(self, search_kwargs: Mapping[str, Any]) -> "Library": ...
    def around(self, passage: Passage, *, is_whole_file: bool) -> list[Passage]: ...
    def read(self, source: str, section: str | None) -> Excerpt | None: ...
    def recall(self, keys: Sequence[Sequence[Any]]) -> list[Passage]: ...
