"""Replace one role with your own object. selfrag/roles.py has all five."""

from pathlib import Path

from selfrag import Index, build_graph
from selfrag.roles import Inquiry, Route


class JargonRouter:
    def route(self, inquiry: Inquiry) -> Route:
        question = inquiry.question.replace("WFH", "work from home")
        return {"retrieve": "yes", "reason": "always search", "question": question}


index = Index(".selfrag")
index.sync(Path(__file__).parent / "handbook")
graph = build_graph(index.as_retriever(), roles={"router": JargonRouter()})

print(graph.invoke({"question": "How many days a week may employees WFH?"})["result"]["answer"])
