"""Retrieve: reply to small talk, keep a follow-up on its subject, and plan what to read."""

from selfrag.models.local import fitted
from selfrag.models.local.asks import asks_what_there_is
from selfrag.models.local.follow_up import completed, exchanges_in
from selfrag.models.local.plans import first_plan
from selfrag.models.local.small_talk import REPLIES, is_stock, kinds_of, speaks_to_us, without_small_talk
from selfrag.models.local.specialists import ENGLISH_ONLY, Specialists
from selfrag.models.local.staying import Settled, SubjectKeeper
from selfrag.models.local.view import View
from selfrag.records import Passage
from selfrag.roles import Inquiry, Route, Router
from selfrag.text.words import is_english
from selfrag.waiting import blocking, call, off_the_loop

_NEAREST = 3  # passages that are compared with what reads like small talk


class LocalRouter:
    def __init__(self, specialists: Specialists, rewriter: Router | None = None) -> None:
        self._specialists = specialists
        self._rewriter = rewriter  # a chat model, which rewrites a follow-up better than we can

    async def aroute(self, inquiry: Inquiry) -> Route:
        if inquiry.subject and asks_what_there_is(inquiry.question):
            return {"retrieve": "no", "reason": "it asks what there is", "overview": True}
        if not is_english(inquiry.question):
            inquiry.notes.append(ENGLISH_ONLY.format("question"))
        kinds = await off_the_loop(kinds_of, inquiry.question)
        if "question" in kinds:
            return await self._search(await off_the_loop(without_small_talk, inquiry.question), inquiry)
        if await self._is_in_the_documents(inquiry):
            return await self._search(inquiry.question, inquiry)
        if kinds <= REPLIES.keys():
            kind = next(kind for kind in REPLIES if kind in kinds)
            return {"retrieve": "no", "reason": f"small talk: {kind}", "reply": REPLIES[kind], "small_talk": True}
        return await self._go_on(inquiry)

    route = blocking(aroute)

    async def _is_in_the_documents(self, inquiry: Inquiry) -> bool:
        """ "What is Hello?" reads like a greeting, but an app may be called that. A plain "Hello" is not looked up."""
        if await off_the_loop(is_stock, inquiry.question):
            return False
        found = await inquiry.look_up(inquiry.question)
        return await off_the_loop(self._is_close, inquiry.question, found[:_NEAREST])

    def _is_close(self, message: str, passages: list[Passage]) -> bool:
        least = fitted.CLOSE_THOUGH_SAID_TO_US if speaks_to_us(message) else fitted.CLOSE
        return any(self._specialists.relevance(message, View(each).text) >= least for each in passages)

    async def _search(self, question: str, inquiry: Inquiry) -> Route:
        earlier = await off_the_loop(exchanges_in, inquiry.history)
        if not earlier:
            return _route_for(Settled(question), inquiry)
        if self._rewriter:
            rewritten: Route = await call(self._rewriter, "route", inquiry)
            return _route_for(Settled(rewritten.get("question") or inquiry.question), inquiry)
        whole = await off_the_loop(completed, question, earlier)
        settled = await SubjectKeeper(self._specialists, inquiry.look_up).settle(whole.question, earlier)
        return _route_for(settled, inquiry)

    async def _go_on(self, inquiry: Inquiry) -> Route:
        """ "Tell me more" and "shorten that" ask the last question again."""
        exchanges = await off_the_loop(exchanges_in, inquiry.history)
        if not exchanges:
            return {"retrieve": "yes", "question": inquiry.question}
        *earlier, last = exchanges
        settled = await SubjectKeeper(self._specialists, inquiry.look_up).settle(last.question, earlier)
        return {**_route_for(settled, inquiry), "retrieve": "continue", "reason": "it asks for more of the last answer"}


def _route_for(settled: Settled, inquiry: Inquiry) -> Route:
    plan = first_plan(settled.question) if inquiry.files else []
    if settled.query and not plan:
        plan = [{"kind": "search", "query": settled.query}]
    among = [passage["id"] for passage in settled.passages]
    return {"retrieve": "yes", "question": settled.question, "plan": plan, "among": among}
