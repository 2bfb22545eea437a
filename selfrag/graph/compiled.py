"""The compiled graph. Every way of calling it ends in `stream` or `astream`, so a call is read and guarded there."""

import inspect
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any, cast

from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer, Command

from selfrag.errors import InputError
from selfrag.graph.caller import (
    CALL_KEY,
    RIGHT_FORM,
    has_a_checkpointer,
    is_from_a_host,
    read_call,
    read_input,
    standing_orders,
)
from selfrag.graph.quiet import RELEASED_KEYS, quietened, released_part
from selfrag.graph.runner import NEEDS_A_CHECKPOINTER, Runner
from selfrag.state import Input, Output, State
from selfrag.state.orders import storable
from selfrag.waiting import run_now

_ARGUMENTS = {*inspect.signature(CompiledStateGraph.stream).parameters, "checkpoint_during"}
_MODES_THAT_SHOW_STATE = {"debug", "tasks", "checkpoints"}
_END = object()


class Builder(StateGraph[State, Any, Any, Output]):
    def __init__(self, runner: Runner) -> None:
        super().__init__(State, runner.options.as_schema(), input_schema=Input, output_schema=Output)
        self.runner = runner  # here, since LangGraph copies a compiled graph and keeps only the builder

    def finish(self, checkpointer: Checkpointer) -> "Graph":
        return Graph(**vars(self.compile(checkpointer, name="selfrag")))


@dataclass
class _Run:
    """The arguments for LangGraph's own `stream`."""

    input: Any
    config: RunnableConfig
    arguments: dict[str, Any]
    is_quietened: bool = False
    hides_state: bool = False

    def released(self, chunk: Any) -> Any:
        return released_part(chunk) if self.hides_state else chunk

    @contextmanager
    def starting(self) -> Iterator[None]:
        """As a run starts, LangGraph adds the callbacks of the runnable around it. Those we have quietened."""
        around = var_child_runnable_config.get()
        token = var_child_runnable_config.set(around | {"callbacks": None} if around and self.is_quietened else around)
        try:
            yield
        finally:
            var_child_runnable_config.reset(token)


# A context may be a plain dict, and a message a tuple or text.
class Graph(CompiledStateGraph[State, Any, Any, Output]):
    def stream(self, input: Any, config: RunnableConfig | None = None, **arguments: Any) -> Iterator[Any]:
        run = run_now(self._prepared(input, config, arguments))
        with closing(cast(Any, super().stream(run.input, run.config, **run.arguments))) as chunks:
            with run.starting():
                chunk = next(chunks, _END)
            while chunk is not _END:
                yield run.released(chunk)
                chunk = next(chunks, _END)

    async def astream(self, input: Any, config: RunnableConfig | None = None, **arguments: Any) -> AsyncIterator[Any]:
        run = await self._prepared(input, config, arguments)
        async with aclosing(cast(Any, super().astream(run.input, run.config, **run.arguments))) as chunks:
            with run.starting():
                chunk = await anext(chunks, _END)
            while chunk is not _END:
                yield run.released(chunk)
                chunk = await anext(chunks, _END)

    async def _prepared(self, input: Any, config: RunnableConfig | None, arguments: dict[str, Any]) -> _Run:
        if unknown := sorted(arguments.keys() - _ARGUMENTS):
            raise InputError(f"The graph takes no argument {unknown[0]!r}. Options and filters go in {RIGHT_FORM}.")
        runner, passed, around = cast(Builder, self.builder).runner, ensure_config(config), ensure_config()
        can_pause = has_a_checkpointer(self.checkpointer, passed, around)
        call = read_call(
            arguments.get("context"), [ensure_config(self.config), around, passed], has_checkpointer=can_pause
        )
        if runner.pauses_to_ask_back and not can_pause:
            raise InputError(NEEDS_A_CHECKPOINTER.format('ask_back="interrupt"'))
        if isinstance(arguments.get("context"), dict):
            arguments["context"] = call.options
        is_a_new_turn = input is not None and not isinstance(input, Command)
        if isinstance(input, Command) and isinstance(input.update, dict):
            read_input({key: input.update[key] for key in input.update if key not in State.__annotations__}, call)
        elif is_a_new_turn:
            input = read_input(input, call, is_hosted=is_from_a_host(around) or is_from_a_host(passed))

        bound = (self.config or {}).get("configurable", {})
        configurable = {**bound, **passed["configurable"]}
        standing = await standing_orders(call, self.checkpointer, {**passed, "configurable": configurable}, around)
        if is_a_new_turn:  # a question that is under way keeps those that it began with
            input["search_kwargs"] = storable(standing.search_kwargs)
            if standing.system_prompt is not None:
                input["system_prompt"] = standing.system_prompt
        given = {key: standing.search_kwargs[key] for key in call.search_kwargs}
        configurable[CALL_KEY] = replace(call, search_kwargs=given)
        run = _Run(input, {**(config or {}), "configurable": configurable}, arguments)
        if not runner.options.overridden_by(call.options).show_drafts:
            _hide_drafts(run, passed, can_pause=can_pause)
        return run


def _hide_drafts(run: _Run, passed: RunnableConfig, *, can_pause: bool) -> None:
    if run.arguments.get("output_keys") is None:
        run.arguments["output_keys"] = RELEASED_KEYS
    modes = run.arguments.get("stream_mode") or []
    run.hides_state = not _MODES_THAT_SHOW_STATE.isdisjoint([modes] if isinstance(modes, str) else modes)
    if can_pause and run.arguments.get("durability") is None and "checkpoint_during" not in run.arguments:
        run.arguments["durability"] = "exit"  # a checkpoint of each step would keep each passage and verdict
    if callbacks := quietened(passed.get("callbacks")):
        run.config["callbacks"], run.is_quietened = callbacks, True
