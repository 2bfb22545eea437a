"""Show steps as they happen, then the checked text. `astream`, `ainvoke` and `batch` work as well."""

from pathlib import Path
from typing import Any

from selfrag import Index, build_graph

index = Index(".selfrag")
index.sync(Path(__file__).parent / "handbook")
graph = build_graph(index.as_retriever())

event: Any
for mode, event in graph.stream({"question": "When are salaries paid?"}, stream_mode=["custom", "messages"]):
    if mode == "custom":
        print(f"{event['node']}: {event['decision']}")
    else:
        message, _ = event
        print(message.text)
