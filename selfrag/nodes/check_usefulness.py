"""IsUse: rate what survived against the question, knowing what was dropped."""

from statistics import fmean

from selfrag.errors import UnreadableReply
from selfrag.options import Options
from selfrag.roles import Inquiry, Roles, Sentence
from selfrag.state import Candidate, State, dropped, goal, supported, usefulness_of
from selfrag.state.step import Step, side_by_side, untried


def check_usefulness(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    unreadable: list[str] = []

    def rate(candidate: Candidate) -> Candidate:
        kept: list[Sentence] = [{"text": each["text"], "cites": each["cites"]} for each in supported(candidate)]
        if not kept:
            return candidate
        left_out = [sentence["text"] for sentence in dropped(candidate)]
        try:
            verdict = roles.usefulness.grade_usefulness(inquiry, kept, left_out, candidate["passages"])
            if verdict["score"] not in range(1, 6):
                raise UnreadableReply("the score must be from 1 to 5")
        except UnreadableReply as error:
            unreadable.append(str(error))
            return candidate
        critique = _critique(candidate, verdict["score"], state["relevance_scores"], inquiry.options)
        return {**candidate, "usefulness": verdict, "critique": critique}

    drafts = side_by_side(rate, state["drafts"])
    verdict = max(drafts, key=usefulness_of)["usefulness"]
    if verdict is None:
        return Step("unreadable", unreadable[0], {"failure": "unverifiable"})
    update = {"drafts": drafts, "next_query": untried(state, verdict.get("next_query"), state["next_query"])}
    if verdict["score"] < goal(state):
        update["failure"] = "not_useful"
    return Step(f"{verdict['score']} of 5", verdict["reason"], update, [each["critique"] for each in drafts])


def _critique(candidate: Candidate, usefulness: int, relevance: dict[str, float], options: Options) -> float:
    """The paper's critique score. Relevance and support run from 0 to 1, usefulness from -1 to 1."""
    cited = {
        candidate["passages"][quote["passage"] - 1]["id"] for each in supported(candidate) for quote in each["quotes"]
    }
    support = fmean({"full": 1, "partial": 0.5, "none": 0}[each["support"]] for each in candidate["checked"])
    return round(
        options.relevance_weight * fmean(relevance.get(name, 0.0) for name in cited)
        + options.support_weight * support
        + options.usefulness_weight * (usefulness - 3) / 2,
        4,
    )
