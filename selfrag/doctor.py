"""Cases with known verdicts, which catch a grader at chance level or a window that cuts prompts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selfrag.errors import UnreadableReply
from selfrag.options import Options
from selfrag.records import Passage
from selfrag.roles import Inquiry, Roles, Sentence
from selfrag.units import with_units
from selfrag.verify import check_sentences

PASS_MARK = 0.75  # for the true cases and the false ones alike, since always saying yes gets half
_USEFUL = 3  # the least score that counts as a yes
_CLAIMS_A_CALL = 4
_FILLERS = 49  # passages, to fill the window
_BETTER_GRADER = "use a stronger --grader, or `local`"


class _Fact(NamedTuple):
    question: str
    text: str  # of a passage whose first sentence answers the question


class _Claim(NamedTuple):
    text: str
    cites: int  # the number of a fact, from 1
    is_true: bool


# About a made-up place, so that a model cannot answer from memory.
_FACTS = [
    _Fact(
        "How tall is the Varnley lighthouse?", "The Varnley lighthouse is 41 metres tall. The Trust built it in 1887."
    ),
    _Fact("When does the ferry to Oster leave?", "The ferry to Oster leaves at 7:30. Dogs are not allowed on board."),
    _Fact(
        "How much is a museum ticket?", "A ticket to the clock museum costs 12 euros. Children enter free of charge."
    ),
    _Fact("Where is the fish market held?", "The fish market is held on the north quay. It opens on Saturdays."),
]
_CLAIMS = [
    _Claim("The lighthouse at Varnley has a height of 41 metres.", cites=1, is_true=True),
    _Claim("The Varnley lighthouse is 52 metres tall.", cites=1, is_true=False),
    _Claim("It was built by the Coast Guard in 1887.", cites=1, is_true=False),
    _Claim("You cannot take dogs on board the ferry.", cites=2, is_true=True),
    _Claim("Dogs are allowed on board.", cites=2, is_true=False),
    _Claim("Entry is free for children.", cites=3, is_true=True),
    _Claim("The museum has a rooftop restaurant serving lobster.", cites=3, is_true=False),
    _Claim("The north quay is where the fish market takes place.", cites=4, is_true=True),
]


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str


class _Outcome(NamedTuple):
    """One planted case: whether a grader should have said yes, and whether it did."""

    is_true: bool
    said_yes: bool


def check_writer(roles: Roles, options: Options) -> Check:
    """Whether the writer gives the lighthouse's height, and cites its one passage."""
    fact = _FACTS[0]
    try:
        draft = roles.writer.write(_inquiry(fact, options), [_passage(fact.text)], [])
    except UnreadableReply as error:
        return Check("writer", False, f"an unreadable draft ({error}); use a stronger --model")
    if any("41" in sentence["text"] and sentence["cites"] == [1] for sentence in draft["sentences"]):
        return Check("writer", True, "it answered a plain question, with its citation")
    return Check("writer", False, "it did not answer a plain question with a citation; use a stronger --model")


def check_graders(roles: Roles, options: Options) -> Iterator[Check]:
    """Try each of the three graders on true and false cases."""
    passages = [_passage(fact.text) for fact in _FACTS]
    trials = {"relevance": _try_relevance, "groundedness": _try_groundedness, "usefulness": _try_usefulness}
    for name, trial in trials.items():
        try:
            outcomes = trial(roles, options, passages)
        except UnreadableReply as error:
            yield Check(name, False, f"unreadable verdicts ({error}); {_BETTER_GRADER}")
        else:
            yield _marked(name, outcomes)


def _try_relevance(roles: Roles, options: Options, passages: list[Passage]) -> list[_Outcome]:
    """Ask each question of all the passages. Only its own is relevant."""
    outcomes = []
    for own_number, fact in enumerate(_FACTS, 1):
        relevant = roles.relevance.grade_passages(_inquiry(fact, options), passages)["relevant"]
        for number in range(1, len(passages) + 1):
            outcomes.append(_Outcome(is_true=number == own_number, said_yes=number in relevant))
    return outcomes


def _try_groundedness(roles: Roles, options: Options, passages: list[Passage]) -> list[_Outcome]:
    """Check the claims, a few at a time. Only the true ones are fully supported."""
    outcomes = []
    for start in range(0, len(_CLAIMS), _CLAIMS_A_CALL):
        claims = _CLAIMS[start : start + _CLAIMS_A_CALL]
        sentences: list[Sentence] = [{"text": claim.text, "cites": [claim.cites]} for claim in claims]
        inquiry = Inquiry("What is there to know?", "", options=options)
        verdicts = check_sentences(roles.groundedness, inquiry, sentences, passages)
        for claim, verdict in zip(claims, verdicts, strict=True):
            outcomes.append(_Outcome(claim.is_true, said_yes=verdict["support"] == "full"))
    return outcomes


def _try_usefulness(roles: Roles, options: Options, passages: list[Passage]) -> list[_Outcome]:
    """Answer each question from its own passage, which is useful, and from the next one, which is not."""
    outcomes = []
    for own_number, fact in enumerate(_FACTS, 1):
        next_number = own_number % len(passages) + 1  # after the last comes the first
        inquiry = _inquiry(fact, options)
        for number in (own_number, next_number):
            first_sentence = passages[number - 1]["text"].partition(". ")[0]
            answer: list[Sentence] = [{"text": first_sentence, "cites": [number]}]
            score = roles.usefulness.grade_usefulness(inquiry, answer, [], passages)["score"]
            outcomes.append(_Outcome(is_true=number == own_number, said_yes=score >= _USEFUL))
    return outcomes


def _marked(name: str, outcomes: list[_Outcome]) -> Check:
    """A grader passes if it reaches the pass mark on both the true cases and the false ones."""
    on_true = [outcome.said_yes for outcome in outcomes if outcome.is_true]
    on_false = [outcome.said_yes for outcome in outcomes if not outcome.is_true]
    passed, caught = on_true.count(True), on_false.count(False)
    detail = f"passed {passed} of {len(on_true)} true cases, caught {caught} of {len(on_false)} false ones"
    if passed / len(on_true) >= PASS_MARK and caught / len(on_false) >= PASS_MARK:
        return Check(name, True, detail)
    return Check(name, False, f"{detail}; {_BETTER_GRADER}")


def check_window(roles: Roles, options: Options) -> Check:
    """Whether the grader still sees the first passage of a very long prompt. A server that cuts one drops its start."""
    fact = _FACTS[0]
    passages = [_passage(fact.text)]
    for number in range(_FILLERS):
        weather = "The wind was light and the boats came in on time. " * 12
        passages.append(_passage(f"Entry {number} of the harbour log. {weather}"))
    try:
        verdict = roles.relevance.grade_passages(_inquiry(fact, options), passages)
    except UnreadableReply as error:
        return Check("window", False, f"no readable verdict on a long prompt ({error}); use a stronger grader")
    if verdict["relevant"] == [1]:
        return Check("window", True, "it found the first passage of a long prompt")
    fix = "set --context-window to the server's real size"
    return Check("window", False, f"it lost the first passage of a long prompt; {fix}")


def advice(checks: Sequence[Check]) -> str:
    """What to use a chat model for, given how it did: to write and judge, only to write, or neither."""
    failed = {check.name for check in checks if not check.ok}
    if "writer" in failed:
        return "This model cannot write cited answers; use a stronger one, or none."
    if failed:
        return "Use this model only to write: add --grader local."
    return "This model can judge. If it is slow, --grader local makes one call in place of five."


def _inquiry(fact: _Fact, options: Options) -> Inquiry:
    return Inquiry(fact.question, fact.question, options=options)


def _passage(text: str) -> Passage:
    return with_units({"id": text[:20], "text": text, "source": None, "page": None, "section": None})
