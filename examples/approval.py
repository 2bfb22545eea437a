"""Your own last step: a person approves each answer before it is released."""

from pathlib import Path

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from selfrag import Index, Result, build_graph


def approve(result: Result) -> Result:
    """It runs again from the top when the thread is resumed, and `interrupt` then returns the person's decision."""
    if result["outcome"] != "answered" or interrupt(result["answer"]):
        return result
    return {**result, "outcome": "direct", "answer": "A colleague will reply to you.", "citations": [], "claims": []}


index = Index(".selfrag")
index.sync(Path(__file__).parent / "handbook")
graph = build_graph(index.as_retriever(), checkpointer=InMemorySaver(), before_release=approve)
thread: RunnableConfig = {"configurable": {"thread_id": "1"}}

for question, is_approved in (("When are salaries paid?", True), ("How long is parental leave?", False)):
    paused = graph.invoke({"question": question}, thread)
    print("To approve:", paused["__interrupt__"][0].value)
    print("Released:", graph.invoke(Command(resume=is_approved), thread)["result"]["answer"])
