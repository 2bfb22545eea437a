"""Put one prompt to a chat model, and get one valid reply."""

import json
from collections.abc import Callable
from typing import Any

from langchain_core.exceptions import ModelInvalidRequestError, ModelRefusalError, OutputParserException
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from pydantic import BaseModel

from selfrag.errors import OutageError, UnreadableReply
from selfrag.models.chat import provider
from selfrag.models.chat.replies import Reply, json_schema, parse
from selfrag.models.chat.tokens import TokenCounter
from selfrag.roles import Meter

Messages = list[tuple[str, str]]

OWN_SERVER_WINDOW = 4096  # Ollama's default, past which it cuts a prompt silently
UNKNOWN_MODEL_WINDOW = 8192
_REPAIR = "\n\nYour last reply could not be used ({}). Reply again, briefly, with only the JSON object."
_OVERHEAD_TOKENS = 100  # the chat template and a repair note


class ChatClient:
    def __init__(self, model: str | BaseChatModel, name: str, base_url: str | None, window: int | None) -> None:
        self.name = name
        if isinstance(model, str):
            # A small model on one's own server can ramble until its window is full.
            cap = _reply_tokens(window or OWN_SERVER_WINDOW) if base_url else None
            model = provider.connect(model, base_url, cap)
        self._model = model
        is_own_server = bool(getattr(model, "openai_api_base", None) or getattr(model, "base_url", None))
        known_window = (getattr(model, "profile", None) or {}).get("max_input_tokens")
        self.window: int = window or known_window or (OWN_SERVER_WINDOW if is_own_server else UNKNOWN_MODEL_WINDOW)
        self._is_openai = type(model).__module__.startswith("langchain_openai")
        self._counter = TokenCounter(getattr(model, "model_name", None) if self._is_openai else None)
        self._takes_schemas = True
        self._structured: dict[type[BaseModel], Runnable[Any, Any]] = {}

    def fits(self, messages: Messages) -> bool:
        room = self.window - _reply_tokens(self.window) - _OVERHEAD_TOKENS
        return self._counter.fits("\n".join(text for _, text in messages), room)

    def ask(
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
                reply = parse(self._text(name, prompt, shape, meter), shape)
                if check:
                    check(reply)
                return reply
            except UnreadableReply as error:
                if not meter.take_repair():
                    raise
                prompt = [*messages[:-1], ("human", messages[-1][1] + _REPAIR.format(error))]

    def _text(self, name: str, messages: Messages, shape: type[BaseModel], meter: Meter) -> str:
        reply = self._call(name, messages, shape)
        tokens_in = reply.usage_metadata["input_tokens"] if reply.usage_metadata else 0
        meter.count(tokens_in, reply.usage_metadata["output_tokens"] if reply.usage_metadata else 0)
        # A word is at least a token. Counts below any real window come from servers that do not count.
        if 256 <= tokens_in < sum(len(text.split()) for _, text in messages):
            raise OutageError(
                f"{self.name}: the server cut the prompt to {tokens_in} tokens; "
                "give the server a larger window, or set --context-window to its real size."
            )
        endings = {reply.response_metadata.get(key) for key in ("finish_reason", "stop_reason", "done_reason")}
        if endings & {"length", "max_tokens", "MAX_TOKENS"}:
            raise UnreadableReply("the reply was cut off")
        return json.dumps(reply.tool_calls[0]["args"]) if reply.tool_calls else str(reply.text)

    def _call(self, name: str, messages: Messages, shape: type[BaseModel]) -> AIMessage:
        config: RunnableConfig = {"tags": [TAG_NOSTREAM], "run_name": name}
        with_schema = self._takes_schemas
        while True:
            model = self._model
            try:
                if with_schema:
                    reply = self._with_schema(shape).invoke(messages, config)
                else:
                    reply = model.invoke(messages, config)
                    self._takes_schemas = False  # only now is it sure that the schema was the trouble
                return reply if isinstance(reply, AIMessage) else AIMessage(str(reply))
            except Exception as error:
                if unusable := _unusable_reply(error):
                    return unusable
                rejected = _is_rejection(error)
                if rejected and "temperature" in str(error) and getattr(model, "temperature", None) is not None:
                    self._model, self._structured = model.model_copy(update={"temperature": None}), {}
                elif rejected and with_schema:
                    with_schema = False
                else:
                    # Not chained: the cause may hold the key.
                    raise provider.outage(error, self.name, model) from None

    def _with_schema(self, shape: type[BaseModel]) -> Runnable[Any, Any]:
        model, structured = self._model, self._structured
        if not hasattr(model, "with_structured_output"):
            raise NotImplementedError
        if shape not in structured and self._is_openai:  # the same request, without a parser chain that we do not use
            schema = {"name": shape.__name__, "strict": True, "schema": json_schema(shape)}
            structured[shape] = model.bind(response_format={"type": "json_schema", "json_schema": schema})
        elif shape not in structured:
            structured[shape] = model.with_structured_output(json_schema(shape), include_raw=True) | _raw
        return structured[shape]


def _raw(output: Any) -> Any:
    return output["raw"]


def _reply_tokens(window: int) -> int:
    return min(window // 5, 4096)


def _is_rejection(error: Exception) -> bool:
    """Whether the request's form, rather than the server, is at fault."""
    if provider.is_overflow(error):
        return False
    status = provider.status_of(error)
    blames_schema = status == 500 and any(word in str(error) for word in ("response_format", "schema", "grammar"))
    return (
        isinstance(error, NotImplementedError | ModelInvalidRequestError)
        or status in (400, 415, 422, 501)
        or blames_schema
    )


def _unusable_reply(error: Exception) -> AIMessage | None:
    """Structured output raises where a plain call would return a cut-off or refused reply."""
    if usage := getattr(getattr(error, "completion", None), "usage", None):
        counts = {"input_tokens": usage.prompt_tokens, "output_tokens": usage.completion_tokens}
        return AIMessage(
            "",
            usage_metadata={**counts, "total_tokens": usage.total_tokens},
            response_metadata={"finish_reason": "length"},
        )
    if isinstance(error, OutputParserException):
        return AIMessage(error.llm_output or "")
    return AIMessage("") if isinstance(error, ModelRefusalError) or "FinishReason" in type(error).__name__ else None
