"""IsUse: rate what survived against the question, knowing what was dropped."""

from statistics import fmean

from selfrag.options import Options
from selfrag.roles import Inquiry, Roles
from selfrag.state import Candidate, State
from selfrag.state.progress import goal, held_back, relevance_scores, supported, usefulness_of, written
from selfrag.state.rating import rating_of
from selfrag.state.step import Step, replaced
from selfrag.waiting import side_by_side

_MEANINGS = {1: "no answer", 2: "beside the point", 3: "in part, or in doubt", 4: "a good answer", 5: "a full answer"}


async def check_usefulness(state: State, inquiry: Inquiry, roles: Roles) -> Step:
    unreadable: list[str] = []

    async def rate(candidate: Candidate) -> Candidate:
        verdict = candidate.get("rated_early") or await rating_of(roles, inquiry, candidate)
        if isinstance(verdict, str):
            unreadable.append(verdict)
            return candidate
        critique = _critique(candidate, verdict["score"], relevance_scores(state), inquiry.options)
        return {**candidate, "usefulness": verdict, "critique": critique}

    drafts = [candidate for candidate in written(state, state["round"]) if supported(candidate)]
    rated = await side_by_side(rate, drafts)
    if max(map(usefulness_of, rated), default=0) < goal(state):
        judged = [candidate["checked"] for candidate in rated if candidate["usefulness"]]
        first = [candidate for candidate in held_back(state) if candidate["checked"] not in judged]
        drafts, rated = drafts + first, rated + await side_by_side(rate, first)
    verdict = max(rated, key=usefulness_of)["usefulness"]
    if not verdict:
        return Step("unreadable", "the verdict was unreadable", {}, detail={"reason": unreadable[0]})
    update = {"drafts": replaced(state["drafts"], drafts, rated)}
    critiques = [candidate["critique"] for candidate in rated]
    detail = {"reason": verdict.get("reason", ""), "missing": verdict.get("missing", "")}
    return Step(f"{verdict['score']} of 5", _MEANINGS[verdict["score"]], update, critiques, detail)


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
