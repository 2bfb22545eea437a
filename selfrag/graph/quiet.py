"""Keep a turn's working state, with its unchecked drafts, out of streams."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from langchain_core.callbacks import AsyncCallbackHandler, BaseCallbackHandler, BaseCallbackManager, Callbacks
from langchain_core.runnables import ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers import LogStreamCallbackHandler
from langgraph.constants import TAG_NOSTREAM

RELEASED_KEYS = ["messages", "result", "trace"]


def released_part(chunk: Any) -> Any:
    """A chunk of the debug, tasks or checkpoints stream, with each state or update in it cut to what is released."""
    if type(chunk) is tuple:
        return tuple(map(released_part, chunk))
    if not isinstance(chunk, dict) or "outcome" in chunk:  # the second is a result
        return chunk
    if "trace" in chunk:
        return _released(chunk)
    return {key: released_part(value) for key, value in chunk.items()}


def quietened(callbacks: Callbacks) -> BaseCallbackManager | None:
    """The same callbacks, but that streams of events hear only of the steps inside. None if there is no such stream."""
    if not isinstance(callbacks, BaseCallbackManager):
        callbacks = BaseCallbackManager(list(callbacks or []), list(callbacks or []))
    inherited = [_quiet(handler) for handler in callbacks.inheritable_handlers]
    if inherited == callbacks.inheritable_handlers:
        return None
    quiet = callbacks.copy()
    quiet.inheritable_handlers = inherited
    return quiet


@contextmanager
def unstreamed() -> Iterator[None]:
    """No stream of the run around us hears of a chat call that is made in here. Its own callbacks still do."""
    config = ensure_config()
    config["tags"] = [*config["tags"], TAG_NOSTREAM]
    if callbacks := quietened(config.get("callbacks")):
        callbacks.handlers = [_quiet(handler) for handler in callbacks.handlers]
        config["callbacks"] = callbacks
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def _quiet(handler: BaseCallbackHandler) -> BaseCallbackHandler:
    """The handler of `astream_events` is told from the host's own by `tap_output_aiter`, through which it streams."""
    if isinstance(handler, LogStreamCallbackHandler):
        return _StepLog(handler)
    if isinstance(handler, AsyncCallbackHandler) and hasattr(handler, "tap_output_aiter"):
        return _StepEvents(handler)
    return handler


class _StepLog(BaseCallbackHandler):
    """As `_StepEvents`, for `astream_log` and the first version of `astream_events`."""

    run_inline = True
    ignore_llm = ignore_chat_model = ignore_retriever = ignore_agent = True

    def __init__(self, log: LogStreamCallbackHandler) -> None:
        self._log = log

    def on_chain_start(self, serialized: dict[str, Any], inputs: Any, *, run_id: UUID, **about: Any) -> None:
        self._log.on_chain_start(serialized, {}, run_id=run_id, **about)

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **about: Any) -> None:
        about.pop("inputs", None)
        self._log.on_chain_end(_released_output(outputs), run_id=run_id, **about)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> None:
        self._log.on_chain_end({}, run_id=run_id)


class _StepEvents(AsyncCallbackHandler):
    """Passes on custom events, and that a step starts or ends, but no chat call, retriever or working state."""

    run_inline = True
    ignore_llm = ignore_chat_model = ignore_retriever = ignore_agent = True

    def __init__(self, events: AsyncCallbackHandler) -> None:
        self._events = events

    async def on_chain_start(self, serialized: dict[str, Any], inputs: Any, *, run_id: UUID, **about: Any) -> None:
        await self._events.on_chain_start(serialized, {}, run_id=run_id, **about)

    async def on_chain_end(self, outputs: Any, *, run_id: UUID, **about: Any) -> None:
        about.pop("inputs", None)
        await self._events.on_chain_end(_released_output(outputs), run_id=run_id, **about)

    async def on_custom_event(self, name: str, data: Any, *, run_id: UUID, **about: Any) -> None:
        await self._events.on_custom_event(name, data, run_id=run_id, **about)


def _released_output(outputs: Any) -> dict[str, Any]:
    is_an_update = isinstance(outputs, Mapping) and "trace" in outputs
    return _released(outputs) if is_an_update else {}


def _released(state: Mapping[str, Any]) -> dict[str, Any]:
    return {key: state[key] for key in RELEASED_KEYS if key in state}
