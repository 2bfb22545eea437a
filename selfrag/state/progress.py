"""What follows from the verdicts in the state. Nodes and edges ask here, so nothing is stored twice."""

from selfrag.plan import Reading, plan_of
from selfrag.records import Passage, Reason
from selfrag.state import Candidate, State
from selfrag.text.words import words
from selfrag.verify import CheckedSentence

MAX_ROUNDS = 2
GOOD_ENOUGH = 4  # a usefulness that ends the loop


def evidence(state: State) -> list[Passage]:
    return [state["passages"][n - 1] for n in state["relevance"]["relevant"]] if state["relevance"] else []


def has_new_evidence(state: State) -> bool:
    used = [passage for candidate in state["drafts"] for passage in candidate["passages"]]
    return any(passage not in used for passage in evidence(state))


def relevance_scores(state: State) -> dict[str, float]:
    scores = state["relevance"]["scores"] if state["relevance"] else []
    return {passage["id"]: score for passage, score in zip(state["passages"], scores, strict=False)}


def next_plan(state: State) -> list[Reading]:
    """The router's plan; then the latest that has something untried, or else the question. Empty if all was tried."""
    if state["round"] == 0:
        return plan_of(state["routing"])
    best = best_candidate(state)
    verdicts = [best and best["usefulness"], *state["drafts"], state["relevance"]]
    plans = [plan_of(verdict) for verdict in verdicts if verdict]
    plans.append(plan_of({"next_query": state["routing"]["question"]}))
    for plan in plans:
        untried = [reading for reading in plan if not _was_tried(state, reading)]
        if untried:
            return untried
    return []


def only_searches_again(state: State) -> bool:
    """Then a fallback retriever can take over, which it cannot for reading one of our files."""
    return state.get("round", 0) > 0 and all(reading["kind"] == "search" for reading in next_plan(state))


def _was_tried(state: State, reading: Reading) -> bool:
    if reading["kind"] != "search":
        return reading in state.get("reads", [])
    if state["turn"].get("has_fallback"):  # which has been asked nothing yet
        return False
    return any(words(query) == words(reading["query"]) for query in state["queries"])


def written(state: State, round: int) -> list[Candidate]:
    return [candidate for candidate in state["drafts"] if candidate["round"] == round and candidate["draft"]]


def supported(candidate: Candidate) -> list[CheckedSentence]:
    return [sentence for sentence in candidate["checked"] if sentence["support"] == "full"]


def dropped(candidate: Candidate) -> list[CheckedSentence]:
    return [sentence for sentence in candidate["checked"] if sentence["support"] != "full"]


def held_back(state: State) -> list[Candidate]:
    """First drafts that were sent back unrated. Their verified sentences stand if the redraft does no better."""
    first = written(state, state["round"] - 1)
    return [candidate for candidate in first if supported(candidate)] if all(map(dropped, first)) else []


def usefulness_of(candidate: Candidate | None) -> int:
    return candidate["usefulness"]["score"] if candidate and candidate["usefulness"] else 0


def goal(state: State) -> int:
    return max(GOOD_ENOUGH, state["turn"]["least_usefulness"])


def best_candidate(state: State) -> Candidate | None:
    """The best fully checked draft of either round: the most useful up to the goal, then by critique score."""
    rated = [candidate for candidate in state["drafts"] if candidate["usefulness"]]
    return max(rated, key=lambda each: (min(usefulness_of(each), goal(state)), each["critique"]), default=None)


def refusal_reason(state: State) -> Reason:
    """That of the last check that failed."""
    for step in reversed(state["trace"]):
        if step["decision"] == "asked back":
            break
        if step["decision"] in ("unreadable", "ambiguous"):
            return "ambiguous" if step["decision"] == "ambiguous" else "unverifiable"
        if step["node"] == "check_usefulness":
            return "not_useful"
        if step["node"] == "check_groundedness" and step["decision"] != "full":
            return "unsupported"
    return "no_evidence"
