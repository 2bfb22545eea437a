"""The graph as a tool for an agent."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.constants import TAG_NOSTREAM
from pydantic import BaseModel, ConfigDict

from selfrag.errors import InputError
from selfrag.graph import Graph
from selfrag.records import Result
from selfrag.state.message import as_text

_DESCRIPTION = (
    "Answer a question from the user's documents. Pass one full question that stands alone. The reply is a "
    "checked answer with numbered sources, or a refusal. Keep the sources, and do not guess after a refusal."
)
_RIGHT_FORM = 'pass config={"configurable": {"search_kwargs": {"filter": {...}}}}, or give the agent that context'


class _Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str


class _StrictTool(StructuredTool):
    """LangChain drops the arguments that a tool does not know, and one of them could be a filter."""

    def invoke(self, input: Any, config: RunnableConfig | None = None, **unknown: Any) -> Any:
        _refuse_unknown(input, unknown)
        return super().invoke(input, config)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **unknown: Any) -> Any:
        _refuse_unknown(input, unknown)
        return await super().ainvoke(input, config)


def as_tool(graph: Graph, name: str = "ask_documents", description: str | None = None) -> BaseTool:
    """The graph as a tool for an agent. Its reply carries the citations or the refusal; its artifact is the result."""
    # The agent's own reply is what its consumers should see in the messages stream.
    quiet: RunnableConfig = {"tags": [TAG_NOSTREAM]}

    def ask(question: str) -> tuple[str, Result]:
        result = graph.invoke({"question": question}, quiet)["result"]
        return as_text(result), result

    async def aask(question: str) -> tuple[str, Result]:
        result = (await graph.ainvoke({"question": question}, quiet))["result"]
        return as_text(result), result

    return _StrictTool.from_function(
        ask, aask, name, description or _DESCRIPTION, args_schema=_Question, response_format="content_and_artifact"
    )


def _refuse_unknown(input: Any, arguments: dict[str, Any]) -> None:
    """A model's tool call is left to the schema, whose complaint goes back to the model."""
    unknown = list(arguments)
    if isinstance(input, dict) and input.get("type") != "tool_call":
        unknown += [key for key in input if key != "question"]
    if unknown:
        raise InputError(f"The tool takes a question, and no {unknown[0]!r}. For a filter, {_RIGHT_FORM}.")
