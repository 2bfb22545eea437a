"""The graph's state: the verdicts so far. It is plain JSON apart from the messages, so any checkpointer can keep it."""

import operator
from typing import Annotated, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue, UntrackedValue
from langgraph.graph.message import add_messages
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from selfrag.extracts import Glimpse
from selfrag.plan import Reading, WholeReading
from selfrag.records import Collection, Passage, Result, TraceStep, Utterance
from selfrag.roles import Close, Line, Route, Sentence, Usefulness
from selfrag.state.orders import StoredOrders
from selfrag.verify import CheckedSentence


class Turn(TypedDict):
    asked: str
    history: list[Utterance]
    collection: Collection
    least_usefulness: int
    started: float
    limits: list[str]  # a short name for each condition of the filter
    glimpse: NotRequired[Glimpse | None]
    has_fallback: NotRequired[bool]
    may_ask_back: NotRequired[bool]  # by pausing; once a turn


class Routing(Route):
    """The router's verdict as it is carried out: `continue` with no evidence to reuse is `yes`."""

    continuing: bool  # the user wants more of the last answer


class Grading(TypedDict):
    verdict: Literal["sufficient", "insufficient", "conflicting", "ambiguous", "unreadable"]
    relevant: list[int]  # of the state's passages, from 1, best first
    scores: list[float]  # one for each passage graded so far
    missing: str
    plan: list[Reading]  # for round 2
    lack: NotRequired[str]  # what there is in place of what was asked for
    closest: NotRequired[list[Close]]  # numbered like `relevant`


class Coverage(TypedDict):
    passages: list[str]  # by id
    extent: str
    gaps: list[str]
    documents: list[list[str]]  # of an `each` reading: the passages of each


class Candidate(TypedDict):
    """One draft on its way through the checks. Its sentences cite its own passages."""

    round: int
    passages: list[Passage]
    draft: list[Sentence]  # none if the writer abstained
    layout: NotRequired[list[Line]]
    next_query: str
    checked: list[CheckedSentence]
    usefulness: Usefulness | None
    critique: float
    left_out: NotRequired[int]  # of its passages, for want of room
    matching: NotRequired[list[str]]  # the writer's sorting of an `each` reading's documents, by passage id
    not_matching: NotRequired[list[str]]
    rated_early: NotRequired[Usefulness | str]  # beside the support check, which it passed whole; text if unreadable


Messages = Annotated[list[AnyMessage], Field(description="The conversation. A turn adds one reply."), add_messages]
Question = Annotated[str, Field(description="What to ask, in place of a last message.")]
History = Annotated[list[Utterance], Field(description="Earlier turns, in place of messages.")]
SearchKwargs = Annotated[StoredOrders, Field(description="The thread's filter. A key holds until it is given again.")]
SystemPrompt = Annotated[str, Field(description="The thread's tone and language.")]
WholeDrafts = Annotated[
    list[Candidate], Field(description="Never stored: the drafts with the words that `drafts` withholds, if it does.")
]
Ending = Annotated[Result, Field(description="The answer with its citations, or the refusal with its findings.")]


class Input(TypedDict, total=False):
    # Ephemeral, so that one turn's question is never taken for the next one's.
    question: Annotated[Question, EphemeralValue(Question)]
    history: Annotated[History, EphemeralValue(History)]
    messages: Messages
    # The graph fills these in from the call, so that they are stored with the input. A caller cannot.
    search_kwargs: Annotated[SkipJsonSchema[SearchKwargs], operator.or_]
    system_prompt: SkipJsonSchema[SystemPrompt]


class Output(TypedDict):
    messages: Messages
    result: Ending


class State(Input):
    """All but the messages, the filter and the system prompt starts afresh with each question."""

    search_kwargs: NotRequired[Annotated[SearchKwargs, operator.or_]]
    system_prompt: NotRequired[SystemPrompt]
    turn: Annotated[Turn, Field(description="What was fixed as the turn began: the question, history and collection.")]
    routing: Annotated[Routing, Field(description="Retrieve: yes, no or continue; and the question, standing alone.")]
    round: Annotated[int, Field(description="0 to 2. A search or a redraft begins a round.")]
    queries: Annotated[list[str], Field(description="What has been searched for.")]
    reads: Annotated[list[WholeReading], Field(description="The readings other than searches that were carried out.")]
    failures: Annotated[list[str], Field(description="The readings that could not be, each with the cause.")]
    coverage: Annotated[list[Coverage], Field(description="For each of `reads`, how much it read of how much.")]
    passages: Annotated[list[Passage], Field(description="Every passage found, in order.")]
    read_whole: Annotated[list[int], Field(description="The passages of this round's reads, numbered from 1.")]
    relevance: Annotated[Grading | None, Field(description="IsRel: which passages help, and whether they suffice.")]
    drafts: Annotated[list[Candidate], Field(description="Each draft of either round, with its IsSup and IsUse.")]
    whole_drafts: NotRequired[Annotated[WholeDrafts, UntrackedValue(WholeDrafts)]]
    trace: Annotated[list[TraceStep], Field(description="Each step so far, with its decision, time and tokens.")]
    result: Ending
