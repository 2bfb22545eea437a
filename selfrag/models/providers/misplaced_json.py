"""HTTP clients for OpenAI's protocol that find a reply's JSON where a server has misplaced it.

Given a schema and a reasoning model, LM Studio can leave `content` empty and put the JSON in `reasoning_content`.
LangChain drops that field, so the reply is mended before LangChain reads it.
"""

import json
from typing import Any

import openai


class Client(openai.DefaultHttpxClient):
    def send(self, request: Any, **options: Any) -> Any:
        response = super().send(request, **options)
        return response if options.get("stream") else _mended(response)


class AsyncClient(openai.DefaultAsyncHttpxClient):
    async def send(self, request: Any, **options: Any) -> Any:
        response = await super().send(request, **options)
        return response if options.get("stream") else _mended(response)


def _mended(response: Any) -> Any:
    """Only reasoning that is one JSON object, and nothing else, is a reply: a verdict amid thoughts is not final."""
    try:
        body = response.json()
        message = body["choices"][0]["message"]
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        if (message.get("content") or "").strip() or not isinstance(json.loads(reasoning), dict):
            return response
    except (ValueError, LookupError, TypeError, AttributeError):  # no completion, no reasoning, or not JSON
        return response
    message["content"] = reasoning
    headers = {"Content-Type": "application/json"}
    return type(response)(response.status_code, headers=headers, content=json.dumps(body), request=response.request)
