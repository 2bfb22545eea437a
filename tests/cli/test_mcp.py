"""`selfrag mcp`, through the official client."""

import asyncio
import os

from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.fakes import FACT
from tests.servers import BIN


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
        server = StdioServerParameters(
            command=str(BIN / "selfrag"), args=["mcp", "--index", str(handbook.path)], env=dict(os.environ)
        )
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return [await session.call_tool(*each) for each in calls]

    *results, empty = asyncio.run(run())
    answer, refusal, found, checked, listed = (each.structured_content for each in results)
    assert "25th" in answer["citations"][0]["quote"] and refusal["outcome"] == "refused"
    assert "vpn connect" in found["passages"][0]["text"] and checked["grounded"] and listed["count"] == 4
    assert empty.is_error and "question is empty" in empty.content[0].text
