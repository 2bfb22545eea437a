"""Run a node: hand it its dependencies, then time, trace and announce its step."""

import time
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Protocol, cast

from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import RunnableLambda
from langgraph.runtime import get_runtime

from selfrag.errors import InputError
from selfrag.nodes.retrieve import aretrieve, retrieve
from selfrag.options import Options
from selfrag.records import Collection, TraceStep
from selfrag.roles import DescribedRetriever, Inquiry, Meter, Roles
from selfrag.state import State
from selfrag.state.step import Node, Step
from selfrag.state.turn import begin_turn

Update = dict[str, Any]


class GraphNode(Protocol):
    def __call__(self, state: State) -> Update: ...


@dataclass(frozen=True)
class Runner:
    retriever: RetrieverLike
    roles: Roles
    options: Options
    subject: str | None
    models: dict[str, str]  # the names of the model and the grader

    def setup(self, context: Options | None = None) -> dict[str, Any]:
        """All that a result depends on, besides the question. It holds no URL and no key."""
        versions = {"selfrag": version("selfrag"), "index_version": self._collection()["version"]}
        return {**versions, **self.models, "subject": self.subject, **self.options.overridden_by(context).model_dump()}

    def node(self, node: Node) -> GraphNode:
        def run(state: State) -> Update:
            started, inquiry = time.perf_counter(), self._inquiry(state)
            return _record(node.__name__, state, inquiry, node(state, inquiry, self.roles), started)

        return run

    def first_node(self, node: Node) -> GraphNode:
        def run(state: State) -> Update:
            turn = begin_turn(state, self._collection(), self._options())
            return {**turn, **self.node(node)(cast(State, {**state, **turn}))}

        return run

    def retrieve_node(self) -> RunnableLambda[State, Update]:
        """Both sync and async, since a retriever may have only one of the two."""

        def run(state: State) -> Update:
            started, inquiry = time.perf_counter(), self._inquiry(state)
            return _record("retrieve", state, inquiry, retrieve(state, self.retriever, inquiry.options.k), started)

        async def arun(state: State) -> Update:
            started, inquiry = time.perf_counter(), self._inquiry(state)
            step = await aretrieve(state, self.retriever, inquiry.options.k)
            return _record("retrieve", state, inquiry, step, started)

        return RunnableLambda(run, arun, name="search")

    def _options(self) -> Options:
        return self.options.overridden_by(get_runtime().context)

    def _collection(self) -> Collection:
        collection: Collection = {"subject": "", "version": "", "unread_files": 0}
        if isinstance(self.retriever, DescribedRetriever):
            collection = self.retriever.describe()
        return {**collection, "subject": self.subject or collection["subject"]}

    def _inquiry(self, state: State) -> Inquiry:
        if "turn" not in state:
            raise InputError("Another version of selfrag stopped halfway through this question; ask it again.")
        return Inquiry(
            question=state["routing"]["question"],
            asked=state["turn"]["asked"],
            history=state["turn"]["history"],
            subject=state["turn"]["collection"]["subject"],
            continuing=state["routing"]["continuing"],
            round=state["round"],
            conflicting=state["relevance"] is not None and state["relevance"]["verdict"] == "conflicting",
            options=self._options(),
            meter=Meter(repairs=_repairs(state)),
        )


def _record(name: str, state: State, inquiry: Inquiry, step: Step, started: float) -> Update:
    entry: TraceStep = {
        "node": name,
        "round": step.update.get("round", state["round"]),
        "decision": step.decision,
        "reason": step.reason,
        "ms": round((time.perf_counter() - started) * 1000, 1),
    }
    if step.scores:
        entry["scores"] = [round(float(score), 3) for score in step.scores]
    if inquiry.meter.usage["model_calls"]:
        entry["usage"] = inquiry.meter.usage
    if repairs := inquiry.meter.repairs - _repairs(state):
        entry["repairs"] = repairs
    if inquiry.notes:
        entry["notes"] = list(dict.fromkeys(inquiry.notes))
    get_runtime().stream_writer(dict(entry))
    if step.detail and inquiry.options.show_drafts:
        entry["detail"] = step.detail
    trace = [*state["trace"], entry]
    if result := step.update.get("result"):
        notes = list(dict.fromkeys(note for each in trace for note in each.get("notes", [])))
        result.update(trace=trace, notes=notes, ms=round((time.time() - state["turn"]["started"]) * 1000, 1))
    return {**step.update, "trace": trace}


def _repairs(state: State) -> int:
    return sum(step.get("repairs", 0) for step in state["trace"])
