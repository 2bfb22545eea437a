"""Run a node: hand it its dependencies, then time, trace and announce its step."""

import inspect
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, cast

from langchain_core.callbacks import adispatch_custom_event
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import RunnableLambda
from langgraph.runtime import get_runtime

from selfrag.errors import InputError
from selfrag.graph.searching import search_by, still_in_force, storable, warn_of_a_misplaced_filter
from selfrag.nodes.retrieve import retrieve
from selfrag.options import Options, search_kwargs_in
from selfrag.records import Collection, TraceStep
from selfrag.roles import MAX_REPAIRS, DescribedRetriever, Inquiry, Meter, Roles
from selfrag.state import State
from selfrag.state.progress import only_searches_again
from selfrag.state.step import Node, Search, Step
from selfrag.state.turn import begin_turn
from selfrag.waiting import awaited, off_the_loop, run_now

Update = dict[str, Any]
GraphNode = RunnableLambda[State, Update]


@dataclass(frozen=True)
class Runner:
    retriever: RetrieverLike
    roles: Roles
    options: Options
    subject: str | None
    models: dict[str, str]  # the names of the model and the grader
    fallback: RetrieverLike | None = None
    pauses_to_ask_back: bool = False

    def setup(self, context: Options | None = None) -> dict[str, Any]:
        """All that a result depends on, besides the question. It holds no URL and no key."""
        versions = {"selfrag": version("selfrag"), "index_version": self._collection(self.search(context))["version"]}
        return {**versions, **self.models, "subject": self.subject, **self.options.overridden_by(context).model_dump()}

    def search(self, context: object, *earlier: Mapping[str, Any], is_fallback: bool = False) -> Search:
        options = self.options.overridden_by(context)
        given = [self.options.search_kwargs, *earlier, search_kwargs_in(context)]
        retriever = self.fallback if is_fallback and self.fallback is not None else self.retriever
        return search_by(
            retriever, given, options.k if "k" in options.model_fields_set else None, is_fallback=is_fallback
        )

    def node(self, node: Node) -> GraphNode:
        return _either_way(lambda state: self._run(node, state, self.roles))

    def first_node(self, node: Node) -> GraphNode:
        async def run(state: State) -> Update:
            search = self.search(context := get_runtime().context)
            collection = await off_the_loop(self._collection, search)
            turn = begin_turn(state, collection, self.options.overridden_by(context))
            turn["turn"] |= {"has_fallback": self.fallback is not None, "may_ask_back": self.pauses_to_ask_back}
            turn["turn"]["search_kwargs"] = storable(search_kwargs_in(context))
            warn_of_a_misplaced_filter(self.retriever, context)
            return turn | await self._run(node, cast(State, {**state, **turn}), self.roles, search)

        return _either_way(run)

    def retrieve_node(self) -> GraphNode:
        async def run(state: State) -> Update:
            is_fallback = self.fallback is not None and only_searches_again(state)
            earlier = still_in_force(state.get("turn", {}).get("search_kwargs", {}), context := get_runtime().context)
            return await self._run(retrieve, state, self.roles, self.search(context, earlier, is_fallback=is_fallback))

        return _either_way(run)

    async def _run(self, node: Node, state: State, *dependencies: object) -> Update:
        started, inquiry = time.perf_counter(), self._inquiry(state)
        step = node(state, inquiry, *dependencies)
        return _record(node.__name__, state, inquiry, await step if inspect.isawaitable(step) else step, started)

    def _collection(self, search: Search) -> Collection:
        collection: Collection = {"subject": "", "version": "", "unread_files": 0}
        if isinstance(search.retriever, DescribedRetriever):
            collection = search.retriever.describe()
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
            options=self.options.overridden_by(get_runtime().context),
            meter=Meter(repairs_left=MAX_REPAIRS - _repairs(state)),
            queries=state["queries"],
            reads=state.get("reads", []),
            files=state["turn"]["collection"].get("files", []),
        )


def _either_way(run: Callable[[State], Coroutine[Any, Any, Update]]) -> GraphNode:
    """For `invoke` and for `ainvoke`, which also tells `astream_events` what has been checked."""

    async def arun(state: State) -> Update:
        update = await awaited(run(state))
        await adispatch_custom_event(
            "selfrag_step", {key: value for key, value in update["trace"][-1].items() if key != "detail"}
        )
        if update.get("result"):
            await adispatch_custom_event("selfrag_result", update["result"])
        return update

    return RunnableLambda(lambda state: run_now(run(state)), arun, name="step")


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
    if inquiry.meter.repairs:
        entry["repairs"] = inquiry.meter.repairs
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
