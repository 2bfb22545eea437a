"""Keep a turn's working state, with its unchecked drafts, out of streams."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from langchain_core.callbacks import AsyncCallbackHandler, BaseCallbackHandler, BaseCallbackManager, Callbacks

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
    """The same callbacks, but that `astream_events` hears only of the steps inside. None if nobody is streaming events.

    Its handler is told from the host's own by `tap_output_aiter`, through which it streams.
    """
    if not isinstance(callbacks, BaseCallbackManager):
        callbacks = BaseCallbackManager(list(callbacks or []), list(callbacks or []))
    inherited: list[BaseCallbackHandler] = []
    for handler in callbacks.inheritable_handlers:
        if isinstance(handler, AsyncCallbackHandler) and hasattr(handler, "tap_output_aiter"):
            handler = _StepEvents(handler)
        inherited.append(handler)
    if inherited == callbacks.inheritable_handlers:
        return None
    quiet = callbacks.copy()
    quiet.inheritable_handlers = inherited
    return quiet


class _StepEvents(AsyncCallbackHandler):
    """Passes on custom events, and that a step starts or ends, but no chat call, retriever or working state."""

    run_inline = True
    ignore_llm = ignore_chat_model = ignore_retriever = ignore_agent = True

    def __init__(self, events: AsyncCallbackHandler) -> None:
        self._events = events

    async def on_chain_start(self, serialized: dict[str, Any], inputs: Any, *, run_id: UUID, **about: Any) -> None:
        await self._events.on_chain_start(serialized, {}, run_id=run_id, **about)

    async def on_chain_end(self, outputs: Any, *, run_id: UUID, **about: Any) -> None:
        is_an_update = isinstance(outputs, Mapping) and "trace" in outputs
        about.pop("inputs", None)
        await self._events.on_chain_end(_released(outputs) if is_an_update else {}, run_id=run_id, **about)

    async def on_custom_event(self, name: str, data: Any, *, run_id: UUID, **about: Any) -> None:
        await self._events.on_custom_event(name, data, run_id=run_id, **about)


def _released(state: Mapping[str, Any]) -> dict[str, Any]:
    return {key: state[key] for key in RELEASED_KEYS if key in state}
