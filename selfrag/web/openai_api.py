"""Enough of OpenAI's chat API for chat front ends and OpenAI clients."""

import json
import time
import uuid
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import BaseModel, Field

from selfrag.errors import InputError
from selfrag.options import Options
from selfrag.records import Result, total_usage
from selfrag.state.message import as_text
from selfrag.web.bodies import Narrowing, example
from selfrag.web.chores import chore_reply
from selfrag.web.failures import OF_A_POST, OF_ANY_REQUEST, OpenAIFailure, failures
from selfrag.web.workers import Job, Workers

MODEL = "selfrag"


class Part(BaseModel):
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content) if isinstance(self.content, list) else self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(Narrowing):
    """Other fields, `model` among them, are ignored."""

    model_config = example(messages=[{"role": "user", "content": "What documents do you have?"}]) | {"extra": "ignore"}

    messages: list[Message] = Field(min_length=1)
    stream: bool | None = False
    stream_options: StreamOptions | None = None


def openai_routes(workers: Workers, asking: Callable[[dict[str, Any], Options], Job]) -> APIRouter:
    routes = APIRouter(prefix="/v1", tags=["OpenAI"], responses=failures(*OF_ANY_REQUEST, 401, shape=OpenAIFailure))

    @routes.get("/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [await model()]}

    @routes.get(f"/models/{MODEL}")
    async def model() -> dict[str, Any]:
        return {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}

    @routes.post("/chat/completions", responses=failures(*OF_A_POST, shape=OpenAIFailure))
    async def chat_completions(body: ChatRequest, request: Request) -> Response:
        """The reply is the checked text with its sources, or the refusal. The `selfrag` field holds the result."""
        *earlier, last = [each for each in body.messages if each.role not in ("system", "developer")] or body.messages
        if last.role != "user":
            raise InputError("The last message must be the user's.")
        history = [{"role": each.role, "content": each.text} for each in earlier]
        result: Result | None = None
        if (text := chore_reply(last.text, earlier[0].text if earlier else "")) is None:
            turn = {"question": last.text, "history": history}
            result = await workers.result(request, asking(turn, Options(search_kwargs=body.search_kwargs)))
        used = result["usage"] if result else total_usage()
        tokens_in, tokens_out = used["input_tokens"], used["output_tokens"]
        usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out, "total_tokens": tokens_in + tokens_out}
        head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": MODEL}
        message = {"role": "assistant", "content": as_text(result) if result else text}
        if not body.stream:
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            whole = head | {"object": "chat.completion", "choices": [choice], "usage": usage, "selfrag": result}
            return Response(json.dumps(whole), media_type="application/json")
        # Only checked text leaves, so there is nothing to send before the end; and an outage can still be a 503.
        chunks: list[dict[str, Any]] = [
            {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "selfrag": result},
        ]
        if body.stream_options and body.stream_options.include_usage:
            chunks.append({"choices": [], "usage": usage})
        lines = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
        return EventSourceResponse(format_sse_event(data_str=line) for line in [*lines, "[DONE]"])

    return routes
