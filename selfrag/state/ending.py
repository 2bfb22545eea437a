"""What the three last nodes share: the result, and the one message that a turn appends."""

from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage

from selfrag.records import Outcome, Result, describe_place, total_usage
from selfrag.state import State
from selfrag.state.progress import evidence
from selfrag.state.turn import MEMORY_KEY
from selfrag.text.clean import shorten


def ending(state: State, outcome: Outcome, answer: str, **fields: Any) -> dict[str, Any]:
    result: Result = {
        "question": state["turn"]["asked"],
        "outcome": outcome,
        "answer": answer,
        "citations": [],
        "claims": [],
        "usefulness": None,
        "missing": None,
        "dropped": 0,
        "refusal": None,
        "rounds": state["round"],
        "trace": [],  # the graph fills these in once the last step is timed
        "usage": total_usage(state["trace"]),
        "ms": 0.0,
        "notes": [],
        **fields,  # type: ignore[typeddict-item]
    }
    memory = {
        "asked": state["turn"]["asked"],
        "question": state["routing"]["question"],
        "searched": outcome != "direct",
        "evidence": evidence(state),
        "version": state["turn"]["collection"]["version"],
    }
    message = AIMessage(as_text(result), id=str(uuid4()), response_metadata={MEMORY_KEY: memory})
    return {"result": result, "messages": [message]}


def as_text(result: Result) -> str:
    """The result for a reader who sees only text: a chat window or an agent."""
    parts = [result["answer"]]
    if result["missing"] and result["outcome"] == "answered":
        parts.append(f"Not answered: {result['missing']}")
    if result["citations"]:
        lines = [
            f'[{each["n"]}] {describe_place(each)}: "{shorten(each["quote"], 300)}"' for each in result["citations"]
        ]
        parts.append("\n".join(["Sources:", *lines]))
    if result["refusal"] and (findings := result["refusal"]["findings"]):
        lines = [f'- {describe_place(each)} ({each["why"]}): "{shorten(each["quote"], 300)}"' for each in findings]
        parts.append("\n".join(["Nearest findings:", *lines]))
    return "\n\n".join(parts)
