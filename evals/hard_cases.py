"""Forty model-written cases for the prompt-based loop, each with the outcome that it should have.

SELFRAG_MODEL=openai:gpt-5.4-mini python -m evals.hard_cases
"""

import re
import sys
from pathlib import Path

from evals.prepare import WORK
from evals.public_sets import Row, rows
from selfrag import Index, build_graph
from selfrag.records import Result
from selfrag.settings import setting

FOLDER = Path(__file__).with_name("hard")
CASES = list(rows(FOLDER / "cases.jsonl"))
PASS_MARK = 36


def hard_index() -> Index:
    index = Index(WORK / "hard")
    index.sync(FOLDER / "docs")
    return index


def is_as_it_should_be(case: Row, result: Result) -> bool:
    asked_back = result["refusal"] and result["refusal"]["reason"] == "ambiguous"

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, result["answer"], re.IGNORECASE))

    outcome = "ambiguous" if asked_back else result["outcome"]
    return (
        outcome == case["outcome"] and all(map(says, case.get("has", []))) and not any(map(says, case.get("lacks", [])))
    )


def main() -> None:
    if setting("model") == "local":
        sys.exit("Set SELFRAG_MODEL to the chat model to try.")
    graph, passed = build_graph(hard_index().as_retriever()), 0
    for case in CASES:
        result = graph.invoke({"question": case["question"], "history": case.get("history")})["result"]
        passed += (ok := is_as_it_should_be(case, result))
        print(f"{'ok  ' if ok else 'MISS'} {case['kind']}: {case['question']}")
        print(f"     {result['outcome']}: {result['answer']}")
    print(f"{passed} of {len(CASES)} came out as they should.")
    sys.exit(passed < PASS_MARK)


if __name__ == "__main__":
    main()
