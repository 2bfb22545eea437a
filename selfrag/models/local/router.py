"""Retrieve: reply to small talk, make a follow-up stand alone, and plan what to read."""

from collections.abc import Sequence

from selfrag.models.local.asks import asks_what_there_is
from selfrag.models.local.follow_up import Exchange, stand_alone
from selfrag.models.local.plans import first_plan
from selfrag.models.local.small_talk import REPLIES, kinds_of, without_small_talk
from selfrag.models.local.specialists import ENGLISH_ONLY
from selfrag.records import Utterance
from selfrag.roles import Inquiry, Route, Router
from selfrag.text.words import is_english
from selfrag.waiting import blocking, call, off_the_loop


class LocalRouter:
    def __init__(self, rewriter: Router | None = None) -> None:
        self._rewriter = rewriter  # a chat model, which rewrites a follow-up better than we can

    async def aroute(self, inquiry: Inquiry) -> Route:
        if reply := await off_the_loop(_without_a_search, inquiry):
            return reply
        last = await off_the_loop(_last_exchange, inquiry.history)
        if last.question and "question" not in await off_the_loop(kinds_of, inquiry.question):
            return {"retrieve": "continue", "reason": "it asks for more of the last answer", "question": last.question}
        if last.question and self._rewriter:
            rewritten: Route = await call(self._rewriter, "route", inquiry)
            question = rewritten.get("question") or inquiry.question
        else:
            question = await off_the_loop(lambda: stand_alone(without_small_talk(inquiry.question), last))
        return {"retrieve": "yes", "question": question, "plan": first_plan(question) if inquiry.files else []}

    route = blocking(aroute)


def _without_a_search(inquiry: Inquiry) -> Route | None:
    """The verdict on "What is there?", and on a message that is all small talk."""
    if inquiry.subject and asks_what_there_is(inquiry.question):
        return {"retrieve": "no", "reason": "it asks what there is", "overview": True}
    if not is_english(inquiry.question):
        inquiry.notes.append(ENGLISH_ONLY.format("question"))
    kinds = kinds_of(inquiry.question)
    if not kinds <= REPLIES.keys():
        return None
    kind = next(kind for kind in REPLIES if kind in kinds)
    return {"retrieve": "no", "reason": f"small talk: {kind}", "reply": REPLIES[kind], "small_talk": True}


def _last_exchange(history: Sequence[Utterance]) -> Exchange:
    """The last real question, made to stand alone on those before it. Small talk and its replies are passed over."""
    last, is_answer_due = Exchange(), False
    for utterance in history:
        if utterance["role"] == "user":
            is_answer_due = "question" in kinds_of(utterance["content"])
            if is_answer_due:
                own_words = without_small_talk(utterance["content"])
                last = last._replace(question=stand_alone(own_words, last), as_asked=own_words)
        elif is_answer_due:
            last = last._replace(answer=utterance["content"])
    return last
