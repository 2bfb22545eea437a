"""Run a node: hand it its dependencies, then time, trace and announce its step, and release the result."""

import inspect
import time
from collections.abc import Awaitable, Callable, Coroutine
from copy import deepcopy
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, NamedTuple, cast

from langchain_core.callbacks import adispatch_custom_event
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import RunnableLambda
from langgraph.config import get_config, get_stream_writer
from langgraph.errors import GraphInterrupt

from selfrag.errors import InputError
from selfrag.graph.caller import CALL_KEY, Call, read_call
from selfrag.graph.fallback import fallback_search
from selfrag.graph.searching import Wanted, main_search
from selfrag.nodes.check_groundedness import check_groundedness
from selfrag.nodes.generate import generate
from selfrag.nodes.retrieve import retrieve
from selfrag.options import Options
from selfrag.records import Collection, Result, TraceStep
from selfrag.roles import MAX_REPAIRS, DescribedRetriever, Inquiry, Meter, Roles
from selfrag.state import State, stored
from selfrag.state.drafts import before_a_lost_draft, without_unchecked_text
from selfrag.state.message import message
from selfrag.state.orders import SearchOrders, in_force, search_orders, storable
from selfrag.state.progress import only_searches_again, written
from selfrag.state.step import Node, Search, Step
from selfrag.state.turn import begin_turn, nothing_found
from selfrag.waiting import off_the_loop, run_now

NEEDS_A_CHECKPOINTER = "{} pauses the graph, which needs a checkpointer; pass one to build_graph, or to its host."

Update = dict[str, Any]
GraphNode = RunnableLambda[State, Update]
BeforeRelease = Callable[[Result], Result | Awaitable[Result]]


class _Terms(NamedTuple):
    """What holds for one step: the graph's options, with the thread's and the call's."""

    options: Options
    search_kwargs: SearchOrders  # the caller's alone


@dataclass(frozen=True)
class Runner:
    retriever: RetrieverLike
    roles: Roles
    options: Options
    subject: str | None
    models: dict[str, str]  # the names of the model and the grader
    room: int | None = None  # see Inquiry
    fallback: RetrieverLike | None = None
    pauses_to_ask_back: bool = False
    before_release: BeforeRelease | None = None

    def setup(self, context: Options | None = None) -> dict[str, Any]:
        """All that a result depends on, besides the question. It holds no URL and no key."""
        call = read_call(context, [], has_checkpointer=False)
        options = self.options.overridden_by(call.options)
        search = main_search(self.retriever, self._wanted(_Terms(options, call.search_kwargs)))
        versions = {"selfrag": version("selfrag"), "index_version": self._collection(search)["version"]}
        return {**versions, **self.models, "subject": self.subject, **options.model_dump()}

    def node(self, node: Node) -> GraphNode:
        async def run(state: State) -> Update:
            return await self._run(node, stored.halfway(state), self._terms(state, has_begun=True))

        return _either_way(run)

    def checking_node(self) -> GraphNode:
        """An unchecked draft is not stored, so a run that is resumed here writes it again."""

        async def run(state: State) -> Update:
            state, terms = stored.halfway(state), self._terms(state, has_begun=True)
            before = before_a_lost_draft(state)
            if before is None:
                return await self._run(check_groundedness, state, terms)
            update = await self._run(generate, before, terms)
            state = stored.halfway(cast(State, {**before, **update}))
            if not written(state, state["round"]):
                return update
            return update | await self._run(check_groundedness, state, terms)

        return _either_way(run)

    def first_node(self, node: Node) -> GraphNode:
        async def run(state: State) -> Update:
            terms = self._terms(state, has_begun=False)
            search = main_search(self.retriever, self._wanted(terms))
            start = begin_turn(state, await off_the_loop(self._collection, search), terms.options, search.limits)
            start["turn"] |= {"has_fallback": self.fallback is not None, "may_ask_back": self.pauses_to_ask_back}
            if search.library and self.room is not None:  # only a chat model plans by it
                start["turn"]["glimpse"] = await off_the_loop(search.library.glimpse, _topic(start))
            start["search_kwargs"] = storable(terms.search_kwargs)
            return start | await self._run(node, cast(State, {**state, **start}), terms, search)

        return _either_way(run)

    def retrieve_node(self) -> GraphNode:
        async def run(state: State) -> Update:
            state, terms = stored.halfway(state), self._terms(state, has_begun=True)
            if self.fallback is not None and only_searches_again(state):
                search = fallback_search(self.fallback, self.retriever, self._wanted(terms))
            else:
                search = main_search(self.retriever, self._wanted(terms))
            return await self._run(retrieve, state, terms, search)

        return _either_way(run)

    async def _run(self, node: Node, state: State, terms: _Terms, *search: Search) -> Update:
        started, inquiry = time.perf_counter(), _inquiry(state, terms.options, self.room)
        outcome = node(state, inquiry, self.roles, *search)
        step = await outcome if inspect.isawaitable(outcome) else outcome
        entry = _trace_entry(node.__name__, state, inquiry, step, started)
        has_detail = step.detail and terms.options.show_drafts
        update = {**step.update, "trace": [*state["trace"], {**entry, "detail": step.detail} if has_detail else entry]}
        if (system_prompt := _call().options.system_prompt) is not None:
            update["system_prompt"] = system_prompt
        if update.get("result"):
            update |= await self._release(cast(State, {**state, **update}), terms.options)
        if "drafts" in update and not terms.options.show_drafts:
            update["whole_drafts"] = update["drafts"]
            question = f"{inquiry.asked} {inquiry.question}"
            update["drafts"] = [without_unchecked_text(candidate, question) for candidate in update["drafts"]]
        get_stream_writer()(dict(entry))
        return update

    async def _release(self, state: State, options: Options) -> Update:
        """Complete the result, let the app have its say, and only then make the message."""
        result = state["result"].copy()
        notes: list[str] = []
        for step in state["trace"]:
            notes += step.get("notes", [])
        result["trace"], result["notes"] = state["trace"], list(dict.fromkeys(notes))
        result["ms"] = round((time.time() - state["turn"]["started"]) * 1000, 1)
        if self.before_release:
            result = await _after_the_apps_step(self.before_release, result)
        update: Update = {"result": result, "messages": [message(result, state)]}
        if not options.show_drafts:  # a finished turn keeps nothing that was not released
            update |= nothing_found() | {"routing": None}
        return update

    def _terms(self, state: State, *, has_begun: bool) -> _Terms:
        call, options = _call(), self.options
        if (system_prompt := stored.thread_system_prompt(state)) is not None:
            options = options.model_copy(update={"system_prompt": system_prompt})
        orders = in_force(stored.thread_orders(state), call.search_kwargs, has_begun=has_begun)
        return _Terms(options.overridden_by(call.options), orders)

    def _wanted(self, terms: _Terms) -> Wanted:
        orders = search_orders([self.options.search_kwargs, {"filter": self.options.filter}])
        for key, values in terms.search_kwargs.items():
            orders[key] = orders.get(key, []) + values
        return Wanted(orders, terms.options.k if "k" in terms.options.model_fields_set else None)

    def _collection(self, search: Search) -> Collection:
        collection: Collection = {"subject": "", "version": "", "unread_files": 0}
        if isinstance(search.retriever, DescribedRetriever):
            collection = search.retriever.describe()
        return {**collection, "subject": self.subject or collection["subject"]}


def _call() -> Call:
    call: Call = get_config()["configurable"][CALL_KEY]
    return call


def _topic(start: Update) -> str:
    """The question, after the one before it: "And by month?" names no table."""
    earlier = [each["content"] for each in start["turn"]["history"] if each["role"] == "user"]
    return " ".join([*earlier[-1:], start["routing"]["question"]])


def _inquiry(state: State, options: Options, room: int | None) -> Inquiry:
    repairs = sum(step.get("repairs", 0) for step in state["trace"])
    return Inquiry(
        question=state["routing"]["question"],
        asked=state["turn"]["asked"],
        history=state["turn"]["history"],
        subject=state["turn"]["collection"]["subject"],
        continuing=state["routing"]["continuing"],
        round=state["round"],
        conflicting=state["relevance"] is not None and state["relevance"]["verdict"] == "conflicting",
        options=options,
        meter=Meter(repairs_left=MAX_REPAIRS - repairs),
        queries=state["queries"],
        reads=state.get("reads", []),
        failures=state.get("failures", []),
        coverage=[each["extent"] for each in state.get("coverage", [])],
        glimpse=state["turn"].get("glimpse"),
        files=state["turn"]["collection"].get("files", []),
        folders=state["turn"]["collection"].get("folders", []),
        languages=state["turn"]["collection"].get("languages", []),
        room=room,
    )


def _trace_entry(name: str, state: State, inquiry: Inquiry, step: Step, started: float) -> TraceStep:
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
    return entry


async def _after_the_apps_step(step: BeforeRelease, result: Result) -> Result:
    try:
        changed = await off_the_loop(step, deepcopy(result))
        released = await changed if inspect.isawaitable(changed) else changed
    except GraphInterrupt:
        if _call().has_checkpointer:
            raise
        raise InputError(NEEDS_A_CHECKPOINTER.format("An interrupt() in before_release")) from None
    if not isinstance(released, dict) or not released.keys() >= Result.__required_keys__:
        raise InputError("before_release must return the result to release, with all its fields.")
    return released


def _either_way(run: Callable[[State], Coroutine[Any, Any, Update]]) -> GraphNode:
    """For `invoke` and for `ainvoke`, which also tells `astream_events` what has been checked."""

    async def arun(state: State) -> Update:
        update = await run(state)
        step = {key: value for key, value in update["trace"][-1].items() if key != "detail"}
        await adispatch_custom_event("selfrag_step", step)
        if update.get("result"):
            await adispatch_custom_event("selfrag_result", update["result"])
        return update

    return RunnableLambda(lambda state: run_now(run(state)), arun, name="step")
