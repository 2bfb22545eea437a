"""What the three last nodes share."""

from collections.abc import Sequence
from typing import Any

from selfrag.records import Outcome, Result, total_usage
from selfrag.state import State


def ending(state: State, outcome: Outcome, answer: str, **fields: Any) -> dict[str, Any]:
    result: Result = {
        "question": state["turn"]["asked"],
        "outcome": outcome,
        "answer": answer,
        "citations": [],
        "claims": [],
        "usefulness": None,
        "missing": None,
        "coverage": None,
        "dropped": 0,
        "refusal": None,
        "rounds": state["round"],
        "trace": [],  # the graph fills these in once the last step is timed
        "usage": total_usage(state["trace"]),
        "ms": 0.0,
        "notes": [],
        **fields,  # type: ignore[typeddict-item]
    }
    return {"result": result}


def as_sentences(remarks: Sequence[str | None]) -> str | None:
    """One remark as it is, and several each with a full stop."""
    said = [remark for remark in remarks if remark]
    if len(said) < 2:
        return said[0] if said else None
    return " ".join(f"{remark.rstrip('.')}." for remark in said)
