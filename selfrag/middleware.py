"""Check an agent's final answer against what its tools returned."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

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
        return self._checked(request, handler(request))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return await asyncio.to_thread(self._checked, request, await handler(request))

    def _checked(self, request: ModelRequest, response: ModelResponse) -> ModelResponse:
        reply = response.result[-1]
        results = [str(each.text) for each in request.messages if isinstance(each, ToolMessage)]
        if not isinstance(reply, AIMessage) or reply.tool_calls or not reply.text.strip() or not results:
            return response
        asked = next((str(each.text) for each in reversed(request.messages) if isinstance(each, HumanMessage)), "")
        if _states_nothing(str(reply.text), asked, " ".join(results)):
            return response
        said, _ = split_marks(str(reply.text), " ".join(results))  # they are a tool's own, and number no result
        checked = self._check(said or str(reply.text), results, asked[:MAX_QUESTION_CHARACTERS].strip() or None)
        kept = [each["text"] for each in checked["claims"] if each["support"] == "full"]
        rest = ("\n" if "\n" in reply.text.strip() else " ").join(kept)
        text = reply.content if checked["grounded"] else f"{rest}\n\n{LEFT_OUT}" if kept else NOTHING_LEFT
        verdict = {"grounded": checked["grounded"], "dropped": len(checked["claims"]) - len(kept)}
        update = {"content": text, "response_metadata": reply.response_metadata | {"selfrag_check": verdict}}
        return replace(response, result=[*response.result[:-1], reply.model_copy(update=update)])


def _states_nothing(reply: str, asked: str, results: str) -> bool:
    """A courtesy, or a question back. A word of its own could be the answer: "Approved!"."""
    is_a_courtesy = squeeze(reply) == checked_small_talk(reply) and bool(_COURTESY.search(reply))
    return is_a_courtesy or squeeze(reply) == checked_question_back(reply, asked, results)
