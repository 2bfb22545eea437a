"""Read a turn's input: the question, the conversation before it and the last evidence."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from selfrag.errors import InputError
from selfrag.options import Options
from selfrag.records import Collection, Utterance, checked_question
from selfrag.state import State, Turn
from selfrag.text.clean import encodable, normalise

# Our replies carry their question and evidence, so a thread keeps them whoever stores its messages.
MEMORY_KEY = "selfrag"
MAX_UTTERANCES = 40
MAX_UTTERANCE_CHARACTERS = 1500
_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "agent": "assistant"}


def begin_turn(state: State, collection: Collection, options: Options, limits: list[str]) -> dict[str, Any]:
    asked, earlier = _question_and_earlier_messages(state)
    question = checked_question(asked)
    history = checked_history(state.get("history")) or _utterances(_within(limits, earlier))
    turn: Turn = {
        "asked": encodable(str(asked)),
        "history": [
            {"role": each["role"], "content": normalise(each["content"][:MAX_UTTERANCE_CHARACTERS])}
            for each in history[-MAX_UTTERANCES:]
        ],
        "collection": collection,
        "limits": limits,
        "least_usefulness": options.least_usefulness,
        "started": time.time(),
    }
    routing = {"retrieve": "yes", "question": question, "continuing": False}
    return {"turn": turn, "routing": routing, "result": None, "trace": [], **nothing_found()}


def nothing_found() -> dict[str, Any]:
    lists = ("queries", "reads", "failures", "coverage", "passages", "read_whole", "drafts")
    return {"round": 0, "relevance": None} | {name: [] for name in lists}


def last_memory(state: State) -> Mapping[str, Any]:
    """What our last reply remembers of its turn."""
    return next(filter(None, map(_memory, reversed(state.get("messages", [])))), {})


def last_evidence(state: State) -> list[list[str | None]]:
    """The source and id of each passage of the last turn that searched, if the collection has not changed since."""
    for memory in map(_memory, reversed(state.get("messages", []))):
        if memory.get("searched"):
            is_unchanged = memory["version"] == state["turn"]["collection"]["version"]
            return list(memory.get("passages", [])) if is_unchanged else []
    return []


def checked_history(history: Any) -> list[Utterance]:
    if history is None:
        return []
    if not isinstance(history, list | tuple) or not all(map(_is_an_utterance, history)):
        raise InputError('The history must be a list of {"role": "user" or "assistant", "content": text}.')
    return [{"role": _ROLES[each["role"]], "content": each["content"]} for each in history if each["role"] in _ROLES]


def _is_an_utterance(given: object) -> bool:
    return isinstance(given, Mapping) and isinstance(given.get("role"), str) and isinstance(given.get("content"), str)


def _question_and_earlier_messages(state: State) -> tuple[object, list[AnyMessage]]:
    asked, messages = state.get("question"), state.get("messages", [])
    if not messages or not isinstance(messages[-1], HumanMessage):
        return asked, messages
    # A host's own `question` outlives its turn, so one that has been answered yields to a new message.
    is_answered = any(_memory(message).get("asked") == encodable(str(asked)) for message in messages)
    if not asked or is_answered or asked == messages[-1].text:
        return str(messages[-1].text), messages[:-1]
    return asked, messages


def _within(limits: list[str], messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """The messages since the last reply that was made under another filter, and so may quote what this one forbids."""
    kept: list[AnyMessage] = []
    for message in messages:
        if set(limits) <= set(_memory(message).get("limits", limits)):
            kept.append(message)
        else:
            kept.clear()
    return kept


def _memory(message: AnyMessage) -> Mapping[str, Any]:
    return message.response_metadata.get(MEMORY_KEY) or {}


def _utterances(messages: Sequence[AnyMessage]) -> list[Utterance]:
    history: list[Utterance] = []
    for message in messages:
        if memory := _memory(message):
            # The standalone form, so that a chain of follow-ups keeps its topic.
            if history and history[-1]["role"] == "user":
                history.pop()
            history.append({"role": "user", "content": memory["question"]})
        if isinstance(message, HumanMessage | AIMessage) and message.text:
            history.append({"role": _ROLES[message.type], "content": str(message.text)})
    return history
