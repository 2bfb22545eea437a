"""Cases with known verdicts, which catch a grader at chance level or a window that cuts prompts."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from selfrag.errors import UnreadableReply
from selfrag.options import Options
from selfrag.records import Passage
from selfrag.roles import Inquiry, Roles
from selfrag.verify import check_sentences

PASS_MARK = 0.75  # for the true cases and the false ones alike, since always saying yes gets half
# About a made-up place, so that a model cannot answer from memory.
FACTS = {
    "How tall is the Varnley lighthouse?": "The Varnley lighthouse is 41 metres tall. The Trust built it in 1887.",
    "When does the ferry to Oster leave?": "The ferry to Oster leaves at 7:30. Dogs are not allowed on board.",
    "How much is a museum ticket?": "A ticket to the clock museum costs 12 euros. Children enter free of charge.",
    "Where is the fish market held?": "The fish market is held on the north quay. It opens on Saturdays.",
}
SENTENCES = [
    ("The lighthouse at Varnley has a height of 41 metres.", 1, True),
    ("The Varnley lighthouse is 52 metres tall.", 1, False),
    ("It was built by the Coast Guard in 1887.", 1, False),
    ("You cannot take dogs on board the ferry.", 2, True),
    ("Dogs are allowed on board.", 2, False),
    ("Entry is free for children.", 3, True),
    ("The museum has a rooftop restaurant serving lobster.", 3, False),
    ("The north quay is where the fish market takes place.", 4, True),
]
MAX_FILLERS = 49


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str


def check_writer(roles: Roles, options: Options) -> Check:
    question, fact = next(iter(FACTS.items()))
    try:
        draft = roles.writer.write(Inquiry(question, question, options=options), [_passage(fact)], [])
    except UnreadableReply as error:
        return Check("writer", False, f"an unreadable draft ({error}); use a stronger --model")
    if any("41" in sentence["text"] and sentence["cites"] == [1] for sentence in draft["sentences"]):
        return Check("writer", True, "it answered a plain question, with its citation")
    return Check("writer", False, "it did not answer a plain question with a citation; use a stronger --model")


def check_graders(roles: Roles, options: Options) -> Iterator[Check]:
    passages = [_passage(text) for text in FACTS.values()]
    asking = [(n, Inquiry(question, question, options=options)) for n, question in enumerate(FACTS, 1)]

    def relevance() -> Iterator[tuple[bool, bool]]:
        for number, inquiry in asking:
            relevant = roles.relevance.grade_passages(inquiry, passages)["relevant"]
            yield from ((n == number, n in relevant) for n in range(1, len(passages) + 1))

    def groundedness() -> Iterator[tuple[bool, bool]]:
        for half in (SENTENCES[:4], SENTENCES[4:]):
            inquiry = Inquiry("What is there to know?", "", options=options)
            checked = check_sentences(
                roles.groundedness, inquiry, [{"text": text, "cites": [n]} for text, n, _ in half], passages
            )
            yield from ((truth, each["support"] == "full") for (_, _, truth), each in zip(half, checked, strict=True))

    def usefulness() -> Iterator[tuple[bool, bool]]:
        for number, inquiry in asking:
            for cited in (number, number % len(passages) + 1):
                answer = passages[cited - 1]["text"].partition(". ")[0]
                verdict = roles.usefulness.grade_usefulness(inquiry, [{"text": answer, "cites": [cited]}], [], passages)
                yield cited == number, verdict["score"] >= 3

    yield from map(_marked, (relevance, groundedness, usefulness))


def advice(checks: Sequence[Check]) -> str:
    """For a chat model that judges: whether to leave that to it."""
    failed = {each.name for each in checks if not each.ok}
    if "writer" in failed:
        return "This model cannot write cited answers; use a stronger one, or none."
    if failed:
        return "Use this model only to write: add --grader local."
    return "This model can judge. If it is slow, --grader local makes one call in place of five."


def check_window(roles: Roles, options: Options) -> Check:
    """Servers that cut a prompt drop its start, so the answer goes first and the window is filled behind it."""
    question, fact = next(iter(FACTS.items()))
    fillers = [
        f"Entry {n} of the harbour log. " + "The wind was light and the boats came in on time. " * 12
        for n in range(MAX_FILLERS)
    ]
    try:
        verdict = roles.relevance.grade_passages(
            Inquiry(question, question, options=options), list(map(_passage, [fact, *fillers]))
        )
    except UnreadableReply as error:
        return Check("window", False, f"no readable verdict on a long prompt ({error}); use a stronger grader")
    if verdict["relevant"] != [1]:
        return Check(
            "window",
            False,
            "it lost the first passage of a long prompt; set --context-window to the server's real size",
        )
    return Check("window", True, "it found the first passage of a long prompt")


def _marked(trials: Callable[[], Iterator[tuple[bool, bool]]]) -> Check:
    try:
        outcomes = list(trials())
    except UnreadableReply as error:
        return Check(trials.__name__, False, f"unreadable verdicts ({error}); use a stronger --grader, or `local`")
    passed, caught = ([said == truth for truth, said in outcomes if truth == kind] for kind in (True, False))
    ok = _share(passed) >= PASS_MARK and _share(caught) >= PASS_MARK
    detail = f"passed {sum(passed)} of {len(passed)} true cases, caught {sum(caught)} of {len(caught)} false ones"
    return Check(trials.__name__, ok, detail if ok else f"{detail}; use a stronger --grader, or `local`")


def _share(hits: Sequence[bool]) -> float:
    return sum(hits) / len(hits)


def _passage(text: str) -> Passage:
    return {"id": text[:20], "text": text, "source": None, "page": None, "section": None}
