"""Put one prompt to a chat model, and get one valid reply."""

import json
from collections.abc import Callable
from typing import Any

from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp
from pydantic import BaseModel

from selfrag.errors import OutageError, UnreadableReply
from selfrag.models.chat import failures, provider
from selfrag.models.chat.replies import Reply, json_schema, parse
from selfrag.models.chat.tokens import TokenCounter
from selfrag.roles import Meter
from selfrag.waiting import call, off_the_loop

Messages = list[tuple[str, str]]

OWN_SERVER_WINDOW = 4096  # Ollama's default, past which it cuts a prompt silently
UNKNOWN_MODEL_WINDOW = 8192
_REPAIR = "\n\nYour last reply could not be used ({}). Reply again, briefly, with only the JSON object."
_ENDINGS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_MOST_STALE_CONNECTIONS = 200
_OVERHEAD_TOKENS = 100  # the chat template and a repair note


class ChatClient:
    def __init__(self, model: Any, name: str, base_url: str | None, window: int | None) -> None:
        self.name = name
        self._model: Any = provider.connect(model, base_url, window) if isinstance(model, str) else model
        model = innermost(self._model)
        is_own_server = bool(getattr(model, "openai_api_base", None) or getattr(model, "base_url", None))
        known_window = getattr(model, "num_ctx", None) or (getattr(model, "profile", None) or {}).get(
            "max_input_tokens"
        )
        self.window: int = window or known_window or (OWN_SERVER_WINDOW if is_own_server else UNKNOWN_MODEL_WINDOW)
        self._is_openai = type(model).__module__.startswith("langchain_openai")
        self._counter = TokenCounter(getattr(model, "model_name", None) if self._is_openai else None)
        # A wrapper would lose its retries, fallbacks or arguments. The prompts ask for JSON in any case.
        self._takes_schemas = model is self._model
        self._structured: dict[type[BaseModel], Runnable[Any, Any]] = {}

    def fits(self, messages: Messages) -> bool:
        room = self.window - _reply_tokens(self.window) - _OVERHEAD_TOKENS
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
                prompt = [*messages[:-1], ("human", messages[-1][1] + _REPAIR.format(error))]

    async def _text(self, name: str, messages: Messages, shape: type[BaseModel], meter: Meter) -> str:
        reply = await self._call(name, messages, shape)
        tokens_in = reply.usage_metadata["input_tokens"] if reply.usage_metadata else 0
        meter.count(tokens_in, reply.usage_metadata["output_tokens"] if reply.usage_metadata else 0)
        # A word is at least a token. Counts below any real window come from servers that do not count.
        if 256 <= tokens_in < sum(len(text.split()) for _, text in messages):
            raise OutageError(
                f"{self.name}: the server cut the prompt to {tokens_in} tokens; "
                "give the server a larger window, or set --context-window to its real size."
            )
        endings = {str(reply.response_metadata.get(key)) for key in _ENDINGS}
        failures.raise_if_declined(reply, endings, self.name)
        if endings & {"length", "max_tokens", "MAX_TOKENS"}:
            raise UnreadableReply("the reply was cut off")
        return json.dumps(reply.tool_calls[0]["args"]) if reply.tool_calls else str(reply.text)

    async def _call(self, name: str, messages: Messages, shape: type[BaseModel]) -> AIMessage:
        # Under a node's own name, a wrapper's output would be streamed as the node's, in spite of the tag.
        config: RunnableConfig = {"tags": [TAG_NOSTREAM], "run_name": f"{name} call"}
        with_schema, stale = self._takes_schemas, 0
        while True:
            model = self._model
            try:
                asked = self._with_schema(shape) if with_schema else model
                if _is_set_up_for_sync_only(innermost(model)):
                    reply = await off_the_loop(asked.invoke, messages, config)
                else:
                    reply = await call(asked, "invoke", messages, config)
                if not with_schema:
                    self._takes_schemas = False  # only now is it sure that the schema was the trouble
                return (
                    reply
                    if isinstance(reply, AIMessage)
                    else AIMessage(reply if isinstance(reply, str) else json.dumps(reply, default=str))
                )
            except GraphBubbleUp:
                raise
            except Exception as error:
                if unusable := _unusable_reply(error):
                    return unusable
                # The SDK's pool holds connections from an earlier `asyncio.run`, and drops each as it fails.
                if _met_a_closed_loop(error) and (stale := stale + 1) < _MOST_STALE_CONNECTIONS:
                    continue
                rejected = failures.is_rejection(error)
                if rejected and "temperature" in str(error) and vars(model).get("temperature") is not None:
                    self._model, self._structured = model.model_copy(update={"temperature": None}), {}
                elif rejected and with_schema:
                    with_schema = False
                else:
                    # Not chained: the cause may hold the key.
                    raise failures.outage(error, self.name, innermost(model)) from None

    def _with_schema(self, shape: type[BaseModel]) -> Runnable[Any, Any]:
        model, structured = self._model, self._structured
        if not hasattr(model, "with_structured_output"):
            raise NotImplementedError
        if shape not in structured and self._is_openai:  # the same request, without a parser chain that we do not use
            schema = {"name": shape.__name__, "strict": True, "schema": json_schema(shape)}
            structured[shape] = model.bind(response_format={"type": "json_schema", "json_schema": schema})
        elif shape not in structured:
            # The model as it is bound, without the parser, which throws away JSON that comes as text.
            is_native = (getattr(model, "profile", None) or {}).get("structured_output")
            chain = model.with_structured_output(json_schema(shape), **({"method": "json_schema"} if is_native else {}))
            structured[shape] = getattr(chain, "first", chain)
        return structured[shape]


def innermost(model: Any) -> Any:
    """Inside `with_retry`, `with_fallbacks`, `bind` and `configurable_fields`."""
    fields = getattr(model, "__dict__", {})
    return next((innermost(fields[name]) for name in ("bound", "runnable", "default") if name in fields), model)


def _is_set_up_for_sync_only(model: Any) -> bool:
    """Its async call would go round the user's own HTTP client, or their subclass's `_generate`."""
    if getattr(model, "http_client", None) and not getattr(model, "http_async_client", None):
        return True
    defined = (vars(kind).keys() & {"_generate", "_agenerate"} for kind in type(model).__mro__)
    return next(filter(None, defined), None) == {"_generate"}


def _met_a_closed_loop(error: BaseException | None) -> bool:
    return error is not None and ("Event loop is closed" in str(error) or _met_a_closed_loop(error.__cause__))


def _reply_tokens(window: int) -> int:
    return min(window // 5, 4096)


def _unusable_reply(error: Exception) -> AIMessage | None:
    """Structured output raises where a plain call would return a cut-off reply."""
    if "Length" in type(error).__name__ and (usage := getattr(getattr(error, "completion", None), "usage", None)):
        counts = {"input_tokens": usage.prompt_tokens, "output_tokens": usage.completion_tokens}
        return AIMessage(
            "",
            usage_metadata={**counts, "total_tokens": usage.total_tokens},
            response_metadata={"finish_reason": "length"},
        )
    return AIMessage(error.llm_output or "") if isinstance(error, OutputParserException) else None
