"""Keep a thread's filter and system prompt in its checkpointer, from the moment that they are given.

The graph's state cannot do that alone: it is saved when a turn ends, and as a subgraph or a tool it starts empty on
each of its host's turns. So they have a namespace of their own in the thread, which is deleted with it.
"""

from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointMetadata, CheckpointTuple, empty_checkpoint

from selfrag.state.orders import SearchOrders, in_force, storable
from selfrag.waiting import call

_NAMESPACE = "selfrag-standing-orders"
_CHANNEL = "standing_orders"


@dataclass(frozen=True)
class Standing:
    """What holds in a thread until it is given again."""

    search_kwargs: SearchOrders = field(default_factory=dict)
    system_prompt: str | None = None


@dataclass(frozen=True)
class Thread:
    saver: BaseCheckpointSaver[Any]
    id: str

    async def standing_after(self, given: Standing) -> Standing:
        """Store what a call gives, and return it together with what earlier calls gave."""
        place: RunnableConfig = {"configurable": {"thread_id": self.id, "checkpoint_ns": _NAMESPACE}}
        last: CheckpointTuple | None = await call(self.saver, "get_tuple", place)
        before = last.checkpoint["channel_values"][_CHANNEL] if last else {"search_kwargs": {}, "system_prompt": None}
        now = {
            "search_kwargs": before["search_kwargs"] | storable(given.search_kwargs),
            "system_prompt": before["system_prompt"] if given.system_prompt is None else given.system_prompt,
        }
        if now != before:
            await self._put(now, place, last)
        return Standing(in_force(now["search_kwargs"], given.search_kwargs, has_begun=False), now["system_prompt"])

    async def _put(self, value: object, place: RunnableConfig, last: CheckpointTuple | None) -> None:
        last_version = last.checkpoint["channel_versions"][_CHANNEL] if last else None
        checkpoint = empty_checkpoint()
        checkpoint["channel_values"] = {_CHANNEL: value}
        checkpoint["channel_versions"] = {_CHANNEL: self.saver.get_next_version(last_version, None)}
        metadata: CheckpointMetadata = {"source": "update", "step": 0, "parents": {}}
        await call(self.saver, "put", place, checkpoint, metadata, checkpoint["channel_versions"])
