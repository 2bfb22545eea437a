"""Read the state of a thread, whichever release stored it."""

from typing import Any, cast

from selfrag.errors import InputError
from selfrag.records import Passage
from selfrag.state import State
from selfrag.state.orders import StoredOrders, search_orders, storable
from selfrag.state.turn import last_memory
from selfrag.units import with_units


def thread_orders(state: State) -> StoredOrders:
    """From the state, or from our last reply, for a conversation whose messages are kept without a checkpointer."""
    remembered: StoredOrders = last_memory(state).get("search_kwargs", {})
    return _orders_kept_with_the_turn(state) | remembered | state.get("search_kwargs", {})


def thread_system_prompt(state: State) -> str | None:
    stored: str | None = state.get("system_prompt", last_memory(state).get("system_prompt"))
    return stored


def halfway(state: State) -> State:
    """The state of a question that is under way. Passages that were stored without their units get them."""
    if "turn" not in state:
        raise InputError("Another version of selfrag stopped halfway through this question; ask it again.")
    if state.get("whole_drafts"):
        return {**state, "drafts": state["whole_drafts"]}
    if "limits" in state["turn"]:
        return state
    drafts = [{**draft, "passages": _with_units(draft["passages"])} for draft in state["drafts"]]
    return cast(State, {**state, "passages": _with_units(state["passages"]), "drafts": drafts})


def _orders_kept_with_the_turn(state: State) -> StoredOrders:
    """That is where threads of index format 2's time have them."""
    turn: dict[str, Any] = dict(state.get("turn", {}))
    kept = turn.get("search_kwargs", {})
    return {"filter": None} if kept is None else storable(search_orders([kept]))


def _with_units(passages: list[Passage]) -> list[Passage]:
    return [with_units(passage) for passage in passages]
