"""Check an agent's final answer against what its tools returned."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langgraph.constants import TAG_NOSTREAM

from selfrag.records import MAX_QUESTION_CHARACTERS
from selfrag.text.clean import squeeze
from selfrag.verify.answer import Checked
from selfrag.verify.marks import split_marks
from selfrag.verify.remarks import checked_question_back, checked_small_talk

NOTHING_LEFT = "I could not find support for an answer in what the tools returned."
LEFT_OUT = "Some statements were left out, since the tools' results do not support them."
_COURTESY = re.compile(r"(?i)\b(?:welcome|thanks?|glad|pleasure|(?:good)?bye|hello)\b")


class CheckAnswer(AgentMiddleware[Any, Any]):
    def __init__(self, check: Callable[..., Checked]) -> None:
        self._check = check

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        return self._checked(request, handler(_unstreamed(request)))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return await asyncio.to_thread(self._checked, request, await handler(_unstreamed(request)))

    def _checked(self, request: ModelRequest, response: ModelResponse) -> ModelResponse:
        reply, results = response.result[-1], _current_results(request.messages)
        if not isinstance(reply, AIMessage) or reply.tool_calls or not reply.text.strip() or not results:
            return response
        text, evidence = str(reply.text), " ".join(results)
        asked = next((str(each.text) for each in reversed(request.messages) if isinstance(each, HumanMessage)), "")
        if _states_nothing(text, asked, evidence):
            return response
        said, _ = split_marks(text, evidence)  # they are a tool's own, and number no result
        checked = self._check(said or text, results, asked[:MAX_QUESTION_CHARACTERS].strip() or None)
        kept = [each["text"] for each in checked["claims"] if each["support"] == "full"]
        verdict = {"grounded": checked["grounded"], "dropped": len(checked["claims"]) - len(kept)}
        update: dict[str, Any] = {"response_metadata": reply.response_metadata | {"selfrag_check": verdict}}
        if not checked["grounded"]:
            separator = "\n" if "\n" in text.strip() else " "
            update["content"] = f"{separator.join(kept)}\n\n{LEFT_OUT}" if kept else NOTHING_LEFT
        return replace(response, result=[*response.result[:-1], reply.model_copy(update=update)])


def _unstreamed(request: ModelRequest) -> ModelRequest:
    """A reply that is going to be checked reaches the agent's stream whole, afterwards."""
    model = request.model
    if not isinstance(model, BaseChatModel) or not _current_results(request.messages):
        return request
    quiet = model.model_copy(update={"tags": [*(model.tags or []), TAG_NOSTREAM], "disable_streaming": True})
    return request.override(model=quiet)


def _current_results(messages: Sequence[AnyMessage]) -> list[str]:
    """This turn's tool results, or if it has none, the earlier ones. Of a call that was repeated, only the last."""
    calls: dict[str | None, str] = {}  # by id: the tool with its arguments
    this_turn: dict[str, str] = {}
    earlier: dict[str, str] = {}
    for position, message in enumerate(messages):
        if isinstance(message, HumanMessage):
            earlier, this_turn = earlier | this_turn, {}
        elif isinstance(message, AIMessage):
            for call in message.tool_calls:
                calls[call["id"]] = json.dumps([call["name"], call["args"]], sort_keys=True, default=str)
        elif isinstance(message, ToolMessage):
            this_turn[calls.get(message.tool_call_id, str(position))] = str(message.text)
    return list((this_turn or earlier).values())


def _states_nothing(reply: str, asked: str, results: str) -> bool:
    """A courtesy, or a question back. A word of its own could be the answer: "Approved!"."""
    is_a_courtesy = squeeze(reply) == checked_small_talk(reply) and bool(_COURTESY.search(reply))
    return is_a_courtesy or squeeze(reply) == checked_question_back(reply, asked, results)
