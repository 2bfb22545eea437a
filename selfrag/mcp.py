"""The documents as tools for an agent, by the Model Context Protocol."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from selfrag.errors import SelfRagError
from selfrag.options import Options
from selfrag.service import Answerer
from selfrag.verify.answer import check_answer

MOST_LISTED = 500
SYNC_PATIENCE_SECONDS = 20  # clients commonly give a whole call 60
Where = dict[str, str | int | float | bool | list[str | int]] | None


class _StrictServer(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **options: Any) -> Any:
        """The library drops the arguments that a tool does not know, and one of them could be a filter."""
        for tool in await self.list_tools():
            unknown = sorted(arguments.keys() - tool.input_schema["properties"].keys())
            if tool.name == name and unknown:
                raise ToolError(f'{name} takes no {unknown[0]!r}; a filter goes in `filter`, as {{"team": "red"}}.')
        return await super().call_tool(name, arguments, *rest, **options)


def server(answerer: Answerer, synced: Future[None]) -> MCPServer:
    """It serves at once. The tools that read the index wait until it is `synced`."""
    runner, retriever, served = answerer.runner, answerer.index, _StrictServer("selfrag", log_level="WARNING")
    tool = served.tool(annotations=ToolAnnotations(read_only_hint=True))

    @tool
    async def ask(question: str, filter: Where = None) -> dict[str, Any]:
        """Answer one question from the user's documents, with checked citations. Do not guess after a refusal."""
        with _explained():
            await _wait_for(synced)
            result = await answerer.aask({"question": question}, Options(search_kwargs={"filter": filter}))
        return {key: value for key, value in result.items() if key != "trace"}

    @tool
    async def search(query: str, k: int = 8, filter: Where = None) -> dict[str, Any]:
        """The passages that a search finds, ungraded."""
        with _explained():
            await _wait_for(synced)
            wanted = retriever.filter.narrowed({"filter": filter})
            return {"passages": await asyncio.to_thread(retriever.shelf.search, query, min(k, 50), wanted)}

    @tool
    async def check(answer: str, passages: list[str], question: str | None = None) -> dict[str, Any]:
        """Judge, sentence by sentence, whether the passages support an answer."""
        with _explained():
            judge = runner.roles.groundedness
            return dict(await asyncio.to_thread(check_answer, judge, runner.options, answer, passages, question))

    @tool
    async def documents(
        filter: Where = None,
        offset: Annotated[int, Field(ge=0)] = 0,
        limit: Annotated[int, Field(ge=1, le=MOST_LISTED)] = 100,
    ) -> dict[str, Any]:
        """A page of the documents, and of the files that could not be read. For more, pass `next_offset` as offset."""
        with _explained():
            await _wait_for(synced)
            found = await asyncio.to_thread(retriever.shelf.listing, retriever.filter.narrowed({"filter": filter}))
        listed, unread, end = found["documents"], found["unread"], offset + limit
        return {
            "count": len(listed),
            "documents": listed[offset:end],
            "unread_count": len(unread),
            "unread": unread[offset:end],
            "next_offset": end if end < max(len(listed), len(unread)) else None,
        }

    return served


async def _wait_for(synced: Future[None]) -> None:
    """Half an index would refuse what the documents can answer. A sync that failed raises its error here."""
    try:
        await asyncio.wait_for(asyncio.wrap_future(synced), SYNC_PATIENCE_SECONDS)
    except TimeoutError:
        raise ToolError("The documents are still being indexed; try again in a minute.") from None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except SelfRagError as error:
        raise ToolError(str(error)) from None
