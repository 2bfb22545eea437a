"""Tell small talk from a look-up, by the example that a message is nearest to."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from selfrag.models.embedders import LocalEmbedder
from selfrag.models.local.asks import asks_what_there_is
from selfrag.models.local.follow_up import stand_alone
from selfrag.models.local.plans import first_plan
from selfrag.models.local.specialists import ENGLISH_ONLY
from selfrag.models.onnx.network import Floats
from selfrag.roles import Inquiry, Route, Router
from selfrag.text.words import is_english, stems, words
from selfrag.waiting import blocking, call, off_the_loop

# The similarity that a clause needs, by how many of its words no example has.
LEAST_SIMILARITY = (0.45, 0.55, 0.68)
_REPLIES = {
    "about": "I am selfrag. I answer questions from your documents with citations, or say what I found if I cannot.",
    "goodbye": "Goodbye!",
    "thanks": "You're welcome.",
    "greeting": "Hello! Ask me a question about your documents.",
}
_IN_A_CONVERSATION = "a look-up in a conversation"
_CLAUSE_END = re.compile(r"[.,!?;:\n]+\s|\s[-–—]\s|\n")
_OPENING = re.compile(
    r"^(?:hi|hello|hey|good (?:morning|afternoon|evening)|thanks|thank you|ok(?:ay)?)\b\W*(?=\w)", re.IGNORECASE
)
_ADDRESSES_US = re.compile(r"\b(?:you|your|ya|u|ai|bot|thanks|bye)\b")
_THANKS_FOR = re.compile(
    r"thank(?:s| you)(?: \w+){0,2} for(?: (?!(?:what|how|who|when|where|why|which|and|but|can|is|do)\b)\w+){1,5}"
)


class LocalRouter:
    def __init__(self, rewriter: Router | None = None) -> None:
        self._rewriter = rewriter  # a chat model, which rewrites a follow-up better than we can

    async def aroute(self, inquiry: Inquiry) -> Route:
        verdict = await off_the_loop(self._verdict, inquiry)
        if self._rewriter and verdict["reason"] == _IN_A_CONVERSATION:
            verdict["question"] = (await call(self._rewriter, "route", inquiry)).get("question", "")
        if verdict["retrieve"] == "yes" and inquiry.files:
            verdict["plan"] = first_plan(verdict["question"] or inquiry.question)
        return verdict

    route = blocking(aroute)

    def _verdict(self, inquiry: Inquiry) -> Route:
        if inquiry.subject and asks_what_there_is(inquiry.question):
            return {"retrieve": "no", "reason": "it asks what there is", "overview": True}
        kinds = kinds_of(inquiry.question)
        if not is_english(inquiry.question):
            inquiry.notes.append(ENGLISH_ONLY.format("question"))
        if kinds <= _REPLIES.keys():
            kind = next(kind for kind in _REPLIES if kind in kinds)
            return {"retrieve": "no", "reason": f"small talk: {kind}", "reply": _REPLIES[kind], "small_talk": True}
        last, as_asked, answer, is_answer_due = "", "", "", False
        for each in inquiry.history:
            if each["role"] != "user":
                answer = each["content"] if is_answer_due else answer
            elif is_answer_due := "question" in kinds_of(each["content"]):
                own = without_small_talk(each["content"])
                last, as_asked = stand_alone(own, last, answer, as_asked), own
        if last and "question" not in kinds:
            return {"retrieve": "continue", "reason": "asks for more of the last answer", "question": last}
        if last and self._rewriter:
            return {"retrieve": "yes", "reason": _IN_A_CONVERSATION}
        own = without_small_talk(inquiry.question)
        question = stand_alone(own, last, answer, as_asked)
        return {"retrieve": "yes", "reason": "a look-up" if question == own else "a follow-up", "question": question}


def kinds_of(message: str) -> set[str]:
    return set(map(_kind, _clauses(message))) or {"question"}


def without_small_talk(message: str) -> str:
    """The message from its first clause that is not small talk."""
    first = next((clause for clause in _clauses(message) if _kind(clause) not in _REPLIES), message)
    return _OPENING.sub("", message[message.index(first) :])


def _clauses(message: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(message, maxsplit=8) if words(clause)]


@lru_cache(maxsize=1024)
def _kind(clause: str) -> str:
    examples = small_talk_examples()
    if (plain := clause.lower().strip(" .!?")) in examples:
        return examples[plain]
    if _THANKS_FOR.fullmatch(plain):
        return "thanks"
    if re.match(r"(?:can|may|should|must|do|when|where) (?:\w+ )?(?:i|we)\b", plain) and not _ADDRESSES_US.search(
        plain
    ):
        return "question"
    strange = len(stems(plain) - _vocabulary())
    if strange and not _ADDRESSES_US.search(plain):
        strange += 1
    if strange >= len(LEAST_SIMILARITY):
        return "question"
    rest = _OPENING.sub("", plain)
    if strange or len(words(rest)) > 2:
        plain = rest  # a greeting must not carry a question past the search
    similarities = _vectors() @ LocalEmbedder().embed_query(plain)
    kind = list(examples.values())[int(similarities.argmax())]
    return kind if similarities.max() >= LEAST_SIMILARITY[strange] and (kind in _REPLIES or not strange) else "question"


@cache
def small_talk_examples() -> dict[str, str]:
    by_kind = tomllib.loads(files(__package__).joinpath("small_talk.toml").read_text(encoding="utf-8"))
    return {example: kind for kind, examples in by_kind.items() for example in examples}


@cache
def _vocabulary() -> set[str]:
    return stems(" ".join(example for example, kind in small_talk_examples().items() if kind != "question"))


@cache
def _vectors() -> Floats:
    return LocalEmbedder().embed_passages(list(small_talk_examples()))
