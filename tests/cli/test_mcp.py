"""`selfrag mcp`, through the official client."""

import asyncio
import os
import threading
from concurrent.futures import Future
from contextlib import asynccontextmanager

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.server.mcpserver.exceptions import ToolError

from selfrag.api import make_runner
from selfrag.errors import InputError
from selfrag.mcp import server
from selfrag.service import Answerer
from tests.fakes import FACT, embeddings, openai_server
from tests.servers import BIN


@asynccontextmanager
async def connected(*flags):
    command = StdioServerParameters(command=str(BIN / "selfrag"), args=["mcp", *map(str, flags)], env=dict(os.environ))
    async with stdio_client(command) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


def test_the_four_tools(handbook):
    calls = [
        ("ask", {"question": "When are salaries paid?"}),
        ("ask", {"question": "Who won the World Cup?"}),
        ("search", {"query": "vpn", "k": 1}),
        ("check", {"answer": FACT, "passages": [FACT]}),
        ("documents", {}),
        ("ask", {"question": " "}),
    ]

    async def run():
        async with connected("--index", handbook.path) as session:
            return [await session.call_tool(*each) for each in calls]

    *results, empty = asyncio.run(run())
    answer, refusal, found, checked, listed = (each.structured_content for each in results)
    assert "25th" in answer["citations"][0]["quote"] and refusal["outcome"] == "refused"
    assert "vpn connect" in found["passages"][0]["text"] and checked["grounded"] and listed["count"] == 4
    assert empty.is_error and "question is empty" in empty.content[0].text


def test_the_handshake_does_not_wait_for_the_sync_and_documents_come_in_pages(docs):
    has_connected = threading.Event()

    async def run(url):
        async with connected("--docs", docs, "--embeddings", "openai:e", "--base-url", url) as session:
            has_connected.set()
            first = (await session.call_tool("documents", {"limit": 3})).structured_content
            rest = await session.call_tool("documents", {"limit": 3, "offset": first["next_offset"]})
            return first, rest.structured_content

    with openai_server(lambda body: embeddings(body) if has_connected.wait(60) else (400, {})) as (url, _):
        first, rest = asyncio.run(run(url))
    assert (first["count"], len(first["documents"]), rest["next_offset"]) == (4, 3, None)
    assert len({each["id"] for each in first["documents"] + rest["documents"]}) == 4


def test_a_tool_says_that_the_sync_is_under_way_or_why_it_failed(handbook, monkeypatch):
    monkeypatch.setattr("selfrag.mcp.SYNC_PATIENCE_SECONDS", 0.01)
    synced = Future()
    synced.set_running_or_notify_cancel()
    served = server(Answerer(make_runner(handbook.as_retriever())), synced)
    with pytest.raises(ToolError, match="still being indexed"):
        asyncio.run(served.call_tool("ask", {"question": "When are salaries paid?"}))
    synced.set_exception(InputError("No file could be read."))
    with pytest.raises(ToolError, match="No file could be read"):
        asyncio.run(served.call_tool("search", {"query": "vpn"}))
