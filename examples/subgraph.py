"""The graph as a node of your own, over a langchain-community retriever. It shares `messages` and `result`."""

from dataclasses import dataclass

from langchain_community.retrievers import BM25Retriever
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime

from selfrag import Result, build_graph


class Desk(MessagesState, total=False):
    result: Result
    ticket: str


@dataclass
class Caller:
    team: str


def open_ticket_if_refused(state: Desk, runtime: Runtime[Caller]) -> dict[str, str]:
    refused = state["result"]["outcome"] == "refused"
    return {"ticket": f"{runtime.context.team}: {state['result']['question']}" if refused else ""}


retriever = BM25Retriever.from_texts(["The office opens at 08:00.", "Visitors sign in at the front desk."])
host = StateGraph(Desk, Caller)
host.add_node("documents", build_graph(retriever))
host.add_node(open_ticket_if_refused)
host.add_edge(START, "documents")
host.add_edge("documents", "open_ticket_if_refused")
desk = host.compile(InMemorySaver())

thread: RunnableConfig = {"configurable": {"thread_id": "1"}}
for question in ("When does the office open?", "Who repairs the coffee machine?"):
    state = desk.invoke(Desk(messages=[HumanMessage(question)]), thread, context=Caller("facilities"))
    print(state["ticket"] or state["result"]["answer"])
