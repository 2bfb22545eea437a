"""Check an agent's final answer against what its tools returned."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolCall, ToolMessage

from selfrag.graph.quiet import unstreamed
from selfrag.records import MAX_QUESTION_CHARACTERS
from selfrag.text.clean import squeeze
from selfrag.text.words import stems
from selfrag.verify.answer import Checked, CheckedClaim
from selfrag.verify.marks import split_marks
from selfrag.verify.remarks import checked_question_back, checked_small_talk

NOTHING_LEFT = "I could not find support for an answer in what the tools returned."
LEFT_OUT = "Some statements were left out, since the tools' results do not support them."
_MOST_WORDS_IN_A_NAME = 3  # a longer argument is text that the tool was handed, and not what it acted on
# A result is on a claim's subject if it has so many of the claim's keywords, or such a share of them.
_WORDS_OF_A_SUBJECT = 2
_SHARE_OF_A_SUBJECT = 1 / 3
_COURTESY = re.compile(r"(?i)\b(?:welcome|thanks?|glad|pleasure|(?:good)?bye|hello)\b")


@dataclass(frozen=True)
class _ToolResult:
    turn: int
    tool: str
    arguments: dict[str, Any]
    text: str

    def replaces(self, earlier: "_ToolResult") -> bool:
        """Within a turn, a tool is often called for several things. In a later turn it is asked afresh."""
        return self.tool == earlier.tool and (self.turn > earlier.turn or self.arguments == earlier.arguments)

    def speaks_of(self, claim: str) -> bool:
        """`cancel(order=17)`, which returned "Done.", speaks of "Order 17 is shipped", and `log(note=...)` does not."""
        named = [self.tool, self.text]
        for name, value in self.arguments.items():
            if len(str(value).split()) <= _MOST_WORDS_IN_A_NAME:
                named += [name, str(value)]
        claimed = stems(claim)
        shared = claimed & stems(" ".join(named).replace("_", " "))
        return len(shared) >= _WORDS_OF_A_SUBJECT or len(shared) >= _SHARE_OF_A_SUBJECT * len(claimed)


class CheckAnswer(AgentMiddleware[Any, Any]):
    """A reply that is going to be checked reaches the agent's streams whole, afterwards."""

    def __init__(self, check: Callable[..., Checked]) -> None:
        self._check = check

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        results = _standing_results(request.messages)
        if not results:
            return handler(request)
        with unstreamed():
            return self._checked(request, handler(request), results)

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        results = _standing_results(request.messages)
        if not results:
            return await handler(request)
        with unstreamed():
            return await asyncio.to_thread(self._checked, request, await handler(request), results)

    def _checked(self, request: ModelRequest, response: ModelResponse, results: list[_ToolResult]) -> ModelResponse:
        reply = response.result[-1]
        if not isinstance(reply, AIMessage) or reply.tool_calls or not reply.text.strip():
            return response
        text, evidence = str(reply.text), " ".join(each.text for each in results)
        asked = next((str(each.text) for each in reversed(request.messages) if isinstance(each, HumanMessage)), "")
        if _states_nothing(text, asked, evidence):
            return response
        said, _ = split_marks(text, evidence)  # they are a tool's own, and number no result
        question = asked[:MAX_QUESTION_CHARACTERS].strip() or None
        claims = self._check(said or text, [each.text for each in results], question)["claims"]
        kept = [claim["text"] for claim in claims if self._still_holds(claim, results, question)]
        verdict = {"grounded": len(kept) == len(claims), "dropped": len(claims) - len(kept)}
        update: dict[str, Any] = {"response_metadata": reply.response_metadata | {"selfrag_check": verdict}}
        if verdict["dropped"]:
            separator = "\n" if "\n" in text.strip() else " "
            update["content"] = f"{separator.join(kept)}\n\n{LEFT_OUT}" if kept else NOTHING_LEFT
        return replace(response, result=[*response.result[:-1], reply.model_copy(update=update)])

    def _still_holds(self, claim: CheckedClaim, results: list[_ToolResult], question: str | None) -> bool:
        """Where a later turn's result speaks of the same thing, it may have changed, so the later ones must agree."""
        if claim["support"] != "full":
            return False
        oldest_cited = min((results[number - 1].turn for number in claim["citations"]), default=results[-1].turn)
        last_spoken_of = max((each.turn for each in results if each.speaks_of(claim["text"])), default=oldest_cited)
        if last_spoken_of <= oldest_cited:
            return True
        later = [each.text for each in results if each.turn >= last_spoken_of]
        return self._check(claim["text"], later, question)["grounded"]


def _standing_results(messages: Sequence[AnyMessage]) -> list[_ToolResult]:
    """The tools' results, oldest first, without those that a later call has replaced."""
    calls: dict[str | None, ToolCall] = {}
    results: list[_ToolResult] = []
    turn = 0
    for message in messages:
        if isinstance(message, HumanMessage):
            turn += 1
        elif isinstance(message, AIMessage):
            calls |= {call["id"]: call for call in message.tool_calls}
        elif isinstance(message, ToolMessage):
            unknown = ToolCall(name=message.name or "", args={"call": message.tool_call_id}, id=None)
            call = calls.get(message.tool_call_id, unknown)
            result = _ToolResult(turn, call["name"], call["args"], str(message.text))
            results = [each for each in results if not result.replaces(each)] + [result]
    return results


def _states_nothing(reply: str, asked: str, results: str) -> bool:
    """A courtesy, or a question back. A word of its own could be the answer: "Approved!"."""
    is_a_courtesy = squeeze(reply) == checked_small_talk(reply) and bool(_COURTESY.search(reply))
    return is_a_courtesy or squeeze(reply) == checked_question_back(reply, asked, results)
