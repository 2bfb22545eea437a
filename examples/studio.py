"""The graph that `langgraph dev` serves in a clone: over SELFRAG_INDEX, or else the example handbook."""

from pathlib import Path

from selfrag import Index, build_graph
from selfrag.settings import setting

if setting("index"):
    index = Index()
else:
    index = Index(Path(__file__).parent / ".selfrag")
    index.sync(Path(__file__).parent / "handbook")

graph = build_graph(index.as_retriever(), show_drafts=True)
