"""Read one call of the graph, once. A filter in any place that a caller might try is obeyed, or is an error."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.runtime import Runtime
from langgraph.types import Checkpointer

from selfrag.errors import InputError
from selfrag.filters import misplaced_filter
from selfrag.graph.thread import Standing, Thread
from selfrag.options import Options, checked_options
from selfrag.state.orders import SearchOrders, joined, search_orders

RIGHT_FORM = 'context={"search_kwargs": {"filter": {...}}}, or the same under config["configurable"]'
CALL_KEY = "__selfrag_call"  # in `configurable`; LangGraph stores no key that starts so
_INPUT_KEYS = ("question", "history", "messages")
_OUTPUT_KEYS = ("result", "__interrupt__")  # a caller may hand the last output back


@dataclass(frozen=True)
class Call:
    """What the nodes need to know of how the graph was called."""

    options: Options = field(default_factory=Options)  # of which only those that were set count
    search_kwargs: SearchOrders = field(default_factory=dict)
    has_checkpointer: bool = False

    def __repr__(self) -> str:
        return "Call()"  # LangGraph's debug stream shows the config


def read_call(context: Any, configs: Sequence[RunnableConfig], *, has_checkpointer: bool) -> Call:
    """`configs` are all that reach the run: the graph's own, its host's and the one that was passed."""
    configurables = [config.get("configurable", {}) for config in configs]
    handed_down: list[Any] = []
    for configurable in configurables:
        handed_down += configurable.values()
    host_contexts = [each.context for each in handed_down if isinstance(each, Runtime) and each.context is not None]
    options = _options(context, host_contexts)

    contexts = [_fields(each) for each in host_contexts]
    if not isinstance(context, Options | dict):
        contexts.append(_fields(context))
    given = _search_kwargs(dict(options))
    for fields in [*configurables, *contexts]:
        given += _search_kwargs(fields)
    orders = search_orders(given)
    for configurable in configurables:
        _refuse_a_misplaced_filter(_not_yet_read(configurable))
    for fields in contexts:
        _refuse_a_hosts_misplaced_filter(_not_yet_read(fields), orders)
    if k := next((each["k"] for each in given if each.get("k")), None):
        options = options.model_copy(update={"k": checked_options({"k": k}).k})
    return Call(options, orders, has_checkpointer)


def has_a_checkpointer(own: Checkpointer, passed: RunnableConfig, around: RunnableConfig) -> bool:
    """Inside a host's node the host's counts, unless the call names a thread of its own."""
    if own is False:
        return False
    if _runs_in_its_hosts_thread(passed, around):
        return _handed_down(around, BaseCheckpointSaver) is not None
    return isinstance(own, BaseCheckpointSaver) or _handed_down(passed, BaseCheckpointSaver) is not None


async def standing_orders(call: Call, own: Checkpointer, passed: RunnableConfig, around: RunnableConfig) -> Standing:
    """The call's filter and system prompt, with those that its host's thread or its own was given before.

    What a host's node adds, such as the filter of one department, is not kept for the host's other nodes.
    """
    orders, system_prompt = call.search_kwargs, call.options.system_prompt
    is_inside_our_graph = CALL_KEY in around["configurable"]  # which has seen to its thread already
    hosts_thread = _thread(None, around) if is_from_a_host(around) and not is_inside_our_graph else None
    if hosts_thread:
        kept = await hosts_thread.standing_after(_given_to_the_host(around))
        orders = joined(kept.search_kwargs, orders)
        system_prompt = kept.system_prompt if system_prompt is None else system_prompt
    standing = Standing(orders, system_prompt)
    own_thread = None if own is False or _runs_in_its_hosts_thread(passed, around) else _thread(own, passed)
    return await own_thread.standing_after(standing) if own_thread else standing


def is_from_a_host(config: RunnableConfig) -> bool:
    return "langgraph_node" in config["metadata"]


def read_input(given: object, call: Call, *, is_hosted: bool = False) -> dict[str, Any]:
    """The input of a new turn."""
    fields = _fields(given)
    if not fields and not isinstance(given, Mapping):
        raise InputError(f'The input is a {type(given).__name__}; pass {{"question": ...}} or {{"messages": [...]}}.')
    unknown = {key: value for key, value in fields.items() if key not in (*_INPUT_KEYS, *_OUTPUT_KEYS)}
    if is_hosted:
        _refuse_a_hosts_misplaced_filter(unknown, call.search_kwargs)
    else:
        _refuse_a_misplaced_filter(unknown)
    if unknown and not is_hosted:  # a host passes its whole state
        raise InputError(
            f"The input has no key {next(iter(unknown))!r}; it takes {', '.join(_INPUT_KEYS)}. "
            f"Options and filters go in {RIGHT_FORM}."
        )
    return {key: fields[key] for key in _INPUT_KEYS if key in fields}


def _given_to_the_host(around: RunnableConfig) -> Standing:
    runtime = _handed_down(around, Runtime)
    context = runtime.context if runtime else None
    given = _search_kwargs(around["configurable"]) + _search_kwargs(_fields(context))
    return Standing(search_orders(given), context.system_prompt if isinstance(context, Options) else None)


def _runs_in_its_hosts_thread(passed: RunnableConfig, around: RunnableConfig) -> bool:
    names_its_own_thread = "thread_id" in passed["configurable"] and _handed_down(passed, Runtime) is None
    return is_from_a_host(around) and not names_its_own_thread


def _thread(own: Checkpointer, config: RunnableConfig) -> Thread | None:
    saver, thread_id = _handed_down(config, BaseCheckpointSaver) or own, config["configurable"].get("thread_id")
    if thread_id is None or not isinstance(saver, BaseCheckpointSaver):
        return None
    return Thread(saver, str(thread_id))


def _handed_down(config: RunnableConfig, kind: type) -> Any:
    return next((each for each in config["configurable"].values() if isinstance(each, kind)), None)


def _options(context: Any, host_contexts: Sequence[Any]) -> Options:
    if isinstance(context, dict):
        hosts_own: set[str] = set()
        for host_context in host_contexts:
            hosts_own |= _fields(host_context).keys() - Options.model_fields.keys()
        return checked_options({key: value for key, value in context.items() if key not in hosts_own})
    return next((each for each in (context, *host_contexts) if isinstance(each, Options)), Options())


def _search_kwargs(fields: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Its `search_kwargs`, and its `filter`. A host's `filter` that is only a word or a number is its own affair."""
    found = []
    if (search_kwargs := fields.get("search_kwargs")) is not None:
        if not isinstance(search_kwargs, Mapping):
            raise InputError(f"search_kwargs must be a mapping, as in {RIGHT_FORM}.")
        found.append(search_kwargs)
    if not isinstance(fields.get("filter"), str | int | float | None):
        found.append({"filter": fields["filter"]})
    return found


def _not_yet_read(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in ("search_kwargs", "filter")}


def _refuse_a_hosts_misplaced_filter(fields: Mapping[str, Any], orders: SearchOrders) -> None:
    """A host may have a `where` of its own, which its node hands on in the right form. An `in` hands on no `where`."""
    if "filter" in orders:
        return
    handed_on = ("in", "search_kwargs") if orders.get("in") else ()
    _refuse_a_misplaced_filter({key: value for key, value in fields.items() if key not in handed_on})


def _refuse_a_misplaced_filter(fields: Mapping[str, Any]) -> None:
    if key := misplaced_filter(fields):
        raise InputError(f"A filter cannot be given as `{key}` here; pass {RIGHT_FORM}.")


def _fields(holder: object) -> Mapping[str, Any]:
    """A host's state or context may be a mapping, a dataclass or a pydantic model."""
    if isinstance(holder, Mapping):
        return holder
    names = [*_INPUT_KEYS, "search_kwargs", "filter", "filters", "where"]
    return {name: getattr(holder, name) for name in names if hasattr(holder, name)}
