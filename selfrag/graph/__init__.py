"""The whole loop."""

from collections.abc import Hashable

from langgraph.graph import END, START
from langgraph.types import Checkpointer

from selfrag.graph import edges
from selfrag.graph.compiled import Builder, Graph
from selfrag.graph.runner import Runner
from selfrag.nodes.answer import answer
from selfrag.nodes.check_usefulness import check_usefulness
from selfrag.nodes.generate import generate
from selfrag.nodes.grade_passages import grade_passages
from selfrag.nodes.refuse import refuse
from selfrag.nodes.reply_directly import reply_directly
from selfrag.nodes.route import route
from selfrag.state.message import offer_content_blocks

__all__ = ["Graph", "wire"]


def wire(runner: Runner, checkpointer: Checkpointer = None) -> Graph:
    offer_content_blocks()
    graph = Builder(runner)
    graph.add_node("route", runner.first_node(route))
    graph.add_node("retrieve", runner.retrieve_node())
    graph.add_node("check_groundedness", runner.checking_node())
    for node in (grade_passages, generate, check_usefulness, answer, refuse, reply_directly):
        graph.add_node(node.__name__, runner.node(node))

    settle: dict[Hashable, str] = {"a draft passed": "answer", "none passed": "refuse"}
    retry = settle | {"search again": "retrieve"}
    graph.add_edge(START, "route")
    graph.add_conditional_edges(
        "route", edges.after_route, {"search": "retrieve", "continue": "grade_passages", "no search": "reply_directly"}
    )
    graph.add_edge("retrieve", "grade_passages")
    graph.add_conditional_edges("grade_passages", edges.after_grading, retry | {"relevant": "generate"})
    graph.add_conditional_edges(
        "generate",
        edges.after_generating,
        retry | {"drafted": "check_groundedness", "keep the first": "check_usefulness"},
    )
    graph.add_conditional_edges(
        "check_groundedness",
        edges.after_groundedness,
        settle | {"supported": "check_usefulness", "redraft": "generate"},
    )
    graph.add_conditional_edges("check_usefulness", edges.after_usefulness, retry)
    graph.add_edge("answer", END)
    graph.add_edge("reply_directly", END)
    if runner.pauses_to_ask_back:
        graph.add_conditional_edges("refuse", edges.after_refusing, {"the user replied": "retrieve", "refused": END})
    else:
        graph.add_edge("refuse", END)
    return graph.finish(checkpointer)
