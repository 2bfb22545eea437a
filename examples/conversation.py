"""A thread that outlives the process. It needs the package langgraph-checkpoint-sqlite."""

from pathlib import Path

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver

from selfrag import Index, build_graph

index = Index(".selfrag")
index.sync(Path(__file__).parent / "handbook")

with SqliteSaver.from_conn_string("threads.sqlite3") as saver:
    graph = build_graph(index.as_retriever(), checkpointer=saver)
    thread: RunnableConfig = {"configurable": {"thread_id": "1"}}
    for message in ("How much notice must employees give?", "and for contractors?", "Thanks!"):
        print(graph.invoke({"messages": [("user", message)]}, thread)["result"]["answer"])
