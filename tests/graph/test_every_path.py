"""Drive the real graph and prompts through every sequence of verdicts, and check the loop's promises on each."""

import json
import re
from collections import Counter
from contextlib import closing
from functools import partial

import pytest

from selfrag import OutageError, build_graph
from tests.fakes import FACT, Scripted, Unchanging, endless_retriever

TRUE, REWORDED, INVENTED = FACT, "The leave is 25 days.", "Leave is also unlimited."
VERDICTS = {
    "route": ["search", "continue", "chat"],
    "grade_passages": ["sufficient", "conflicting", "some", "some, no query", "nothing", "ambiguous", "garbage"],
    "generate": ["drafts", "abstains", "garbage"],
    "check_groundedness": ["both", "first", "neither", "garbage"],
    "check_usefulness": [5, 3, 2, "garbage"],
}


class Walk:
    """Follows `prefix`, then takes each first verdict. `advance` moves to the next untried sequence."""

    def __init__(self):
        self.prefix, self.taken, self.rated, self.outage_at, self.calls = [], [], [], None, 0
        self.is_side_by_side = self.is_rated_in_vain = False
        self.wasted = 0

    async def in_turn(self, check, rating):
        """In place of the first draft's two checks side by side, so that the verdicts come in one order."""
        self.is_side_by_side = True
        with closing(rating):
            checked = await check
            self.is_side_by_side = False
            return checked, await rating

    def reply(self, name, prompt):
        self.calls += 1
        if self.calls == self.outage_at:
            raise ConnectionError("down")
        if "could not be used" in prompt:  # repairs that succeed are the same as a first reply that does
            return "garbage"
        if name == "check_usefulness" and self.is_rated_in_vain:
            self.is_rated_in_vain, self.wasted = False, self.wasted + 1
            return {"score": 5}
        position = len(self.taken)
        choice = self.prefix[position] if position < len(self.prefix) else 0
        self.taken.append((name, choice))
        verdict = VERDICTS[name][choice]
        if name == "check_usefulness":
            self.rated.append((verdict, prompt.split("<answer>\n")[1].split("\n</answer>")[0].split("\n")))
        if name == "check_groundedness":
            self.is_rated_in_vain = self.is_side_by_side and verdict != "both"
        return reply_for(name, verdict, f"query {position}", prompt)

    def advance(self):
        while self.taken:
            name, choice = self.taken.pop()
            if choice + 1 < len(VERDICTS[name]):
                self.prefix = [each for _, each in self.taken] + [choice + 1]
                self.taken, self.rated, self.calls, self.wasted = [], [], 0, 0
                return True
        return False


def reply_for(name, verdict, query, prompt):
    if verdict == "garbage":
        return "I think so."
    if name == "route":
        return {"action": verdict, "text": "Hello."}
    if name == "grade_passages":
        return {
            "relevant": [] if verdict == "nothing" else [prompt.count("<passage id=")],
            "verdict": verdict if verdict in ("sufficient", "conflicting", "ambiguous") else "insufficient",
            "next_query": "" if verdict == "some, no query" else query,
        }
    if name == "generate":
        sentences = [{"text": text, "cites": [1]} for text in (REWORDED if "<rejected" in prompt else TRUE, INVENTED)]
        return {"sentences": sentences if verdict == "drafts" else [], "next_query": query}
    if name == "check_groundedness":
        first = {"id": 1, "quotes": ["25 days"], "support": "none" if verdict == "neither" else "full"}
        second = {"id": 2, "quotes": ["25 days"], "support": "full" if verdict == "both" else "partial"}
        return {"sentences": [first, second]}
    return {"score": verdict, "missing": "the rest" if verdict < 4 else "", "next_query": query}


@pytest.fixture
def walking_graph(monkeypatch):
    walk = Walk()
    monkeypatch.setattr("selfrag.nodes.check_groundedness.both", walk.in_turn)
    model = Scripted(**{name: partial(walk.reply, name) for name in VERDICTS})
    return walk, model, build_graph(Unchanging(), model)


def test_the_promises_hold_on_every_sequence_of_verdicts(walking_graph):
    walk, model, graph = walking_graph
    earlier = build_graph(endless_retriever(), Scripted()).invoke({"question": "Is there leave?"})["messages"]
    endings, most_calls = Counter(), 0
    while True:
        model.calls.clear()
        state = graph.invoke({"question": "How much leave?", "messages": earlier})
        result, verdicts = state["result"], [(name, VERDICTS[name][choice]) for name, choice in walk.taken]
        repairs = len(model.calls) - len(verdicts) - walk.wasted
        assert result["rounds"] <= 2 and max(step["round"] for step in result["trace"]) == result["rounds"], verdicts
        assert len(verdicts) + walk.wasted <= 9 and repairs <= 2, verdicts
        assert result["usage"]["model_calls"] == len(model.calls), verdicts
        gradings = Counter(step["round"] for step in result["trace"] if step["node"] == "grade_passages")
        assert set(gradings.values()) <= {1} and sum(name == "grade_passages" for name, _ in verdicts) <= 2, verdicts
        assert (result["trace"][0]["decision"] == "continue") == (verdicts[0][1] == "continue"), verdicts

        rated = [(score, texts) for score, texts in walk.rated if score != "garbage"]
        best = max((score for score, _ in rated), default=0)
        assert (result["outcome"] == "answered") == (best >= 3), verdicts
        if best >= 3:
            last_grading = [verdict for name, verdict in verdicts if name == "grade_passages"][-1]
            is_partial = best == 3 or last_grading not in ("sufficient", "conflicting", "ambiguous")
            assert result["usefulness"] == best and bool(result["missing"]) == is_partial, verdicts
            assert (best, [claim["text"] for claim in result["claims"]]) in rated, verdicts
            assert re.sub(r" \[\d\]", "", result["answer"]) == " ".join(claim["text"] for claim in result["claims"])
        checks = [verdict for name, verdict in verdicts if name == "check_groundedness"]
        if "both" not in checks:
            assert INVENTED not in json.dumps(result) + state["messages"][-1].text, verdicts
        # A second round never leaves less: what the first verified is rated too, unless the second met the goal.
        if checks[:1] in (["both"], ["first"]) and best < 5:
            assert any(texts[0] == TRUE for _, texts in walk.rated), verdicts
        if result["refusal"] and verdicts[-1][1] == "garbage" and not rated:
            assert result["refusal"]["reason"] == "unverifiable", verdicts

        endings[result["refusal"]["reason"] if result["refusal"] else result["outcome"]] += 1
        most_calls = max(most_calls, len(verdicts))
        if not walk.advance():
            break
    assert most_calls == 9
    assert set(endings) == {
        "answered",
        "direct",
        "no_evidence",
        "unsupported",
        "not_useful",
        "ambiguous",
        "unverifiable",
    }


@pytest.mark.parametrize("call", range(1, 10))
def test_an_outage_at_any_call_is_an_error_and_never_a_refusal(walking_graph, call):
    walk, _, graph = walking_graph
    walk.prefix, walk.outage_at = [0, 0, 0, 0, 1], call  # a usable first round, then a whole second one
    with pytest.raises(OutageError, match="cannot reach"):
        graph.invoke({"question": "How much leave?"})
