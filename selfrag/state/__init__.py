"""The graph's state. It is plain JSON apart from the messages, so that any checkpointer can keep it."""

from typing import Annotated

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from langgraph.graph.message import add_messages
from typing_extensions import TypedDict

from selfrag.records import Collection, Passage, Reason, Result, TraceStep, Usage, Utterance
from selfrag.roles import Relevance, Route, Sentence, Usefulness
from selfrag.verify import CheckedSentence

MAX_ROUNDS = 2
GOOD_ENOUGH = 4  # a usefulness that ends the loop


class Candidate(TypedDict):
    """One draft on its way through the checks. Its sentences cite its own passages."""

    passages: list[Passage]
    draft: list[Sentence]
    checked: list[CheckedSentence]
    usefulness: Usefulness | None
    critique: float


class Input(TypedDict, total=False):
    # Ephemeral, so that one turn's question is never taken for the next one's.
    question: Annotated[str, EphemeralValue]
    history: Annotated[list[Utterance], EphemeralValue]
    messages: Annotated[list[AnyMessage], add_messages]


class Output(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]
    result: Result


class Turn(TypedDict):
    """Everything that starts afresh with each question."""

    asked: str
    standalone: str
    recent_history: list[Utterance]
    collection: Collection
    least_usefulness: int
    started: float
    routing: Route | None
    round: int
    queries: list[str]
    next_query: str  # empty when there is nothing new to try
    seen: list[Passage]
    ungraded: list[Passage]
    relevance: Relevance | None
    relevance_scores: dict[str, float]
    evidence: list[Passage]
    evidence_is_new: bool  # no draft has used all of it
    drafts: list[Candidate]
    earlier_drafts: list[Candidate]
    failure: Reason  # of the last check that failed
    trace: list[TraceStep]
    usage: Usage
    repairs: int


class State(Input, Turn):
    result: Result | None


def supported(candidate: Candidate) -> list[CheckedSentence]:
    return [sentence for sentence in candidate["checked"] if sentence["support"] == "full"]


def dropped(candidate: Candidate) -> list[CheckedSentence]:
    return [sentence for sentence in candidate["checked"] if sentence["support"] != "full"]


def usefulness_of(candidate: Candidate | None) -> int:
    return candidate["usefulness"]["score"] if candidate and candidate["usefulness"] else 0


def goal(state: State) -> int:
    return max(GOOD_ENOUGH, state["least_usefulness"])


def best_candidate(state: State) -> Candidate | None:
    """The best fully checked draft of either round: the most useful up to the goal, then by critique score."""
    rated = [candidate for candidate in state["earlier_drafts"] + state["drafts"] if candidate["usefulness"]]
    return max(rated, key=lambda each: (min(usefulness_of(each), goal(state)), each["critique"]), default=None)
