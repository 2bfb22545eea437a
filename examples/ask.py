"""Index a folder and ask it a question."""

from pathlib import Path

from selfrag import Index, build_graph

index = Index(".selfrag")
index.sync(Path(__file__).parent / "handbook")
graph = build_graph(index.as_retriever())

result = graph.invoke({"question": "How many characters must a password have?"})["result"]
print(result["answer"])
for citation in result["citations"]:
    print(citation["n"], citation["source"], citation["section"])
