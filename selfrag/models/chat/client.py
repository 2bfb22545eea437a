"""Put one prompt to a chat model, and get one valid reply."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp
from pydantic import BaseModel

from selfrag.errors import OutageError, UnreadableReply
from selfrag.models.chat.connection import GivenModel, Messages, NamedModel, Request, is_openai
from selfrag.models.chat.endings import raise_unless_finished
from selfrag.models.chat.replies import Reply, parse
from selfrag.models.chat.tokens import TokenCounter
from selfrag.models.providers import failures
from selfrag.outbound import own_server
from selfrag.roles import Meter
from selfrag.waiting import call

__all__ = ["ChatClient", "Messages"]

OWN_SERVER_WINDOW = 4096  # Ollama's default, past which it cuts a prompt silently
UNKNOWN_MODEL_WINDOW = 8192
_OVERHEAD_TOKENS = 100  # the chat template and a repair note
_MOST_REPLY_TOKENS = 4096
_REPAIR = "\n\nYour last reply could not be used ({}). Reply again, briefly, with only the JSON object."
_WRITING = "generate"  # the one prompt that is not a judgement

_SCHEMA_WORDS = ("response_format", "schema", "grammar", "structured", "tool", "output_config", "outputconfig")
_MOST_SCHEMA_FAILURES = 3  # in a row, from a server that does not say what it dislikes

_LEAST_REAL_COUNT = 256  # a count below any real window comes from a server that does not count
_USUAL_WINDOWS = [2**power for power in range(11, 18)]  # 2,048 to 131,072
_NEAR = 8  # tokens, since a server that cuts a prompt may keep a few more or fewer than its window
_PADDING = "\n\nReply with only the JSON object." * 5  # longer than twice _NEAR


class ChatClient:
    def __init__(self, model: Any, name: str, base_url: str | None, window: int | None) -> None:
        self.name = name
        self._connection = NamedModel(model, base_url, window) if isinstance(model, str) else GivenModel(model)
        inner = self._connection.model
        self._is_on_own_server = _is_on_own_server(inner)
        fallback_window = OWN_SERVER_WINDOW if self._is_on_own_server else UNKNOWN_MODEL_WINDOW
        self.window: int = window or _stated_window(inner) or fallback_window
        self._counter = TokenCounter(getattr(inner, "model_name", None) if is_openai(inner) else None)
        self._takes_schemas = self._connection.takes_schemas
        self._schema_failures = 0
        self._left_out: frozenset[str] = frozenset()

    def fits(self, messages: Messages) -> bool:
        reply_tokens = min(self.window // 5, _MOST_REPLY_TOKENS)
        room = self.window - reply_tokens - _OVERHEAD_TOKENS
        return self._counter.fits("\n".join(text for _, text in messages), room)

    async def ask(
        self,
        name: str,
        messages: Messages,
        shape: type[Reply],
        meter: Meter,
        check: Callable[[Reply], None] | None = None,
    ) -> Reply:
        """`check` raises UnreadableReply for a reply that has the right shape but makes no sense."""
        prompt = messages
        while True:
            try:
                reply = parse(await self._text(name, prompt, shape, meter), shape)
                if check:
                    check(reply)
                return reply
            except UnreadableReply as error:
                if not meter.take_repair():
                    raise
                prompt = _followed_by(messages, _REPAIR.format(error))

    async def _text(self, name: str, messages: Messages, shape: type[BaseModel], meter: Meter) -> str:
        reply = await self._counted_call(name, messages, shape, meter)
        tokens_read = _tokens_read(reply)
        word_count = sum(len(text.split()) for _, text in messages)
        was_cut = _LEAST_REAL_COUNT <= tokens_read < word_count  # a word is at least a token
        if not was_cut and self._may_have_been_cut_to(tokens_read) and meter.take_repair():
            # A prompt can be that long by chance. If so, a longer one is counted as longer.
            longer = await self._counted_call(name, _followed_by(messages, _PADDING), shape, meter)
            was_cut = self._may_have_been_cut_to(_tokens_read(longer))
        if was_cut:
            raise OutageError(
                f"{self.name}: the server cut the prompt to {tokens_read} tokens; "
                "give the server a larger window, or set --context-window to its real size."
            )
        raise_unless_finished(reply, self.name)
        return json.dumps(reply.tool_calls[0]["args"]) if reply.tool_calls else str(reply.text)

    def _may_have_been_cut_to(self, tokens_read: int) -> bool:
        """True for 4,095, and false for 3,500. A provider rejects a prompt that is too long, and cuts none."""
        return self._is_on_own_server and any(abs(tokens_read - window) <= _NEAR for window in _USUAL_WINDOWS)

    async def _counted_call(self, name: str, messages: Messages, shape: type[BaseModel], meter: Meter) -> AIMessage:
        # Under a node's own name, a wrapper's output would be streamed as the node's, in spite of the tag.
        config: RunnableConfig = {"tags": [TAG_NOSTREAM], "run_name": f"{name} call"}
        schema = shape if self._takes_schemas else None
        reply = await self._call(Request(messages, schema, name != _WRITING, self._left_out, config))
        meter.count(_tokens_read(reply), reply.usage_metadata["output_tokens"] if reply.usage_metadata else 0)
        return reply

    async def _call(self, request: Request) -> AIMessage:
        """Send the request, and again without whatever part of it the server rejects."""
        try:
            reply = _as_message(await call(self._connection, "invoke", request))
        except GraphBubbleUp:
            raise
        except Exception as error:
            failure = error
        else:
            if request.schema:
                self._schema_failures = 0
            return reply
        unusable = _reply_behind(failure)
        if unusable:
            return unusable
        rejected = self._rejected_argument(failure, request)
        if rejected:
            self._left_out |= {rejected}
            return await self._call(replace(request, left_out=request.left_out | {rejected}))
        if request.schema and failures.is_rejection(failure):
            reply = await self._call(replace(request, schema=None))
            self._note_schema_failure(failure)  # only now, when the same prompt has passed without one
            return reply
        raise failures.outage(failure, self.name, self._connection.model) from None  # the cause may hold the key

    def _rejected_argument(self, error: Exception, request: Request) -> str | None:
        if failures.status_of(error) not in (400, 422):
            return None
        return self._connection.argument_named_in(str(error).lower(), request)

    def _note_schema_failure(self, error: Exception) -> None:
        """Stop sending schemas if the server blamed this one, or keeps failing on them. One 400 can be chance."""
        self._schema_failures += 1
        is_blamed = isinstance(error, NotImplementedError) or any(word in str(error).lower() for word in _SCHEMA_WORDS)
        if is_blamed or self._schema_failures >= _MOST_SCHEMA_FAILURES:
            self._takes_schemas = False


def _is_on_own_server(model: Any) -> bool:
    """Whether the user runs the model. An endpoint of theirs on Azure or Bedrock leads to a hosted one."""
    if hasattr(model, "azure_endpoint") or hasattr(model, "bedrock_client"):
        return False
    is_ollama = hasattr(model, "num_ctx")
    return is_ollama or bool(own_server(model))


def _stated_window(model: Any) -> int | None:
    profile = getattr(model, "profile", None) or {}
    return getattr(model, "num_ctx", None) or profile.get("max_input_tokens")


def _followed_by(messages: Messages, note: str) -> Messages:
    *earlier, (role, text) = messages
    return [*earlier, (role, text + note)]


def _tokens_read(reply: AIMessage) -> int:
    return reply.usage_metadata["input_tokens"] if reply.usage_metadata else 0


def _as_message(output: object) -> AIMessage:
    """A chain may give text, or a reply that it has parsed, in place of a message."""
    if isinstance(output, AIMessage):
        return output
    return AIMessage(output if isinstance(output, str) else json.dumps(output, default=str))


def _reply_behind(error: Exception) -> AIMessage | None:
    """The reply that a plain call would have returned, where a call with a schema raises: it is cut off, or no JSON."""
    if isinstance(error, OutputParserException):
        return AIMessage(error.llm_output or "")
    completion = getattr(error, "completion", None)  # of OpenAI's LengthFinishReasonError
    if not completion or completion.choices[0].finish_reason != "length":
        return None
    reply = AIMessage("", response_metadata={"finish_reason": "length"})
    if completion.usage:
        reply.usage_metadata = {
            "input_tokens": completion.usage.prompt_tokens,
            "output_tokens": completion.usage.completion_tokens,
            "total_tokens": completion.usage.total_tokens,
        }
    return reply
